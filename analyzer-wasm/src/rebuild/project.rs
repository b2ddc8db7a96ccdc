//! Which files are the project's own sources.

use super::steps::Steps;
use crate::analysis::{Analysis, Category};
use crate::model::StrId;
use crate::tools::{folder_of, is_compiled, is_in_store, is_machinery, is_of_system};
use std::borrow::Cow;

pub(crate) struct Project<'a> {
    analysis: &'a Analysis,
    folder: Cow<'a, str>,
    /// Where compilers and interpreters are installed, each with a slash at its end.
    toolchains: Vec<String>,
}

impl<'a> Project<'a> {
    pub fn new(analysis: &'a Analysis) -> Self {
        let build = analysis.build();
        let folder = build.strings.text(build.meta.cwd);
        let mut programs = foldhash::HashSet::default();
        for process in build.processes.ids() {
            let tool = analysis.identity(process).tool;
            if tool.is_interpreter
                || matches!(
                    tool.category,
                    Category::Compile | Category::Link | Category::BuildSystem
                )
            {
                programs.extend(build.processes.execs[process].last().map(|exec| exec.exe));
            }
        }
        let mut toolchains = Vec::new();
        for program in programs.into_iter().map(|program| build.strings.text(program)) {
            let Some(root) = folder_of(&program).strip_suffix("bin").filter(|it| it.ends_with('/'))
            else {
                continue;
            };
            let is_home = root == "/root/" || folder_of(root.trim_end_matches('/')) == "/home";
            if !is_home && !format!("{folder}/").starts_with(root) {
                toolchains.push(root.to_owned());
            }
        }
        Self { analysis, folder, toolchains }
    }

    /// By its path alone. A build in a folder of its own has its sources anywhere else.
    pub fn holds(&self, path: &str) -> bool {
        let shared =
            path.split('/').zip(self.folder.split('/')).take_while(|(one, other)| one == other);
        let shared_bytes = shared.map(|(part, _)| part.len() + 1).sum::<usize>().saturating_sub(1);
        let (rest, is_within) =
            (&path[shared_bytes..], shared_bytes == self.folder.len() && shared_bytes > 1);
        let is_elsewhere = !is_within && (rest.contains("/.") || is_of_system(path));
        path.starts_with('/')
            && !is_elsewhere
            && !is_in_store(rest)
            && !self.toolchains.iter().any(|root| path.starts_with(root))
    }

    /// Something that a person edits, and the build leaves alone.
    pub(super) fn has_source(&self, steps: &Steps, path: StrId) -> bool {
        let build = self.analysis.build();
        let text = steps.files.text(build, path);
        let stamp = steps.files.first_stamp(build, path);
        steps.files.edits(path).is_empty()
            && stamp.is_none_or(|it| it.modified.is_some() && !it.is_folder && !it.is_new)
            && !is_compiled(&text)
            && !is_machinery(&text)
            && self.holds(&text)
    }
}
