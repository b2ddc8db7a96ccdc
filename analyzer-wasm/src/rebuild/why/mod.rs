//! Why each job ran, as `buildprof why --json` gives it. Add fields; never rename one.

mod reasons;
mod roots;
mod words;

use super::earlier::Earlier;
use super::gaps::{self, warning};
use super::steps::{StepId, Steps};
use crate::analysis::{Analysis, JobId};
use crate::model::{Moment, Nanos, ProcessId, StrId, Warning, seconds};
use crate::sorting::{Sorting, largest_first};
use crate::text::counted;
use crate::tools::Fix;
use reasons::{Examiner, Reason};
use roots::{Root, Roots};
use serde::Serialize;

/// More missing outputs than this are one cause, as in a build from clean.
const MOST_MISSING: usize = 8;
const MOST_OTHER_PATHS: usize = 20;

#[derive(Serialize)]
pub struct Why {
    pub schema: u32,
    pub job_count: usize,
    pub work_s: f64,
    /// Costliest first.
    pub causes: Vec<RootCause>,
    pub warnings: Vec<Warning>,
    #[serde(skip)]
    roots: Roots,
    /// Each root's index among the causes.
    #[serde(skip)]
    cause_of_root: Vec<usize>,
}

/// Where several hold, the first counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum CauseKind {
    AlwaysRuns,
    CommandChanged,
    EnvironmentChanged,
    OutputMissing,
    InputChanged,
    Unknown,
}

#[derive(Serialize)]
pub struct RootCause {
    pub kind: CauseKind,
    pub message: String,
    pub path: Option<String>,
    /// Some of the other inputs that changed, or of the other outputs that were missing.
    pub other_paths: Vec<String>,
    pub added: Option<Vec<String>>,
    pub removed: Option<Vec<String>>,
    pub names: Option<Vec<String>>,
    /// Files that were written anew with the content that they had, and so made jobs run for nothing.
    pub unchanged_paths: Vec<String>,
    /// What else is known of it, in sentences.
    pub notes: Vec<String>,
    pub fix: Option<Fix>,
    pub processes: Vec<ProcessId>,
    pub job_count: usize,
    pub work_s: f64,
    /// From the cause to the last of its jobs.
    pub chain: Vec<ChainLink>,
    /// Those of its jobs that were up to date but for a step that always runs.
    #[serde(skip)]
    pub(crate) needless: Vec<JobId>,
}

#[derive(Clone, Serialize)]
pub struct ChainLink {
    pub process: ProcessId,
    pub label: String,
    /// The file by which the job before it made it run.
    pub via: Option<String>,
}

impl Why {
    /// A job is compared with the first of the `earlier` builds that ran it.
    pub fn new(analysis: &Analysis, steps: &Steps, earlier: &[Earlier]) -> Self {
        let examiner = Examiner::new(analysis, steps, earlier);
        let roots = Roots::find(&examiner);
        let mut groups = group(&roots.all);
        let work = |&root: &usize| -> Nanos {
            roots.all[root].steps.iter().map(|&step| steps.work(analysis, step)).sum()
        };
        for group in &mut groups {
            largest_first(group, |root| work(root) as f64);
        }
        largest_first(&mut groups, |group| group.iter().map(work).sum::<Nanos>() as f64);
        let (mut causes, mut cause_of_root) = (Vec::new(), vec![0; roots.all.len()]);
        for group in groups {
            group.iter().for_each(|&root| cause_of_root[root] = causes.len());
            causes.push(RootCause::new(&examiner, &roots, &group));
        }
        Self {
            schema: 1,
            job_count: causes.iter().map(|cause| cause.job_count).sum(),
            work_s: causes.iter().fold(0.0, |sum, cause| sum + cause.work_s),
            causes,
            warnings: warnings(analysis, earlier, roots.built_between),
            roots,
            cause_of_root,
        }
    }

    /// The index of a job's cause, and the chain from that to the job. Bookkeeping has none.
    pub fn of_job(
        &self,
        analysis: &Analysis,
        steps: &Steps,
        job: JobId,
    ) -> Option<(usize, Vec<ChainLink>)> {
        let step = steps.of_job[job].filter(|&step| steps.jobs[step].contains(&job))?;
        let place = self.roots.places[step]?;
        Some((self.cause_of_root[place.root], chain(analysis, steps, &self.roots, step)))
    }

    /// Each of a cause's jobs that another made run, after that one.
    pub fn links(&self, analysis: &Analysis, steps: &Steps, cause: usize) -> Vec<(JobId, JobId)> {
        let mut links = Vec::new();
        for step in steps.all.ids() {
            let place = self.roots.places[step].filter(|it| self.cause_of_root[it.root] == cause);
            if let Some((before, _)) = place.and_then(|place| place.after) {
                links.push((steps.main_job(analysis, before), steps.main_job(analysis, step)));
            }
        }
        links
    }

    /// A first build has none.
    pub fn causes_of_rebuild(analysis: &Analysis) -> Vec<RootCause> {
        if !Self::may_be_rebuild(analysis) {
            return Vec::new();
        }
        Self::new(analysis, &Steps::new(analysis), &[]).causes
    }

    /// Whether any job found an output of an earlier build, without which the answer is plain.
    fn may_be_rebuild(analysis: &Analysis) -> bool {
        let build = analysis.build();
        build.stamps.iter().any(|stamp| {
            let is_replaced = stamp.moment == Moment::BeforeChange && !stamp.is_new;
            stamp.modified.is_some() && is_replaced
        })
    }
}

