//! Arranges spans as processes and their phases.

use super::{Dialect, Job, Place, Role, Scalar, Span};
use crate::import::{ImportError, limits};
use crate::model::{Build, Exec, Nanos, Phase, ProcessId, Status, Timing};
use crate::sorting::Sorting;
use foldhash::HashMap;
use std::cmp::Reverse;

/// Tools round starts and durations separately, so a child may seem to outlast its parent.
const ROUNDING: Nanos = 1000;

struct Entry {
    start: Nanos,
    end: Nanos,
    finished: bool,
    /// Async spans of one id count as a thread of their own.
    thread: usize,
    is_async: bool,
    role: Role,
}

impl Entry {
    fn is_stacked(&self) -> bool {
        matches!(&self.role, Role::Job(job) if job.place == Place::Stacked)
    }
}

pub fn build(
    spans: Vec<Span<'_>>,
    origin: i64,
    dialect: &Dialect,
    build: &mut Build,
) -> Result<(), ImportError> {
    let (entries, threads) = entries(spans, origin, dialect)?;
    let is_stack = call_stacks(&entries, threads);
    let main_thread = thread_around_all(&entries, &is_stack);
    let tool = add_tool(&entries, threads, dialect.tool, build);
    let mut open: Vec<Vec<(Nanos, ProcessId)>> = vec![Vec::new(); threads];
    let mut by_id = HashMap::default();
    let mut commands = limits::Commands::default();
    let mut phases = Vec::new();
    for Entry { start, end, finished, thread, role, .. } in entries {
        let callers =
            main_thread.filter(|&main| main != thread).map_or(&[][..], |main| &open[main]);
        let holding = callers.partition_point(|&(caller_end, _)| holds(caller_end, start, end));
        let caller = callers[..holding].last().map(|&(_, process)| process);
        let open = &mut open[thread];
        while open.pop_if(|(open_end, _)| !holds(*open_end, start, end)).is_some() {}
        let enclosing = open.last().map(|&(_, process)| process);
        match role {
            Role::Job(job) => {
                let parent = match job.place {
                    Place::Stacked if is_stack[thread] => enclosing,
                    Place::Under(id) => by_id.get(&id).copied(),
                    Place::Top | Place::Stacked => None,
                };
                commands.count(job.argv.len())?;
                let process = add_job(build, &job, parent.or(caller).or(tool), start)?;
                if finished && !job.running {
                    let status =
                        job.exit_code.map(Status::Exited).or(job.signal.map(Status::Signalled));
                    build.processes.finish(process, end, status.unwrap_or(Status::Unknown));
                }
                by_id.extend(job.id.map(|id| (id, process)));
                open.push((end, process));
            }
            Role::Phase { source, name, detail, owner, thread } => {
                let [source, name, detail] =
                    [source, name, detail].map(|text| build.strings.intern(text.as_bytes()));
                let (duration, timing) = (end - start, Timing::From(start));
                let phase =
                    Phase { process: ProcessId(0), source, name, detail, thread, duration, timing };
                phases.push((owner, enclosing.or(tool), phase));
            }
            Role::Ignored => {}
        }
        build.meta.end = build.meta.end.max(end);
        limits::check_size(build)?;
    }
    for (owner, enclosing, phase) in phases {
        if let Some(process) = owner.map_or(enclosing, |id| by_id.get(&id).copied()) {
            build.phases.push(Phase { process, ..phase });
        }
    }
    Ok(())
}

