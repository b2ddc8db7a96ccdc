//! What each process is: its tool, its kind of action and its label.

use super::tree::Tree;
use crate::import::NINJA_LOG;
use crate::model::{Build, Column, Daemon, Exec, ProcessId, StrId, Strings};
use crate::tools::{
    self, Category, Command, FileHabit, Role, Tool, file_name, folder_of, join_path,
};
use foldhash::HashMap;

const MAX_LABEL_CHARS: usize = 72;

/// Its strings are in [`Identities::names`].
#[derive(Clone, Copy)]
pub(crate) struct Identity {
    pub tool: &'static Tool,
    /// The name that `tool` was found by.
    program: StrId,
    /// The name that it is counted under.
    pub tool_name: StrId,
    pub label: StrId,
    /// Its label before it was told apart from other jobs', which is the same in any build.
    pub plain_label: StrId,
    /// The process whose command its label comes from: itself, or one that it ran.
    pub named_for: ProcessId,
    subject: StrId,
    pub category: Category,
    pub role: Role,
    /// The file that it compiles; empty if none.
    pub source: StrId,
    /// The folder of the file that it helps to compile; empty if none.
    pub source_folder: StrId,
    /// The linker that it is, or that ran for it.
    pub linker: Option<tools::Linker>,
    /// Whether it is, or runs, more than a small utility.
    pub is_step: bool,
    /// It was there before the build, and works as a part of its parent.
    pub is_daemon: bool,
    /// Which of its programs it is named for.
    exec: u32,
}

pub(crate) struct Identities {
    pub names: Strings,
    pub of: Column<ProcessId, Identity>,
}

const BLANK: Identity = Identity {
    tool: &tools::UNKNOWN,
    program: StrId::EMPTY,
    tool_name: StrId::EMPTY,
    label: StrId::EMPTY,
    plain_label: StrId::EMPTY,
    named_for: ProcessId(0),
    subject: StrId::EMPTY,
    category: Category::Other,
    role: Role::Unknown,
    source: StrId::EMPTY,
    source_folder: StrId::EMPTY,
    linker: None,
    is_step: false,
    is_daemon: false,
    exec: 0,
};

impl Identities {
    pub fn new(build: &Build, tree: &Tree) -> Self {
        let mut this = Self { names: Strings::default(), of: Column::default() };
        let mut known = HashMap::default();
        for process in build.processes.ids() {
            let execs = &build.processes.execs[process];
            let mut identity = if execs.is_empty() {
                this.without_program(build, process)
            } else {
                let index = main_exec(build, tree, process);
                let exec = &execs[index];
                let key = (exec.argv.first().copied(), exec.exe);
                let (tool, program) = known.entry(key).or_insert_with(|| identify(build, exec));
                Identity { exec: index as u32, ..this.of_program(build, exec, tool, program) }
            };
            if let name @ StrId(1..) = build.processes.name[process] {
                identity.label = this.intern(&build.strings.text(name));
            }
            this.of.push(Identity { named_for: process, ..identity });
        }
        for daemon in &build.daemons {
            this.name_daemon(build, daemon);
        }
        for process in build.processes.ids().rev() {
            this.learn_from_children(build, tree, process);
        }
        for process in build.processes.ids() {
            this.of[process].plain_label = this.of[process].label;
            let parent = build.processes.parent[process].map(|parent| this.of[parent]);
            if let Some(parent) = parent.filter(|parent| parent.source_folder != StrId::EMPTY) {
                this.of[process].source_folder = parent.source_folder;
            }
        }
        this
    }

    pub fn text(&self, name: StrId) -> &str {
        str::from_utf8(self.names.bytes(name)).unwrap_or_default()
    }

    /// The command line that the process is named for.
    pub fn command<'a>(&'a self, build: &'a Build, process: ProcessId) -> Option<Command<'a>> {
        let exec = self.exec(build, process)?;
        Some(Command::new(self.text(self.of[process].program), exec, &build.strings))
    }

