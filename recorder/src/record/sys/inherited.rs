//! The state that we were started with, which the build must get too.
//!
//! Before `main`, Rust's runtime ignores SIGPIPE and fills closed standard streams.

use nix::sys::signal::{SigHandler, SigSet, Signal};
use std::sync::OnceLock;
use std::{mem, ptr};

struct Inherited {
    ignores_sigpipe: bool,
    ignores_sigchld: bool,
    blocked: SigSet,
    closed_streams: [bool; 3],
}

static INHERITED: OnceLock<Inherited> = OnceLock::new();

#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = capture;

extern "C" fn capture() {
    INHERITED.get_or_init(|| Inherited {
        ignores_sigpipe: is_ignored(libc::SIGPIPE),
        ignores_sigchld: is_ignored(libc::SIGCHLD),
        blocked: SigSet::thread_get_mask().unwrap_or(SigSet::empty()),
        // SAFETY: `F_GETFD` only asks.
        closed_streams: [0, 1, 2].map(|fd| unsafe { libc::fcntl(fd, libc::F_GETFD) } < 0),
    });
}

fn is_ignored(signal: i32) -> bool {
    // SAFETY: zeroes are a valid `sigaction`, and a null new action only asks.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

pub fn set_ignored(signal: Signal, ignored: bool) {
    let handler = if ignored { SigHandler::SigIgn } else { SigHandler::SigDfl };
    // SAFETY: neither disposition runs code of ours.
    let _ = unsafe { nix::sys::signal::signal(signal, handler) };
}

pub fn restore_signal_mask() {
    if let Some(inherited) = INHERITED.get() {
        let _ = inherited.blocked.thread_set_mask();
    }
}

/// For the moment before an exec.
pub fn restore_all() {
    let Some(inherited) = INHERITED.get() else { return };
    set_ignored(Signal::SIGPIPE, inherited.ignores_sigpipe);
    set_ignored(Signal::SIGCHLD, inherited.ignores_sigchld);
    for (fd, _) in (0..).zip(inherited.closed_streams).filter(|(_, closed)| *closed) {
        let _ = nix::unistd::close(fd);
    }
    restore_signal_mask();
}