/// The indexes of the roots of each cause.
fn group(roots: &[Root]) -> Vec<Vec<usize>> {
    let used = (0..roots.len()).filter(|&root| !roots[root].steps.is_empty());
    let (missing, others): (Vec<_>, Vec<_>) =
        used.partition(|&root| matches!(roots[root].reason, Reason::Missing(_)));
    let mut groups = Vec::from_iter(others.into_iter().map(|root| vec![root]));
    if missing.len() > MOST_MISSING {
        groups.push(missing);
    } else {
        groups.extend(missing.into_iter().map(|root| vec![root]));
    }
    groups
}

impl RootCause {
    fn new(examiner: &Examiner, roots: &Roots, group: &[usize]) -> Self {
        let (analysis, steps) = (examiner.analysis, examiner.steps);
        let first = &roots.all[group[0]];
        let mut members =
            Vec::from_iter(group.iter().flat_map(|&root| &roots.all[root].steps).copied());
        members.order();
        let jobs = || members.iter().flat_map(|&step| steps.jobs_of(step));
        let text = |path: StrId| steps.files.text(analysis.build(), path).into_owned();

        let mut other_paths = first.also_changed.clone();
        other_paths.order();
        other_paths.dedup();
        other_paths.extend(group[1..].iter().filter_map(|&root| roots.all[root].reason.path()));
        let unchanged = unchanged_paths(examiner, roots, first);
        let is_needless = |step: &&StepId| roots.places[**step].is_some_and(|it| it.is_needless);
        let last = first
            .steps
            .iter()
            .rev()
            .copied()
            .find(|&it| roots.places[it].is_some_and(|it| it.after.is_some()));
        let said = words::Speaker {
            examiner,
            root: first,
            other_paths: &other_paths,
            unchanged: &unchanged,
            drags_nothing: first.steps.len() > 1
                && !first.steps[1..].iter().any(|step| is_needless(&step)),
        };
        let mut cause = Self {
            kind: first.reason.kind(),
            message: said.message(),
            path: first.reason.path().map(text),
            other_paths: other_paths
                .iter()
                .take(MOST_OTHER_PATHS)
                .map(|&path| text(path))
                .collect(),
            added: None,
            removed: None,
            names: None,
            unchanged_paths: unchanged.iter().map(|&path| text(path)).collect(),
            notes: said.notes(),
            fix: said.fix(),
            processes: jobs().map(|&job| analysis.job(job).process).collect(),
            job_count: jobs().count(),
            work_s: seconds(members.iter().map(|&step| steps.work(analysis, step)).sum()),
            chain: chain(analysis, steps, roots, last.unwrap_or(first.steps[0])),
            needless: members
                .iter()
                .filter(is_needless)
                .flat_map(|&it| steps.jobs_of(it))
                .copied()
                .collect(),
        };
        match first.reason.clone() {
            Reason::Command([added, removed]) => {
                (cause.added, cause.removed) = (Some(added), Some(removed))
            }
            Reason::Environment(names) => cause.names = Some(names),

            Reason::Always(_) | Reason::Missing(_) | Reason::Changed(_) | Reason::Unknown => {}
        }
        cause
    }
}

fn unchanged_paths(examiner: &Examiner, roots: &Roots, root: &Root) -> Vec<StrId> {
    let (build, files) = (examiner.analysis.build(), &examiner.steps.files);
    let handed_on = root.steps.iter().filter_map(|&step| Some(roots.places[step]?.after?.1));
    let mut paths = Vec::from_iter(handed_on.chain(root.reason.path()));
    paths.order();
    paths.dedup();
    let is_as_earlier = |path| {
        let earlier = root.steps.first().and_then(|&step| examiner.earlier_of(step));
        let then = earlier.and_then(|earlier| earlier.stamps.get(&path)?.digest);
        let now = files.first_stamp(build, path).and_then(|stamp| stamp.digest);
        // A build between the two may have seen other content.
        root.reason == Reason::Changed(path)
            && roots.built_between == 0
            && then.is_some()
            && then == now
    };
    paths.retain(|&path| match files.edits(path) {
        [] => is_as_earlier(path),
        _ => files.was_rewritten_unchanged(build, path),
    });
    paths
}

fn chain(analysis: &Analysis, steps: &Steps, roots: &Roots, last: StepId) -> Vec<ChainLink> {
    let (mut links, mut next) = (Vec::new(), Some(last));
    while let Some(step) = next {
        let (before, via) = roots.places[step].and_then(|place| place.after).unzip();
        let process = analysis.job(steps.main_job(analysis, step)).process;
        let via = via.filter(|&path| path != StrId::EMPTY);
        let via = via.map(|path| steps.files.text(analysis.build(), path).into_owned());
        links.push(ChainLink { process, label: analysis.label(process).to_owned(), via });
        next = before;
    }
    links.reverse();
    links
}

fn warnings(analysis: &Analysis, earlier: &[Earlier], built_between: usize) -> Vec<Warning> {
    let meta = &analysis.build().meta;
    let mut warnings =
        gaps::of_recording(analysis, "changed inputs and missing outputs are unknown");
    if meta.file_events && !meta.stamps {
        let way_out = match analysis.build().is_pipeline() {
            true => "Ask about the recording of one stage",
            false => "Record the build with this version of buildprof",
        };
        let message = format!(
            "This recording lacks the times of its files, so changed inputs and missing outputs \
             are unknown. {way_out}."
        );
        warnings.push(warning("no_stamps", message));
    }
    warnings.extend(earlier.iter().flat_map(|earlier| earlier.warnings.clone()));
    warnings.dedup();
    if built_between > 0 {
        let steps = counted(built_between, "step");
        let message = format!(
            "Another build ran between the two, and made the outputs of {steps}. Their commands \
             and variables were not compared."
        );
        warnings.push(warning("built_between", message));
    }
    warnings
}
