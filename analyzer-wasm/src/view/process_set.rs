//! A set of processes that also knows which subtrees hold its members.

use crate::model::{Column, Id, ProcessId, Processes};
use crate::sorting::Sorting;

#[derive(Clone, Copy, Default)]
pub struct Standing {
    pub is_member: bool,
    /// It or a descendant is a member.
    pub holds_member: bool,
}

#[derive(Default)]
pub struct ProcessSet {
    /// In order of their starts.
    pub members: Vec<ProcessId>,
    standings: Column<ProcessId, Standing>,
}

impl ProcessSet {
    pub fn new(processes: &Processes, mut members: Vec<ProcessId>) -> Self {
        members.order_by_key(|&member| processes.start[member]);
        let mut standings = Column::filled(Standing::default(), processes.count());
        for &member in &members {
            standings[member] = Standing { is_member: true, holds_member: true };
        }
        let families = processes.ids().filter_map(|child| Some((processes.parent[child]?, child)));
        for (parent, child) in families.rev() {
            standings[parent].holds_member |= standings[child].holds_member;
        }
        Self { members, standings }
    }

    pub fn of(&self, process: ProcessId) -> Standing {
        self.standings.get(process.index()).copied().unwrap_or_default()
    }
}
