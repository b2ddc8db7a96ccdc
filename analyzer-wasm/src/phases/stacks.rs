//! The functions in which each process was sampled.

use super::sweep;
use crate::analysis::Analysis;
use crate::model::{Build, Column, Nanos, Phase, ProcessId, SAMPLED, StrId, seconds};
use crate::sorting::largest_first;
use serde::Serialize;

const MOST_PROCESSES: usize = 50;
const MOST_FUNCTIONS: usize = 50;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Sampled {
    pub process: ProcessId,
    pub label: String,
    pub sampled_s: f64,
    /// Those with the most time of their own, which come first.
    pub functions: Vec<SampledFunction>,
    pub function_count: usize,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct SampledFunction {
    pub name: String,
    pub self_s: f64,
    /// With all that it called. Where it called itself, the time counts once.
    pub total_s: f64,
}

#[derive(Clone, Copy, Default)]
struct Sum {
    own: Nanos,
    total: Nanos,
    /// How often it is on the stack now.
    depth: u32,
    is_listed: bool,
}

/// There is none for a build without samples.
pub fn sampled_source(build: &Build) -> Option<StrId> {
    let source = build.strings.find(SAMPLED.as_bytes())?;
    build.phases.iter().any(|phase| phase.source == source).then_some(source)
}

/// The processes with the most samples first, and how many have any.
pub fn sampled(analysis: &Analysis, phases: &[Phase]) -> (Vec<Sampled>, usize) {
    let build = analysis.build();
    let Some(source) = sampled_source(build) else { return (Vec::new(), 0) };
    let (mut sums, mut all) = (Column::filled(Sum::default(), build.strings.count()), Vec::new());
    for of_process in phases.chunk_by(|a, b| a.process == b.process) {
        let mut names = Vec::new();
        for thread in sweep::threads(of_process) {
            add_thread(thread.iter().filter(|it| it.source == source), &mut sums, &mut names);
        }
        let sampled: Nanos = names.iter().map(|&name| sums[name].own).sum();
        largest_first(&mut names, |&name| sums[name].own as f64);
        let function = |&name: &StrId| SampledFunction {
            name: build.strings.text(name).into(),
            self_s: seconds(sums[name].own),
            total_s: seconds(sums[name].total),
        };
        let process = of_process[0].process;
        all.extend((!names.is_empty()).then(|| Sampled {
            process,
            label: analysis.label(process).to_owned(),
            sampled_s: seconds(sampled),
            functions: names.iter().take(MOST_FUNCTIONS).map(function).collect(),
            function_count: names.len(),
        }));
        names.into_iter().for_each(|name| sums[name] = Sum::default());
    }
    largest_first(&mut all, |process| process.sampled_s);
    let count = all.len();
    all.truncate(MOST_PROCESSES);
    (all, count)
}

fn add_thread<'a>(
    phases: impl Iterator<Item = &'a Phase>,
    sums: &mut Column<StrId, Sum>,
    names: &mut Vec<StrId>,
) {
    let mut open = Vec::<(Nanos, StrId)>::new();
    for phase in phases {
        let start = phase.start().unwrap_or(0);
        while let Some((_, name)) = open.pop_if(|(end, _)| *end <= start) {
            sums[name].depth -= 1;
        }
        if let Some(&(_, caller)) = open.last() {
            sums[caller].own = sums[caller].own.saturating_sub(phase.duration);
        }
        let sum = &mut sums[phase.name];
        names.extend((!std::mem::replace(&mut sum.is_listed, true)).then_some(phase.name));
        sum.own += phase.duration;
        sum.total += if sum.depth == 0 { phase.duration } else { 0 };
        sum.depth += 1;
        open.push((start + phase.duration, phase.name));
    }
    open.into_iter().for_each(|(_, name)| sums[name].depth -= 1);
}
