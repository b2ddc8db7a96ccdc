//! Adds the work that a daemon of an earlier build did for this one.
//!
//! The daemon's tracer records all that it follows for as long as any build listens. Of that, only
//! what the daemon did while a client of this build was running is taken.

mod clients;
mod residents;

use super::graft::{Graft, clock_shift};
use crate::import;
use crate::model::{Build, Column, Daemon, Nanos, NoticeKind, ProcessId, Status, StrId};
use crate::sorting::Sorting;
use clients::Clients;
use foldhash::HashMap;
use residents::Residents;

/// A process of the build connected to a daemon.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct Visit {
    pub client: u32,
    pub time_ns: Nanos,
    pub daemon_pid: u32,
}

/// `part` is the tracer's recording. Nothing is added if that does not have the daemon.
pub fn add_daemon(build: &mut Build, part: &Build, visits: &[Visit]) -> Option<()> {
    let shift = clock_shift(build.meta.unix_time_ns?, part.meta.unix_time_ns?);
    let mut visits = visits.to_vec();
    visits.order_by_key(|visit| (visit.daemon_pid, visit.time_ns));
    for visits in visits.chunk_by(|one, other| one.daemon_pid == other.daemon_pid) {
        let residents = Residents::of(part, visits[0].daemon_pid)?;
        let clients = Clients::new(build, visits);
        let graft = Graft::new(part, build, shift);
        Adoption { graft, residents, clients, stints: HashMap::default() }.run();
    }
    import::settle(build);
    Some(())
}

struct Adoption<'a> {
    graft: Graft<'a>,
    residents: Residents,
    clients: Clients,
    /// What stands for a resident in each spell of clients, as an index among the build's daemons.
    stints: HashMap<(ProcessId, usize), usize>,
}

impl Adoption<'_> {
    fn run(mut self) {
        for spell in 0..self.clients.spells.len() {
            for resident in self.residents.all.clone() {
                if resident == self.residents.daemon || self.has_run(resident, spell) {
                    self.stint(resident, spell);
                }
            }
        }
        self.add_children();
        self.add_own_file_events();
        let notices_before = self.graft.into.notices.len();
        self.graft.facts();
        self.graft.stamps();
        self.reword_notices(notices_before);
    }

    fn has_run(&self, resident: ProcessId, spell: usize) -> bool {
        let spell = &self.clients.spells[spell];
        self.residents.cpu_at(&self.graft, resident, spell.end)
            > self.residents.cpu_at(&self.graft, resident, spell.start)
    }

    fn stint(&mut self, resident: ProcessId, spell: usize) -> &mut Daemon {
        if let Some(&index) = self.stints.get(&(resident, spell)) {
            return &mut self.graft.into.daemons[index];
        }
        let spell_of_clients = &self.clients.spells[spell];
        let process = self.residents.add_stint(&mut self.graft, resident, spell_of_clients);
        let is_listener = resident == self.residents.daemon;
        let clients = if is_listener { self.clients.of_spell(spell) } else { Vec::new() };
        self.stints.insert((resident, spell), self.graft.into.daemons.len());
        self.graft.into.daemons.push_mut(Daemon { process, clients, started: Vec::new() })
    }

    /// What a resident started goes beneath the client that asked for it.
    fn add_children(&mut self) {
        let from = self.graft.from;
        let build_end = self.graft.into.meta.end;
        for process in from.processes.ids() {
            let Some(parent) = from.processes.parent[process] else { continue };
            let start = self.graft.time(from.processes.start[process]);
            let adopter = match self.residents.includes[parent] {
                _ if self.residents.includes[process] || start > build_end => None,
                true => self.clients.asker_of(from, process, start),
                false => self.graft.copies[parent],
            };
            if let Some(adopter) = adopter {
                let copy = self.graft.process(process, Some(adopter));
                let processes = &mut self.graft.into.processes;
                if processes.end[copy] > build_end {
                    processes.finish(copy, build_end, Status::Running);
                }
                if self.residents.includes[parent]
                    && let Some(spell) = self.clients.spell_at(start)
                {
                    self.stint(parent, spell).started.push(copy);
                }
            }
        }
    }

    /// Last first, so that a temporary file goes to whoever its final name does.
    fn add_own_file_events(&mut self) {
        let from = self.graft.from;
        let mut owners = Column::<StrId, Option<ProcessId>>::filled(None, from.strings.count());
        let mut events = Vec::new();
        for event in from.files.iter().rev() {
            let (time, is_own) =
                (self.graft.time(event.time), self.residents.includes[event.process]);
            let Some(spell) = self.clients.spell_at(time).filter(|_| is_own) else { continue };
            let final_name = if event.to == StrId::EMPTY { event.path } else { event.to };
            let owner = owners[event.path].take().filter(|_| !event.op.is_read());
            let named = || self.clients.namer_of(&from.strings.text(final_name), time);
            let owner = owner.or_else(named);
            if event.to != StrId::EMPTY {
                owners[event.path] = owner;
            }
            events.push((event, owner.unwrap_or_else(|| self.stint(event.process, spell).process)));
        }
        for (event, owner) in events.into_iter().rev() {
            self.graft.file_event(event, owner);
        }
    }

    /// What ended the daemon's recording did not end the build's.
    fn reword_notices(&mut self, first: usize) {
        let client = self.clients.of_spell(0).first().copied();
        for notice in &mut self.graft.into.notices[first..] {
            if notice.kind == NoticeKind::RecorderFault {
                (notice.kind, notice.process) = (NoticeKind::DaemonUnrecorded, client);
            }
        }
    }
}
