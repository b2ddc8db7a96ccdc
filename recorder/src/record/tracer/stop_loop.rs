//! The loop that resumes every stopped thread, whatever else fails.
//!
//! It records while there is a session, and otherwise passes stops through until nothing needs a
//! tracer. The first session is our build's; any later one is for [the guests of its daemons](Host).

use super::daemons::Host;
use super::fault::describe_panic;
use super::placement;
use super::polling::Poller;
use super::restart::Restarts;
use super::session::Session;
use super::stop::{CallEntry, CallStage, Report, Stop};
use super::waiting::Waiting;
use crate::record::arch::{Call, Register, set_register};
use crate::record::clock::monotonic_ns;
use crate::record::control::Control;
use crate::record::log::{self, log};
use crate::record::sys::process;
use crate::record::sys::ptrace::{Resume, resume};
use buildprof_proto::{Cost, NoticeKind};
use foldhash::HashMap;
use nix::sys::ptrace;
use nix::sys::signal::{SigSet, Signal};
use nix::unistd::Pid;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

const TICK: Duration = Duration::from_millis(50);

pub struct StopLoop {
    session: Option<Session>,
    host: Host,
    waiting: Waiting,
    restarts: Restarts,
    /// Threads that stay stopped until an errand returns.
    parked: HashMap<Pid, Report>,
    stops: u64,
}

impl StopLoop {
    pub fn new(session: Session, poller: Option<Poller>, host: Host) -> Self {
        Self {
            session: Some(session),
            host,
            waiting: Waiting::new(poller),
            restarts: Restarts::default(),
            parked: HashMap::default(),
            stops: 0,
        }
    }

    pub fn run(mut self, control: &Control, filtered: bool, is_saved: impl Fn() -> bool) {
        placement::ask_to_run_promptly();
        let half_tick_ns = TICK.as_nanos() as u64 / 2;
        let mut next_tick_ns = Some(monotonic_ns() + half_tick_ns);
        let _ = SigSet::from(Signal::SIGALRM).thread_unblock();
        process::interrupt_every(TICK);
        while let Ok(waited) = self.waiting.next(self.patience()) {
            if let Some(waited) = waited {
                self.on_stop(Report::of(waited));
            }
            self.follow_up_errands();
            let now_ns = monotonic_ns();
            while self.serve_guest(false) {
                if next_tick_ns.is_none() {
                    next_tick_ns = Some(now_ns);
                    process::interrupt_every(TICK);
                }
            }
            self.restarts.interrupt_overdue(now_ns);
            if next_tick_ns.is_some_and(|due_ns| now_ns >= due_ns) {
                next_tick_ns = Some(now_ns + half_tick_ns);
                self.tick(control);
                if self.session.is_none() && is_saved() {
                    next_tick_ns = None;
                    process::interrupt_every(Duration::ZERO);
                }
            }
            let is_needed = filtered || next_tick_ns.is_some() || self.restarts.are_under_way();
            if !is_needed {
                break;
            }
        }
        process::interrupt_every(Duration::ZERO);
        // A guest's build may well have stopped the daemon.
        while self.host.is_awaited() && self.serve_guest(true) {}
        self.end_session();
        log!("tracer: nothing is left to follow");
    }

    fn tick(&mut self, control: &Control) {
        let is_own_build = !self.host.is_recording();
        // The front says nothing during a recording, so this is its death.
        self.in_session(|session| session.tick(is_own_build && control.is_ready()));
        if self.host.turn_away() {
            self.in_session(|session| session.journal.build_notice(NoticeKind::DaemonShared, ""));
        }
    }

    /// Returns whether a guest had asked for something.
    fn serve_guest(&mut self, waits: bool) -> bool {
        let serve = AssertUnwindSafe(|| self.host.serve(&mut self.session, waits).is_some());
        let has_served = catch_unwind(serve).unwrap_or(false);
        if has_served && self.session.as_ref().is_some_and(Session::is_over) {
            self.end_session();
        }
        has_served
    }

