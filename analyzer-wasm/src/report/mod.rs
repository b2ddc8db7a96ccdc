//! The account of one build, as `buildprof report --json` gives it. Add fields; never rename one.

mod job;
mod job_files;
mod markdown;
mod page;
mod phases;
mod rebuild;
mod terminal;
mod text;
mod top;
mod verdict;

pub use job::{JobDetails, JobSearch};
pub(crate) use page::{Align, Page};
pub use rebuild::JobCause;
pub use terminal::Style;
pub use text::warnings_text;
pub use top::CostlyJob;

use crate::analysis::{
    Analysis, CriticalStep, DependencyId, Grouping, JobId, MemoryFit, Order, Prediction, Scenario,
    Scope, Total, WaitKind,
};
use crate::caches::{self, CacheUse};
use crate::findings::{self, Finding};
use crate::model::{ProcessId, Warning, seconds};
use crate::phases::PhaseSummary;
use crate::rebuild::Why;
use crate::tools::{CPP, language_of};
use crate::verdict::Judgement;
use crate::warnings;
use markdown::Markdown;
use serde::Serialize;
use terminal::Terminal;

/// The summary is made within the recorder's budget of memory, which the replays behind the
/// findings of a larger build would pass.
const MOST_JOBS_FOR_SUMMARY_FINDINGS: usize = 50_000;

/// How an answer is written for people.
#[derive(Clone, Copy)]
pub enum Layout {
    Terminal(Style),
    Markdown,
}

impl Layout {
    pub(crate) fn write(self, write: impl FnOnce(&mut dyn Page)) -> String {
        match self {
            Self::Terminal(style) => {
                let mut page = Terminal::new(style);
                write(&mut page);
                page.finish()
            }
            Self::Markdown => {
                let mut page = Markdown::default();
                write(&mut page);
                page.finish()
            }
        }
    }
}

