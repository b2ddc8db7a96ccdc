//! Rebuilds the process tree. The original writes a process only when it ends, and names its
//! parent by a pid, which may have been reused by then.

use super::schema::Facts;
use crate::import::{ImportError, limits};
use crate::model::{Build, Exec, Id, Nanos, ProcessId, Status, StrId, Strings};
use foldhash::HashMap;

#[derive(Default)]
pub struct Pids {
    /// In the order that they were first noticed, which puts parents first.
    lives: Vec<Life>,
    by_pid: HashMap<u32, Vec<usize>>,
    commands: limits::Commands,
}

#[derive(Default)]
struct Life {
    pid: u32,
    parent: Option<usize>,
    /// Absent if no slice of it was written.
    span: Option<(Nanos, Nanos)>,
    first_seen: Option<Nanos>,
    exit_code: Option<i32>,
    cwd: StrId,
    execs: Vec<Exec>,
}

impl Pids {
    pub fn declare(&mut self, pid: u32) -> Result<usize, ImportError> {
        let index = self.lives.len();
        self.by_pid.entry(pid).or_default().push(index);
        self.lives.push(Life { pid, ..Life::default() });
        limits::check_processes(self.lives.len()).map(|()| index)
    }

    /// The process that has this pid now. [`Self::finish`] renumbers what refers to it.
    pub fn active(&mut self, pid: u32, time: Nanos) -> Result<ProcessId, ImportError> {
        let known = self.by_pid.get(&pid).and_then(|lives| lives.last().copied());
        let index = known.map_or_else(|| self.declare(pid), Ok)?;
        self.lives[index].seen_at(time);
        Ok(ProcessId::from_index(index))
    }

    pub fn add_slice(
        &mut self,
        facts: &Facts,
        start: Nanos,
        end: Nanos,
        strings: &mut Strings,
    ) -> Result<(), ImportError> {
        let Some(pid) = facts.pid else { return Ok(()) };
        let index = self.active(pid, start)?.index();
        let namesakes = self.by_pid.get(&facts.parent_pid).map_or(&[][..], Vec::as_slice);
        let earlier = &namesakes[..namesakes.partition_point(|&life| life < index)];
        let life = &mut self.lives[index];
        life.parent = earlier.last().copied();
        life.span = Some((life.span.map_or(start, |(first, _)| first.min(start)), end));
        life.exit_code = facts.exit_code;
        life.cwd = strings.intern(&facts.cwd);
        // A fork carries a copy of its parent's command, but the root's is always its own.
        if facts.execed || index == 0 {
            let argv: Box<[StrId]> =
                arguments(&facts.command).map(|word| strings.intern(word)).collect();
            self.commands.count(argv.len())?;
            life.execs.push(Exec { start, argv, cwd: life.cwd, ..Exec::default() });
        }
        Ok(())
    }

    /// Moves the processes into the build, and tells whether all were seen to end.
    pub fn finish(mut self, build: &mut Build) -> bool {
        for index in (0..self.lives.len()).rev() {
            if let Life { parent: Some(parent), first_seen: Some(time), .. } = self.lives[index] {
                self.lives[parent].seen_at(time);
            }
        }
        let all_ended = self.lives.first().is_some_and(|root| root.exit_code.is_some())
            && self.lives.iter().all(|life| life.span.is_some());
        let mut ids: Vec<Option<ProcessId>> = Vec::new();
        for life in self.lives {
            // The command is an ancestor of all, and so stands in for a parent that is unknown.
            let parent = ids.get(life.parent.unwrap_or(0)).copied().flatten();
            ids.push(life.add_to(build, parent, all_ended));
        }
        let owners = build.phases.iter_mut().map(|phase| &mut phase.process);
        for process in build.files.process.iter_mut().chain(owners) {
            *process = ids[process.index()].unwrap_or_default();
        }
        if let Some(first) = build.processes.execs.first().and_then(|execs| execs.first()) {
            (build.meta.command, build.meta.cwd) = (first.argv.to_vec(), first.cwd);
        }
        all_ended
    }
}

impl Life {
    fn seen_at(&mut self, time: Nanos) {
        self.first_seen = Some(self.first_seen.map_or(time, |first| first.min(time)));
    }

    /// Leaves out a process of which nothing but the pid is known.
    fn add_to(
        self,
        build: &mut Build,
        parent: Option<ProcessId>,
        all_ended: bool,
    ) -> Option<ProcessId> {
        let start = self.span.map(|(start, _)| start).or(self.first_seen)?;
        let processes = &mut build.processes;
        let process = processes.push(parent, Some(self.pid), start);
        match (self.span, self.exit_code) {
            (Some((_, end)), Some(code)) => processes.finish(process, end, Status::Exited(code)),
            (Some((_, end)), None) if all_ended => processes.finish(process, end, Status::Unknown),
            (Some(_), None) => {}
            (None, _) => {
                processes.name[process] =
                    build.strings.intern(format!("pid {}", self.pid).as_bytes());
            }
        }
        processes.cwd[process] = self.cwd;
        processes.execs[process] = self.execs;
        Some(process)
    }
}

/// Splits at spaces, except within the script that follows a shell's `-c`.
fn arguments(command: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_space = |byte: &u8| *byte == b' ';
    let mut words = command.split(is_space);
    let program = words.next().and_then(|path| path.rsplit(|&byte| byte == b'/').next());
    let has_script = matches!(program, Some(b"sh" | b"bash" | b"dash" | b"zsh"))
        && matches!(words.next(), Some([b'-', b'c'] | [b'-', b'a'..=b'z', b'c']));
    command
        .splitn(if has_script { 3 } else { usize::MAX }, is_space)
        .filter(|word| !word.is_empty())
}
