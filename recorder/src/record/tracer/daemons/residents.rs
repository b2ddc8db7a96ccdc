//! The processes that tracers are following now, and how a new session takes over its own.

use crate::record::procfs::{self, Text};
use crate::record::tracer::journal::Entry;
use crate::record::tracer::session::Session;
use buildprof_proto::{Exec, Record};
use foldhash::HashSet;
use nix::unistd::{Pid, geteuid};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

pub struct Resident {
    pub pid: Pid,
    parent: Pid,
    pub tracer: Pid,
    start_ticks: u64,
}

/// The user's own, each after its parent.
pub fn all_traced() -> Vec<Resident> {
    const START_TIME: usize = 22;
    let resident = |pid| {
        let owner = procfs::path(pid, "").metadata().ok()?.uid();
        let status = (owner == geteuid().as_raw()).then(|| Text::read(pid, "status").ok())??;
        let tracer = Pid::from_raw(status.number("TracerPid").filter(|&tracer| tracer != 0)?);
        let start_ticks = Text::read(pid, "stat").ok()?.field(START_TIME)?;
        Some(Resident { pid, parent: Pid::from_raw(status.number("PPid")?), tracer, start_ticks })
    };
    let mut all =
        Vec::from_iter(procfs::numbers_in(Path::new("/proc")).into_iter().filter_map(resident));
    all.sort_by_key(|resident| (resident.start_ticks, resident.pid));
    all
}

impl Session {
    /// They start at 0, which tells them from all that is started later.
    pub(super) fn adopt_residents(&mut self, confined: &HashSet<Pid>) {
        for Resident { pid, parent, .. } in
            all_traced().into_iter().filter(|it| it.tracer == Pid::this())
        {
            let parent = Some(parent).filter(|parent| self.processes.contains_key(parent));
            let threads = procfs::numbers_in(&procfs::path(pid, "task"));
            let process = self.adopt(pid, parent.unwrap_or(self.root), &threads);
            process.confined = threads.iter().any(|thread| confined.contains(thread));
            let [exe, cwd] = ["exe", "cwd"].map(|it| procfs::link(pid, it).unwrap_or_default());
            let argv = procfs::command_line(pid);
            let exec = Exec { process: process.id, argv, exe, cwd, ..Exec::default() };
            self.journal.record(0, Record::Exec(exec));
            // It may have begun to serve a file system while nobody looked.
            for file in procfs::open_files(pid) {
                self.mounts.on_write(pid, &file);
            }
        }
        self.journal.push(Entry::Sample(self.live()));
        self.journal.send();
    }
}
