//! Records the daemons that our build left, for as long as a later build is their guest.
//!
//! Each guest has a thread, so that the stop loop never waits for one.

use super::door::Door;
use crate::record::arch::Call;
use crate::record::control::{Control, Message, Wishes};
use crate::record::fast_path::FastPath;
use crate::record::key::Key;
use crate::record::log::log;
use crate::record::sys::process::send_signal;
use crate::record::tracer::errands::spawn_helper;
use crate::record::tracer::plan::Plan;
use crate::record::tracer::scribe;
use crate::record::tracer::session::{Legacy, Session};
use crate::record::tracer::stop::{CallStage, Report, Stop};
use foldhash::{HashMap, HashSet};
use nix::sys::memfd::{MFdFlags, memfd_create};
use nix::unistd::Pid;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread;
use std::time::Duration;

/// Guests that overlap share one recording, which is in memory. Past this size it takes no more.
const FULL_AT_BYTES: u64 = 64 << 20;
const WAKING_PERIOD: Duration = Duration::from_millis(5);

type GuestId = u64;

enum Request {
    Join(GuestId, Wishes, Sender<io::Result<Arc<File>>>),
    /// The first sender hears whether the daemon was shared, and the second ends once all is written.
    Leave(GuestId, Sender<bool>, Sender<()>),
    /// The sender is dropped once that is noted.
    Gone(GuestId, Sender<()>),
}

pub struct Host {
    /// Until a thread takes it over.
    door: Option<Door>,
    requests: Option<Receiver<Request>>,
    key: Option<Key>,
    fast_path: Option<FastPath>,
    /// The threads that have entered a sandbox, as far as no session keeps track of that.
    confined: HashSet<Pid>,
    spool: Option<Arc<File>>,
    /// Those whose builds are running, and whether each has had company.
    guests: HashMap<GuestId, bool>,
    /// Those and the ones that are still fetching their recording.
    connected: HashSet<GuestId>,
}

impl Host {
    pub fn new(filtered: bool, key: Option<Key>) -> Self {
        Self {
            door: filtered.then(Door::open).and_then(Result::ok),
            requests: None,
            key,
            fast_path: None,
            confined: HashSet::default(),
            spool: None,
            guests: HashMap::default(),
            connected: HashSet::default(),
        }
    }

    /// While our own build runs, its daemons' work is its own. Returns whether anyone came.
    pub fn turn_away(&self) -> bool {
        let door = self.door.as_ref().filter(|door| door.has_guest());
        let guest = door.and_then(|door| door.next_guest().ok()?);
        let reason = "the build that started it was still running";
        guest.map(|guest| guest.send(&Message::Fault(reason.to_owned()))).is_some()
    }

    pub fn inherit(&mut self, legacy: Legacy) {
        self.fast_path = legacy.fast_path.or(self.fast_path.take());
        self.confined = legacy.confined;
        if let Some(door) = self.door.take().filter(|_| legacy.has_processes) {
            let (sender, requests) = channel();
            self.requests =
                spawn_helper(move || keep_door(&door, &sender)).is_ok().then_some(requests);
        }
    }

    /// For each stop between sessions.
    pub fn observe(&mut self, report: &Report) {
        match report.stop {
            Stop::Syscall(CallStage::Entering(entry))
                if matches!(entry.call, Some(Call::Confine | Call::Prctl)) =>
            {
                self.confined.insert(report.tid);
            }
            Stop::Spawned(child) if self.confined.contains(&report.tid) => {
                _ = self.confined.insert(child)
            }
            Stop::Execed { former } if self.confined.remove(&former) => {
                _ = self.confined.insert(report.tid)
            }
            Stop::Exiting(_) | Stop::Died(_) => _ = self.confined.remove(&report.tid),
            _ => {}
        }
    }

    pub fn is_recording(&self) -> bool {
        !self.guests.is_empty()
    }

    pub fn is_awaited(&self) -> bool {
        !self.connected.is_empty()
    }

