//! A job read a source, and an edit of that would not make it run again.

use super::{Input, Problem, ProblemKind, line_to_add};
use crate::analysis::{Analysis, Category, JobId};
use crate::model::{Column, FileEventId, InputKind, StrId, Warning};
use crate::rebuild::gaps::warning;
use crate::rebuild::project::Project;
use crate::rebuild::reach::Reach;
use crate::rebuild::steps::{Decider, StepId, Steps};
use crate::sorting::Sorting;
use crate::text::counted;
use crate::tools::{Role, file_name, lists_its_inputs};
use foldhash::{HashMap, HashSet};

pub(super) fn find(
    analysis: &Analysis,
    steps: &Steps,
    project: &Project,
    warnings: &mut Vec<Warning>,
) -> Vec<Problem> {
    let mut reach = Reach::new(analysis, steps);
    let suspects = suspects(analysis, steps, project, &reach.always_run());
    let unseen = UnseenRules::new(analysis, steps);
    let (mut problems, mut unchecked) = (Vec::new(), 0);
    for reads in suspects.chunk_by(|one, other| one.0 == other.0) {
        let path = reads[0].0;
        if reach.is_spent() {
            unchecked += 1;
            continue;
        }
        reach.all_from(&reach.first_steps(Some(path), &analysis.build().strings.text(path)));
        for &(_, step, job) in reads {
            if !reach.has_reached(step) && !unseen.may_lead(step, path) {
                problems.push(problem(analysis, steps, path, step, job));
            }
        }
    }
    if unchecked > 0 {
        let message = format!(
            "The graph is too deep to follow for every file, so {} went unchecked.",
            counted(unchecked, "file")
        );
        warnings.push(warning("files_left_out", message));
    }
    problems
}

/// The reads of sources that are not among their steps' own triggers, by path.
fn suspects(
    analysis: &Analysis,
    steps: &Steps,
    project: &Project,
    always: &Column<StepId, bool>,
) -> Vec<(StrId, StepId, JobId)> {
    let build = analysis.build();
    let (mut suspects, mut is_source) = (Vec::new(), HashMap::default());
    for read in build.files.op.ids().filter(|&event| build.files.op[event].is_read()) {
        let (job, path) = (analysis.job_of(build.files.process[read]), build.files.path[read]);
        let Some(step) = steps.of_job[job] else { continue };
        let is_ruled = matches!(steps.all[step].decider, Decider::Make | Decider::Ninja);
        if !is_ruled || always[step] || steps.jobs[step].is_empty() {
            continue;
        }
        let is_known = steps.triggers[step].binary_search_by_key(&path, |it| it.path).is_ok()
            || steps.targets[step].contains(&path);
        // Such a file is a tool's setting.
        let is_hidden = || file_name(&build.strings.text(path)).starts_with('.');
        let may_be_edited = || project.has_source(steps, path) && !is_hidden();
        if !is_known
            && *is_source.entry(path).or_insert_with(may_be_edited)
            && is_for_the_work(analysis, read)
        {
            suspects.push((path, step, job));
        }
    }
    suspects.order();
    suspects.dedup_by_key(|&mut (path, step, _)| (path, step));
    suspects
}

/// Build systems, git and scans for headers look at many files, and keep track of them in their own ways.
fn is_for_the_work(analysis: &Analysis, read: FileEventId) -> bool {
    let processes = &analysis.build().processes;
    let reader = analysis.build().files.process[read];
    let job = analysis.job_of(reader);
    let mut within_job = std::iter::successors(Some(reader), |&it| processes.parent[it])
        .take_while(|&process| analysis.job_of(process) == job);
    within_job.all(|process| {
        let identity = analysis.identity(process);
        identity.category != Category::BuildSystem
            && identity.role != Role::Configure
            && analysis.tool(process) != "git"
            && !analysis.command(process).is_some_and(|command| lists_its_inputs(&command))
    })
}

/// Rules that did not run, and names that may be links, hide the ways that lead through them.
struct UnseenRules<'a> {
    analysis: &'a Analysis,
    steps: &'a Steps,
    /// By rulebook: the targets of the rules that have inputs and did not run.
    idle_targets: HashSet<(usize, u32)>,
    /// By rulebook: the last part of each name.
    file_names: HashSet<(usize, &'a [u8])>,
}

impl<'a> UnseenRules<'a> {
    fn new(analysis: &'a Analysis, steps: &'a Steps) -> Self {
        let build = analysis.build();
        let ran = HashSet::from_iter(steps.all.iter().filter_map(|step| step.rule));
        let (mut idle_targets, mut file_names) = (HashSet::default(), HashSet::default());
        for (index, book) in build.rulebooks.iter().enumerate() {
            for (number, rule) in (0..).zip(&book.rules) {
                if !rule.inputs.is_empty() && !ran.contains(&(index, number)) {
                    idle_targets.extend(rule.targets.iter().map(|&name| (index, name)));
                }
            }
            file_names.extend(
                book.names.iter().map(|&name| (index, last_part(build.strings.bytes(name)))),
            );
        }
        Self { analysis, steps, idle_targets, file_names }
    }

    fn may_lead(&self, step: StepId, path: StrId) -> bool {
        let build = self.analysis.build();
        let Some((book, rule)) = self.steps.all[step].rule else { return true };
        let name = last_part(build.strings.bytes(path));
        let rules = &build.rulebooks[book];
        let mut inputs = rules.rule(rule).each_input().filter(|it| it.kind != InputKind::OrderOnly);
        self.file_names.contains(&(book, name))
            && inputs.any(|input| {
                self.idle_targets.contains(&(book, input.name))
                    || last_part(build.strings.bytes(rules.name(input.name))) == name
            })
    }
}

fn last_part(path: &[u8]) -> &[u8] {
    path.rsplit(|&byte| byte == b'/').next().unwrap_or_default()
}

fn problem(analysis: &Analysis, steps: &Steps, path: StrId, step: StepId, job: JobId) -> Problem {
    let process = analysis.job(job).process;
    let label = analysis.label(process);
    Problem {
        kind: ProblemKind::MissingInput,
        path: analysis.build().strings.text(path).into(),
        process,
        label: label.to_owned(),
        maker: None,
        message: format!(
            "`{label}` read `{}`, and an edit of that would not make it run again.",
            analysis.short_path(path)
        ),
        fix: line_to_add(
            analysis,
            steps.all[step].top,
            job,
            Input { path, is_generated: false, declared_as: None },
        ),
    }
}
