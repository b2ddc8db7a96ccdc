//! The steps that failed the build. Most processes that exit with an error did not: they were
//! probes, their errors were ignored, or they were stopped because another step had failed.

use crate::analysis::{Analysis, Category, JobKind};
use crate::model::{Nanos, NoticeKind, ProcessId};
use crate::sorting::Sorting;
use crate::text::{shortened, signal_name};
use crate::tools::Role;
use serde::Serialize;

const SIGHUP: i32 = 1;
const SIGINT: i32 = 2;
const SIGPIPE: i32 = 13;
const SIGTERM: i32 = 15;
/// A shell's status for a command that a signal ended is the signal's number plus this.
const SIGNAL_STATUS: i32 = 128;
/// A scheduler may start one more job before it has seen that another failed.
const NOTICING: Nanos = 50_000_000;
const MOST_COMMAND_CHARS: usize = 2000;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Failure {
    pub process: ProcessId,
    pub label: String,
    pub exit_code: Option<i32>,
    /// The signal that ended it, or the process beneath it that it failed for.
    pub signal: Option<i32>,
    /// The kernel is known to have killed it for want of memory.
    pub out_of_memory: bool,
    /// The same in words that can follow the label.
    pub ending: String,
    pub command: Option<String>,
    pub cwd: Option<String>,
}

/// Earliest first.
pub(super) fn find(analysis: &Analysis) -> Vec<Failure> {
    let mut pending = analysis.roots().to_vec();
    pending.retain(|&root| has_error(analysis, root));
    let mut steps = Vec::new();
    while let Some(process) = pending.pop() {
        let causes = match analysis.identity(process).role {
            // Its failed commands are probes.
            Role::Configure => Vec::new(),
            Role::Worker if !analysis.job(analysis.job_of(process)).is_driver() => Vec::new(),
            _ => causes(analysis, process),
        };
        if causes.is_empty() {
            steps.push(process);
        }
        pending.extend(causes);
    }
    steps.order_by_key(|&process| (analysis.lifetime(process).end, process));
    steps.into_iter().map(|process| Failure::new(analysis, process)).collect()
}

impl Failure {
    fn new(analysis: &Analysis, culprit: ProcessId) -> Self {
        let job = analysis.job(analysis.job_of(culprit));
        let is_named_for_it = analysis.identity(job.process).named_for == culprit;
        let process =
            if job.kind == JobKind::Leaf && is_named_for_it { job.process } else { culprit };
        let is_worker = analysis.identity(culprit).role == Role::Worker;
        let origin = if is_worker { origin(analysis, culprit) } else { culprit };
        let (exit_code, signal) = (analysis.ending(culprit).0, analysis.ending(origin).1);
        let is_its_kill = |kind, killed| kind == NoticeKind::OutOfMemory && killed == Some(origin);
        let out_of_memory =
            analysis.build().notices.iter().any(|it| is_its_kill(it.kind, it.process));
        let ending = match (signal, exit_code) {
            _ if out_of_memory => "was killed by the kernel for want of memory".to_owned(),
            (Some(signal), _) => format!("was killed by {}", signal_name(signal)),
            (None, code) => format!("exited with status {}", code.unwrap_or_default()),
        };
        let command = analysis.command_line(culprit);
        Self {
            process,
            label: analysis.label(process).to_owned(),
            exit_code,
            signal,
            out_of_memory,
            ending,
            command: command.map(|line| shortened(&line, MOST_COMMAND_CHARS).into()),
            cwd: analysis.known_text(analysis.build().processes.cwd[culprit]).map(String::from),
        }
    }

    /// Someone stopped the build, which says nothing about this step.
    pub(super) fn is_interruption(&self) -> bool {
        self.signal == Some(SIGINT)
    }
}

pub(super) fn is_request_to_stop(signal: i32) -> bool {
    matches!(signal, SIGHUP | SIGINT | SIGTERM)
}

fn has_error(analysis: &Analysis, process: ProcessId) -> bool {
    !matches!(analysis.ending(process), (None | Some(0), None))
}

/// Where the error began beneath a compiler, as in the `cc1plus` that the kernel killed.
fn origin(analysis: &Analysis, mut process: ProcessId) -> ProcessId {
    while analysis.ending(process).1.is_none() {
        let children = analysis.children(process).iter().copied();
        let failed = children.filter(|&child| may_have_failed(analysis, child, process));
        let lateness =
            |&it: &ProcessId| (analysis.ending(it).1.is_some(), analysis.lifetime(it).end);
        match failed.max_by_key(lateness) {
            Some(child) => process = child,
            None => break,
        }
    }
    process
}

