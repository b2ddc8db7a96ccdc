//! Sampled call stacks. A function that is on the stack in one sample after another is one phase.

mod collapsed;
mod perf;

pub(super) use collapsed::IMPORTER as COLLAPSED;
pub(super) use perf::IMPORTER as PERF;

use super::{ImportError, limits};
use crate::model::{Build, Nanos, Phase, PhaseId, ProcessId, SAMPLED, StrId, Timing};

/// Lays the samples of one thread out as a flame chart.
struct Flames {
    process: ProcessId,
    thread: Option<u64>,
    source: StrId,
    /// The functions of the last sample, the outermost first.
    open: Vec<(StrId, PhaseId)>,
    end: Nanos,
}

impl Flames {
    fn new(build: &mut Build, process: ProcessId, thread: Option<u64>) -> Self {
        let source = build.strings.intern(SAMPLED.as_bytes());
        Self { process, thread, source, open: Vec::new(), end: 0 }
    }

    /// A sample that starts about when the last one ended is put right after it.
    fn add(
        &mut self,
        build: &mut Build,
        outermost_first: &[StrId],
        start: Nanos,
        duration: Nanos,
    ) -> Result<(), ImportError> {
        if start > self.end + duration / 2 || self.open.is_empty() {
            self.open.clear();
            self.end = self.end.max(start);
        }
        let shared =
            self.open.iter().zip(outermost_first).take_while(|(open, name)| open.0 == **name);
        self.open.truncate(shared.count());
        let Self { process, thread, source, .. } = *self;
        for &name in &outermost_first[self.open.len()..] {
            let (detail, timing) = (StrId::EMPTY, Timing::From(self.end));
            let phase = Phase { process, source, name, detail, thread, duration: 0, timing };
            self.open.push((name, build.phases.push(phase)));
        }
        self.end = limits::check_time(self.end.saturating_add(duration))?;
        for &(_, phase) in &self.open {
            build.phases[phase].duration += duration;
        }
        limits::check_phases(build.phases.len())
    }
}
