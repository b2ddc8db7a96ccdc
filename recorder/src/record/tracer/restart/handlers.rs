//! Follows a signal handler to its return, where the kernel does not tell that from a call's.
//!
//! On Arm, a thread that is back from a handler looks as if the call that the handler interrupted
//! had only just ended. An ignored signal at that moment must not make us take the call up again.

use crate::record::log::log;
use foldhash::HashMap;
use nix::unistd::Pid;

/// A handler that leaves by `longjmp` never returns, and each call that we follow takes two stops.
const MOST_CALLS: u32 = 1000;

#[derive(Default)]
pub struct Handlers(HashMap<Pid, Running>);

#[derive(Default)]
struct Running {
    depth: u32,
    calls: u32,
}

impl Handlers {
    pub fn enter(&mut self, tid: Pid) {
        self.0.entry(tid).or_default().depth += 1;
    }

    pub fn run_in(&self, tid: Pid) -> bool {
        self.0.contains_key(&tid)
    }

    pub fn on_call(&mut self, tid: Pid, ends_handler: bool) {
        let Some(running) = self.0.get_mut(&tid) else { return };
        running.calls += 1;
        running.depth -= u32::from(ends_handler);
        if running.depth == 0 {
            self.forget(tid);
        } else if running.calls >= MOST_CALLS {
            // No warning, since after a `longjmp` it would be false.
            log!("{tid}: is no longer followed, {MOST_CALLS} calls after a signal handler began");
            self.forget(tid);
        }
    }

    pub fn forget(&mut self, tid: Pid) {
        self.0.remove(&tid);
    }
}
