//! What the session does when a thread stops in a system call.

use super::calls;
use super::io_uring::Ring;
use super::journal::{Entry, FileCall};
use super::placement;
use super::session::Session;
use super::stamps::before;
use super::stop::CallStage;
use super::system_files::{self, Foreseen};
use super::tasks::{Patch, Pending, Process};
use crate::record::arch::{Call, Register, set_register};
use crate::record::fast_path::OWN_FILES;
use crate::record::ring_layout::REPORT_COOKIE;
use crate::record::sys::ptrace::syscall_info;
use buildprof_proto::{Connect, FileOp, NoticeKind, Record};
use nix::{errno::Errno, unistd::Pid};

/// Of `read` and `write`.
const LENGTH: Register = Register::Argument(2);

impl Session {
    pub(super) fn on_syscall(&mut self, tid: Pid, stage: &CallStage) -> Option<()> {
        match stage {
            CallStage::Entering(entry) if entry.by_filter => {
                self.on_filtered_call(tid, entry.call?, entry.args)
            }
            CallStage::Entering(entry) => self.on_followed_call(tid, entry.call, entry.args),
            CallStage::Leaving(result) => self.on_return(tid, *result),
        }
    }

    fn on_filtered_call(&mut self, tid: Pid, call: Call, args: [u64; 6]) -> Option<()> {
        let thread = self.threads.get_mut(&tid)?;
        let process = self.processes.get_mut(&thread.process)?;
        let pending = Pending { entered_ns: self.journal.clock.now_ns(), call, args };
        match call {
            Call::OpenAt if args[5] == REPORT_COOKIE && args[1] == 0 => {
                // The library could not log this one; most often its ring is full.
                self.journal.drain(process);
                let read = calls::opened(tid, process.id, args[0], libc::O_RDONLY);
                self.file_call(tid, pending.entered_ns, read)?;
            }
            Call::Open | Call::Creat | Call::OpenAt | Call::OpenAt2 => {
                self.on_open(tid, pending)?
            }
            Call::Confine | Call::Prctl => {
                process.confined = true;
                process.image.lease.as_ref()?.disable();
            }
            Call::Mount | Call::FsOpen | Call::Remount => {
                let kind = match call {
                    Call::Mount => args[2],
                    Call::FsOpen => args[0],
                    _ => 0,
                };
                self.binds.before_change();
                self.mounts.on_mount(tid, kind);
                self.system_files.take_if(|_| self.mounts.are_shared_by(tid));
            }
            Call::Intercept => self.mounts.on_server(tid),
            Call::RingEnter => process.on_ring_enter(thread.process, args, &mut self.journal),
            Call::Ptrace => {
                let attaching = [libc::PTRACE_TRACEME, libc::PTRACE_ATTACH, libc::PTRACE_SEIZE];
                let attaches = attaching.iter().any(|&request| request as u64 == args[0]);
                thread.pending = attaches.then_some(pending);
            }
            Call::Clone | Call::Wait(_) | Call::Transfer(_) | Call::AnySocket | Call::Close => {}
            _ => self.await_result(tid, pending)?,
        }
        Some(())
    }

    fn await_result(&mut self, tid: Pid, pending: Pending) -> Option<()> {
        let thread = self.threads.get_mut(&tid)?;
        thread.pending = Some(pending);
        if !self.mounts.may_wait_for_build() {
            let before = before::of_call(self.looker, tid, pending.call, pending.args);
            thread.before = before.iter().any(Option::is_some).then(|| Box::new(before));
        }
        Some(())
    }

    fn on_open(&mut self, tid: Pid, pending: Pending) -> Option<()> {
        let thread = self.threads.get_mut(&tid)?;
        let process = self.processes.get_mut(&thread.process)?;
        process.image.opens_at_backstop = process.image.opens_at_backstop.saturating_add(1);
        if process.image.opens_at_backstop == placement::TELLING_OPEN {
            self.stops_often = Some(tid);
        }
        let may_foresee = pending.call == Call::OpenAt
            && !process.confined
            && !self.mounts.may_wait_for_build()
            && self.mounts.look_the_same_to(tid, &mut process.image);
        let system_files = self.system_files.as_mut().filter(|_| may_foresee);
        match system_files.and_then(|files| files.foresee(tid, pending.args, pending.entered_ns)) {
            Some(Foreseen::Nothing) => {}
            Some(Foreseen::Read(path)) => {
                self.journal.push(Entry::SystemRead(pending.entered_ns, process.id, path));
            }
            None => self.await_result(tid, pending)?,
        }
        Some(())
    }

