//! The costliest headers, and who includes them.

use super::costs::{self, Cost, Tally};
use super::includes::Includes;
use super::sweep;
use crate::analysis::Analysis;
use crate::model::{Phase, ProcessId, StrId};
use foldhash::HashMap;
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

pub fn headers(analysis: &Analysis, phases: &[Phase]) -> Vec<Header> {
    let includes = Includes::new(analysis, phases);
    let placed = || {
        let threads = sweep::threads(&includes.phases).enumerate();
        threads.flat_map(|(thread, phases)| {
            sweep::place(phases.iter()).into_iter().map(move |placed| (thread, placed))
        })
    };
    let mut tallies = HashMap::<StrId, Tally>::default();
    for (thread, placed) in placed() {
        let tally = tallies.entry(placed.phase.detail).or_default();
        match includes.is_include(placed.phase) {
            true => tally.add(thread, &placed),
            false => tally.prolong(thread, &placed),
        }
    }
    let costliest = costs::costliest(tallies);

    let mut includers: HashMap<StrId, HashMap<From, Tally>> =
        costliest.iter().map(|(path, _)| (*path, HashMap::default())).collect();
    for (thread, placed) in placed().filter(|(_, placed)| includes.is_include(placed.phase)) {
        if let Some(includers) = includers.get_mut(&placed.phase.detail) {
            let header = placed.parent.map(|parent| From::Header(parent.detail));
            let from = header.unwrap_or(From::Source(placed.phase.process));
            includers.entry(from).or_default().add(thread, &placed);
        }
    }
    let includer = |(from, tally): (From, Tally)| {
        let Cost { name, count, total_s, process, .. } = tally.cost(match from {
            From::Header(path) => includes.paths.text(path).into(),
            From::Source(process) => analysis.label(process).into(),
        });
        Includer { name, count, total_s, process }
    };
    let rows = costliest.into_iter().map(|(path, tally)| {
        let includers = includers.remove(&path).unwrap_or_default();
        Header {
            cost: tally.cost(includes.paths.text(path).into()),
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
