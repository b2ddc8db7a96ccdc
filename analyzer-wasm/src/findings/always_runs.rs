//! A step that runs in every build, and drags others along.

use super::{Context, Draft, Finding};
use crate::analysis::Change;
use crate::rebuild::{CauseKind, RootCause};
use crate::text::{counted, duration};

const MOST_FINDINGS: usize = 3;

pub(super) fn find(context: &Context) -> Vec<Finding> {
    let drags_others =
        |cause: &&RootCause| cause.kind == CauseKind::AlwaysRuns && cause.chain.len() > 1;
    let mut causes = context.causes.iter().filter(drags_others);
    let mut findings =
        Vec::from_iter(causes.by_ref().take(MOST_FINDINGS).filter_map(|it| of_cause(context, it)));
    super::mention_rest(&mut findings, causes.count(), "more step");
    findings
}

fn of_cause(context: &Context, cause: &RootCause) -> Option<Finding> {
    let (analysis, fix) = (context.analysis, cause.fix.clone()?);
    let first = analysis.job_of(cause.chain.first()?.process);
    // A generator that leaves its output alone still runs.
    let keeps_running = cause
        .chain
        .get(1)
        .and_then(|it| it.via.as_ref())
        .is_some_and(|it| cause.unchanged_paths.contains(it));
    let mut spared = cause.needless.clone();
    spared.retain(|&job| !(keeps_running && job == first));
    let work = spared.iter().map(|&job| analysis.job(job).span.duration()).sum();
    if !context.is_worthwhile(work) {
        return None;
    }
    let mut evidence = vec![format!("Its chain ends in `{}`.", cause.chain.last()?.label)];
    evidence.extend(cause.notes.clone());
    let count = counted(spared.len(), "job");
    context.finding(analysis.saving(vec![Change::Skipped(spared)]), || Draft {
        kind: "always_runs",
        summary: format!("{}. That alone ran {count}, for {}.", cause.message, duration(work)),
        evidence,
        fix,
        processes: cause.processes.clone(),
    })
}
