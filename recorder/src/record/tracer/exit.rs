//! What the session does when a thread ends. A process ends with its last thread.

use super::compilers::Unclaimed;
use super::session::Session;
use super::stop::Report;
use super::teardown::Teardown;
use super::usage::total_cpu_ns;
use crate::record::{limits, procfs};
use buildprof_proto::{Exit, Limits, NoticeKind, Record};
use nix::errno::Errno;
use nix::unistd::Pid;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

/// A shorter process cannot have waited long for a core, and asking would cost it as much.
const SHORTEST_STARVED_NS: u64 = 2_000_000;

impl Session {
    /// The last look at a thread. It is skipped if the thread is killed on its way there.
    pub(super) fn on_exiting(&mut self, tid: Pid, usage: &libc::rusage) -> Option<()> {
        let pid = self.threads.get(&tid)?.process;
        let process = self.processes.get_mut(&pid)?;
        let is_last = process.thread_count == 1;
        let opened = self.last_words.as_ref().filter(|opened| opened.are_of(tid, process.id));
        process.meter.read_thread(pid, tid, is_last.then_some(usage), opened);
        if self.journal.clock.now_ns() - process.start_ns >= SHORTEST_STARVED_NS {
            process.meter.read_runnable_time(tid);
        }
        process.check_polled_rings(pid, &mut self.journal);
        if !is_last {
            return Some(());
        }
        if process.meter.execs == 0 {
            match procfs::link(tid, "cwd") {
                Ok(cwd) => process.last_cwd = cwd,
                Err(Errno::ENAMETOOLONG) => {
                    self.journal.notice(process, NoticeKind::PathTooLong, "");
                }
                Err(_) => {}
            }
        }
        process.own_limits = own_limits(tid, &self.limits, pid == self.root);
        self.finish_order(pid, tid, move |session| {
            // Now, while the parent cannot yet look at the folder.
            let process = session.processes.get_mut(&pid)?;
            let trace = process.image.compiler.take()?.finish(process)?;
            session.collect_trace(tid, trace)
        })
    }

    pub(super) fn on_death(
        &mut self,
        tid: Pid,
        status: ExitStatus,
        usage: &libc::rusage,
    ) -> Option<()> {
        let pid = self.threads.remove(&tid)?.process;
        let process = self.processes.get_mut(&pid)?;
        process.thread_count -= 1;
        if process.thread_count > 0 {
            return Some(());
        }
        let image = self.end_image(pid)?;
        let mut process = self.processes.remove(&pid)?;
        process.teardowns.give_up(&mut self.journal);
        if let Some(trace) = image.compiler.and_then(|trace| trace.finish(&process)) {
            self.collect_trace(tid, trace);
        }
        if status.signal() == Some(libc::SIGKILL) && self.oom_kills.claim_one() {
            self.journal.notice(&mut process, NoticeKind::OutOfMemory, "");
        }
        let exit = Exit {
            process: process.id,
            code: status.code(),
            signal: status.signal(),
            usage: Some(process.meter.total(usage)),
            cwd: process.last_cwd,
            limits: process.own_limits,
        };
        let now_ns = self.journal.clock.now_ns();
        let parent = process.parent.and_then(|(parent_pid, parent_id)| {
            self.processes.get_mut(&parent_pid).filter(|parent| parent.id == parent_id)
        });
        match parent {
            Some(parent) => {
                if let Some(tool) = &mut parent.image.tool {
                    tool.on_child_death(process.id, status.success());
                }
                let family_cpu_ns = total_cpu_ns(usage);
                let (start_ns, reaped_by_ns) = (now_ns, None);
                parent.teardowns.add(Teardown { pid, exit, start_ns, family_cpu_ns, reaped_by_ns });
            }
            None => self.journal.record(now_ns, Record::Exit(exit)),
        }
        if pid == self.root {
            self.end_ns = Some(now_ns);
        }
        Some(())
    }

    pub(super) fn settle_reaped_children(&mut self, report: &Report) -> Option<()> {
        let pid = self.threads.get(&report.tid)?.process;
        let teardowns = &mut self.processes.get_mut(&pid)?.teardowns;
        teardowns.settle(pid, &report.usage, &mut self.journal)
    }

    fn collect_trace(&mut self, tid: Pid, trace: Unclaimed) -> Option<()> {
        self.look_at_files(
            tid,
            || trace.claim(),
            |session, job| session.compilers.as_ref()?.read(job?),
        )
    }
}

/// Those that differ from `given`. A control group is slow to ask, so only the root's is.
fn own_limits(tid: Pid, given: &Limits, is_root: bool) -> Option<Limits> {
    let mut own = Limits::default();
    let processors = limits::processors(tid);
    if processors != given.processors {
        own.processors = processors;
    }
    if is_root && !limits::is_in_our_groups(tid) {
        let Limits { quota_cores, memory_bytes, .. } = limits::of(tid);
        if (quota_cores, memory_bytes) != (given.quota_cores, given.memory_bytes) {
            (own.quota_cores, own.memory_bytes) = (quota_cores, memory_bytes);
        }
    }
    (own != Limits::default()).then_some(own)
}
