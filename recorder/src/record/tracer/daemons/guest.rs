//! Asks the tracers of the daemons that the build talks to for their part of the recording.

use super::door;
use super::listeners::{Address, Listener, Listeners};
use crate::record::additions::Part;
use crate::record::control::{Control, Message, Wishes};
use crate::record::log::log;
use crate::record::tracer::session::Session;
use buildprof_analyzer::combine::Visit;
use buildprof_proto::NoticeKind;
use nix::unistd::Pid;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A look at all processes takes milliseconds, and a test suite may connect thousands of times.
const LOOK_LASTS_NS: u64 = 5_000_000_000;

#[derive(Clone)]
pub struct Guest(Arc<Mutex<State>>);

struct State {
    wishes: Wishes,
    /// With the time of the look.
    listeners: Option<(u64, Listeners)>,
    /// Each is asked once. An error says why it does not record for us.
    hosts: BTreeMap<Pid, Result<Stay, String>>,
}

struct Stay {
    control: Control,
    visits: Vec<Visit>,
}

impl Session {
    /// The client stays stopped until the daemon is being recorded, so none of its work is missed.
    pub(in crate::record::tracer) fn on_connect(
        &mut self,
        tid: Pid,
        client: u32,
        time_ns: u64,
        address: Vec<u8>,
    ) -> Option<()> {
        let guest = self.guest.clone().filter(|_| Address::is_local(&address))?;
        let work = move || guest.lock().visit(&address, client, time_ns);
        self.send_errand(tid, work, move |session, outcome| {
            let process = session.processes.get_mut(&session.threads.get(&tid)?.process)?;
            session.journal.notice(process, NoticeKind::DaemonUnrecorded, &outcome.err()?);
            Some(())
        })
    }
}

impl Guest {
    pub fn new(wishes: Wishes) -> Self {
        Self(Arc::new(Mutex::new(State { wishes, listeners: None, hosts: BTreeMap::new() })))
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Fetches each host's recording into `folder`.
    pub fn leave(&self, folder: &Path) -> Vec<Part> {
        let mut parts = Vec::new();
        for (host, stay) in std::mem::take(&mut self.lock().hosts) {
            let Ok(Stay { control, visits }) = stay else { continue };
            log!("tracer: fetches the recording of tracer {host}");
            let name = format!("daemon-{host}");
            let fetched = fetch(&control, &folder.join(&name));
            let is_shared = fetched.as_ref().is_ok_and(|&is_shared| is_shared);
            let file = fetched.map(|_| name).map_err(|error| error.to_string());
            parts.push(Part { file, visits, is_shared });
        }
        parts
    }
}

impl State {
    fn visit(&mut self, address: &[u8], client: u32, time_ns: u64) -> Result<(), String> {
        self.listeners.take_if(|(since_ns, _)| time_ns > *since_ns + LOOK_LASTS_NS);
        let (_, listeners) = self.listeners.get_or_insert_with(|| (time_ns, Listeners::now()));
        let Some(Listener { daemon, tracer }) = listeners.behind(address) else { return Ok(()) };
        let stay = self.hosts.entry(tracer).or_insert_with(|| join(tracer, self.wishes));
        let visit = Visit { client, time_ns, daemon_pid: daemon.as_raw() as u32 };
        stay.as_mut().map(|stay| stay.visits.push(visit)).map_err(|reason| reason.clone())
    }
}

fn join(host: Pid, wishes: Wishes) -> Result<Stay, String> {
    log!("tracer: asks tracer {host} to record its daemon");
    let control = door::knock(host).map_err(|error| match error.kind() {
        ErrorKind::ConnectionRefused => "it is under another version of buildprof".to_owned(),
        _ => format!("its tracer cannot be reached: {error}"),
    })?;
    control.send(&Message::Join(wishes));
    match control.receive() {
        Some(Message::Attached) => Ok(Stay { control, visits: Vec::new() }),
        Some(Message::Fault(reason)) => Err(reason),
        _ => Err("its tracer did not answer".to_owned()),
    }
}

/// Returns whether another guest was there at the same time.
fn fetch(control: &Control, path: &Path) -> io::Result<bool> {
    let gone = || io::Error::other("its tracer was killed, or stopped answering");
    control.send(&Message::Leave);
    let Some(Message::Part { length, is_shared }) = control.receive() else { return Err(gone()) };
    let copied = io::copy(&mut (&control.0).take(length), &mut File::create(path)?)?;
    if copied == length { Ok(is_shared) } else { Err(gone()) }
}
