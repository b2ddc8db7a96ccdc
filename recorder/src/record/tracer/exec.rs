//! What the session does when a process has loaded a program, before its first instruction.

use super::arrival::Arrival;
use super::compilers::{CompilerTrace, Invocation, Setup, Unclaimed};
use super::journal::Entry;
use super::leak_check::LeakCheck;
use super::obstacles;
use super::paths::file_name;
use super::program::Program;
use super::session::Session;
use super::slots;
use super::stamps::BuildScript;
use crate::record::arch::Abi;
use crate::record::log::log;
use crate::record::startup::Startup;
use crate::record::sys::ptrace::syscall_info;
use buildprof_proto::{Exec, NoticeKind, Record};
use memchr::memmem;
use nix::unistd::Pid;
use std::sync::Arc;

/// A native program that is about to start, to which we may add something.
struct Launch {
    pid: Pid,
    startup: Startup,
    program: Arc<Program>,
}

impl Session {
    pub(super) fn on_exec(&mut self, pid: Pid, usage: &libc::rusage) -> Option<()> {
        let time_ns = self.journal.clock.now_ns();
        let earlier_trace = self.end_image(pid)?.compiler;
        let inherits_trace = earlier_trace.is_some();
        let process = self.processes.get_mut(&pid)?;
        let earlier_trace = earlier_trace.and_then(|trace| trace.finish(process));
        process.meter.on_exec(usage);

        let arrival = Arrival::glance(pid, process.id, time_ns, &self.programs)?;
        if self.may_start_at_once(&arrival) {
            self.unread_arrival = Some(arrival);
            return Some(());
        }
        self.read_arrival(arrival, earlier_trace, inherits_trace)
    }

    /// Whether we have nothing to add to the program, and can read the rest while its loader starts.
    /// Nothing changes meanwhile: the loader's first open has to wait for us.
    fn may_start_at_once(&self, arrival: &Arrival) -> bool {
        let may_get_library =
            self.fast_path.is_some() && self.programs.may_repay_library(arrival.version);
        arrival.program.as_ref().is_some_and(|program| program.starts_with_an_open)
            && !may_get_library
            && self.compilers.is_none()
            && !self.mounts.may_wait_for_build()
    }

    pub(super) fn read_started_program(&mut self, has_core_to_spare: bool) -> Option<()> {
        let arrival = self.unread_arrival.take()?;
        let process = self.processes.get(&arrival.pid)?;
        if has_core_to_spare {
            self.last_words = process.meter.open_last_words(arrival.pid, process.id);
        }
        self.read_arrival(arrival, None, false)
    }

    fn read_arrival(
        &mut self,
        mut arrival: Arrival,
        earlier_trace: Option<Unclaimed>,
        inherits_trace: bool,
    ) -> Option<()> {
        let pid = arrival.pid;
        arrival.read_command();
        log!("{pid}: runs {:?}", String::from_utf8_lossy(file_name(&arrival.exec.exe)));
        debug_assert!(arrival.exec.argv != [b"buildprof-test-panic"], "asked to by a test");
        if !arrival.needs_files() && earlier_trace.is_none() {
            return self.on_arrival(arrival, inherits_trace);
        }
        let loaders = self.programs.loaders.clone();
        let work = move || {
            arrival.look_at_files(&loaders);
            (arrival, earlier_trace.and_then(Unclaimed::claim))
        };
        self.look_at_files(pid, work, move |session, (arrival, earlier_trace)| {
            if let (Some(compilers), Some(trace)) = (&session.compilers, earlier_trace) {
                compilers.read(trace);
            }
            session.on_arrival(arrival, inherits_trace)
        })
    }

    fn on_arrival(&mut self, mut arrival: Arrival, inherits_trace: bool) -> Option<()> {
        let pid = arrival.pid;
        let compilers = self.compilers.as_ref().filter(|_| !inherits_trace);
        let setup = compilers.and_then(|compilers| compilers.setup_for(&arrival.exec));
        let compiler = setup.map(|setup| (setup, arrival.exec.clone()));
        arrival.exec.slots = slots::settings(&arrival, &self.limits);
        arrival.exec.binds = self.binds.seen_by(pid);
        self.note_for_order(&arrival);
        if let Some(script) = BuildScript::of(&arrival).filter(|_| self.filtered) {
            self.journal.push(Entry::BuildScript(script));
        }
        self.record_arrival(&mut arrival)?;

        let is_native = arrival.abi.is_some_and(Abi::is_native);
        let startup = arrival.startup.filter(|_| is_native)?;
        let launch = Launch { pid, startup, program: arrival.program? };
        let image = &mut self.processes.get_mut(&pid)?.image;
        image.payoff = Some(self.programs.remember(arrival.version, &launch.program));
        if launch.checks_leaks() {
            image.leak_check = Some(LeakCheck::new(&launch.startup));
            return Some(());
        }
        match compiler {
            Some((setup, exec)) => {
                self.trace_compiler(launch, setup, exec, arrival.has_unread_response_file)
            }
            None => self.start(launch, None),
        }
    }