    /// How long we may sleep, if something other than a stop or a tick can need us.
    fn patience(&self) -> Option<Duration> {
        let until = |deadline_ns: u64| deadline_ns.saturating_sub(monotonic_ns());
        let until_deadline = self.restarts.next_deadline_ns().map(until).map(Duration::from_nanos);
        let awaits_errand = self.session.as_ref().is_some_and(|it| it.errands.are_awaited());
        until_deadline.or(awaits_errand.then_some(TICK))
    }

    fn on_stop(&mut self, report: Report) {
        log!("{}: {}", report.tid, report.stop);
        self.stops += 1;
        self.parked.remove(&report.tid);
        if let Stop::Syscall(CallStage::Entering(entry)) = &report.stop {
            keep_child_traced(report.tid, entry);
        }
        let has_core_to_spare = self.waiting.poller.as_ref().map(Poller::has_core_to_spare);
        if self.session.is_none() {
            self.host.observe(&report);
        }
        self.in_session(|session| session.observe(&report));
        if let Some(tid) = self.session.as_mut().and_then(|session| session.stops_often.take())
            && has_core_to_spare == Some(false)
        {
            placement::move_to_core_of(tid);
        }
        self.restarts.observe(report.tid, &report.stop);
        if let Some(poller) = &mut self.waiting.poller {
            poller.before_resume();
        }
        self.release(report);
        self.in_session(|session| session.catch_up(&report, has_core_to_spare == Some(true)));
    }

    fn follow_up_errands(&mut self) {
        while let Some((tid, follow_up)) =
            self.session.as_mut().and_then(|session| session.errands.take_returned())
        {
            log!("{tid}: may go on");
            self.in_session(follow_up);
            if let Some(report) = self.parked.remove(&tid) {
                self.release(report);
            }
        }
    }

    fn release(&mut self, report: Report) {
        let (tid, session) = (report.tid, self.session.as_ref());
        if session.is_some_and(|session| session.errands.is_awaited_by(tid)) {
            self.parked.insert(tid, report);
            return;
        }
        let is_followed = self.restarts.follows(tid) || session.is_some_and(|it| it.follows(tid));
        let how = if is_followed { Resume::ToSyscall } else { Resume::Freely };
        match report.stop {
            Stop::Died(_) => {}
            // A traced process's pidfd is readable before its parent can reap it, and its parent
            // may count on the one meaning the other. So it dies untraced.
            Stop::Exiting(status) => {
                if ptrace::detach(tid, None).is_ok() {
                    let death = Report { stop: Stop::Died(status), ..report };
                    self.in_session(|session| session.observe(&death));
                }
            }
            Stop::JobControl => resume(tid, Resume::Listening, 0),
            Stop::Signal(signal) => resume(tid, how, signal),
            _ => resume(tid, how, 0),
        }
    }

    /// A panic ends the session, never the tracer. So does the session's own wish.
    fn in_session(&mut self, step: impl FnOnce(&mut Session)) {
        let Some(session) = &mut self.session else { return };
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| step(session))) {
            session.abort(describe_panic(panic.as_ref()));
        }
        if session.is_over() {
            self.end_session();
        }
    }

    fn end_session(&mut self) {
        let Some(session) = self.session.take() else { return };
        let polling_ns = self.waiting.poller.take().map_or(0, |poller| poller.spent_ns);
        let cost = Cost { stops: self.stops, polling_ns, cpu_ns: 0 };
        log!("tracer: the recording is over, after {} stops", self.stops);
        if let Ok(legacy) = catch_unwind(AssertUnwindSafe(|| session.close(cost))) {
            self.host.inherit(legacy);
        }
        log::close_unless_regular();
        for report in mem::take(&mut self.parked).into_values() {
            self.release(report);
        }
    }
}

/// A `CLONE_UNTRACED` child would have the filter but no tracer, and so could open nothing.
fn keep_child_traced(tid: Pid, entry: &CallEntry) {
    if entry.by_filter && entry.call == Some(Call::Clone) {
        let flags = entry.args[0] & !(libc::CLONE_UNTRACED as u64);
        let _ = set_register(tid, Register::Argument(0), flags);
    }
}
