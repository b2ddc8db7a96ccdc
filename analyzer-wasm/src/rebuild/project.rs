//! Which files are the project's own sources.

use super::steps::Steps;
use crate::analysis::{Analysis, Category};
use crate::model::{NoticeKind, StrId};
use crate::tools::{
    extension, folder_of, is_compiled, is_fetched_crate, is_in_store, is_machinery, is_of_system,
};
use foldhash::HashSet;
use std::borrow::Cow;

pub(crate) struct Project<'a> {
    analysis: &'a Analysis,
    folder: Cow<'a, str>,
    /// Where compilers and interpreters are installed, and the packages that Cargo fetched.
    foreign_folders: HashSet<String>,
    lacks_stamps: bool,
}

impl<'a> Project<'a> {
    pub fn new(analysis: &'a Analysis) -> Self {
        let build = analysis.build();
        let folder = build.strings.text(build.meta.cwd);
        let (mut programs, mut foreign_folders) = (HashSet::default(), HashSet::default());
        for process in build.processes.ids() {
            let tool = analysis.identity(process).tool;
            let builds =
                matches!(tool.category, Category::Compile | Category::Link | Category::BuildSystem);
            if builds || tool.is_interpreter {
                programs.extend(build.processes.execs[process].last().map(|exec| exec.exe));
            }
            if analysis.crate_command(process).is_some_and(|command| is_fetched_crate(&command)) {
                foreign_folders
                    .insert(build.strings.text(build.processes.cwd[process]).into_owned());
            }
        }
        for program in programs.into_iter().map(|program| build.strings.text(program)) {
            let root = folder_of(&program).strip_suffix("/bin");
            let is_home = |root: &&str| *root == "/root" || folder_of(root) == "/home";
            foreign_folders.extend(root.filter(|root| !is_home(root)).map(str::to_owned));
        }
        foreign_folders.retain(|it| !format!("{folder}/").starts_with(&format!("{it}/")));
        let has_stopped = build.notices.iter().any(|it| it.kind == NoticeKind::StampsStopped);
        Self { analysis, folder, foreign_folders, lacks_stamps: !build.meta.stamps || has_stopped }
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
            && !path.match_indices('/').any(|(end, _)| self.foreign_folders.contains(&path[..end]))
    }

    /// Something that a person edits, and the build leaves alone.
    pub(super) fn has_source(&self, steps: &Steps, path: StrId) -> bool {
        let build = self.analysis.build();
        let text = steps.files.text(build, path);
        let is_lasting_file = match steps.files.first_stamp(build, path) {
            Some(stamp) => stamp.modified.is_some() && !stamp.is_folder && !stamp.is_new,
            // Only its extension then tells a file from a folder.
            None => self.lacks_stamps && !extension(&text).is_empty(),
        };
        steps.files.edits(path).is_empty()
            && is_lasting_file
            && !is_compiled(&text)
            && !is_machinery(&text)
            && self.holds(&text)
    }
}

impl Steps {
    pub fn is_source(&self, analysis: &Analysis, path: StrId) -> bool {
        Project::new(analysis).has_source(self, path)
    }
}
