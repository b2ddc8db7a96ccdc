//! Work that could keep the stop loop waiting. It runs on a thread of its own, while the build's
//! thread that it is about stays stopped and all others go on.

use crate::record::log::log;
use crate::record::sys::process::send_signal;
use foldhash::HashMap;
use nix::sys::signal::{SigSet, Signal};
use nix::unistd::Pid;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::{io, thread};

/// What is left to do, in the stop loop, when an errand has returned.
pub type FollowUp<Owner> = Box<dyn FnOnce(&mut Owner) + Send>;
pub type Errand<Owner> = Box<dyn FnOnce() -> FollowUp<Owner> + Send>;

struct Returned<Owner> {
    tid: Pid,
    ticket: u64,
    follow_up: FollowUp<Owner>,
}

pub struct Errands<Owner> {
    /// For each stopped thread, the ticket of the errand that it waits for.
    awaited: HashMap<Pid, u64>,
    next_ticket: u64,
    sender: Sender<Returned<Owner>>,
    returned: Receiver<Returned<Owner>>,
}

impl<Owner: 'static> Errands<Owner> {
    pub fn new() -> Self {
        let (sender, returned) = channel();
        Self { awaited: HashMap::default(), next_ticket: 0, sender, returned }
    }

    /// Gives the errand back if no thread can be started.
    pub fn send(&mut self, tid: Pid, errand: Errand<Owner>) -> Result<(), Errand<Owner>> {
        let (ticket, sender) = (self.next_ticket, self.sender.clone());
        let (hand_over, handed) = channel::<Errand<Owner>>();
        let run = move || {
            let Ok(errand) = handed.recv() else { return };
            let follow_up = catch_unwind(AssertUnwindSafe(errand))
                .unwrap_or_else(|panic| Box::new(|_| resume_unwind(panic)));
            let _ = sender.send(Returned { tid, ticket, follow_up });
            send_signal(Pid::this(), libc::SIGCHLD);
        };
        if spawn_helper(run).is_err() {
            return Err(errand);
        }
        log!("{tid}: waits while we look at files or ask a tool");
        hand_over.send(errand).map_err(|unsent| unsent.0)?;
        self.awaited.insert(tid, ticket);
        self.next_ticket += 1;
        Ok(())
    }

    pub fn are_awaited(&self) -> bool {
        !self.awaited.is_empty()
    }

    pub fn is_awaited_by(&self, tid: Pid) -> bool {
        self.awaited.contains_key(&tid)
    }

    /// For a thread that was killed while it waited.
    pub fn call_off(&mut self, tid: Pid) {
        self.awaited.remove(&tid);
    }

    pub fn take_returned(&mut self) -> Option<(Pid, FollowUp<Owner>)> {
        for Returned { tid, ticket, follow_up } in self.returned.try_iter() {
            if self.awaited.get(&tid) == Some(&ticket) {
                self.awaited.remove(&tid);
                return Some((tid, follow_up));
            }
        }
        None
    }
}

/// Starts a thread from the stop loop, whose ticks it must not take.
pub fn spawn_helper(run: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let ticks = SigSet::from(Signal::SIGALRM);
    let _ = ticks.thread_block();
    let started = thread::Builder::new().spawn(run);
    let _ = ticks.thread_unblock();
    started.map(drop)
}
