//! What a signal will do to the thread that gets it.

use crate::record::procfs::Text;
use nix::unistd::Pid;

const IGNORED_BY_DEFAULT: [i32; 4] = [libc::SIGCHLD, libc::SIGCONT, libc::SIGURG, libc::SIGWINCH];

#[derive(Clone, Copy, PartialEq)]
pub enum Disposition {
    Ignored,
    Caught,
    EndsOrStops,
}

impl Disposition {
    /// Nothing if the thread has gone.
    pub fn of(tid: Pid, signal: i32) -> Option<Self> {
        let status = Text::read(tid, "status").ok()?;
        let is_in = |set| status.bits(set).is_some_and(|signals| signals >> (signal - 1) & 1 != 0);
        // The first process of a pid namespace gets only the signals that it catches.
        let inner_pid = status.line("NStgid").and_then(|pids| pids.split_whitespace().last());
        let is_init = inner_pid == Some("1") && signal != libc::SIGSTOP;
        Some(if is_in("SigCgt") {
            Self::Caught
        } else if is_in("SigIgn") || is_init || IGNORED_BY_DEFAULT.contains(&signal) {
            Self::Ignored
        } else {
            Self::EndsOrStops
        })
    }
}
