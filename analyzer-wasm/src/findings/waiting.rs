//! Waiting instead of working: downloads, sleeps and locks.

use super::{Context, Draft, Finding};
use crate::analysis::{Analysis, Category, Change, JobId};
use crate::model::{Nanos, ProcessId};
use crate::sorting::Sorting;
use crate::text::{counted, duration};
use crate::tools::{Fix, Role};
use foldhash::HashMap;
use std::collections::BTreeMap;

/// A process that wanted less than this share of a core was not working.
const IDLE_BELOW: f64 = 0.1;
/// A shorter process may have spent its life queueing for a core.
const SHORTEST_WAIT: Nanos = 200_000_000;
const EXAMPLES: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    Download,
    Sleep,
    Lock,
    Unknown,
}

pub(super) fn is_waiting(analysis: &Analysis, job: JobId) -> bool {
    let job = analysis.job(job);
    match job.cpu {
        Some(cpu) => {
            (cpu as f64 + job.runnable.unwrap_or(0) as f64)
                < IDLE_BELOW * job.span.duration() as f64
        }
        None => matches!(analysis.category(job.process), Category::Wait | Category::Download),
    }
}

pub(super) fn find(context: &Context) -> Vec<Finding> {
    let analysis = context.analysis;
    let build = analysis.build();
    let remote = build.connects.iter().filter(|connect| {
        let address = build.strings.bytes(connect.address);
        !address.starts_with(b"unix:") && !address.ends_with(b":53")
    });
    let addresses: HashMap<_, _> =
        remote.map(|connect| (connect.process, connect.address)).collect();
    let mut by_reason = BTreeMap::<Reason, Vec<(Nanos, ProcessId)>>::new();
    for process in build.processes.ids() {
        if let Some(reason) = reason(analysis, process, addresses.contains_key(&process)) {
            by_reason.entry(reason).or_default().push((analysis.idle_time(process), process));
        }
    }
    let findings = by_reason.into_iter().filter_map(|(reason, mut waits)| {
        let total: Nanos = waits.iter().map(|wait| wait.0).sum();
        let saving = if context.is_worthwhile(total) { saving(analysis, &waits) } else { 0.0 };
        context.finding_in_graph(saving, || {
            waits.order_by(|one, other| other.cmp(one));
            let example = |&(idle, process): &(Nanos, ProcessId)| {
                let address = addresses.get(&process).map(|&it| build.strings.text(it));
                let peer = address.map_or(String::new(), |it| format!(", connected to {it}"));
                format!("{} waited {}{peer}.", context.label(process), duration(idle))
            };
            let who = match waits.len() - 1 {
                0 => context.label(waits[0].1),
                more => {
                    format!("{} and {}", context.label(waits[0].1), counted(more, "other process"))
                }
            };
            let (kind, doing, next_step) = words(reason);
            let tops = waits.iter().map(|wait| analysis.job(analysis.job_of(wait.1)).process);
            Draft {
                kind,
                summary: format!("{who} spent {} {doing}.", duration(total)),
                evidence: waits.iter().take(EXAMPLES).map(example).collect(),
                fix: Fix::new(next_step),
                processes: waits.iter().map(|wait| wait.1).chain(tops).collect(),
            }
        })
    });
    findings.collect()
}

fn words(reason: Reason) -> (&'static str, &'static str, &'static str) {
    match reason {
        Reason::Download => (
            "download",
            "waiting for downloads",
            "Fetch before the build, or keep what was fetched in a cache.",
        ),
        Reason::Sleep => (
            "sleep",
            "sleeping instead of working",
            "Remove the sleep, or wait for the event that it stands for.",
        ),
        Reason::Lock => (
            "lock",
            "waiting for a lock",
            "Hold the lock for less time, or give each job a resource of its own.",
        ),
        Reason::Unknown => (
            "waiting",
            "waiting, with hardly any CPU use",
            "Look for a sleep, a lock, a slow disk or a server that it waits for.",
        ),
    }
}

fn reason(analysis: &Analysis, process: ProcessId, is_connected: bool) -> Option<Reason> {
    let id = analysis.job_of(process);
    let (job, identity) = (analysis.job(id), analysis.identity(process));
    let own = analysis.self_time(process);
    let cpu = analysis.build().processes.demand(process);
    let is_idle =
        own >= SHORTEST_WAIT && cpu.is_some_and(|cpu| (cpu as f64) < IDLE_BELOW * own as f64);
    if job.span.duration() == 0 || job.is_companion || analysis.hand_off(process).is_some() {
        return None;
    }
    // A shell takes the category of the command that it is named for, but does not wait itself.
    let is_stand_in = identity.tool.category == Category::Script;
    match identity.category {
        Category::Download if !is_stand_in => Some(Reason::Download),
        Category::Wait if identity.role == Role::Wrapper => Some(Reason::Lock),
        Category::Wait if !is_stand_in => Some(Reason::Sleep),
        _ if is_connected && cpu.is_some_and(|cpu| cpu < own / 2) => Some(Reason::Download),
        _ if !is_idle => None,
        // Between its jobs, a driver with nothing to do is blocked, as Cargo is by another Cargo.
        _ if job.is_driver() => Some(Reason::Unknown),
        _ if is_waiting(analysis, id) && !is_accompanied(analysis, process) => {
            Some(Reason::Unknown)
        }
        _ => None,
    }
}

/// The reader of a pipe is idle for as long as a neighbour in its job, the writer, runs.
fn is_accompanied(analysis: &Analysis, process: ProcessId) -> bool {
    let Some(parent) = analysis.build().processes.parent[process] else { return false };
    let (own, siblings) = (analysis.lifetime(process), analysis.children(parent));
    let index = siblings.partition_point(|&it| analysis.lifetime(it).start < own.start);
    siblings[index.saturating_sub(1)..].iter().take(3).any(|&other| {
        other != process
            && analysis.job_of(other) == analysis.job_of(process)
            && analysis.lifetime(other).clipped(own).duration() > own.duration() / 2
    })
}

/// How much sooner the replay ends without these waits.
fn saving(analysis: &Analysis, waits: &[(Nanos, ProcessId)]) -> f64 {
    let by_job = waits.iter().map(|&(time, process)| (analysis.job_of(process), time));
    analysis.saving(vec![Change::LessWaiting(by_job.collect())])
}
