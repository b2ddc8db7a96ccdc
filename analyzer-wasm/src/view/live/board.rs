//! The bars of a build that still runs. A bar keeps its row, so that each change costs the same
//! however many there are.

use crate::analysis::{Category, Impression};
use crate::import::Event;
use crate::model::{Build, Column, Nanos, ProcessId, define_id};
use crate::tools::Role;
use std::collections::BTreeSet;

define_id! {
    /// In the order of their starts.
    BarId
}

/// A driver, or a job with all beneath it.
pub struct Bar {
    pub process: ProcessId,
    pub row: u32,
    pub start: Nanos,
    pub end: Option<Nanos>,
    pub label: String,
    pub category: Category,
    /// The process that it is named for, which is its own or the step that a shell ran.
    pub named_for: ProcessId,
    pub is_driver: bool,
    is_named_for_step: bool,
}

#[derive(Clone, Copy)]
struct Member {
    bar: BarId,
    role: Role,
    /// It lies beneath a compiler or the like, where nothing is a job.
    is_helper: bool,
}

#[derive(Default)]
pub struct Board {
    pub bars: Column<BarId, Bar>,
    /// The bars of each row, in time order.
    pub rows: Vec<Vec<BarId>>,
    pub running: BTreeSet<BarId>,
    pub finished_jobs: usize,
    free_rows: BTreeSet<u32>,
    members: Column<ProcessId, Member>,
}

impl Board {
    pub fn bar_of(&self, process: ProcessId) -> Option<&Bar> {
        self.members.get(process.0 as usize).map(|member| &self.bars[member.bar])
    }

    pub fn apply(&mut self, build: &Build, event: Event) {
        match event {
            Event::Started(process) => self.start(build, process),
            Event::Ran(process) => self.name(build, process),
            Event::Ended(process) => self.end(build, process),
        }
    }

    fn start(&mut self, build: &Build, process: ProcessId) {
        let Some(parent_id) = build.processes.parent[process] else {
            let bar = self.add_bar(build, process, 0, String::new());
            self.members.push(Member { bar, role: Role::Unknown, is_helper: false });
            return;
        };
        let parent = self.members[parent_id];
        let is_whole_build = build.processes.parent[parent_id].is_none();
        let (starts_jobs, keeps_all) = match parent.role {
            Role::Worker => (false, true),
            _ if is_whole_build => (true, false),
            Role::Configure | Role::Utility => (false, true),
            Role::Recipe | Role::Wrapper => (false, false),
            Role::Scheduler | Role::Script | Role::Host | Role::Unknown => (true, false),
        };
        let is_helper = parent.is_helper || keeps_all;
        let mut bar = parent.bar;
        if starts_jobs && !is_helper {
            let driver = &mut self.bars[parent.bar];
            driver.is_driver = true;
            let (first_row, label) = (driver.row + 1, format!("{} (fork)", driver.label));
            bar = self.add_bar(build, process, first_row, label);
        }
        self.members.push(Member { bar, role: Role::Recipe, is_helper });
    }

    fn add_bar(
        &mut self,
        build: &Build,
        process: ProcessId,
        first_row: u32,
        label: String,
    ) -> BarId {
        let row = self.free_rows.range(first_row..).next().copied();
        let row = row.unwrap_or(self.rows.len() as u32);
        if !self.free_rows.remove(&row) {
            self.rows.push(Vec::new());
        }
        let last_end = self.rows[row as usize].last().and_then(|&last| self.bars[last].end);
        let bar = self.bars.push(Bar {
            process,
            row,
            start: build.processes.start[process].max(last_end.unwrap_or(0)),
            end: None,
            label,
            category: Category::Other,
            named_for: process,
            is_driver: false,
            is_named_for_step: false,
        });
        self.rows[row as usize].push(bar);
        self.running.insert(bar);
        bar
    }

    fn name(&mut self, build: &Build, process: ProcessId) {
        let member = &mut self.members[process];
        let Some(exec) = build.processes.execs[process].last().filter(|_| !member.is_helper) else {
            return;
        };
        let Impression { label, category, role } = Impression::of(build, exec);
        member.role = role;
        let bar = &mut self.bars[member.bar];
        let is_step = !matches!(role, Role::Recipe | Role::Wrapper | Role::Utility);
        let says_more = match bar.is_named_for_step {
            true => is_step && process == bar.named_for,
            false => is_step || process == bar.process || category == Category::Wait,
        };
        if says_more {
            (bar.label, bar.category) = (label, category);
            (bar.named_for, bar.is_named_for_step) = (process, is_step);
        }
    }

    fn end(&mut self, build: &Build, process: ProcessId) {
        let id = self.members[process].bar;
        let bar = &mut self.bars[id];
        if bar.process == process && self.running.remove(&id) {
            bar.end = Some(build.processes.end[process].max(bar.start));
            self.free_rows.insert(bar.row);
            self.finished_jobs += usize::from(!bar.is_driver);
        }
    }
}
