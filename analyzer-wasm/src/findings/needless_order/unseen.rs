//! Reasons for an order that no open shows. `stat` and `mkdir` are not recorded, so any sign of
//! such a reason keeps the order.

use super::recipes::Recipes;
use crate::analysis::{Analysis, Category, Cause, Dependency, JobId};
use crate::model::{FileEvent, FileOp, Nanos, ProcessId, StrId};
use crate::tools::fixes::target_of;
use crate::tools::{FileHabit, Role, RuleSource, folder_of, join_path};
use foldhash::{HashMap, HashSet};

type MadeFolders = HashMap<String, HashSet<JobId>>;

pub(super) struct UnseenNeeds<'a> {
    analysis: &'a Analysis,
    recipes: Recipes<'a>,
    /// Each folder that a command was run to make, with the jobs of those commands.
    made_folders: MadeFolders,
    /// A path is recorded with its links resolved, so a read through a link to a folder does not
    /// lead to the job that made the link.
    first_far_link: Option<Nanos>,
    /// What the recipe that the last edge held back wrote.
    waiter: Option<(JobId, Output)>,
    does_real_work: HashMap<JobId, bool>,
}

#[derive(Default)]
struct Output {
    /// Those that it wrote into, and all above them.
    folders: HashSet<String>,
    /// It changed a file that an earlier job had used.
    is_contested: bool,
    /// For each of those folders that only other jobs made, the targets of the ones that it waits for.
    folder_makers: Vec<HashSet<StrId>>,
}

impl<'a> UnseenNeeds<'a> {
    pub fn new(analysis: &'a Analysis) -> Self {
        let build = analysis.build();
        let mut made_folders = MadeFolders::default();
        for process in build.processes.ids().filter(|&it| analysis.category(it) == Category::Files)
        {
            let Some(command) = analysis.command(process) else { continue };
            let installs_folder = command.program == "install" && command.has("-d");
            if command.program == "mkdir" || installs_folder || command.has("make_directory") {
                let cwd = build.strings.text(build.processes.cwd[process]);
                for operand in command.operands() {
                    made_folders
                        .entry(join_path(&cwd, operand))
                        .or_default()
                        .insert(analysis.job_of(process));
                }
            }
        }
        let is_far_link =
            |it: &FileEvent| it.op == FileOp::Symlink && !is_beside_output(analysis, it);
        let first_far_link = build.files.iter().find(is_far_link).map(|event| event.time);
        Self {
            analysis,
            recipes: Recipes::new(analysis),
            made_folders,
            first_far_link,
            waiter: None,
            does_real_work: HashMap::default(),
        }
    }

    /// The edges must come in order of the jobs that wait.
    pub fn may_explain(&mut self, edge: &Dependency) -> bool {
        let analysis = self.analysis;
        let (Cause::Declared { input, .. }, Some((book, _))) = (edge.cause, analysis.duty(edge.to))
        else {
            return true;
        };
        let does_real_work = *self
            .does_real_work
            .entry(edge.from)
            .or_insert_with(|| does_real_work(analysis, self.recipes.lines(edge.from)));
        if !does_real_work || self.first_far_link.is_some_and(|time| time <= edge.ready) {
            return true;
        }
        // CMake's Makefiles order whole targets, where its Ninja files would order only the links.
        let is_cmake_target = analysis.job(edge.to).is_driver()
            && analysis
                .target(edge.to)
                .is_some_and(|it| target_of(&analysis.build().strings.text(it)).is_some());
        if !is_cmake_target && self.recipes.may_rely_on(edge) {
            return true;
        }
        let lines = self.recipes.lines(edge.to);
        self.waiter.take_if(|(job, _)| *job != edge.to);
        let (_, output) = self
            .waiter
            .get_or_insert_with(|| (edge.to, Output::of(analysis, lines, &self.made_folders)));
        // A job that writes nothing, such as a test, is ordered for some other reason.
        if output.folders.is_empty() || output.is_contested {
            return true;
        }

        let strings = &analysis.build().strings;
        let home = strings.text(book.folder);
        let input = join_path(&home, &strings.text(input));
        // Ninja makes the folders of a job's outputs itself, and a compiler makes none.
        let is_ninja =
            analysis.identity(book.process).tool.rules == Some(RuleSource::NinjaManifest);
        let maker = analysis.job(edge.from).process;
        let may_make_folder = !is_ninja && !builds(analysis, maker) && folder_of(&input) != home;
        let names_folder = output.folders.contains(&input)
            || may_make_folder && output.folders.contains(folder_of(&input));

        let prerequisite = analysis.target(edge.from);
        let is_only_way =
            |makers: &HashSet<StrId>| makers.iter().all(|&it| Some(it) == prerequisite);
        names_folder || output.folder_makers.iter().any(is_only_way)
    }
}