    pub fn exec<'a>(&self, build: &'a Build, process: ProcessId) -> Option<&'a Exec> {
        build.processes.execs[process].get(self.of[process].exec as usize)
    }

    pub fn intern(&mut self, text: &str) -> StrId {
        self.names.intern(text.as_bytes())
    }

    pub fn label(&mut self, name: &str, subject: &str) -> StrId {
        let mut label = [name, subject].join(" ");
        if let Some((cut, _)) = label.char_indices().nth(MAX_LABEL_CHARS) {
            label.replace_range(cut.., "…");
        }
        self.intern(label.trim())
    }

    fn of_program(
        &mut self,
        build: &Build,
        exec: &Exec,
        tool: &'static Tool,
        program: &str,
    ) -> Identity {
        let command = Command::new(program, exec, &build.strings);
        let said = (tool.describe)(&command);
        let name = said.name.as_deref().unwrap_or(program);
        let source = said.source.map(|path| join_path(&build.strings.text(exec.cwd), &path));
        let source = source.unwrap_or_default();
        let mut identity = Identity {
            tool,
            program: self.intern(program),
            tool_name: self.intern(name),
            label: self.label(name, &said.subject),
            category: said.category.unwrap_or(tool.category),
            role: said.role.unwrap_or(tool.role),
            source: self.intern(&source),
            source_folder: self.intern(folder_of(&source)),
            linker: tools::linker_of(&command),
            ..BLANK
        };
        if identity.category == Category::Link {
            identity.subject = self.intern(&said.subject);
        }
        if tool.programs.is_empty() && !exec.extras().interpreter.is_empty() {
            identity.category = Category::Script;
            let mut words = exec.extras().interpreter.iter().map(|&word| build.strings.text(word));
            if words.any(|word| tools::identify(&word, "").0.role == Role::Script) {
                identity.role = Role::Script;
            }
        } else if identity.role == Role::Script && said.subject == "configure" {
            (identity.category, identity.role) = (Category::BuildSystem, Role::Configure);
        }
        identity.is_step = identity.role != Role::Utility;
        identity
    }

    /// A plain fork, or a unit of work that another tool logged.
    fn without_program(&mut self, build: &Build, process: ProcessId) -> Identity {
        let name = build.strings.text(build.processes.name[process]);
        if !name.is_empty() {
            let (tool_name, category) = match build.meta.format {
                NINJA_LOG => tools::classify_outputs(&name),
                _ => tools::classify_event(&name),
            };
            let role =
                if category == Category::BuildSystem { Role::Scheduler } else { Role::Unknown };
            return Identity {
                tool_name: self.intern(tool_name),
                category,
                role,
                is_step: true,
                ..BLANK
            };
        }
        let Some(parent) = build.processes.parent[process] else {
            let first = build.meta.command.first().map(|&word| build.strings.text(word));
            let name = self.intern(first.as_deref().map_or("unknown", file_name));
            return Identity { tool_name: name, label: name, ..BLANK };
        };
        let execs = &build.processes.execs[parent];
        let forked_under = execs.iter().rposition(|it| it.start <= build.processes.start[process]);
        let parent = match forked_under.filter(|&index| index < self.of[parent].exec as usize) {
            Some(index) => {
                let (tool, program) = identify(build, &execs[index]);
                self.of_program(build, &execs[index], tool, &program)
            }
            None => self.of[parent],
        };
        let name = self.text(parent.tool_name).to_owned();
        Identity {
            tool_name: parent.tool_name,
            label: self.label(&name, "(fork)"),
            category: parent.category,
            linker: parent.linker,
            role: match parent.role {
                Role::Script | Role::Recipe => Role::Script,
                Role::Wrapper | Role::Utility => parent.role,
                _ => Role::Unknown,
            },
            // A pool of forked workers does a scheduler's jobs.
            is_step: parent.role == Role::Unknown,
            ..BLANK
        }
    }

    /// Its program is most often `java`, which says less than what it serves.
    fn name_daemon(&mut self, build: &Build, daemon: &Daemon) {
        let Some(parent) = build.processes.parent[daemon.process] else { return };
        let mut own = self.of[daemon.process];
        (own.role, own.is_step, own.is_daemon) = (self.of[parent].role, false, true);
        let client = daemon.clients.first().map(|&client| self.of[client]);
        match client.filter(|client| client.tool.hand_off.is_some()) {
            Some(client) => {
                let name = self.text(client.tool_name).to_owned();
                (own.tool_name, own.category) = (client.tool_name, client.tool.category);
                own.label = self.label(&name, "(daemon)");
            }
            None => own.label = self.intern(&format!("{} (daemon)", self.text(own.label))),
        }
        self.of[daemon.process] = own;
    }

    /// Names a link for its linker, and a shell or wrapper for the one step that it runs.
    fn learn_from_children(&mut self, build: &Build, tree: &Tree, process: ProcessId) {
        let mut own = self.of[process];
        let children = &tree.children[process];
        own.is_step |= children.iter().any(|&child| self.of[child].is_step);
        let is_imported = build.processes.name[process] != StrId::EMPTY;
        if is_imported || own.is_daemon {
            // Its label stays.
        } else if own.role == Role::Worker {
            own.linker = children.iter().rev().find_map(|&it| self.of[it].linker).or(own.linker);
            let is_front_end = own.tool.category == Category::Compile;
            if let Some(linker) = own.linker.filter(|_| is_front_end && own.subject != StrId::EMPTY)
            {
                let subject = self.text(own.subject).to_owned();
                own.label = self.label(linker.name(), &subject);
            }
        } else if let Some(step) = self.main_step(build, own.role, children) {
            let stands_for_step = match own.role {
                Role::Recipe | Role::Wrapper => own.category != Category::Wait,
                Role::Script => step.builds() || build.processes.execs[process].is_empty(),
                _ => false,
            };
            if stands_for_step {
                (own.label, own.named_for, own.linker) = (step.label, step.named_for, step.linker);
                (own.category, own.source_folder) = (step.category, step.source_folder);
            }
        } else if let (Role::Recipe, &[utility]) = (own.role, children) {
            (own.label, own.named_for) = (self.of[utility].label, self.of[utility].named_for);
        }
        self.of[process] = own;
    }

    /// The only step. In a recipe, also the only compile or link, if it is the first or the longest:
    /// the others then only tidy up after it or prepare for it, as kbuild's `fixdep` does.
    fn main_step(&self, build: &Build, role: Role, children: &[ProcessId]) -> Option<Identity> {
        let mut steps = children.iter().copied().filter(|&child| self.of[child].is_step);
        let first = steps.next()?;
        // A `ranlib` or `strip` only finishes what the first step made.
        let mut others = steps.filter(|&it| self.of[it].tool.files != FileHabit::Edits).peekable();
        if others.peek().is_none() {
            return Some(self.of[first]);
        }
        if role != Role::Recipe {
            return None;
        }
        let steps = Vec::from_iter([first].into_iter().chain(others));
        let mut building = steps.iter().copied().filter(|&step| self.of[step].builds());
        let (Some(only), None) = (building.next(), building.next()) else { return None };
        let longest = steps.iter().copied().max_by_key(|&step| build.processes.duration(step));
        (only == first || Some(only) == longest).then_some(self.of[only])
    }
}

