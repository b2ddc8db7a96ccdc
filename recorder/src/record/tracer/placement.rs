//! Where and how soon the stop loop runs when no core is idle.

use crate::record::procfs::Text;
use crate::record::sys::process::ask_for_time_slice;
use nix::unistd::Pid;
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};
use std::time::Duration;

/// A tiny program stops for fewer opens than this in all, which would not repay the move. One that
/// gets this far is loading libraries or a locale, and has dozens to come.
pub const TELLING_OPEN: u32 = 5;

/// The kernel runs a thread with a shorter slice sooner, and gives it no more time in all. With the
/// usual one, a stop can wait for another job's slice to end.
pub fn ask_to_run_promptly() {
    const SHORTEST_SLICE: Duration = Duration::from_micros(100);
    let _ = ask_for_time_slice(SHORTEST_SLICE);
}

/// The kernel wakes us where we last ran. We then push aside another job while the stopped thread's
/// own core idles, so that each stop costs the build twice.
pub fn move_to_core_of(tid: Pid) -> Option<()> {
    const PROCESSOR: usize = 39;
    let core: usize = Text::read(tid, "stat").ok()?.field(PROCESSOR)?;
    if core == sched_getcpu() || core >= CpuSet::MAX_CPU {
        return None;
    }
    let allowed = sched_getaffinity(None).ok().filter(|allowed| allowed.is_set(core))?;
    let mut only = CpuSet::new();
    only.set(core);
    sched_setaffinity(None, &only).ok()?;
    sched_setaffinity(None, &allowed).ok()
}
