//! Processes, and the programs that they ran.

use super::{Column, Nanos, StrId, Usages, define_id};
pub use buildprof_proto::SlotSettings;

define_id! {
    /// Ours, not a pid. A parent's id is lower than its children's.
    ProcessId
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Exited(i32),
    Signalled(i32),
    /// Still running when the recording stopped, which is then given as its end.
    Running,
    /// It ended, but the source does not say how.
    Unknown,
}

/// A program that a process ran.
#[derive(Clone, Debug, Default)]
pub struct Exec {
    pub start: Nanos,
    /// For a `#!` script this starts with the script.
    pub argv: Box<[StrId]>,
    /// The binary that was loaded; for a script, its interpreter. Empty if unknown.
    pub exe: StrId,
    /// Empty if unknown.
    pub cwd: StrId,
    pub extras: Option<Box<Extras>>,
}

/// What few programs have, and so takes no room in the others.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extras {
    /// The words that a `#!` line put before `argv`.
    pub interpreter: Vec<StrId>,
    /// For each `@file` argument, its index in `argv` and the file's content.
    pub response_files: Vec<(u32, StrId)>,
    /// Known only for a build tool that has slots.
    pub slots: Option<SlotSettings>,
    /// Folders and files that it saw under another name: that name, and the real one.
    pub binds: Vec<(StrId, StrId)>,
}

static NO_EXTRAS: Extras =
    Extras { interpreter: Vec::new(), response_files: Vec::new(), slots: None, binds: Vec::new() };

impl Exec {
    pub fn extras(&self) -> &Extras {
        self.extras.as_deref().unwrap_or(&NO_EXTRAS)
    }
}

impl Extras {
    pub fn unless_empty(self) -> Option<Box<Self>> {
        (self != NO_EXTRAS).then(|| Box::new(self))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Processes {
    /// A recording has one root, a pipeline one for each stage, and an import any number.
    pub parent: Column<ProcessId, Option<ProcessId>>,
    pub pid: Column<ProcessId, Option<u32>>,
    pub start: Column<ProcessId, Nanos>,
    /// Never before the start. A child may outlive its parent.
    pub end: Column<ProcessId, Nanos>,
    pub status: Column<ProcessId, Status>,
    /// In order; empty for a fork that ran no program.
    pub execs: Column<ProcessId, Vec<Exec>>,
    /// That of its last program; for a plain fork its own or its parent's. Empty if unknown.
    pub cwd: Column<ProcessId, StrId>,
    /// The label that an imported trace gave it. Empty if it is to be derived from `execs`.
    pub name: Column<ProcessId, StrId>,
    pub usage: Usages,
}

impl Processes {
    /// Adds a process that has not ended.
    pub fn push(&mut self, parent: Option<ProcessId>, pid: Option<u32>, start: Nanos) -> ProcessId {
        self.cwd.push(parent.map_or(StrId::EMPTY, |parent| self.cwd[parent]));
        self.pid.push(pid);
        self.start.push(start);
        self.end.push(start);
        self.status.push(Status::Running);
        self.execs.push(Vec::new());
        self.name.push(StrId::EMPTY);
        self.usage.push_unknown();
        self.parent.push(parent)
    }

    pub fn add_exec(&mut self, process: ProcessId, exec: Exec) {
        self.cwd[process] = exec.cwd;
        let execs = &mut self.execs[process];
        // Most processes run one program, and a first push would make room for four.
        execs.reserve_exact(usize::from(execs.is_empty()));
        execs.push(exec);
    }

    pub fn finish(&mut self, process: ProcessId, end: Nanos, status: Status) {
        self.end[process] = end.max(self.start[process]);
        self.status[process] = status;
    }

    pub fn count(&self) -> usize {
        self.parent.len()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = ProcessId> + ExactSizeIterator + use<> {
        self.parent.ids()
    }

    pub fn duration(&self, process: ProcessId) -> Nanos {
        self.end[process] - self.start[process]
    }

    /// Its own CPU time, not its children's.
    pub fn cpu(&self, process: ProcessId) -> Option<Nanos> {
        let usage = self.usage.get(process);
        Some(usage.user_ns? + usage.system_ns?)
    }

    /// Its CPU time, and the time that it would have run if it had had a core.
    pub fn demand(&self, process: ProcessId) -> Option<Nanos> {
        Some(self.cpu(process)? + self.usage.get(process).runnable_ns())
    }
}