/// A writer whose reader has had enough dies of SIGPIPE, which is no error.
fn may_have_failed(analysis: &Analysis, child: ProcessId, parent: ProcessId) -> bool {
    has_error(analysis, child)
        && analysis.ending(child).1 != Some(SIGPIPE)
        && analysis.lifetime(child).end <= analysis.lifetime(parent).end + NOTICING
}

/// The children for which a failed process failed. With none, the failure is its own.
fn causes(analysis: &Analysis, process: ProcessId) -> Vec<ProcessId> {
    let mut failed = analysis.children(process).to_vec();
    failed.retain(|&child| may_have_failed(analysis, child, process));
    // Whatever its children returned, they did not kill it, unless it passes their crash on.
    if let Some(signal) = analysis.ending(process).1 {
        failed.retain(|&it| analysis.ending(it).1 == Some(signal) && !is_request_to_stop(signal));
    }
    let mut causes = match analysis.identity(process).role {
        Role::Scheduler => among_jobs(analysis, process, failed),
        _ if analysis.identity(process).tool.keeps_going => failed,
        _ => among_commands(analysis, process, failed),
    };
    // A driver may stop its other jobs once one has failed.
    prefer(&mut causes, |it| !analysis.ending(it).1.is_some_and(is_request_to_stop));
    causes
}

/// Keeps only those that pass, if any does.
fn prefer(processes: &mut Vec<ProcessId>, passes: impl Fn(ProcessId) -> bool) {
    if processes.iter().any(|&process| passes(process)) {
        processes.retain(|&process| passes(process));
    }
}

fn among_jobs(
    analysis: &Analysis,
    scheduler: ProcessId,
    mut failed: Vec<ProcessId>,
) -> Vec<ProcessId> {
    let duty = |process| Some(analysis.duty(analysis.job_of(process))?.1);
    let children = analysis.children(scheduler);
    let last_start = children.last().map_or(0, |&it| analysis.lifetime(it).start);
    let stopped_it = |process| analysis.lifetime(process).end + NOTICING >= last_start;
    if children.iter().any(|&child| duty(child).is_some()) {
        failed.retain(|&it| duty(it).is_none_or(|it| it.rule.is_some() && !it.ignores_errors));
        // Make goes on if it cannot remake a file that `-include` names.
        failed.retain(|&it| stopped_it(it) || !duty(it).is_some_and(|it| it.is_preliminary));
    } else {
        prefer(&mut failed, |it| !analysis.ending(it).1.is_some_and(is_request_to_stop));
        prefer(&mut failed, |it| analysis.identity(it).is_step);
        prefer(&mut failed, stopped_it);
    }
    failed
}

/// Of a script, only the times and the statuses tell.
fn among_commands(
    analysis: &Analysis,
    script: ProcessId,
    mut failed: Vec<ProcessId>,
) -> Vec<ProcessId> {
    let is_step = |process| analysis.identity(process).is_step;
    let is_driver = |process| analysis.job(analysis.job_of(process)).is_driver();
    let builds =
        |it| is_driver(it) || matches!(analysis.category(it), Category::Compile | Category::Link);
    let has_same_status = |process| status(analysis, process) == status(analysis, script);
    let children = analysis.children(script);
    let last_start = |passes: &dyn Fn(ProcessId) -> bool| {
        children.iter().rfind(|&&it| passes(it)).map_or(0, |&it| analysis.lifetime(it).start)
    };
    let went_on_at = last_start(&|it| !has_error(analysis, it) && is_step(it));
    let built_on_at = last_start(&|it| !has_error(analysis, it) && builds(it));
    let last_step_at = last_start(&is_step);
    let last_command_at = last_start(&|_| true);
    // A script that keeps a status for the end, as with `rc=$?`, may tidy up or send a log first.
    failed.retain(|&process| {
        let end = analysis.lifetime(process).end;
        match (is_step(process), has_same_status(process)) {
            (true, true) if builds(process) => end > built_on_at,
            (true, _) => end > went_on_at,
            (false, true) => end > last_step_at,
            (false, false) => end > last_command_at,
        }
    });
    prefer(&mut failed, has_same_status);
    prefer(&mut failed, is_step);
    if !failed.iter().any(|&process| builds(process)) {
        let last_start = failed.last().map_or(0, |&it| analysis.lifetime(it).start);
        failed.retain(|&it| analysis.lifetime(it).end >= last_start);
    } else {
        failed.retain(|&process| builds(process));
    }
    failed
}

/// As a shell would give it.
fn status(analysis: &Analysis, process: ProcessId) -> Option<i32> {
    let (code, signal) = analysis.ending(process);
    code.or(signal.map(|signal| signal.saturating_add(SIGNAL_STATUS)))
}
