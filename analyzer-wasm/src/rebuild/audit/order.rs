//! A job read what another made, and nothing declared makes it wait.

use super::{Input, Problem, ProblemKind, line_to_add};
use crate::analysis::{Analysis, JobId};
use crate::model::{Column, FileEventId, StrId};
use crate::rebuild::project::Project;
use crate::rebuild::steps::{StepId, Steps};
use crate::tools::{FileHabit, is_compiled, is_machinery, is_source_text};
use foldhash::HashSet;

struct Race {
    path: StrId,
    reader: JobId,
    maker: JobId,
    /// The two, or the drivers above them, that one make or Ninja ran side by side.
    siblings: (JobId, JobId),
}

pub(super) fn find(analysis: &Analysis, steps: &Steps, project: &Project) -> Vec<Problem> {
    let files = &analysis.build().files;
    let mut depths = Column::<JobId, u32>::default();
    for job in analysis.jobs().iter() {
        depths.push(job.parent.map_or(0, |driver| depths[driver] + 1));
    }
    let (mut races, mut seen) = (Vec::new(), HashSet::default());
    for read in files.op.ids().filter(|&event| files.op[event].is_read()) {
        let Some(write) = analysis.producer(read) else { continue };
        let [reader, maker] = [read, write].map(|event| analysis.job_of(files.process[event]));
        let Some((step, makers)) =
            ruled_step(analysis, steps, reader).zip(ruled_step(analysis, steps, maker))
        else {
            continue;
        };
        if step != makers
            && seen.insert((step, files.path[read]))
            && is_plain_use(analysis, steps, step, read)
        {
            let siblings = siblings(analysis, &depths, maker, reader);
            races.extend(siblings.map(|siblings| Race {
                path: files.path[read],
                reader,
                maker,
                siblings,
            }));
        }
    }
    let unordered =
        HashSet::from_iter(analysis.unordered_among(races.iter().map(|it| it.siblings).collect()));
    races.retain(|race| {
        let path = analysis.build().strings.text(race.path);
        unordered.contains(&race.siblings) && project.holds(&path) && !is_machinery(&path)
    });
    races.iter().map(|race| problem(analysis, race)).collect()
}

/// Another tool's jobs may keep their order by locks of their own, as Cargo's do.
fn ruled_step(analysis: &Analysis, steps: &Steps, job: JobId) -> Option<StepId> {
    let step = steps.of_job[job].filter(|_| !analysis.job(job).is_driver())?;
    (steps.all[step].rule.is_some() && !steps.jobs[step].is_empty()).then_some(step)
}

/// Not a look into a cache, at a file that both keep up, or at whatever is in the checkout.
fn is_plain_use(analysis: &Analysis, steps: &Steps, step: StepId, read: FileEventId) -> bool {
    let event = analysis.build().files.get(read);
    let is_cache = matches!(analysis.identity(event.process).tool.files, FileHabit::Keeps(_));
    let path = || analysis.build().strings.text(event.path);
    steps.outputs[step].binary_search(&event.path).is_err()
        && analysis.tool(event.process) != "git"
        && (!is_cache || is_source_text(&path()) || is_compiled(&path()))
}

fn siblings(
    analysis: &Analysis,
    depths: &Column<JobId, u32>,
    mut maker: JobId,
    mut reader: JobId,
) -> Option<(JobId, JobId)> {
    let parent = |job| analysis.job(job).parent;
    while parent(maker) != parent(reader) {
        if depths[maker] >= depths[reader] {
            maker = parent(maker)?;
        } else {
            reader = parent(reader)?;
        }
    }
    let have_rules = analysis.rule_of(maker).is_some() && analysis.rule_of(reader).is_some();
    (maker != reader && have_rules).then_some((maker, reader))
}

fn problem(analysis: &Analysis, &Race { path, reader, maker, siblings }: &Race) -> Problem {
    let (strings, process) = (&analysis.build().strings, |job| analysis.job(job).process);
    let (label, made_by) = (analysis.label(process(reader)), analysis.label(process(maker)));
    let input = Input { path, is_generated: true, declared_as: analysis.target(siblings.0) };
    Problem {
        kind: ProblemKind::MissingOrder,
        path: strings.text(path).into(),
        process: process(reader),
        label: label.to_owned(),
        maker: Some(process(maker)),
        message: format!(
            "`{label}` read `{}`, which `{made_by}` made, and nothing makes it wait for that.",
            analysis.short_path(path)
        ),
        fix: line_to_add(analysis, siblings.1, reader, input),
    }
}
