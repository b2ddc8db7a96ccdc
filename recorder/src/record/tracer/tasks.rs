//! The live threads and processes of the build.

use super::calls::Pending;
use super::compilers::CompilerTrace;
use super::leak_check::LeakCheck;
use super::program::Program;
use super::usage::Meter;
use crate::record::fast_path::Lease;
use buildprof_proto::NoticeKind;
use nix::unistd::Pid;
use std::rc::Rc;

pub struct Thread {
    pub process: Pid,
    /// The call that it is in, with the time at which it entered, if we want its result.
    pub pending: Option<(u64, Pending)>,
    pub patch: Option<Patch>,
}

impl Thread {
    pub fn of(process: Pid) -> Self {
        Self { process, pending: None, patch: None }
    }
}

/// A `read` or `write` whose length we shortened, to be put right as it returns.
pub struct Patch {
    pub length: u64,
    /// Replaces the call's result.
    pub result: Option<u64>,
}

pub struct Process {
    pub id: u32,
    pub start_ns: u64,
    /// Set once it or an ancestor entered a sandbox, where nothing of ours may be added.
    pub confined: bool,
    pub meter: Meter,
    /// Each kind of notice is given once for a process.
    pub noticed: Vec<NoticeKind>,
    /// The directory of a process that ran no program, as it exited.
    pub last_cwd: Vec<u8>,
    pub image: Image,
}

/// What lasts until the next exec.
#[derive(Default)]
pub struct Image {
    pub program: Option<Rc<Program>>,
    pub lease: Option<Lease>,
    pub opens_at_backstop: u32,
    /// Whether it started with the same system files as we have.
    pub shares_system_files: bool,
    pub leak_check: Option<LeakCheck>,
    pub compiler: Option<CompilerTrace>,
}

impl Image {
    /// Whether the main thread is to stop at every system call.
    pub fn is_followed(&self) -> bool {
        self.leak_check.is_some() || self.compiler.as_ref().is_some_and(CompilerTrace::is_followed)
    }
}
