//! Each kind of phase, across all the processes that ran it.

use super::sweep::{self, Cover};
use crate::model::{Build, Calls, Nanos, Phase, ProcessId, StrId, seconds};
use crate::sorting::Sorting;
use foldhash::HashMap;
use serde::Serialize;
use std::cmp::Reverse;

const MAX_ROWS: usize = 1000;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PhaseTotal {
    pub source: String,
    pub name: String,
    pub count: usize,
    /// Including the phases inside it. Where it nests in itself, the time counts once.
    pub total_s: f64,
    pub self_s: Option<f64>,
    pub p50_s: Option<f64>,
    pub p95_s: Option<f64>,
    /// Where its longest run was.
    pub process: ProcessId,
}

#[derive(Default)]
struct Sum {
    cover: Cover,
    own: Nanos,
    durations: Vec<Nanos>,
    longest: (Nanos, ProcessId),
}

/// The largest totals, largest first, and how many there are in all.
pub fn totals(build: &Build, phases: &[Phase]) -> (Vec<PhaseTotal>, usize) {
    let mut sums = HashMap::<(StrId, StrId), Sum>::default();
    for (thread, phases) in sweep::threads(phases).enumerate() {
        for sweep::Placed { phase, own, .. } in sweep::place(phases.iter()) {
            let sum = sums.entry((phase.source, phase.name)).or_default();
            sum.cover.add(thread, phase);
            sum.own += own;
            sum.durations.push(phase.duration);
            sum.longest = sum.longest.max((phase.duration, phase.process));
        }
    }
    let mut sums: Vec<_> = sums.into_iter().collect();
    let text = |id| build.strings.bytes(id);
    sums.order_by_key(|((source, name), sum)| {
        (Reverse(sum.cover.total), text(*source), text(*name))
    });
    let kind_count = sums.len();
    sums.truncate(MAX_ROWS);
    let calls: HashMap<_, _> =
        build.calls.iter().map(|calls| ((calls.process, calls.name), calls)).collect();
    let rows = sums.into_iter().map(|((source, name), mut sum)| {
        let row = PhaseTotal {
            source: build.strings.text(source).into(),
            name: build.strings.text(name).into(),
            count: sum.durations.len(),
            total_s: seconds(sum.cover.total),
            self_s: Some(seconds(sum.own)),
            p50_s: Some(percentile(&mut sum.durations, 50)),
            p95_s: Some(percentile(&mut sum.durations, 95)),
            process: sum.longest.1,
        };
        match calls.get(&(row.process, name)) {
            Some(calls) => as_stated(row, calls),
            None => row,
        }
    });
    (rows.collect(), kind_count)
}

fn as_stated(row: PhaseTotal, calls: &Calls) -> PhaseTotal {
    PhaseTotal {
        count: calls.count.map_or(row.count, |count| count.try_into().unwrap_or(usize::MAX)),
        self_s: None,
        p50_s: calls.p50.map(seconds),
        p95_s: calls.p95.map(seconds),
        ..row
    }
}

/// By nearest rank.
fn percentile(durations: &mut [Nanos], percent: usize) -> f64 {
    let rank = (durations.len() * percent).div_ceil(100);
    seconds(*durations.select_nth_unstable(rank - 1).1)
}