    /// Serves one request, if there is one or `waits` is set. It may begin a session, or end it.
    pub fn serve(&mut self, session: &mut Option<Session>, waits: bool) -> Option<()> {
        let requests = self.requests.as_ref()?;
        match if waits { requests.recv().ok()? } else { requests.try_recv().ok()? } {
            Request::Join(guest, wishes, answer) => {
                _ = answer.send(self.admit(guest, wishes, session))
            }
            Request::Leave(guest, is_shared, written) => {
                let _ = is_shared.send(self.guests.remove(&guest) == Some(true));
                session.iter_mut().for_each(|session| session.flush(written.clone()));
            }
            Request::Gone(guest, _noted) => {
                self.guests.remove(&guest);
                self.connected.remove(&guest);
            }
        }
        if self.guests.is_empty() {
            self.spool = None;
            session.iter_mut().for_each(Session::cut_short);
        }
        Some(())
    }

    fn admit(
        &mut self,
        guest: GuestId,
        wishes: Wishes,
        session: &mut Option<Session>,
    ) -> io::Result<Arc<File>> {
        log!("tracer: records for a later build");
        let spool = match self.spool.clone().filter(|_| session.is_some()) {
            Some(spool) => spool,
            None => self.begin(wishes, session)?,
        };
        let has_company = self.is_recording();
        self.guests.values_mut().for_each(|is_shared| *is_shared = true);
        if spool.metadata()?.len() > FULL_AT_BYTES {
            return Err(io::Error::other("other builds have used it without a pause for too long"));
        }
        self.guests.insert(guest, has_company);
        self.connected.insert(guest);
        Ok(spool)
    }

    fn begin(&mut self, wishes: Wishes, session: &mut Option<Session>) -> io::Result<Arc<File>> {
        let spool = Arc::new(File::from(memfd_create("buildprof-daemons", MFdFlags::MFD_CLOEXEC)?));
        let plan = Plan::for_daemons(wishes, self.key);
        let fast_path =
            wishes.fast_path.then(|| self.fast_path.take().or_else(|| FastPath::new().ok()));
        let (mut new, entries) = Session::new(plan, fast_path.flatten());
        scribe::start_for_guests(&new, entries, spool.clone())?;
        new.adopt_residents(&self.confined);
        (*session, self.spool) = (Some(new), Some(spool.clone()));
        Ok(spool)
    }
}

fn keep_door(door: &Door, requests: &Sender<Request>) {
    if door.make_blocking().is_err() {
        return;
    }
    for guest in 0.. {
        match door.next_guest() {
            Ok(Some(control)) => {
                let requests = requests.clone();
                let _ = thread::Builder::new().spawn(move || {
                    attend(guest, &control, &requests);
                    ask(&requests, |noted| Request::Gone(guest, noted));
                });
            }
            Ok(None) => {}
            // Out of descriptors, until a guest leaves.
            Err(_) => thread::sleep(Duration::from_secs(1)),
        }
    }
}

fn attend(guest: GuestId, control: &Control, requests: &Sender<Request>) -> Option<()> {
    let Message::Join(wishes) = control.receive()? else { return None };
    let joined = ask(requests, |answer| Request::Join(guest, wishes, answer))?;
    let spool = joined.map_err(|error| control.send(&Message::Fault(error.to_string()))).ok()?;
    control.send(&Message::Attached);
    let Message::Leave = control.receive()? else { return None };
    let (written, writing) = channel();
    let is_shared = ask(requests, |answer| Request::Leave(guest, answer, written))?;
    let _ = writing.recv();
    let length = spool.metadata().ok()?.len();
    control.send(&Message::Part { length, is_shared });
    // By offset, since the scribe may still be writing for another guest.
    let mut buffer = vec![0; 1 << 16];
    for offset in (0..length).step_by(buffer.len()) {
        let size = buffer.len().min((length - offset) as usize);
        spool.read_exact_at(&mut buffer[..size], offset).ok()?;
        (&control.0).write_all(&buffer[..size]).ok()?;
    }
    Some(())
}

/// The stop loop sleeps in `wait`, and a signal that comes just before that is lost.
fn ask<Answer>(
    requests: &Sender<Request>,
    request: impl FnOnce(Sender<Answer>) -> Request,
) -> Option<Answer> {
    let (sender, answer) = channel();
    requests.send(request(sender)).ok()?;
    loop {
        send_signal(Pid::this(), libc::SIGALRM);
        match answer.recv_timeout(WAKING_PERIOD) {
            Err(RecvTimeoutError::Timeout) => {}
            outcome => return outcome.ok(),
        }
    }
}
