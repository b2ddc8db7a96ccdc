//! Phases inside compilers and linkers.

use super::{Build, Nanos, ProcessId, StrId, define_id};

define_id! {
    /// In a loaded build these are ordered by process, thread, start and then longest first.
    /// Totals keep the order of their table.
    PhaseId
}

/// The source of phases that are no events, but a function seen in one sample after another.
pub const SAMPLED: &str = "samples";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Phase {
    pub process: ProcessId,
    /// `clang`, `lld`, `mold`, `rustc` and so on.
    pub source: StrId,
    pub name: StrId,
    /// The file, function or pass concerned; may be empty.
    pub detail: StrId,
    pub thread: Option<u64>,
    pub duration: Nanos,
    pub timing: Timing,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Timing {
    /// It ran from this time on.
    From(Nanos),
    /// A row in a table of totals, which has no start time.
    Total { depth: u32 },
}

impl Phase {
    pub fn start(&self) -> Option<Nanos> {
        match self.timing {
            Timing::From(start) => Some(start),
            Timing::Total { .. } => None,
        }
    }
}

/// What a profiler's table says of a total that sums many calls, whose callers it does not know.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Calls {
    pub process: ProcessId,
    /// The name of the total.
    pub name: StrId,
    pub count: Option<u64>,
    pub p50: Option<Nanos>,
    pub p95: Option<Nanos>,
}

impl Build {
    /// Whether it is a profiler's samples, with no recording around them.
    pub fn is_only_samples(&self) -> bool {
        let is_sampled = |phase: &Phase| self.strings.bytes(phase.source) == SAMPLED.as_bytes();
        !self.meta.real_processes && !self.phases.is_empty() && self.phases.iter().all(is_sampled)
    }
}
