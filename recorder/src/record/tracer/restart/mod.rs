//! Takes up again the calls that a signal interrupted only because their thread is traced.
//!
//! The kernel drops an ignored signal as it is sent, unless there is a tracer to show it to. Then
//! it wakes the thread, whose call returns `EINTR` or a short count. At the signal's stop we send
//! the thread back into the kernel for the rest, and give it the result of the whole.
//!
//! This is no part of recording, and goes on for as long as we trace anything.

mod disposition;
mod handlers;
mod interrupted;
mod pieces;
mod socket_call;
mod timeout;

use super::stop::{CallStage, Stop};
use crate::record::arch::{Call, HANDLER_RETURN, handler_may_pass_for_call};
use crate::record::clock::monotonic_ns;
use crate::record::log::log;
use disposition::Disposition;
use foldhash::HashMap;
use handlers::Handlers;
use interrupted::Interrupted;
use nix::errno::Errno;
use nix::sys::ptrace;
use nix::unistd::Pid;
use std::cell::LazyCell;
use std::collections::BTreeSet;
use timeout::Deadline;

/// `ERESTARTSYS` to `ERESTART_RESTARTBLOCK`, which only a tracer sees.
const RESTART_CODES: std::ops::RangeInclusive<i64> = -516..=-512;
const EINTR: i64 = -(Errno::EINTR as i64);

#[derive(Default)]
pub struct Restarts {
    threads: HashMap<Pid, State>,
    deadlines: BTreeSet<(u64, Pid)>,
    /// When each thread last began a call that has a timeout, and that call's number.
    timed_calls: HashMap<Pid, (u64, u64)>,
    handlers: Handlers,
}

enum State {
    Continuing(Box<Interrupted>, Option<Deadline>),
    /// Its result is final. Up to its next call, no signal must make us start over.
    Settled,
}

impl Restarts {
    pub fn observe(&mut self, tid: Pid, stop: &Stop) {
        match stop {
            Stop::Signal(signal) => self.on_signal(tid, *signal),
            // SIGCONT wakes every thread of a traced process.
            Stop::Ready => self.on_wake(tid, || true),
            Stop::Syscall(stage) => self.on_call(tid, stage),
            Stop::Execed { former } => [tid, *former].into_iter().for_each(|tid| self.forget(tid)),
            Stop::Exiting(_) | Stop::Died(_) => self.forget(tid),
            Stop::Spawned(_) | Stop::JobControl | Stop::Unknown => {}
        }
    }

    /// Whether the thread must stop again as it next enters or leaves a call.
    pub fn follows(&self, tid: Pid) -> bool {
        self.threads.contains_key(&tid) || self.handlers.run_in(tid)
    }

    pub fn next_deadline_ns(&self) -> Option<u64> {
        self.deadlines.first().map(|&(deadline_ns, _)| deadline_ns)
    }

    /// A call that we made again has its whole timeout again, so we end it when the first is up.
    pub fn interrupt_overdue(&mut self, now_ns: u64) {
        while self.next_deadline_ns().is_some_and(|deadline_ns| deadline_ns <= now_ns) {
            if let Some((_, tid)) = self.deadlines.pop_first() {
                let _ = ptrace::interrupt(tid);
            }
        }
    }

    /// Such a call needs us to put its registers right.
    pub fn are_under_way(&self) -> bool {
        self.threads.values().any(|state| matches!(state, State::Continuing(..)))
    }

    fn on_signal(&mut self, tid: Pid, signal: i32) {
        // Most signals interrupt nothing, and asking is slow.
        let disposition = LazyCell::new(|| Disposition::of(tid, signal));
        self.on_wake(tid, || *disposition == Some(Disposition::Ignored));
        let must_follow = self.handlers.run_in(tid) || handler_may_pass_for_call(tid);
        if must_follow && *disposition == Some(Disposition::Caught) {
            self.handlers.enter(tid);
        }
    }

    fn on_wake(&mut self, tid: Pid, is_unseen_untraced: impl Fn() -> bool) {
        match self.threads.get(&tid) {
            Some(State::Settled) => {}
            Some(State::Continuing(call, _)) if !is_unseen_untraced() => {
                let result = call.result_or(EINTR);
                self.finish(tid, result);
            }
            Some(State::Continuing(..)) => self.continue_call(tid),
            None => {
                if let Some(call) = Interrupted::read(tid)
                    && is_unseen_untraced()
                {
                    self.take_up(tid, call);
                }
            }
        }
    }

    fn take_up(&mut self, tid: Pid, call: Interrupted) {
        log!("{tid}: takes up call {} again, after an ignored signal", call.returning.number);
        let entry = self.timed_calls.get(&tid).filter(|entry| entry.1 == call.returning.number);
        let start_ns = entry.map_or_else(monotonic_ns, |entry| entry.0);
        let deadline = timeout::deadline(tid, &call, start_ns);
        self.deadlines.extend(deadline.map(|deadline| (deadline.time_ns, tid)));
        self.threads.insert(tid, State::Continuing(Box::new(call), deadline));
        self.continue_call(tid);
    }

    fn on_call(&mut self, tid: Pid, stage: &CallStage) {
        match (self.threads.get_mut(&tid), stage) {
            (Some(State::Continuing(call, _)), &CallStage::Leaving(result)) => {
                let is_woken_again = result == EINTR || RESTART_CODES.contains(&result);
                if is_woken_again || call.advance(result) {
                    self.continue_call(tid);
                } else {
                    let result = call.result_or(result);
                    self.finish(tid, result);
                }
            }
            (Some(State::Continuing(..)), _) | (_, CallStage::Leaving(_)) => {}
            (_, CallStage::Entering(entry)) => {
                self.threads.remove(&tid);
                let ends_handler = Some(entry.number) == HANDLER_RETURN;
                self.handlers.on_call(tid, ends_handler);
                if ends_handler {
                    self.threads.insert(tid, State::Settled);
                }
                if matches!(entry.call, Some(Call::Wait(_) | Call::RingEnter | Call::Connect)) {
                    self.timed_calls.insert(tid, (monotonic_ns(), entry.number));
                }
            }
        }
    }

    /// If a signal is pending, its stop comes before the call, and may still change our mind.
    fn continue_call(&mut self, tid: Pid) {
        let Some(State::Continuing(call, deadline)) = self.threads.get(&tid) else { return };
        let result = if let Some(due) = deadline.filter(|due| due.time_ns <= monotonic_ns()) {
            call.result_or(due.result)
        } else if call.issue_rest(tid).is_none() {
            call.result_or(EINTR)
        } else {
            return;
        };
        self.finish(tid, result);
    }

    fn finish(&mut self, tid: Pid, result: i64) {
        if let Some(call) = self.remove(tid) {
            call.returning.finish(tid, result);
        }
        self.threads.insert(tid, State::Settled);
    }

    fn forget(&mut self, tid: Pid) {
        self.remove(tid);
        self.timed_calls.remove(&tid);
        self.handlers.forget(tid);
    }

    fn remove(&mut self, tid: Pid) -> Option<Box<Interrupted>> {
        let State::Continuing(call, deadline) = self.threads.remove(&tid)? else { return None };
        if let Some(deadline) = deadline {
            self.deadlines.remove(&(deadline.time_ns, tid));
        }
        Some(call)
    }
}
