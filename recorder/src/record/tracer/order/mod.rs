//! The declared order: the rule for which make or Ninja started each child, and all rules beneath.
//!
//! Nothing is added to either tool, and nothing is run. Make's rules are read from its memory, and
//! Ninja's from its manifest.

mod make;
mod ninja;
mod outbox;

pub use make::MakeSymbols;

use super::arrival::Arrival;
use super::journal::{Journal, notice};
use super::session::Session;
use crate::record::control::Wishes;
use buildprof_analyzer::tools::{RuleSource, rule_source};
use buildprof_proto::NoticeKind;
use make::Make;
use ninja::Ninja;
use nix::unistd::Pid;

#[derive(Clone, Copy, PartialEq)]
pub enum ReadsRules {
    Never,
    /// `--no-fast-path` asks us to keep out of the build's programs.
    OnlyOfNinja,
    Always,
}

pub enum Tool {
    Make(Box<Make>),
    Ninja(Ninja),
    /// With the reason, which is worth a notice only once it runs a command.
    Unreadable(Option<&'static str>),
}

impl ReadsRules {
    pub fn by(wishes: Wishes) -> Self {
        match (wishes.declared_order, wishes.fast_path) {
            (false, _) => Self::Never,
            (true, false) => Self::OnlyOfNinja,
            (true, true) => Self::Always,
        }
    }
}

impl Tool {
    fn of(arrival: &Arrival, reads: ReadsRules) -> Option<Self> {
        let (pid, exec) = (arrival.pid, &arrival.exec);
        if reads == ReadsRules::Never {
            return None;
        }
        let symbols = arrival.program.as_ref().and_then(|program| program.make);
        let make = symbols.zip(arrival.startup.as_ref());
        let source = rule_source(exec.argv.first()?).filter(|_| exec.interpreter.is_empty());
        let is_make = make.is_some() || source == Some(RuleSource::Makefiles);
        Some(match make {
            _ if is_make && reads == ReadsRules::OnlyOfNinja => {
                Self::Unreadable(Some("`--no-fast-path` leaves make alone"))
            }
            Some((symbols, startup)) => {
                Self::Make(Box::new(Make::new(pid, exec.process, symbols, startup)?))
            }
            None if is_make => {
                Self::Unreadable(Some("it is no dynamically linked GNU make 4.3 or 4.4"))
            }
            None => source.map(|_| Self::Ninja(Ninja::new(pid, exec)))?,
        })
    }

    pub fn on_spawn(&mut self, pid: Pid, process: u32) {
        if let Self::Make(make) = self {
            make.on_spawn(pid, process);
        }
    }

    pub fn on_child_death(&mut self, process: u32, succeeded: bool) {
        match self {
            Self::Make(make) => make.forget(process),
            Self::Ninja(ninja) if !succeeded => ninja.on_failure(process),
            _ => {}
        }
    }
}

impl Session {
    /// For each program that starts: it may be a build tool, and it may be one's command.
    pub(super) fn note_for_order(&mut self, arrival: &Arrival) -> Option<()> {
        let process = self.processes.get_mut(&arrival.pid)?;
        process.image.tool = Tool::of(arrival, self.reads_rules);
        let (parent_pid, parent_id) = process.parent.filter(|_| process.meter.execs == 1)?;
        let parent = self.processes.get_mut(&parent_pid).filter(|it| it.id == parent_id)?;
        match parent.image.tool.as_mut()? {
            Tool::Ninja(ninja) => ninja.on_command(&arrival.exec, &mut self.journal),
            Tool::Unreadable(reason) => {
                let record = notice(NoticeKind::OrderUnread, Some(parent_id), reason.take()?);
                self.journal.record(arrival.time_ns, record);
            }
            Tool::Make(make) => make.on_command(arrival.exec.process, arrival.startup.as_ref()?),
        }
        Some(())
    }

    /// So that a recording which is cut short has the rules of the jobs that still ran.
    pub(super) fn ask_each_make(&mut self) {
        for process in self.processes.values_mut() {
            if let Some(Tool::Make(make)) = process.image.tool.as_mut() {
                make.look(&mut self.journal);
            }
        }
    }

    /// Holds a process's last thread until all that its end would take away is read. Then does `then`.
    pub(super) fn finish_order(
        &mut self,
        pid: Pid,
        tid: Pid,
        then: impl FnOnce(&mut Self) -> Option<()> + Send + 'static,
    ) -> Option<()> {
        let process = self.processes.get_mut(&pid)?;
        if let Some(Tool::Make(make)) = &mut process.image.tool {
            make.finish(&mut self.journal);
        }
        if let Some(Tool::Ninja(ninja)) = process.image.tool.as_mut()
            && let Some(wait_for_reader) = ninja.finish()
        {
            // A script may delete the build's folder as soon as Ninja has gone.
            let go_on = move |session: &mut Self, ()| session.ask_make_about(pid, tid, then);
            return self.send_errand(tid, wait_for_reader, go_on);
        }
        self.ask_make_about(pid, tid, then)
    }

    fn ask_make_about(
        &mut self,
        pid: Pid,
        tid: Pid,
        then: impl FnOnce(&mut Self) -> Option<()> + Send + 'static,
    ) -> Option<()> {
        let Some(wait_for_make) = self.with_make_of(pid, Make::look_for) else { return then(self) };
        // Make has yet to note the child, so it could not have reaped it either.
        self.send_errand(tid, wait_for_make, move |session, ()| {
            session.with_make_of(pid, Make::look_last_for);
            then(session)
        })
    }

    fn with_make_of<T>(
        &mut self,
        child: Pid,
        ask: fn(&mut Make, u32, &mut Journal) -> Option<T>,
    ) -> Option<T> {
        // A child whose exec failed is reaped inside `posix_spawn`, and make never hears of it.
        let child = self.processes.get(&child).filter(|child| child.meter.execs > 0)?;
        let (id, (parent_pid, _)) = (child.id, child.parent?);
        match self.processes.get_mut(&parent_pid)?.image.tool.as_mut()? {
            Tool::Make(make) => ask(make, id, &mut self.journal),
            _ => None,
        }
    }
}
