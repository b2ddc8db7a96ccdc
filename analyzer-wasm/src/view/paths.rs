//! The critical path and the observed path, as a row of the timeline and as a table.

use super::View;
use super::common::{FileRef, Lane, ProcessRef};
use super::process_set::ProcessSet;
use super::rows::{Bar, Content, Rows};
use crate::analysis::{Analysis, CriticalStep, Edge, Job, JobId, JobKind, Span, WaitKind};
use crate::model::{ProcessId, seconds};

answer! {
    pub struct PathStep {
        pub process: ProcessRef,
        /// The file that it waited for.
        pub via: Option<FileRef>,
        pub inferred: bool,
        /// On the critical path: its part of the path's length, in seconds and as a fraction.
        pub on_path_s: Option<f64>,
        pub share: Option<f64>,
        pub gain_s: f64,
        /// On the observed path: what held it back, and how long after its inputs it started.
        pub waited_for: Option<WaitKind>,
        pub delay_s: Option<f64>,
    }
}

/// Only the part of each step that is on the path, so that the bars add up to its length.
pub fn critical_row(analysis: &Analysis) -> Rows {
    row_of(analysis.critical_path().iter().map(|step| {
        let Job { span, process, .. } = *analysis.job(step.job);
        (Span { end: span.end.min(span.start.saturating_add(step.duration)), ..span }, process)
    }))
}

pub fn observed_row(analysis: &Analysis) -> Rows {
    let jobs = analysis.observed_path().into_iter().map(|job| analysis.job(job));
    row_of(jobs.map(|job| (job.span, job.process)))
}

/// A step that overlaps the next, as in pipelining, is cut where the next one starts.
fn row_of(steps: impl Iterator<Item = (Span, ProcessId)>) -> Rows {
    let bar = |(span, process)| Bar { row: 0, height: 1, span, content: Content::Process(process) };
    let mut bars: Vec<Bar> = steps.map(bar).collect();
    bars.sort_by_key(|bar| bar.span.start);
    for next in 1..bars.len() {
        bars[next - 1].span.end = bars[next - 1].span.end.min(bars[next].span.start);
    }
    Rows::new(bars)
}

/// A driver is left out: only a stretch of it can be on the path.
pub fn critical_processes(analysis: &Analysis) -> ProcessSet {
    let jobs = analysis.critical_path().iter().map(|step| analysis.job(step.job));
    let tops = jobs.filter(|job| job.kind == JobKind::Leaf).map(|job| job.process);
    ProcessSet::new(&analysis.build().processes, tops.collect())
}

impl View {
    pub(super) fn path(&self, lane: Lane) -> Vec<PathStep> {
        match lane {
            Lane::ObservedPath => self
                .analysis
                .observed_path()
                .into_iter()
                .map(|job| self.observed_step(job))
                .collect(),
            _ => {
                self.analysis.critical_path().iter().map(|step| self.critical_step(step)).collect()
            }
        }
    }

    pub(super) fn critical_step(&self, step: &CriticalStep) -> PathStep {
        let length = self.analysis.critical_duration().max(1);
        PathStep {
            on_path_s: Some(seconds(step.duration)),
            share: Some(step.duration as f64 / length as f64),
            ..self.step(step.job, step.edge.map(|edge| &self.analysis.edges()[edge]))
        }
    }

    fn observed_step(&self, job: JobId) -> PathStep {
        let wait = self.analysis.wait(job);
        let edge = wait.edge.filter(|_| wait.kind == WaitKind::Dependency);
        PathStep {
            waited_for: Some(wait.kind),
            delay_s: Some(seconds(self.analysis.job(job).span.start.saturating_sub(wait.ready))),
            ..self.step(job, edge.map(|edge| &self.analysis.edges()[edge]))
        }
    }

    fn step(&self, job: JobId, edge: Option<&Edge>) -> PathStep {
        PathStep {
            process: self.job_ref(job),
            via: edge.and_then(|edge| edge.path).map(|path| self.file_ref(path)),
            inferred: edge.is_some_and(Edge::is_inferred),
            on_path_s: None,
            share: None,
            gain_s: seconds(self.analysis.potential_gain(job)),
            waited_for: None,
            delay_s: None,
        }
    }
}