fn builds(analysis: &Analysis, process: ProcessId) -> bool {
    matches!(analysis.category(process), Category::Compile | Category::Link | Category::Archive)
}

/// Such as `libz.so`, for the `libz.so.1` that was just made.
fn is_beside_output(analysis: &Analysis, link: &FileEvent) -> bool {
    let target = analysis.build().strings.text(link.path);
    !target.contains('/') && target.contains(".so")
}

/// Its recipe makes the file that it is named for, or builds something. Any other prerequisite,
/// such as `clean`, `check` or one that starts a server, is there for what else it does.
fn does_real_work(analysis: &Analysis, lines: &[JobId]) -> bool {
    let strings = &analysis.build().strings;
    let target = lines.first().and_then(|&line| {
        let (folder, name) = (analysis.duty(line)?.0.folder, analysis.target(line)?);
        strings.find(join_path(&strings.text(folder), &strings.text(name)).as_bytes())
    });
    // An empty stamp stands for something else that was done.
    let fills = |process| analysis.build().processes.usage.get(process).written_bytes != Some(0);
    lines.iter().any(|&line| {
        analysis.subtree(analysis.job(line).process).iter().any(|&process| {
            builds(analysis, process)
                || fills(process) && changed_paths(analysis, process).any(|it| Some(it) == target)
        })
    })
}

fn changed_paths(analysis: &Analysis, process: ProcessId) -> impl Iterator<Item = StrId> {
    let events =
        analysis.events_of_process(process).iter().map(|&it| analysis.build().files.get(it));
    events.filter_map(|event| match event.op {
        FileOp::Read | FileOp::Exec | FileOp::Stdin => None,
        _ if event.to != StrId::EMPTY => Some(event.to),
        _ => Some(event.path),
    })
}

impl Output {
    fn of(analysis: &Analysis, lines: &[JobId], made_folders: &MadeFolders) -> Self {
        let build = analysis.build();
        let start = lines.iter().map(|&line| analysis.job(line).span.start).min().unwrap_or(0);
        let processes = lines.iter().flat_map(|&line| analysis.subtree(analysis.job(line).process));
        let keeps_books = |process| {
            let identity = analysis.identity(process);
            identity.role == Role::Scheduler || matches!(identity.tool.files, FileHabit::Keeps(_))
        };
        let mut output = Self::default();
        for &process in processes.clone().filter(|&&it| !keeps_books(it)) {
            for path in changed_paths(analysis, process) {
                let name = build.strings.text(path);
                if name.starts_with("/dev/") {
                    continue;
                }
                let first_use =
                    analysis.events_of_path(path).first().map(|&it| build.files.get(it));
                output.is_contested |=
                    first_use.is_some_and(|it| it.time < start && !keeps_books(it.process));
                let mut folder = folder_of(&name);
                while folder.len() > 1 && output.folders.insert(folder.to_owned()) {
                    folder = folder_of(folder);
                }
            }
        }
        for makers in output.folders.iter().filter_map(|folder| made_folders.get(folder)) {
            if !processes.clone().any(|&process| makers.contains(&analysis.job_of(process))) {
                let awaited =
                    lines.iter().flat_map(|&line| analysis.edges_in(line)).map(|edge| edge.from);
                let targets = awaited
                    .filter(|job| makers.contains(job))
                    .filter_map(|job| analysis.target(job));
                output.folder_makers.push(targets.collect());
            }
        }
        output
    }
}
