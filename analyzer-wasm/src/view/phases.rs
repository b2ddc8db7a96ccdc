//! The details of compiler phases.

use super::View;
use super::common::{Listed, ProcessRef};
use crate::model::{PhaseId, ProcessId, Timing, seconds};
use crate::phases::PhaseSummary;

answer! {
    pub struct PhaseDetails {
        pub name: String,
        pub detail: Option<String>,
        pub source: String,
        pub thread: Option<u64>,
        pub start_s: Option<f64>,
        pub duration_s: f64,
        pub process: ProcessRef,
    }

    pub struct ProcessPhases {
        pub summary: Option<PhaseSummary>,
        pub thread_count: usize,
        pub shows_threads: bool,
        /// The tool's own table, for one that gives no start times.
        pub table: Listed<TableRow>,
    }

    pub struct TableRow {
        pub name: String,
        pub depth: u32,
        pub duration_s: f64,
    }
}

impl View {
    pub(super) fn phase(&self, id: PhaseId) -> PhaseDetails {
        let phase = self.analysis.build().phases[id];
        PhaseDetails {
            name: self.text(phase.name),
            detail: self.known_text(phase.detail),
            source: self.text(phase.source),
            thread: phase.thread,
            start_s: phase.start().map(seconds),
            duration_s: seconds(phase.duration),
            process: self.process_ref(phase.process),
        }
    }

    pub(super) fn process_phases(&self, process: ProcessId) -> ProcessPhases {
        let own = self.analysis.build().phases.iter().filter(|phase| phase.process == process);
        let mut totals = Vec::new();
        for phase in own {
            if let Timing::Total { depth } = phase.timing {
                totals.push((phase, depth));
            }
        }
        let table = Listed::of(&totals, self.most_rows, |(phase, depth)| TableRow {
            name: self.text(phase.name),
            depth,
            duration_s: seconds(phase.duration),
        });
        ProcessPhases {
            summary: PhaseSummary::of_process(&self.analysis, process),
            thread_count: self.phase_rows.thread_count(process),
            shows_threads: self.folding.with_threads.contains(&process),
            table,
        }
    }

    pub(super) fn build_phases(&self, (): ()) -> Option<PhaseSummary> {
        PhaseSummary::of_build(&self.analysis)
    }
}
