//! The ancestry of processes, and the time that each ran with no child.

use crate::analysis::Span;
use crate::model::{Build, Column, Groups, ProcessId, Processes};
use crate::sorting::Sorting;
use foldhash::HashSet;

pub(crate) struct Tree {
    pub roots: Vec<ProcessId>,
    /// In order of their starts.
    pub children: Groups<ProcessId, ProcessId>,
    pub self_spans: Groups<ProcessId, Span>,
    /// Depth first, so that each subtree is one run.
    pub order: Vec<ProcessId>,
    position: Column<ProcessId, u32>,
    size: Column<ProcessId, u32>,
}

pub(crate) fn lifetime(processes: &Processes, process: ProcessId) -> Span {
    Span { start: processes.start[process], end: processes.end[process] }
}

impl Tree {
    pub fn new(build: &Build) -> Self {
        let (processes, count) = (&build.processes, build.processes.count());
        let mut by_start: Vec<ProcessId> = processes.ids().collect();
        by_start.order_by_key(|&process| processes.start[process]);
        let families = by_start.iter().filter_map(|&child| Some((processes.parent[child]?, child)));
        let children = Groups::new(count, families);
        let mut roots = by_start;
        roots.retain(|&process| processes.parent[process].is_none());

        let (mut order, mut position) = (Vec::with_capacity(count), Column::filled(0, count));
        let mut pending: Vec<ProcessId> = roots.iter().rev().copied().collect();
        while let Some(process) = pending.pop() {
            position[process] = order.len() as u32;
            order.push(process);
            pending.extend(children[process].iter().rev());
        }
        let mut size = Column::filled(1, count);
        let mut spans = Vec::with_capacity(count);
        // A daemon's time is its client's.
        let daemons = HashSet::from_iter(build.daemons.iter().map(|daemon| daemon.process));
        for process in processes.ids().rev() {
            if let Some(parent) = processes.parent[process] {
                size[parent] += size[process];
            }
            if daemons.contains(&process) {
                continue;
            }
            let awaited = children[process].iter().filter(|child| !daemons.contains(child));
            let covers = awaited.map(|&child| lifetime(processes, child));
            spans.extend(lifetime(processes, process).gaps(covers).map(|span| (process, span)));
        }
        let self_spans = Groups::new(count, spans.iter().copied());
        Self { roots, children, self_spans, order, position, size }
    }

    /// The process and all its descendants.
    pub fn subtree(&self, process: ProcessId) -> &[ProcessId] {
        &self.order[self.position[process] as usize..][..self.size[process] as usize]
    }

    pub fn contains(&self, ancestor: ProcessId, process: ProcessId) -> bool {
        self.position[process].wrapping_sub(self.position[ancestor]) < self.size[ancestor]
    }
}