    /// Only a main thread is followed by the session, so `tid` is also its process's.
    fn on_followed_call(&mut self, tid: Pid, call: Option<Call>, args: [u64; 6]) -> Option<()> {
        let process = self.processes.get_mut(&tid)?;
        let (shortened, result) = if let Some(leak_check) = &mut process.image.leak_check {
            let answered = leak_check.on_call(tid, call, args);
            let done = process.image.leak_check.take_if(|leak_check| leak_check.is_done());
            if done.is_some() && !process.noticed.contains(&NoticeKind::LeakCheckOff) {
                self.journal.notice(process, NoticeKind::LeakCheckStuck, "");
            }
            let length = answered?;
            self.journal.notice(process, NoticeKind::LeakCheckOff, "");
            (0, Some(length))
        } else {
            process.image.compiler.as_ref()?.on_call(tid, call?, args)?
        };
        set_register(tid, LENGTH, shortened).ok()?;
        self.threads.get_mut(&tid)?.patch = Some(Patch { length: args[2], result });
        Some(())
    }

    /// A call's arguments are read only now. The kernel has then paged them in, and a call that
    /// failed costs no look at all.
    fn on_return(&mut self, tid: Pid, result: i64) -> Option<()> {
        let thread = self.threads.get_mut(&tid)?;
        if let Some(patch) = thread.patch.take() {
            set_register(tid, LENGTH, patch.length).ok()?;
            return set_register(tid, Register::Result, patch.result?).ok();
        }
        let Pending { entered_ns, call, args } = thread.pending.take()?;
        thread.before.take_if(|_| result < 0);
        let process = self.processes.get_mut(&thread.process)?;
        let (id, failed_with) = (process.id, |error: Errno| result == -(error as i64));
        match call {
            Call::Ptrace if failed_with(Errno::EPERM) => {
                self.journal.notice(process, NoticeKind::Tracer, "");
            }
            Call::Connect if result == 0 || failed_with(Errno::EINPROGRESS) => {
                let work = move || calls::socket_address(tid, args[1], args[2]);
                self.look_at_files(tid, work, move |session, address| {
                    let connect = Connect { process: id, address: address.clone()? };
                    session.journal.record(entered_ns, Record::Connect(connect));
                    session.on_connect(tid, id, entered_ns, address?)
                })?;
            }
            _ if result < 0 || call == Call::Ptrace => {}
            Call::RingSetup => match Ring::new(tid, result as i32, args[1]) {
                Some(ring) => process.add_ring(ring),
                None => self.journal.notice(process, NoticeKind::IoUring, ""),
            },
            Call::Open | Call::Creat | Call::OpenAt | Call::OpenAt2 => {
                self.on_opened(tid, id, Pending { entered_ns, call, args }, result as u64)?;
            }
            _ => {
                let work = move || calls::changed(tid, id, call, args);
                let then = move |session: &mut Self, call| session.file_call(tid, entered_ns, call);
                self.look_at_files(tid, work, then)?;
            }
        }
        Some(())
    }

    fn on_opened(&mut self, tid: Pid, process: u32, open: Pending, descriptor: u64) -> Option<()> {
        let flags = calls::open_flags(tid, open.call, open.args);
        if flags.is_ok_and(|flags| flags & libc::O_PATH != 0) {
            return None;
        }
        let call = flags.and_then(|flags| calls::opened(tid, process, descriptor, flags));
        // A read is timed after the call and a change before it, so that a read which saw a
        // change is always the later of the two.
        let is_read = call.as_ref().is_ok_and(|call| call.op == FileOp::Read);
        let time_ns = if is_read { self.journal.clock.now_ns() } else { open.entered_ns };
        self.file_call(tid, time_ns, call)
    }

    /// Records a file call that succeeded, or why its paths could not be found.
    fn file_call(&mut self, tid: Pid, time_ns: u64, call: nix::Result<FileCall>) -> Option<()> {
        let thread = self.threads.get_mut(&tid)?;
        let (process, before) = (self.processes.get_mut(&thread.process)?, thread.before.take());
        let call = match call {
            Ok(call) => FileCall { before, ..call },
            Err(error) => {
                self.journal.notice(process, cause_of_gap(tid, error)?, "");
                return None;
            }
        };
        if call.op == FileOp::Write {
            self.mounts.on_write(tid, &call.path);
        }
        self.system_files.take_if(|_| system_files::are_changed_by(&call));
        if !is_ours(process, &call) {
            self.journal.push(Entry::File(time_ns, call));
        }
        Some(())
    }
}

/// Nothing if the thread was killed meanwhile, or another has closed the file.
fn cause_of_gap(tid: Pid, error: Errno) -> Option<NoticeKind> {
    match error {
        Errno::ENAMETOOLONG => Some(NoticeKind::PathTooLong),
        Errno::ENOENT => None,
        _ => syscall_info(tid).is_ok().then_some(NoticeKind::Unreadable),
    }
}

fn is_ours(process: &mut Process, call: &FileCall) -> bool {
    let is_our_trace = process.image.compiler.as_mut().is_some_and(|trace| trace.on_file(call));
    is_our_trace || call.path.starts_with(OWN_FILES)
}
