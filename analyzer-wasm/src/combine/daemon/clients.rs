//! The processes that talked to a daemon, and which of them asked for a piece of its work.

use super::Visit;
use crate::model::{Build, Id, Nanos, ProcessId};
use crate::tools::{self, Command, Role, file_name, join_path};
use foldhash::HashSet;

/// A stretch of time in which the daemon always had a client.
pub(super) struct Spell {
    pub start: Nanos,
    pub end: Nanos,
    /// The only client, or the process that all of them are beneath.
    pub parent: ProcessId,
    clients: std::ops::Range<usize>,
}

struct Client {
    process: ProcessId,
    start: Nanos,
    end: Nanos,
    /// No earlier client ends after this.
    latest_end: Nanos,
    words: HashSet<String>,
    /// Given if it hands over one compile, as sccache does.
    compile: Option<Compile>,
}

struct Compile {
    source: String,
    /// Its arguments as paths, in case they are.
    paths: HashSet<String>,
    /// What the names of a crate's outputs hold.
    crate_stem: Option<String>,
}

pub(super) struct Clients {
    /// In the order of their first visits.
    all: Vec<Client>,
    pub spells: Vec<Spell>,
}

impl Clients {
    /// `visits` are in time order.
    pub fn new(build: &Build, visits: &[Visit]) -> Self {
        let (mut all, mut spells) = (Vec::<Client>::new(), Vec::<Spell>::new());
        let mut seen = HashSet::default();
        for visit in visits {
            let process = ProcessId(visit.client);
            if process.index() >= build.processes.count() || !seen.insert(process) {
                continue;
            }
            let (start, end) = (visit.time_ns, build.processes.end[process].max(visit.time_ns));
            match spells.last_mut().filter(|spell| start <= spell.end) {
                Some(spell) => {
                    spell.end = spell.end.max(end);
                    spell.parent = common_ancestor(build, spell.parent, process);
                    spell.clients.end += 1;
                }
                None => {
                    let clients = all.len()..all.len() + 1;
                    spells.push(Spell { start, end, parent: process, clients });
                }
            }
            let latest_end = all.last().map_or(end, |last| last.latest_end.max(end));
            let (words, compile) = (words(build, process), Compile::of(build, process));
            all.push(Client { process, start, end, latest_end, words, compile });
        }
        Self { all, spells }
    }

    pub fn of_spell(&self, spell: usize) -> Vec<ProcessId> {
        let clients = self.spells.get(spell).map_or(&[][..], |it| &self.all[it.clients.clone()]);
        clients.iter().map(|client| client.process).collect()
    }

    pub fn spell_at(&self, time: Nanos) -> Option<usize> {
        let last = self.spells.partition_point(|spell| spell.start <= time).checked_sub(1)?;
        (time <= self.spells[last].end).then_some(last)
    }

    fn running_at(&self, time: Nanos) -> impl Iterator<Item = &Client> {
        let started = &self.all[..self.all.partition_point(|client| client.start <= time)];
        let recent = started.iter().rev().take_while(move |client| time <= client.latest_end);
        recent.filter(move |client| time <= client.end)
    }

    /// The client with the most arguments in common. One that hands over a compile asks for no
    /// other, which keeps out what the daemon does for another build meanwhile.
    pub fn asker_of(&self, part: &Build, child: ProcessId, start: Nanos) -> Option<ProcessId> {
        let (words, compile) = (words(part, child), Compile::of(part, child));
        let may_have_asked = |client: &&Client| match (&client.compile, &compile) {
            (Some(asked), Some(done)) => asked.source == done.source,
            _ => true,
        };
        let likeness = |client: &&Client| client.words.intersection(&words).count();
        Some(self.running_at(start).filter(may_have_asked).max_by_key(likeness)?.process)
    }

    /// The one compile whose arguments name this file.
    pub fn namer_of(&self, path: &str, time: Nanos) -> Option<ProcessId> {
        let names = |client: &&Client| client.compile.as_ref().is_some_and(|it| it.names(path));
        let makes = |client: &&Client| client.compile.as_ref().is_some_and(|it| it.makes(path));
        let mut namers = self.running_at(time).filter(names);
        let only_namer = namers.next().filter(|_| namers.next().is_none());
        Some(self.running_at(time).find(makes).or(only_namer)?.process)
    }
}

impl Compile {
    fn of(build: &Build, process: ProcessId) -> Option<Self> {
        let exec = build.processes.execs[process].last()?;
        let text = |text| build.strings.text(text);
        let (argv0, cwd) = (text(*exec.argv.first()?), text(exec.cwd));
        let (tool, program) = tools::identify(&argv0, &text(exec.exe));
        let command = Command::new(program, exec, &build.strings);
        let source = (tool.describe)(&command).source.filter(|_| tool.role == Role::Worker)?;
        let value = |word| str::rsplit(word, '=').next().unwrap_or(word);
        let suffix = tools::codegen_option(&command, "extra-filename").unwrap_or_default();
        Some(Self {
            source: join_path(&cwd, &source),
            paths: command.words().map(|word| join_path(&cwd, value(word))).collect(),
            crate_stem: command.value("--crate-name").map(|name| format!("{name}{suffix}.")),
        })
    }

    fn names(&self, path: &str) -> bool {
        self.paths.contains(path)
    }

    fn makes(&self, path: &str) -> bool {
        let name = file_name(path);
        let is_output = |stem: &str| {
            name.starts_with(stem)
                || name.strip_prefix("lib").is_some_and(|it| it.starts_with(stem))
        };
        self.crate_stem.as_deref().is_some_and(is_output) && self.names(tools::folder_of(path))
    }
}

fn words(build: &Build, process: ProcessId) -> HashSet<String> {
    let execs = build.processes.execs[process].iter();
    execs.flat_map(|exec| &exec.argv).map(|&word| build.strings.text(word).into_owned()).collect()
}

fn common_ancestor(build: &Build, mut one: ProcessId, mut other: ProcessId) -> ProcessId {
    while one != other {
        // A parent's id is lower than its children's.
        let younger = if one > other { &mut one } else { &mut other };
        let Some(parent) = build.processes.parent[*younger] else { break };
        *younger = parent;
    }
    one.min(other)
}
