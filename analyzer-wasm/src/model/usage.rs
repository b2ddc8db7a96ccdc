//! What each process used, in half the memory that a `Usage` for each would take.

use super::{Column, ProcessId};
pub use buildprof_proto::Usage;

const UNKNOWN: u64 = u64::MAX;

#[derive(Clone, Debug, Default)]
pub struct Usages(Column<ProcessId, [u64; 9]>);

impl Usages {
    pub(super) fn push_unknown(&mut self) {
        self.0.push([UNKNOWN; 9]);
    }

    #[inline]
    pub fn get(&self, process: ProcessId) -> Usage {
        let figure = |index: usize| Some(self.0[process][index]).filter(|&it| it != UNKNOWN);
        Usage {
            user_ns: figure(0),
            system_ns: figure(1),
            max_rss_bytes: figure(2),
            voluntary_switches: figure(3),
            involuntary_switches: figure(4),
            read_bytes: figure(5),
            written_bytes: figure(6),
            runnable_ns: figure(7),
            threads: figure(8).map(|threads| threads as u32),
        }
    }

    pub fn set(&mut self, process: ProcessId, usage: Usage) {
        let figures = [
            usage.user_ns,
            usage.system_ns,
            usage.max_rss_bytes,
            usage.voluntary_switches,
            usage.involuntary_switches,
            usage.read_bytes,
            usage.written_bytes,
            usage.runnable_ns,
            usage.threads.map(u64::from),
        ];
        self.0[process] = figures.map(|figure| figure.unwrap_or(UNKNOWN));
    }
}
