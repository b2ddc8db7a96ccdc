//! The critical path and the observed path, as a row of the timeline and as a table.

use super::View;
use super::common::{FileRef, Lane, ProcessRef};
use super::process_set::ProcessSet;
use super::rows::{Bar, Content, Rows};
use crate::analysis::{Analysis, CriticalStep, DependencyId, Job, JobId, JobKind, Span};
use crate::model::ProcessId;
use crate::report::PathStep;
use crate::sorting::Sorting;

answer! {
    /// A step, with what the page links it to.
    pub struct PathRow {
        pub step: PathStep,
        pub process: ProcessRef,
        /// The file that it waited for.
        pub via: Option<FileRef>,
        /// On the critical path, its fraction of the path's length.
        pub share: Option<f64>,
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
    bars.order_by_key(|bar| bar.span.start);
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
    pub(super) fn path(&self, lane: Lane) -> Vec<PathRow> {
        let analysis = &self.analysis;
        if !matches!(lane, Lane::ObservedPath) {
            return analysis.critical_path().iter().map(|step| self.critical_row(step)).collect();
        }
        let row = |job| {
            self.path_row(PathStep::observed(analysis, job), job, analysis.wait(job).awaited())
        };
        analysis.observed_path().into_iter().map(row).collect()
    }

    pub(super) fn critical_row(&self, step: &CriticalStep) -> PathRow {
        let length = self.analysis.critical_duration().max(1);
        PathRow {
            share: Some(step.duration as f64 / length as f64),
            ..self.path_row(PathStep::critical(&self.analysis, step), step.job, step.edge)
        }
    }

    fn path_row(&self, step: PathStep, job: JobId, edge: Option<DependencyId>) -> PathRow {
        let via = edge.and_then(|edge| self.file_of(&self.analysis.edges()[edge]));
        PathRow { step, process: self.job_ref(job), via, share: None }
    }
}