#[derive(Serialize)]
pub struct Report {
    pub schema: u32,
    /// What the file was read as, in words.
    pub format: &'static str,
    pub command: Option<Vec<String>>,
    pub cwd: Option<String>,
    pub exit_code: Option<i32>,
    pub signal: Option<i32>,
    pub complete: bool,
    #[serde(flatten)]
    pub judgement: Judgement,
    pub wall_s: f64,
    pub cpu_s: Option<f64>,
    pub cores: Option<u32>,
    /// CPU time over wall time.
    pub cores_used: Option<f64>,
    pub peak_memory_bytes: Option<u64>,
    pub process_count: u32,
    pub job_count: u32,
    pub file_event_count: Option<u32>,
    /// How much of the order between jobs is known, and the same in a sentence.
    pub order: Order,
    pub order_note: String,
    #[serde(skip)]
    is_only_samples: bool,
    pub critical_path: CriticalPath,
    pub observed_path: ObservedPath,
    pub tools: Vec<Total>,
    pub directories: Vec<Total>,
    pub actions: Vec<Total>,
    /// What compilers and linkers spent their time on, if the recording has their phases.
    pub phases: Option<PhaseSummary>,
    pub findings: Vec<Finding>,
    pub caches: Vec<CacheUse>,
    pub warnings: Vec<Warning>,
    /// Every job but the drivers. Only `report --json` fills it in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub jobs: Option<Vec<JobRow>>,
    pub predicted_wall_s: Option<f64>,
    pub predicted_range_s: Option<[f64; 2]>,
    pub prediction: Option<Prediction>,
    /// Only `--top` fills it in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub top: Option<Vec<CostlyJob>>,
    /// Only `--memory` fills it in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory_fit: Option<MemoryFit>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct CriticalPath {
    pub duration_s: f64,
    pub steps: Vec<PathStep>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ObservedPath {
    pub steps: Vec<PathStep>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PathStep {
    pub process: ProcessId,
    pub label: String,
    pub start_s: f64,
    pub end_s: f64,
    /// The file that it waited for.
    pub via: Option<String>,
    /// It follows the step before by an edge that no file shows.
    pub inferred: bool,
    /// Why it follows the step before, as a name and in words.
    pub cause: Option<&'static str>,
    pub reason: Option<String>,
    /// On the critical path, its share: less than its duration if it lacked a core, or if the next
    /// step starts early.
    pub path_s: f64,
    pub potential_gain_s: f64,
    pub waited_for: WaitKind,
    /// From when its dependencies were ready to its start.
    pub waited_s: f64,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct JobRow {
    pub process: ProcessId,
    pub label: String,
    pub start_s: f64,
    pub end_s: f64,
    pub slack_s: f64,
    pub potential_gain_s: f64,
    pub waited_for: WaitKind,
    pub waited_s: f64,
    /// The job that unblocked it.
    pub after: Option<ProcessId>,
    pub via: Option<String>,
    pub cause: Option<&'static str>,
    pub reason: Option<String>,
    /// How long it was ready to run and had no core.
    pub runnable_s: Option<f64>,
    /// What it would take with all the cores that it can use, as paths and predictions count it.
    pub unhindered_s: f64,
    /// The files that it read and that this build had made.
    pub rebuilt_inputs: Vec<String>,
}

impl Report {
    pub fn new(analysis: &Analysis, scenario: Option<&Scenario>) -> Self {
        let totals = |grouping| analysis.totals(grouping, Scope::default());
        let prediction = scenario.map(|scenario| analysis.predict(scenario));
        let mut findings = findings::find(analysis);
        if let Some((scenario, prediction)) = scenario.zip(prediction.as_ref()) {
            findings::add_for_machine(&mut findings, analysis, scenario, prediction.wall_s);
        }
        Self {
            observed_path: ObservedPath::new(analysis),
            findings,
            caches: caches::collect(analysis),
            tools: totals(Grouping::Tool),
            directories: totals(Grouping::Directory),
            actions: totals(Grouping::Action),
            phases: PhaseSummary::of_build(analysis),
            predicted_wall_s: prediction.as_ref().map(|prediction| prediction.wall_s),
            predicted_range_s: prediction.as_ref().map(|prediction| prediction.range_s),
            prediction,
            ..Self::headlines(analysis, true)
        }
    }

    /// Ten to twenty lines for the end of a build, and the warnings.
    /// `remark` is what the history has to say of it.
    pub fn summary(analysis: &Analysis, remark: Option<String>, style: Style) -> String {
        let may_replay = analysis.leaves().count() <= MOST_JOBS_FOR_SUMMARY_FINDINGS;
        let mut report = Self::headlines(analysis, may_replay);
        let mut cause = None;
        if may_replay {
            let causes = Why::causes_of_rebuild(analysis);
            report.findings = findings::find_given(analysis, &causes);
            report.caches = caches::collect(analysis);
            cause = rebuild::top_cause(&causes);
        }
        // What headers cost and what a cache held is told from reads that a large build omits.
        let compiles_cpp = |it| analysis.source(it).and_then(language_of) == Some(CPP);
        let lacks_reads = !analysis.build().omitted_reads.is_empty()
            && (!report.caches.is_empty() || analysis.build().processes.ids().any(compiles_cpp));
        let has_all_findings = may_replay && !lacks_reads;
        let remarks = Vec::from_iter(remark.into_iter().chain(cause));
        Layout::Terminal(style).write(|page| report.write_summary(page, &remarks, has_all_findings))
    }

    fn headlines(analysis: &Analysis, may_replay: bool) -> Self {
        let (build, wall) = (analysis.build(), analysis.wall());
        let meta = &build.meta;
        let (exit_code, signal) = analysis.build_ending();
        let cpu = analysis.cpu();

        Self {
            schema: 1,
            format: meta.format,
            command: analysis.build_command(),
            cwd: analysis.known_text(meta.cwd).map(String::from),
            exit_code,
            signal,
            complete: meta.complete,
            is_only_samples: build.is_only_samples(),
            judgement: Judgement::new(analysis, may_replay),
            wall_s: seconds(wall),
            cpu_s: cpu.map(seconds),
            cores: meta.cores,
            cores_used: cpu.filter(|_| wall > 0).map(|cpu| cpu as f64 / wall as f64),
            peak_memory_bytes: analysis.peak_memory(),
            process_count: build.processes.count() as u32,
            job_count: analysis.leaves().count() as u32,
            file_event_count: meta.file_events.then_some(build.files.count() as u32),
            order: analysis.order(),
            order_note: analysis.order_note(),
            critical_path: CriticalPath::new(analysis),
            observed_path: ObservedPath { steps: Vec::new() },
            tools: Vec::new(),
            directories: Vec::new(),
            actions: Vec::new(),
            phases: None,
            findings: Vec::new(),
            caches: Vec::new(),
            warnings: warnings::collect(analysis),
            jobs: None,
            predicted_wall_s: None,
            predicted_range_s: None,
            prediction: None,
            top: None,
            memory_fit: None,
        }
    }

    pub fn with_jobs(self, analysis: &Analysis) -> Self {
        Self {
            jobs: Some(analysis.leaves().map(|job| JobRow::new(analysis, job)).collect()),
            ..self
        }
    }
}

impl CriticalPath {
    pub(crate) fn new(analysis: &Analysis) -> Self {
        let steps = analysis.critical_path().iter().map(|step| PathStep::critical(analysis, step));
        Self { duration_s: seconds(analysis.critical_duration()), steps: steps.collect() }
    }
}

impl ObservedPath {
    fn new(analysis: &Analysis) -> Self {
        let steps = analysis.observed_path().into_iter();
        Self { steps: steps.map(|job| PathStep::observed(analysis, job)).collect() }
    }
}

impl PathStep {
    pub(crate) fn critical(analysis: &Analysis, step: &CriticalStep) -> Self {
        Self { path_s: seconds(step.duration), ..Self::new(analysis, step.job, step.edge) }
    }

    pub(crate) fn observed(analysis: &Analysis, job: JobId) -> Self {
        Self::new(analysis, job, analysis.wait(job).awaited())
    }

    fn new(analysis: &Analysis, id: JobId, edge: Option<DependencyId>) -> Self {
        let (job, wait) = (analysis.job(id), analysis.wait(id));
        let edge = edge.map(|edge| analysis.edges()[edge]);
        Self {
            process: job.process,
            label: analysis.label(job.process).to_owned(),
            start_s: seconds(job.span.start),
            end_s: seconds(job.span.end),
            via: edge
                .and_then(|edge| Some(analysis.build().strings.text(edge.path()?).into_owned())),
            inferred: edge.is_some_and(|edge| edge.is_inferred()),
            cause: edge.map(|edge| edge.cause.name()),
            reason: edge.map(|edge| analysis.explain(edge.cause)),
            path_s: seconds(job.span.duration()),
            potential_gain_s: seconds(analysis.potential_gain(id)),
            waited_for: wait.kind,
            waited_s: seconds(job.span.start.saturating_sub(wait.ready)),
        }
    }
}

impl JobRow {
    pub(crate) fn new(analysis: &Analysis, id: JobId) -> Self {
        let step = PathStep::observed(analysis, id);
        let inputs = analysis.rebuilt_inputs(id).into_iter();
        Self {
            process: step.process,
            label: step.label,
            start_s: step.start_s,
            end_s: step.end_s,
            slack_s: seconds(analysis.slack(id)),
            potential_gain_s: step.potential_gain_s,
            waited_for: step.waited_for,
            waited_s: step.waited_s,
            after: analysis.wait(id).after.map(|job| analysis.job(job).process),
            via: step.via,
            cause: step.cause,
            reason: step.reason,
            unhindered_s: seconds(analysis.unhindered_time(id)),
            runnable_s: analysis.job(id).runnable.map(seconds),
            rebuilt_inputs: inputs
                .map(|(path, _)| analysis.build().strings.text(path).into())
                .collect(),
        }
    }
}
