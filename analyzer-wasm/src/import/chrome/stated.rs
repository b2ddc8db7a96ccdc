//! Dependencies that a trace gives by the names of its jobs.

use crate::model::{Build, ProcessId, Stated, StrId};
use foldhash::HashMap;

#[derive(Clone)]
pub struct Named {
    pub label: String,
    /// On the file's clock. Of several jobs with one label, it means the last to start by then.
    pub near: i64,
}

pub struct NamedOrder {
    pub edges: Vec<(Named, Named)>,
    pub is_whole: bool,
}

/// A tool may note a job this much before the job's own span begins.
const LEEWAY_NS: i64 = 1_000_000;

impl NamedOrder {
    /// `origin` is the file's time at which the build's clock starts.
    pub fn resolve(self, build: &Build, origin: i64) -> Stated {
        let processes = &build.processes;
        let mut by_label = HashMap::<StrId, Vec<ProcessId>>::default();
        for process in processes.ids() {
            by_label.entry(processes.name[process]).or_default().push(process);
        }
        let find = |Named { label, near }: &Named| {
            let jobs = by_label.get(&build.strings.find(label.as_bytes())?)?;
            let limit = near.saturating_sub(origin).saturating_add(LEEWAY_NS);
            let started = jobs.partition_point(|&job| processes.start[job] as i64 <= limit);
            Some(jobs[started.saturating_sub(1)])
        };
        let edges = self.edges.iter().filter_map(|(earlier, later)| find(earlier).zip(find(later)));
        Stated { edges: edges.collect(), is_whole: self.is_whole }
    }
}
