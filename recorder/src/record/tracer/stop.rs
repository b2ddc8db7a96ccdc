//! Waits for threads, and decodes each status once.

use crate::record::sys::process::{Waited, wait};
use nix::{errno::Errno, unistd::Pid};
use std::collections::VecDeque;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

/// The kernel reports the newest threads first, so a few busy ones could starve the rest.
const STOPS_BETWEEN_SWEEPS: u32 = 16;

pub enum Stop {
    /// The filter stopped a call, or a call that we follow is entering or leaving.
    Syscall {
        by_filter: bool,
    },
    /// It made a process or a thread.
    Spawned,
    Execed,
    /// It is about to die, and still has its memory.
    Exiting,
    /// The usage is that of the whole process and its reaped children.
    Died(ExitStatus, libc::rusage),
    /// A signal is on its way, which we pass on.
    Signal(i32),
    JobControl,
    /// It is new, or was woken from job control.
    Ready,
}

#[allow(clippy::large_enum_variant)]
pub enum Next {
    Stop(Pid, Stop),
    Interrupted,
    NobodyLeft,
}

#[derive(Default)]
pub struct Stops {
    swept: VecDeque<Waited>,
    since_sweep: u32,
}

impl Stops {
    pub fn next(&mut self) -> Next {
        if self.since_sweep >= STOPS_BETWEEN_SWEEPS {
            self.since_sweep = 0;
            while let Ok(Some(waited)) = wait(None, libc::__WALL | libc::WNOHANG) {
                self.swept.push_back(waited);
            }
        }
        let waited = self.swept.pop_front().map(|waited| Ok(Some(waited))).unwrap_or_else(|| {
            self.since_sweep += 1;
            wait(None, libc::__WALL)
        });
        match waited {
            Ok(Some(waited)) => Next::Stop(waited.pid, decode(waited)),
            Err(Errno::ECHILD) => Next::NobodyLeft,
            _ => Next::Interrupted,
        }
    }
}

fn decode(waited: Waited) -> Stop {
    const SYSCALL_TRAP: i32 = libc::SIGTRAP | 0x80;
    let Some(signal) = waited.status.stopped_signal() else {
        return Stop::Died(waited.status, waited.usage);
    };
    match waited.status.into_raw() >> 16 {
        0 if signal == SYSCALL_TRAP => Stop::Syscall { by_filter: false },
        0 => Stop::Signal(signal),
        libc::PTRACE_EVENT_SECCOMP => Stop::Syscall { by_filter: true },
        libc::PTRACE_EVENT_FORK | libc::PTRACE_EVENT_VFORK | libc::PTRACE_EVENT_CLONE => {
            Stop::Spawned
        }
        libc::PTRACE_EVENT_EXEC => Stop::Execed,
        libc::PTRACE_EVENT_EXIT => Stop::Exiting,
        libc::PTRACE_EVENT_STOP if signal != libc::SIGTRAP => Stop::JobControl,
        _ => Stop::Ready,
    }
}
