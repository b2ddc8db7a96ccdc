//! One recording: keeps track of the process tree and turns stops into records.

use super::arrival::Arrival;
use super::binds::Binds;
use super::compilers::Compilers;
use super::credentials::Credentials;
use super::daemons::Guest;
use super::errands::{Errand, Errands};
use super::fault;
use super::journal::{Entries, Entry, Journal};
use super::mounts::Mounts;
use super::oom::OomKills;
use super::order::ReadsRules;
use super::plan::Plan;
use super::program::Programs;
use super::stamps::Looker;
use super::stop::{Report, Stop};
use super::streams::Streams;
use super::system_files::SystemFiles;
use super::tasks::{Image, Process, Thread};
use super::usage::LastWords;
use crate::record::fast_path::{FastPath, Lease};
use crate::record::log::log;
use crate::record::procfs::{self, Text};
use crate::record::sys::process::is_thread_of;
use buildprof_proto::{Cost, Limits, Record, Start};
use foldhash::{HashMap, HashSet};
use nix::unistd::Pid;
use std::sync::mpsc::Sender;
use std::{io, mem, thread::Scope};

pub struct Session {
    pub journal: Journal,
    pub errands: Errands<Self>,
    pub threads: HashMap<Pid, Thread>,
    pub processes: HashMap<Pid, Process>,
    pub programs: Programs,
    /// A thread that has just shown that it will stop many times.
    pub stops_often: Option<Pid>,
    pub credentials: Credentials,
    pub mounts: Mounts,
    pub streams: Streams,
    pub looker: Looker,
    /// What the build was given.
    pub limits: Limits,
    pub fast_path: Option<FastPath>,
    pub system_files: Option<SystemFiles>,
    pub compilers: Option<Compilers>,
    pub guest: Option<Guest>,
    pub reads_rules: ReadsRules,
    pub binds: Binds,
    pub oom_kills: OomKills,
    /// Of a program that was let go before we knew all of it.
    pub unread_arrival: Option<Arrival>,
    /// Of the last such program, which is often the next to end.
    pub last_words: Option<LastWords>,
    pub filtered: bool,
    pub root: Pid,
    /// When the root ended.
    pub end_ns: Option<u64>,
    /// Threads that were seen before their parent's event, which is then no news.
    early: HashSet<Pid>,
    next_id: u32,
    is_cut_short: bool,
}

/// What a session leaves to the next.
pub struct Legacy {
    pub has_processes: bool,
    pub fast_path: Option<FastPath>,
    /// The threads that are in a sandbox.
    pub confined: HashSet<Pid>,
}

impl Session {
    pub fn new(plan: Plan, fast_path: Option<FastPath>) -> (Self, Entries) {
        let Plan {
            root,
            filtered,
            wishes,
            clock,
            looker,
            limits,
            mounts,
            streams,
            compilers,
            guest,
        } = plan;
        let (journal, entries) = Journal::new(clock);
        let is_fast = filtered && wishes.fast_path;
        let library_path = fast_path.as_ref().map(FastPath::library_path);
        let mut session = Self {
            journal,
            errands: Errands::new(),
            threads: HashMap::default(),
            processes: HashMap::default(),
            programs: Programs::default(),
            stops_often: None,
            credentials: Credentials::own(),
            mounts,
            streams,
            looker,
            limits,
            system_files: is_fast.then(|| SystemFiles::new(library_path)),
            fast_path,
            compilers,
            guest,
            reads_rules: ReadsRules::by(wishes),
            binds: Binds::default(),
            oom_kills: OomKills::from_now(),
            unread_arrival: None,
            last_words: None,
            filtered,
            root,
            end_ns: None,
            early: HashSet::default(),
            next_id: 0,
            is_cut_short: false,
        };
        session.add_process(root, None);
        (session, entries)
    }

