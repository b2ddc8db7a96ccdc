//! What did the build use?

mod busy_machine;
mod curves;
mod needs;
mod totals;

pub use curves::Curve;
pub(crate) use needs::{Need, needs};
pub use totals::{Bucket, Grouping, Scope, Total};

use super::structure::JobId;
use super::{Analysis, Span};
use crate::model::{Column, Groups, Nanos, ProcessId};
use std::sync::OnceLock;

/// What is worked out only once it is asked for.
#[derive(Default)]
pub(crate) struct Lazy {
    concurrency: OnceLock<Curve>,
    busy_cores: OnceLock<Curve>,
    memory: OnceLock<Curve>,
    lost_to_others: OnceLock<Option<(f64, f64)>>,
    cpu_use: OnceLock<Groups<ProcessId, (Span, Nanos)>>,
    /// Each running process's share of a moment, and each process's sum of those.
    weights: OnceLock<(Curve, Column<ProcessId, f64>)>,
}

impl Analysis {
    /// That of all processes, if any is known.
    pub fn cpu(&self) -> Option<Nanos> {
        let known = self.build.processes.ids().filter_map(|it| self.cpu_within(it, None));
        known.reduce(|sum, cpu| sum + cpu).map(|cpu| cpu as Nanos)
    }

    /// What a job that is no driver would take with all the cores that it can use.
    pub fn unhindered_time(&self, job: JobId) -> Nanos {
        self.needs[job].duration()
    }

    /// The part of that in which it waits for a timer, a disk or a server.
    pub fn waiting_time(&self, job: JobId) -> Nanos {
        self.needs[job].waiting as Nanos
    }

    /// The most that all processes held at once, if known.
    pub fn peak_memory(&self) -> Option<u64> {
        curves::peak_memory(&self.build)
    }

    /// Live processes with no live child.
    pub fn concurrency(&self) -> &Curve {
        self.load.concurrency.get_or_init(|| curves::concurrency(&self.tree))
    }

    /// Empty if the recording has no CPU times.
    pub fn busy_cores(&self) -> &Curve {
        self.load.busy_cores.get_or_init(|| curves::busy_cores(&self.build))
    }

    /// The resident bytes of all processes. Empty if the recording has none.
    pub fn memory(&self) -> &Curve {
        self.load.memory.get_or_init(|| curves::memory(&self.build))
    }

    /// The processes that [`Self::concurrency`] counts at this time.
    pub fn running_at(&self, time: Nanos) -> impl Iterator<Item = ProcessId> {
        let covers = move |span: &Span| (span.start..span.end).contains(&time);
        self.tree.order.iter().copied().filter(move |&it| self.self_spans(it).iter().any(covers))
    }

    fn cpu_use(&self) -> &Groups<ProcessId, (Span, Nanos)> {
        self.load.cpu_use.get_or_init(|| curves::cpu_use(&self.build))
    }
}