/// What a program seems to be as it starts, when nothing is known of its children.
pub(crate) struct Impression {
    pub label: String,
    pub category: Category,
    pub role: Role,
}

impl Impression {
    pub fn of(build: &Build, exec: &Exec) -> Self {
        let mut identities = Identities { names: Strings::default(), of: Column::default() };
        let (tool, program) = identify(build, exec);
        let Identity { label, category, role, .. } =
            identities.of_program(build, exec, tool, &program);
        Self { label: identities.text(label).to_owned(), category, role }
    }
}

impl Identity {
    fn builds(&self) -> bool {
        matches!(self.category, Category::Compile | Category::Link)
    }
}

fn identify(build: &Build, exec: &Exec) -> (&'static Tool, String) {
    let argv0 = build.strings.text(exec.argv.first().copied().unwrap_or(exec.exe));
    let (tool, name) = tools::identify(&argv0, &build.strings.text(exec.exe));
    (tool, if name.is_empty() { "unknown" } else { name }.to_owned())
}

/// The last program, unless a shell spent longer on other commands before it became its last, or
/// that is only the interpreter which a build tool's launcher turned into.
fn main_exec(build: &Build, tree: &Tree, process: ProcessId) -> usize {
    let processes = &build.processes;
    let execs = &processes.execs[process];
    let last = execs.len() - 1;
    let tool = |exec| identify(build, exec).0;
    if let Some(client) = execs[..last].iter().position(|it| tool(it).hand_off.is_some()) {
        return client;
    }
    if last > 0
        && tool(&execs[last]).role == Role::Unknown
        && let Some(launcher) =
            execs.iter().position(|it| tool(it).category == Category::BuildSystem)
    {
        return launcher;
    }
    let Some(&child) = tree.children[process].first() else { return last };
    let forked_under = execs.iter().rposition(|exec| exec.start <= processes.start[child]);
    let last_ran = processes.end[process].saturating_sub(execs[last].start);
    let ran_longer =
        |&index: &usize| execs[last].start.saturating_sub(execs[index].start) > last_ran;
    forked_under.filter(ran_longer).unwrap_or(last)
}
