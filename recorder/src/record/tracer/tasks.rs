//! The live threads and processes of the build.

use super::compilers::CompilerTrace;
use super::io_uring::Ring;
use super::leak_check::LeakCheck;
use super::order::Tool;
use super::stamps::before::Before;
use super::teardown::Teardowns;
use super::usage::Meter;
use crate::record::arch::Call;
use crate::record::fast_path::{Lease, Payoff};
use buildprof_proto::{Limits, NoticeKind};
use nix::unistd::Pid;
use std::rc::Rc;

pub struct Thread {
    pub process: Pid,
    pub pending: Option<Pending>,
    /// The files that the pending call is about to change.
    pub before: Option<Box<Before>>,
    pub patch: Option<Patch>,
}

impl Thread {
    pub fn of(process: Pid) -> Self {
        Self { process, pending: None, before: None, patch: None }
    }
}

/// A call whose result we want.
#[derive(Clone, Copy)]
pub struct Pending {
    pub entered_ns: u64,
    pub call: Call,
    pub args: [u64; 6],
}

/// A `read` or `write` whose length we shortened, to be put right as it returns.
pub struct Patch {
    pub length: u64,
    /// Replaces the call's result.
    pub result: Option<u64>,
}

#[derive(Default)]
pub struct Process {
    pub id: u32,
    /// Its pid, and its id, which tells whether that pid is still the same process.
    pub parent: Option<(Pid, u32)>,
    pub start_ns: u64,
    pub thread_count: u32,
    /// Set once it or an ancestor entered a sandbox, where nothing of ours may be added.
    pub confined: bool,
    pub meter: Meter,
    /// Of its children.
    pub teardowns: Teardowns,
    /// Each kind of notice is given once for a process.
    pub noticed: Vec<NoticeKind>,
    /// The directory of a process that ran no program, as it exited.
    pub last_cwd: Vec<u8>,
    /// Those that it had set for itself, as it exited.
    pub own_limits: Option<Limits>,
    pub image: Image,
}

/// What lasts until the next exec.
#[derive(Default)]
pub struct Image {
    pub payoff: Option<Rc<Payoff>>,
    pub lease: Option<Lease>,
    pub opens_at_backstop: u32,
    /// Whether it is in our mount namespace, once we have had to ask.
    pub shares_mounts: Option<bool>,
    pub leak_check: Option<LeakCheck>,
    pub compiler: Option<CompilerTrace>,
    pub rings: Vec<Ring>,
    /// If it is a build tool whose rules we read.
    pub tool: Option<Tool>,
}

impl Image {
    /// What a forked child starts with.
    pub fn inherited(&self) -> Self {
        let compiler = self.compiler.as_ref().and_then(CompilerTrace::inherited);
        Self { compiler, rings: self.rings.clone(), ..Self::default() }
    }

    /// Whether the main thread is to stop at every system call.
    pub fn is_followed(&self) -> bool {
        self.leak_check.is_some() || self.compiler.as_ref().is_some_and(CompilerTrace::is_followed)
    }
}
