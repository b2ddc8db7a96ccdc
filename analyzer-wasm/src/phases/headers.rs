//! The costliest headers, and who includes them.

use super::costs::{self, Cost, Tally};
use super::sweep;
use crate::analysis::Analysis;
use crate::model::{Phase, ProcessId, StrId, Strings};
use crate::tools::join_path;
use foldhash::{HashMap, HashSet};
use serde::Serialize;

const MAX_INCLUDERS: usize = 20;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Header {
    /// Its self time leaves out only the headers that it includes.
    #[serde(flatten)]
    pub cost: Cost,
    /// How many headers and compiles include it directly.
    pub includer_count: usize,
    /// The costliest of them first.
    pub includers: Vec<Includer>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Includer {
    /// Another header, or the label of the compile whose source includes it.
    pub name: String,
    pub count: usize,
    pub total_s: f64,
    pub process: ProcessId,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum From {
    Header(StrId),
    Source(ProcessId),
}

/// One name for a header, however each compile spelled it.
#[derive(Default)]
struct Paths {
    names: Strings,
    known: HashMap<(StrId, StrId), StrId>,
}

impl Paths {
    fn of(&mut self, analysis: &Analysis, include: &Phase) -> StrId {
        let build = analysis.build();
        let cwd = build.processes.cwd[include.process];
        *self.known.entry((cwd, include.detail)).or_insert_with(|| {
            let spelled = build.strings.text(include.detail);
            // Without a folder to start from, a leading `..` cannot be resolved.
            let path = match cwd == StrId::EMPTY && spelled.starts_with("..") {
                true => spelled.into(),
                false => join_path(&build.strings.text(cwd), &spelled),
            };
            self.names.intern(analysis.relative(&path).as_bytes())
        })
    }
}

pub fn headers(analysis: &Analysis, phases: &[Phase]) -> Vec<Header> {
    let source = analysis.build().strings.find(b"Source");
    let is_include = |phase: &&Phase| Some(phase.name) == source && phase.detail != StrId::EMPTY;
    let includes = || {
        let threads = sweep::threads(phases).enumerate();
        threads.flat_map(|(thread, phases)| {
            sweep::place(phases.iter().filter(is_include))
                .into_iter()
                .map(move |placed| (thread, placed))
        })
    };
    let mut paths = Paths::default();
    let mut tallies = HashMap::<StrId, Tally>::default();
    for (thread, placed) in includes() {
        tallies.entry(paths.of(analysis, placed.phase)).or_default().add(thread, &placed);
    }
    let costliest = costs::costliest(tallies);

    let shown: HashSet<StrId> = costliest.iter().map(|(path, _)| *path).collect();
    let mut includers = HashMap::<StrId, HashMap<From, Tally>>::default();
    for (thread, placed) in includes() {
        let path = paths.of(analysis, placed.phase);
        if shown.contains(&path) {
            let header = placed.parent.map(|parent| From::Header(paths.of(analysis, parent)));
            let from = header.unwrap_or(From::Source(placed.phase.process));
            includers.entry(path).or_default().entry(from).or_default().add(thread, &placed);
        }
    }
    let includer = |(from, tally): (From, Tally)| {
        let Cost { name, count, total_s, process, .. } = tally.cost(match from {
            From::Header(path) => paths.names.text(path).into(),
            From::Source(process) => analysis.label(process).into(),
        });
        Includer { name, count, total_s, process }
    };
    let rows = costliest.into_iter().map(|(path, tally)| {
        let includers = includers.remove(&path).unwrap_or_default();
        Header {
            cost: tally.cost(paths.names.text(path).into()),
            includer_count: includers.len(),
            includers: costs::costliest(includers)
                .into_iter()
                .take(MAX_INCLUDERS)
                .map(includer)
                .collect(),
        }
    });
    rows.collect()
}
