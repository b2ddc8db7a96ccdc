//! One sentence on what bounded the build and what would help, and the figures behind it.

mod bounds;
mod failures;
mod ledger;
mod occupancy;
mod stages;
mod up_to_date;

pub use failures::Failure;
pub use ledger::LedgerRow;
pub use stages::StageRow;
pub(crate) use up_to_date::had_nothing_to_do;

use crate::analysis::{Analysis, JobId};
use crate::model::{Nanos, NoticeKind};
use crate::text::{bytes, counted, duration, listed, signal_name};
use crate::warnings::way_in;
use occupancy::Occupancy;
use serde::Serialize;

/// With this share of the cores at work, the machine is the limit.
const BUSY: f64 = 0.8;
const FAILURES_NAMED: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum VerdictKind {
    Failed,
    Incomplete,
    NothingToDo,
    CpuBound,
    PathBound,
    SlotBound,
    Waiting,
    BuildSystem,
    Unknown,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Verdict {
    pub kind: VerdictKind,
    pub message: String,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Judgement {
    pub verdict: Verdict,
    /// The steps that failed the build, earliest first.
    pub failures: Vec<Failure>,
    /// It sums to the wall time times the cores, and is empty if those or the CPU times are unknown.
    pub ledger: Vec<LedgerRow>,
    /// Empty unless the build was merged.
    pub stages: Vec<StageRow>,
}

impl Judgement {
    /// Without `may_replay` it takes less memory, and the verdict predicts nothing.
    pub fn new(analysis: &Analysis, may_replay: bool) -> Self {
        let meta = &analysis.build().meta;
        let actions = ledger::actions(analysis);
        let cores = meta.cores.filter(|&cores| cores > 0 && analysis.cpu().is_some());
        let occupancy = cores.map(|cores| Occupancy::new(analysis, &actions, cores));
        let ledger =
            occupancy.as_ref().map_or(Vec::new(), |it| ledger::rows(analysis, &actions, it));
        let mut failures = failures::find(analysis);
        let stopped_by = analysis.build_ending().1.filter(|&it| failures::is_request_to_stop(it));
        let was_stopped = stopped_by.is_some() || failures.iter().any(Failure::is_interruption);
        failures.retain(|it| !(was_stopped && it.signal.is_some_and(failures::is_request_to_stop)));

        let stages = stages::rows(analysis);
        let (kind, message) = if !failures.is_empty() {
            (VerdictKind::Failed, failed(analysis, &failures))
        } else if was_stopped || !meta.complete {
            (VerdictKind::Incomplete, incomplete(analysis, stopped_by))
        } else if !stages.is_empty() {
            let kind = occupancy.as_ref().map_or(VerdictKind::Unknown, |it| it.main_bound().0);
            (kind, stages::sentence(analysis, &stages))
        } else if let Some(message) = handed_off(analysis) {
            (VerdictKind::Unknown, message)
        } else if had_nothing_to_do(analysis) {
            let wall = duration(analysis.wall());
            (
                VerdictKind::NothingToDo,
                format!("Nothing to do: it took {wall} to find that all was up to date."),
            )
        } else if let Some(occupancy) = &occupancy {
            let evidence = bounds::Evidence {
                analysis,
                actions: &actions,
                occupancy,
                ledger: &ledger,
                may_replay,
            };
            evidence.verdict()
        } else {
            (VerdictKind::Unknown, bounds::without_cpu_times(analysis))
        };
        Self { verdict: Verdict { kind, message }, failures, ledger, stages }
    }
}

fn failed(analysis: &Analysis, failures: &[Failure]) -> String {
    let first = &failures[0];
    let mut message = format!("Failed: `{}` {}", first.label, first.ending);
    if failures.len() > 1 {
        let others = Vec::from_iter(failures[1..].iter().map(|it| format!("`{}`", it.label)));
        message += &format!(", and then {} failed", listed(&others, FAILURES_NAMED));
    }
    match failures.iter().find(|failure| failure.out_of_memory) {
        Some(failure) => format!("{message}. {}", memory_advice(analysis, failure)),
        None => message + ".",
    }
}

/// What a killed job would have needed is unknown, so what fits is only an upper limit.
fn memory_advice(analysis: &Analysis, failure: &Failure) -> String {
    let killed = analysis.job_of(failure.process);
    let end = analysis.job(killed).span.end;
    let ran_then =
        |&job: &JobId| (analysis.job(job).span.start..=analysis.job(job).span.end).contains(&end);
    let at_once = analysis.leaves().filter(ran_then).count() as u32;
    let installed = analysis.build().meta.memory_bytes;
    if at_once <= 1 {
        let memory = installed.map_or("the machine has".to_owned(), bytes);
        return format!("It ran alone, so it needs more than {memory}.");
    }
    let fitting = installed.and_then(|it| analysis.fit_in_memory(it, None)?.jobs);
    let jobs = fitting.unwrap_or(u32::MAX).clamp(1, at_once - 1);
    let flag = analysis.pool_of(killed).slots.map_or("-j", |slots| slots.flag);
    format!("{at_once} jobs ran at once: try `{flag}{jobs}` or fewer.")
}

fn incomplete(analysis: &Analysis, signal: Option<i32>) -> String {
    let wall = duration(analysis.wall());
    let has_fault = analysis.build().notices.iter().any(|it| it.kind == NoticeKind::RecorderFault);
    let what = match signal {
        Some(signal) => format!("{} stopped the build", signal_name(signal)),
        None if analysis.build().meta.complete && !has_fault => {
            "the build was interrupted".to_owned()
        }
        None => "the recording stops".to_owned(),
    };
    let jobs = counted(analysis.leaves().count(), "job");
    format!(
        "Incomplete: {what} after {wall} and {jobs}. Record a whole build to see what bounds it."
    )
}

/// For a build that mostly waited for a daemon which the recording does not hold.
fn handed_off(analysis: &Analysis) -> Option<String> {
    let mut clients = analysis.unrecorded_hand_offs();
    clients.retain(|&(client, _)| analysis.hand_off(client).is_some());
    let waited: Nanos = clients.iter().map(|&(client, _)| analysis.self_time(client)).sum();
    let (&(client, daemon), wall) = (clients.last()?, analysis.wall());
    let is_unseen = waited > wall / 2 && analysis.cpu().is_some_and(|cpu| cpu < waited / 2);
    is_unseen.then(|| {
        format!(
            "Unknown: most of the work went to {}, where it is not recorded. {}",
            daemon.daemon,
            way_in(analysis, client, daemon)
        )
    })
}