/// The entries with outer ones first and times from 0, and the number of their threads.
fn entries(
    spans: Vec<Span<'_>>,
    origin: i64,
    dialect: &Dialect,
) -> Result<(Vec<Entry>, usize), ImportError> {
    let last = spans.iter().map(|span| span.end.unwrap_or(span.start)).max().unwrap_or(0);
    limits::check_time(last.abs_diff(origin))?;
    let mut threads = HashMap::<(Scalar, bool, Scalar), usize>::default();
    let mut entries = Vec::with_capacity(spans.len());
    for span in spans {
        let role = (dialect.role)(&span);
        let next = threads.len();
        let is_async = span.is_async && dialect.nests_by_id;
        let key = (span.pid, is_async, if is_async { span.id } else { span.tid });
        entries.push(Entry {
            start: span.start.abs_diff(origin),
            end: span.end.unwrap_or(last).max(span.start).abs_diff(origin),
            finished: span.end.is_some() || matches!(role, Role::Ignored),
            thread: *threads.entry(key).or_insert(next),
            is_async,
            role,
        });
    }
    entries.order_by_key(|entry| match &entry.role {
        Role::Job(job) => (entry.start, false, job.id, Reverse(entry.end)),
        _ => (entry.start, true, None, Reverse(entry.end)),
    });
    Ok((entries, threads.len()))
}

fn holds(outer_end: Nanos, start: Nanos, end: Nanos) -> bool {
    start < outer_end && end <= outer_end + ROUNDING
}

/// Where spans merely overlap, a tool has put parallel jobs on one thread, and then one that lies
/// within another does so by chance.
fn call_stacks(entries: &[Entry], threads: usize) -> Vec<bool> {
    let mut is_stack = vec![true; threads];
    let mut open_ends = vec![Vec::new(); threads];
    for entry in entries {
        if entry.is_stacked() && !entry.is_async {
            let ends = &mut open_ends[entry.thread];
            while let Some(end) = ends.pop_if(|end| !holds(*end, entry.start, entry.end)) {
                is_stack[entry.thread] &= end <= entry.start + ROUNDING;
            }
            ends.push(entry.end);
        }
    }
    is_stack
}

/// The thread whose first call lasts for the whole trace, and so runs what the others do. A span
/// with no calls within it may as well be one long job.
fn thread_around_all(entries: &[Entry], is_stack: &[bool]) -> Option<usize> {
    let (first, others) = entries.split_first()?;
    let is_call_stack = first.is_stacked()
        && is_stack[first.thread]
        && others.iter().any(|entry| entry.thread == first.thread);
    let covers_all = others.iter().all(|entry| entry.end <= first.end + ROUNDING);
    (is_call_stack && covers_all).then_some(first.thread)
}

/// The tool itself is shown only if the trace times work of its own, outside any job.
fn add_tool(entries: &[Entry], threads: usize, name: &str, build: &mut Build) -> Option<ProcessId> {
    let mut job_ends = vec![0; threads];
    entries.iter().find(|entry| match entry.role {
        Role::Job(_) => {
            job_ends[entry.thread] = entry.end;
            false
        }
        Role::Phase { owner, .. } => {
            owner.is_none() && !holds(job_ends[entry.thread], entry.start, entry.end)
        }
        Role::Ignored => false,
    })?;
    let tool = build.processes.push(None, None, 0);
    build.processes.name[tool] = build.strings.intern(name.as_bytes());
    if entries.iter().all(|entry| entry.finished) {
        build.processes.finish(tool, entries.iter().map(|entry| entry.end).max()?, Status::Unknown);
    }
    Some(tool)
}

fn add_job(
    build: &mut Build,
    job: &Job,
    parent: Option<ProcessId>,
    start: Nanos,
) -> Result<ProcessId, ImportError> {
    let Build { processes, strings, .. } = build;
    let process = processes.push(parent, job.pid, start);
    let label = if job.label.is_empty() { "unnamed" } else { &job.label };
    processes.name[process] = strings.intern(label.as_bytes());
    limits::check_time(job.usage.user_ns().saturating_add(job.usage.system_ns()))?;
    processes.usage.set(process, job.usage);
    if !job.argv.is_empty() {
        let argv = job.argv.iter().map(|word| strings.intern(word.as_bytes())).collect();
        let cwd = strings.intern(job.cwd.as_bytes());
        processes.add_exec(process, Exec { start, argv, cwd, ..Exec::default() });
    }
    Ok(process)
}
