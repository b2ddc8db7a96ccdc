//! Questions about one process.

use super::{Identity, lifetime};
use crate::analysis::{Analysis, Span};
use crate::model::{Nanos, ProcessId, Status, StrId};
use crate::text::shell_line;
use crate::tools::{Category, Command, FlagKind, LIBTOOL, Linker, NotableFlag, Role};
use std::borrow::Cow;

impl Analysis {
    /// The words of its last program with its response files in their places, if it has any.
    pub fn argv_with_response_files(&self, process: ProcessId) -> Option<Vec<Cow<'_, str>>> {
        let exec = self.build.processes.execs[process].last()?;
        exec.extras().response_files.first()?;
        let Command { invoked_as, args, .. } = Command::new("", exec, &self.build.strings);
        Some([invoked_as].into_iter().chain(args).collect())
    }

    /// In order of their starts.
    pub fn roots(&self) -> &[ProcessId] {
        &self.tree.roots
    }

    /// In order of their starts.
    pub fn children(&self, process: ProcessId) -> &[ProcessId] {
        &self.tree.children[process]
    }

    /// The process and its descendants, depth first.
    pub fn subtree(&self, process: ProcessId) -> &[ProcessId] {
        self.tree.subtree(process)
    }

    pub fn is_within(&self, process: ProcessId, ancestor: ProcessId) -> bool {
        self.tree.contains(ancestor, process)
    }

    pub fn lifetime(&self, process: ProcessId) -> Span {
        lifetime(&self.build.processes, process)
    }

    /// When it ran with no child running.
    pub fn self_spans(&self, process: ProcessId) -> &[Span] {
        &self.tree.self_spans[process]
    }

    pub fn self_time(&self, process: ProcessId) -> Nanos {
        self.self_spans(process).iter().map(|span| span.duration()).sum()
    }

    /// The part of that in which it neither ran nor wanted a core.
    pub(crate) fn idle_time(&self, process: ProcessId) -> Nanos {
        let daemons = self.children(process).iter().filter(|&&it| self.identity(it).is_daemon);
        let workers = daemons.copied().chain([process]);
        let demand = workers.filter_map(|it| self.build.processes.demand(it)).sum();
        self.self_time(process).saturating_sub(demand)
    }

    pub fn label(&self, process: ProcessId) -> &str {
        self.identities.text(self.identities.of[process].label)
    }

    /// Without what tells it from the other jobs of this build.
    pub fn plain_label(&self, process: ProcessId) -> &str {
        self.identities.text(self.identities.of[process].plain_label)
    }

    /// Its program's name without folder, target prefix or version.
    pub fn tool(&self, process: ProcessId) -> &str {
        self.identities.text(self.identities.of[process].tool_name)
    }

    pub fn category(&self, process: ProcessId) -> Category {
        self.identities.of[process].category
    }

    /// The linker that really ran, for every process of a link.
    pub fn linker(&self, process: ProcessId) -> Option<&'static str> {
        self.identities.of[process].linker.map(Linker::name)
    }

    /// The folder of the source that it helps to compile, or else its working directory.
    /// It is relative to the build's own folder if it lies within, and empty if unknown.
    pub fn directory(&self, process: ProcessId) -> Cow<'_, str> {
        match self.identities.of[process].source_folder {
            StrId::EMPTY => self.short_path(self.build.processes.cwd[process]),
            folder => self.relative(self.identities.text(folder)).into(),
        }
    }

    /// A path for display: relative to the build's folder if it lies within.
    pub fn short_path(&self, path: StrId) -> Cow<'_, str> {
        match self.build.strings.text(path) {
            Cow::Borrowed(path) => self.relative(path).into(),
            Cow::Owned(path) => self.relative(&path).to_owned().into(),
        }
    }

    pub(crate) fn relative<'a>(&self, path: &'a str) -> &'a str {
        let root = self.build.strings.text(self.build.meta.cwd);
        match path.strip_prefix(&*root).filter(|_| !root.is_empty()) {
            Some("") => ".",
            Some(rest) => rest.strip_prefix('/').unwrap_or(path),
            None => path,
        }
    }

    /// The command line that it is named for, with response files expanded.
    pub fn expanded_argv(&self, process: ProcessId) -> Vec<String> {
        let Some(command) = self.command(process) else { return Vec::new() };
        [command.invoked_as].into_iter().chain(command.args).map(Cow::into_owned).collect()
    }

    /// The same as a line for a shell.
    pub fn command_line(&self, process: ProcessId) -> Option<String> {
        let argv = self.expanded_argv(process);
        (!argv.is_empty()).then(|| shell_line(&argv))
    }

    pub fn notable_flags(&self, process: ProcessId) -> Vec<NotableFlag> {
        let identity = self.identities.of[process];
        let mut flags = self.command(process).map_or(Vec::new(), |it| (identity.tool.flags)(&it));
        let linker = |name| NotableFlag::new(FlagKind::Linker, name, "the linker that ran");
        flags.extend(self.linker(process).map(linker));
        flags
    }

    /// Its exit code and the signal that ended it, of which at most one is known.
    pub fn ending(&self, process: ProcessId) -> (Option<i32>, Option<i32>) {
        match self.build.processes.status[process] {
            Status::Exited(code) => (Some(code), None),
            Status::Signalled(signal) => (None, Some(signal)),
            Status::Running | Status::Unknown => (None, None),
        }
    }

    pub(crate) fn identity(&self, process: ProcessId) -> &Identity {
        &self.identities.of[process]
    }

    /// A shell or wrapper that has the label and the kind of action of a command which it runs.
    pub(crate) fn is_stand_in(&self, process: ProcessId) -> bool {
        self.identity(process).named_for != process || self.tool(process) == LIBTOOL
    }

    /// A configure step that ran probes, unlike CMake's check of its own files before each build.
    pub(crate) fn configures(&self, process: ProcessId) -> bool {
        self.identity(process).role == Role::Configure && !self.children(process).is_empty()
    }

    /// The file that it compiles.
    pub(crate) fn source(&self, process: ProcessId) -> Option<&str> {
        Some(self.identities.text(self.identity(process).source)).filter(|path| !path.is_empty())
    }

    pub(crate) fn command(&self, process: ProcessId) -> Option<Command<'_>> {
        self.identities.command(&self.build, process)
    }

    /// Its command, if it compiles a crate.
    pub(crate) fn crate_command(&self, process: ProcessId) -> Option<Command<'_>> {
        self.identity(process).tool.compiles_crates.then(|| self.command(process))?
    }

    pub(crate) fn words(&self, words: &[StrId]) -> Vec<Cow<'_, str>> {
        words.iter().map(|&word| self.build.strings.text(word)).collect()
    }

    pub(crate) fn known_text(&self, text: StrId) -> Option<Cow<'_, str>> {
        (text != StrId::EMPTY).then(|| self.build.strings.text(text))
    }
}