    fn record_arrival(&mut self, arrival: &mut Arrival) -> Option<()> {
        let process = self.processes.get_mut(&arrival.pid)?;
        let file_calls = if self.filtered { arrival.file_calls(&self.streams) } else { Vec::new() };
        if let Some((kind, detail)) = obstacles::find(arrival, self.filtered) {
            self.journal.notice(process, kind, detail);
        }
        for (kind, detail) in &arrival.gaps {
            self.journal.notice(process, *kind, detail);
        }
        self.journal.record(arrival.time_ns, Record::Exec(std::mem::take(&mut arrival.exec)));
        for call in file_calls {
            self.journal.push(Entry::File(arrival.time_ns, call));
        }
        Some(())
    }

    fn trace_compiler(
        &mut self,
        mut launch: Launch,
        setup: Setup,
        exec: Exec,
        has_unread_response_file: bool,
    ) -> Option<()> {
        let (pid, is_like_us) = (launch.pid, self.is_like_us(&launch));
        let work = move || {
            let (exec, program) = (&exec, &*launch.program);
            let invocation =
                Invocation { pid, exec, program, is_like_us, has_unread_response_file };
            let trace = setup.trace(&invocation, &mut launch.startup);
            (launch, trace)
        };
        self.send_errand(pid, work, move |session, (launch, trace)| {
            if let Err(hint) = &trace {
                session.hint_at_untraced(pid, hint);
            }
            session.start(launch, trace.ok().flatten())
        })
    }

    /// Adds the fast path, and gives the program all that was added.
    fn start(&mut self, mut launch: Launch, trace: Option<CompilerTrace>) -> Option<()> {
        let pid = launch.pid;
        let image = &self.processes.get(&pid)?.image;
        let gets_library = self.fast_path.is_some()
            && launch.program.uses_glibc
            && !launch.program.is_sanitized
            && image.payoff.as_ref().is_some_and(|payoff| payoff.is_likely())
            && self.is_like_us(&launch)
            && self.reaches_library(pid);
        let image = &mut self.processes.get_mut(&pid)?.image;
        if gets_library {
            image.lease = self.fast_path.as_mut()?.inject(&mut launch.startup);
        }
        if launch.startup.commit(pid).is_some() {
            image.compiler = trace;
        } else if trace.is_some() && syscall_info(pid).is_ok() {
            self.hint_at_untraced(pid, "there was no room for a flag on its stack");
        }
        Some(())
    }

    fn reaches_library(&self, pid: Pid) -> bool {
        // The way to the library leads through its mounts.
        let can_look = || !self.mounts.may_wait_for_build() || self.mounts.are_shared_by(pid);
        !self.mounts.are_changed()
            || can_look() && self.fast_path.as_ref().is_some_and(|it| it.is_reached_by(pid))
    }

    /// Whether it can open what we can, and would take nothing of ours amiss.
    fn is_like_us(&self, launch: &Launch) -> bool {
        self.processes.get(&launch.pid).is_some_and(|process| !process.confined)
            && launch.startup.auxiliary(libc::AT_SECURE) == Some(0)
            && self.credentials.are_shared_by(launch.pid, &launch.startup)
    }

    fn hint_at_untraced(&mut self, pid: Pid, hint: &str) -> Option<()> {
        if self.compilers.as_mut()?.is_new_hint(hint) {
            self.journal.notice(self.processes.get_mut(&pid)?, NoticeKind::CompilerUntraced, hint);
        }
        Some(())
    }
}

impl Launch {
    fn checks_leaks(&self) -> bool {
        let preload = self.startup.variable(b"LD_PRELOAD").unwrap_or_default();
        let preloads_sanitizer = memmem::find(preload, b"san.").or(memmem::find(preload, b"san-"));
        self.program.checks_leaks || preloads_sanitizer.is_some()
    }
}