    pub fn start_helpers<'a>(&mut self, scope: &'a Scope<'a, '_>) -> io::Result<()> {
        self.compilers.as_mut().map_or(Ok(()), |compilers| compilers.start(scope, &self.journal))
    }

    pub fn is_over(&self) -> bool {
        self.end_ns.is_some() || self.is_cut_short || self.journal.is_closed()
    }

    /// Does what must be done while the thread is stopped.
    pub fn observe(&mut self, report: &Report) {
        let tid = report.tid;
        self.errands.call_off(tid);
        if let Stop::Execed { former } = report.stop {
            self.make_only_thread(tid, former);
        }
        if !self.threads.contains_key(&tid) {
            self.adopt_unannounced(tid, &report.stop);
        }
        if matches!(report.stop, Stop::Exiting(_) | Stop::Died(_)) {
            self.settle_reaped_children(report);
        }
        match &report.stop {
            Stop::Syscall(stage) => self.on_syscall(tid, stage),
            Stop::Execed { .. } => self.on_exec(tid, &report.usage),
            Stop::Exiting(_) => self.on_exiting(tid, &report.usage),
            Stop::Died(status) => self.on_death(tid, *status, &report.usage),
            Stop::Spawned(_) | Stop::Signal(_) | Stop::JobControl | Stop::Ready | Stop::Unknown => {
                None
            }
        };
    }

    /// Does the rest, once it is running again and before we look at any other stop.
    pub fn catch_up(&mut self, report: &Report, has_core_to_spare: bool) {
        self.settle_reaped_children(report);
        match report.stop {
            Stop::Spawned(child) => _ = self.on_spawn(report.tid, child),
            Stop::Execed { .. } => _ = self.read_started_program(has_core_to_spare),
            Stop::Ready if has_core_to_spare => procfs::look_up_ahead(report.tid, "exe"),
            _ => {}
        }
        if let Some(cause) = fault::lack_of_memory() {
            self.abort(cause.into());
        }
    }

    /// Whether the thread must stop again as it next enters or leaves a call.
    pub fn follows(&self, tid: Pid) -> bool {
        let is_in_call = |thread: &Thread| thread.pending.is_some() || thread.patch.is_some();
        self.threads.get(&tid).is_some_and(is_in_call)
            || self.processes.get(&tid).is_some_and(|main| main.image.is_followed())
    }

    pub fn tick(&mut self, front_is_gone: bool) {
        let now_ns = self.journal.clock.now_ns();
        for (&pid, process) in &mut self.processes {
            self.journal.drain(process);
            process.check_polled_rings(pid, &mut self.journal);
            process.teardowns.give_up_on_old(now_ns, &mut self.journal);
        }
        self.ask_each_make();
        self.journal.push(Entry::Sample(self.live()));
        self.journal.send();
        self.is_cut_short |= front_is_gone;
        if let Some(cause) = fault::lack_of_cpu_time() {
            self.abort(cause.into());
        }
    }

    pub fn live(&self) -> Vec<(u32, Pid, u64)> {
        self.processes.iter().map(|(&pid, process)| (process.id, pid, process.start_ns)).collect()
    }

    pub fn cut_short(&mut self) {
        self.is_cut_short = true;
    }

    pub fn abort(&mut self, cause: String) {
        log!("tracer: {cause}");
        self.journal.push(Entry::Fault(cause));
        self.journal.send();
        self.is_cut_short = true;
    }

    /// Hands over all that is left.
    pub fn close(mut self, cost: Cost) -> Legacy {
        // No later session has their rings, so from now on their opens must stop for us.
        self.processes.values().filter_map(|it| it.image.lease.as_ref()).for_each(Lease::disable);
        self.write_what_is_held();
        if let Some(end_ns) = self.end_ns {
            self.journal.push(Entry::Whole(end_ns, cost));
        }
        self.journal.send();
        let is_confined =
            |thread: &Thread| self.processes.get(&thread.process).is_some_and(|it| it.confined);
        let confined = self.threads.iter().filter(|(_, thread)| is_confined(thread));
        Legacy {
            has_processes: !self.processes.is_empty(),
            confined: confined.map(|(&tid, _)| tid).collect(),
            fast_path: self.fast_path,
        }
    }

    /// Makes all that has happened readable, and then drops `written`.
    pub fn flush(&mut self, written: Sender<()>) {
        self.write_what_is_held();
        self.journal.push(Entry::Flush(self.live(), written));
        self.journal.send();
    }

    fn write_what_is_held(&mut self) {
        for process in self.processes.values_mut() {
            self.journal.drain(process);
            process.teardowns.give_up(&mut self.journal);
        }
    }

    /// Does `work`, which asks a file system, and `then`, before `tid` goes on.
    pub fn look_at_files<Found: Send + 'static>(
        &mut self,
        tid: Pid,
        work: impl FnOnce() -> Found + Send + 'static,
        then: impl FnOnce(&mut Self, Found) -> Option<()> + Send + 'static,
    ) -> Option<()> {
        if self.mounts.may_wait_for_build() {
            self.send_errand(tid, work, then)
        } else {
            then(self, work())
        }
    }

    /// Likewise, for work that is always too slow for the stop loop.
    pub fn send_errand<Found: Send + 'static>(
        &mut self,
        tid: Pid,
        work: impl FnOnce() -> Found + Send + 'static,
        then: impl FnOnce(&mut Self, Found) -> Option<()> + Send + 'static,
    ) -> Option<()> {
        let errand: Errand<Self> = Box::new(|| {
            let found = work();
            Box::new(|session| _ = then(session, found))
        });
        if let Err(errand) = self.errands.send(tid, errand) {
            errand()(self);
        }
        Some(())
    }

    fn on_spawn(&mut self, tid: Pid, child: Pid) -> Option<()> {
        let parent = self.threads.get(&tid)?.process;
        if self.early.remove(&child) {
            return None;
        }
        if is_thread_of(parent, child) {
            self.add_thread(child, parent);
        } else {
            self.add_process(child, Some(parent));
        }
        Some(())
    }

    /// A child can stop before its parent's event, which never comes if the parent is killed.
    fn adopt_unannounced(&mut self, tid: Pid, stop: &Stop) -> Option<()> {
        self.early.insert(tid);
        if matches!(stop, Stop::Died(_)) {
            return None;
        }
        let status = Text::read(tid, "status").ok()?;
        let [group, parent] = ["Tgid", "PPid"].map(|name| status.number(name).map(Pid::from_raw));
        if group? != tid {
            self.add_thread(tid, group?);
        } else {
            let parent = parent.filter(|parent| self.processes.contains_key(parent));
            if let Some(parent) = parent.and_then(|parent| self.processes.get_mut(&parent)) {
                parent.teardowns.note_reaped(self.journal.clock.now_ns());
            }
            self.add_process(tid, parent.or(Some(self.root)));
        }
        Some(())
    }

    /// An exec has ended all other threads.
    fn make_only_thread(&mut self, pid: Pid, former: Pid) {
        let Some(process) = self.processes.get_mut(&pid) else { return };
        process.thread_count = 1;
        self.threads.remove(&former);
        self.threads.insert(pid, Thread::of(pid));
    }

    fn add_thread(&mut self, tid: Pid, pid: Pid) {
        self.threads.insert(tid, Thread::of(pid));
        if let Some(process) = self.processes.get_mut(&pid) {
            process.thread_count += 1;
            process.meter.count_threads(process.thread_count);
        }
    }

    /// For a process that was there before the session. Its parent's event may still be on its way.
    pub fn adopt(&mut self, pid: Pid, parent: Pid, threads: &[Pid]) -> &mut Process {
        self.add_process_at(0, pid, Some(parent));
        threads.iter().filter(|&&tid| tid != pid).for_each(|&tid| self.add_thread(tid, pid));
        self.early.extend(threads);
        self.processes.entry(pid).or_default()
    }

    fn add_process(&mut self, pid: Pid, parent_pid: Option<Pid>) {
        let start_ns = parent_pid.map_or(0, |_| self.journal.clock.now_ns());
        self.add_process_at(start_ns, pid, parent_pid);
    }

    fn add_process_at(&mut self, start_ns: u64, pid: Pid, parent_pid: Option<Pid>) {
        let mut process = Process { id: self.next_id, start_ns, ..Process::default() };
        let mut start = Start { process: process.id, parent: None, pid: Some(pid.as_raw() as u32) };
        if let Some(parent_pid) = parent_pid
            && let Some(parent) = self.processes.get_mut(&parent_pid)
        {
            parent.meter.has_children = true;
            parent.image.lease.iter().for_each(Lease::note_child);
            start.parent = Some(parent.id);
            process.parent = Some((parent_pid, parent.id));
            process.confined = parent.confined;
            process.image = parent.image.inherited();
            if let Some(tool) = &mut parent.image.tool {
                tool.on_spawn(pid, process.id);
            }
        }
        self.journal.record(process.start_ns, Record::Start(start));
        self.next_id += 1;
        self.processes.insert(pid, process);
        self.add_thread(pid, pid);
    }

    /// Settles what belonged to the program that `pid` was running, and returns what is left.
    pub fn end_image(&mut self, pid: Pid) -> Option<Image> {
        let process = self.processes.get_mut(&pid)?;
        self.journal.drain(process);
        let mut image = mem::take(&mut process.image);
        let lease = image.lease.take();
        let spared = lease.and_then(|lease| Some(self.fast_path.as_mut()?.take_back(lease)));
        if let Some(payoff) = &image.payoff {
            payoff.learn(spared, image.opens_at_backstop);
        }
        Some(image)
    }
}
