//! A long job that started late because other jobs held all the slots.

use super::{Context, Draft, Finding};
use crate::analysis::{Change, JobId, WaitKind};
use crate::sorting::Sorting;
use crate::text::duration;
use crate::tools::fixes::System;
use crate::tools::fixes::order::start_first;

/// Each candidate costs a replay of the whole build.
const MOST_CANDIDATES: usize = 3;

pub(super) fn find(context: &Context) -> Vec<Finding> {
    let analysis = context.analysis;
    let waited = |job: JobId| analysis.job(job).span.start.saturating_sub(analysis.wait(job).ready);
    let chain_length = |job: JobId| analysis.critical_duration() - analysis.slack(job);
    let mut candidates = analysis.observed_path();
    candidates.retain(|&job| {
        analysis.wait(job).kind == WaitKind::Slot
            && analysis.pool_of(job).capacity > 1
            && context.is_worthwhile(waited(job).min(chain_length(job)))
            && context.analysis.system(job) != System::Planner
    });
    candidates.order_by_key(|&job| std::cmp::Reverse(chain_length(job)));
    let others = candidates.len().saturating_sub(1);
    candidates.truncate(MOST_CANDIDATES);
    let savings =
        candidates.into_iter().map(|job| (analysis.saving(vec![Change::First(job)]), job));
    let Some((saving, id)) = savings.max_by(|one, other| one.0.total_cmp(&other.0)) else {
        return Vec::new();
    };
    let Some(fix) = start_first(context.analysis.system(id)) else { return Vec::new() };
    let job = analysis.job(id);
    let finding = context.finding_in_graph(saving, || Draft {
        kind: "late_start",
        summary: format!(
            "{} takes {} but started late, after waiting {} for a slot.",
            context.label(job.process),
            duration(job.span.duration()),
            duration(waited(id)),
        ),
        evidence: vec![
            format!("Its inputs were ready at {}.", duration(analysis.wait(id).ready)),
            format!("All {} slots were taken by other jobs.", analysis.pool_of(id).capacity),
        ],
        fix,
        processes: vec![job.process],
    });
    let mut findings = Vec::from_iter(finding);
    super::mention_rest(&mut findings, others, "more job");
    findings
}
