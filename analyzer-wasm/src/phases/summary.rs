//! What the compilers and linkers of a whole build spent their time on.

use super::{Cost, Header, Link, PhaseTotal, Sampled, costs, headers, stacks, stages, totals};
use crate::analysis::Analysis;
use crate::model::{Phase, ProcessId, seconds};
use crate::sorting::Sorting;
use serde::Serialize;

const MAX_LINKS: usize = 50;

/// Times add up across processes and threads. Each list has its largest total first.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PhaseSummary {
    /// How many runs of clang and rustc the frontend and backend times cover.
    pub compiles: usize,
    pub frontend_s: Option<f64>,
    pub backend_s: Option<f64>,
    pub headers: Vec<Header>,
    /// Each template with all its instantiations together, as `std::vector<…>`.
    pub templates: Vec<Cost>,
    pub instantiations: Vec<Cost>,
    /// The time that LLVM took to optimise each function and generate its code.
    pub functions: Vec<Cost>,
    pub passes: Vec<Cost>,
    pub links: Vec<Link>,
    /// How many links there are, of which `links` has the longest.
    pub link_count: usize,
    pub totals: Vec<PhaseTotal>,
    /// How many kinds of phase there are, of which `totals` has the largest.
    pub kind_count: usize,
    /// The processes with sampled stacks. The lists above leave those out.
    pub stacks: Vec<Sampled>,
    /// How many there are, of which `stacks` has those with the most samples.
    pub stack_count: usize,
}

impl PhaseSummary {
    /// None if the build has no phases.
    pub fn of_build(analysis: &Analysis) -> Option<Self> {
        Self::of(analysis, &analysis.build().phases)
    }

    /// None if the process has no phases of its own.
    pub fn of_process(analysis: &Analysis, process: ProcessId) -> Option<Self> {
        let phases: &[Phase] = &analysis.build().phases;
        let from = phases.partition_point(|phase| phase.process < process);
        let to = phases.partition_point(|phase| phase.process <= process);
        Self::of(analysis, &phases[from..to])
    }

    fn of(analysis: &Analysis, phases: &[Phase]) -> Option<Self> {
        phases.first()?;
        let build = analysis.build();
        let (stacks, stack_count) = stacks::sampled(analysis, phases);
        let timed: Vec<Phase>;
        let phases = match stacks::sampled_source(build) {
            Some(source) => {
                timed = phases.iter().copied().filter(|phase| phase.source != source).collect();
                &timed
            }
            None => phases,
        };
        let (mut compiles, mut links) = (Vec::new(), Vec::new());
        for phases in phases.chunk_by(|a, b| a.process == b.process) {
            // The original puts a linker's phases with those of the compiler that ran it.
            let mut phases = phases.to_vec();
            phases.order_by_key(|phase| phase.source);
            for run in phases.chunk_by(|a, b| a.source == b.source) {
                compiles.extend(stages::compile(build, run));
                links.extend(stages::link(analysis, run));
            }
        }
        links.order_by(|a, b| b.total_s.total_cmp(&a.total_s));
        let link_count = links.len();
        links.truncate(MAX_LINKS);
        let (totals, kind_count) = totals::totals(build, phases);
        let sum = |stage: fn(&stages::Compile) -> u64| {
            compiles.iter().map(stage).reduce(u64::saturating_add).map(seconds)
        };
        Some(Self {
            compiles: compiles.len(),
            frontend_s: sum(|compile| compile.frontend),
            backend_s: sum(|compile| compile.backend),
            headers: headers::headers(analysis, phases),
            templates: costs::templates(build, phases),
            instantiations: costs::instantiations(build, phases),
            functions: costs::functions(build, phases),
            passes: costs::passes(build, phases),
            links,
            link_count,
            totals,
            kind_count,
            stacks,
            stack_count,
        })
    }
}
