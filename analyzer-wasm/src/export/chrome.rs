//! Chrome trace JSON: one complete event for each process and each timed phase.

use super::lanes::{self, Item};
use crate::analysis::Analysis;
use crate::model::{Build, Id, Nanos, Phase, ProcessId, Status};
use serde_json::{Value, json};
use std::io::{self, Write};

pub(super) fn write(analysis: &Analysis, out: &mut dyn Write) -> io::Result<()> {
    let build = analysis.build();
    let mut items = lanes::process_items(&build.processes);
    let phases = add_phases(build, &mut items);
    let command = analysis.words(&build.meta.command).join(" ");
    let title = if command.is_empty() { build.meta.format } else { &command };
    out.write_all(b"{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n")?;
    write!(out, "{}", metadata("process_name", 0, title))?;
    let mut named_lanes = 0;
    for (index, lane) in lanes::assign(&items) {
        // Perfetto takes thread 0 for the idle task.
        let thread = lane + 1;
        if thread > named_lanes {
            named_lanes = thread;
            write!(out, ",\n{}", metadata("thread_name", thread, &format!("Lane {thread}")))?;
        }
        let mut event = match index.checked_sub(build.processes.count()) {
            None => process_event(analysis, ProcessId::from_index(index)),
            Some(phase) => phase_event(analysis, phases[phase]),
        };
        let Item { start, end, .. } = items[index];
        event["ph"] = "X".into();
        (event["pid"], event["tid"]) = (1.into(), thread.into());
        (event["ts"], event["dur"]) = (micros(start).into(), micros(end - start).into());
        if let Some(args) = event["args"].as_object_mut() {
            args.retain(|_, value| !value.is_null());
        }
        write!(out, ",\n{event}")?;
    }
    out.write_all(b"\n]}\n")
}

fn micros(nanos: Nanos) -> f64 {
    nanos as f64 / 1e3
}

fn metadata(kind: &str, thread: usize, name: &str) -> Value {
    json!({ "ph": "M", "name": kind, "pid": 1, "tid": thread, "args": { "name": name } })
}

/// Adds an item for each phase that has a start, and returns those phases.
fn add_phases<'a>(build: &'a Build, items: &mut Vec<Item>) -> Vec<&'a Phase> {
    let mut timed = Vec::new();
    for thread in build.phases.chunk_by(|a, b| (a.process, a.thread) == (b.process, b.thread)) {
        let mut open: Vec<usize> = Vec::new();
        for (start, phase) in thread.iter().filter_map(|phase| Some((phase.start()?, phase))) {
            let end = start + phase.duration;
            while open.pop_if(|outer| items[*outer].end < end).is_some() {}
            let parent = open.last().copied().or(Some(phase.process.index()));
            open.push(items.len());
            items.push(Item { start, end, parent });
            timed.push(phase);
        }
    }
    timed
}

fn process_event(analysis: &Analysis, id: ProcessId) -> Value {
    let processes = &analysis.build().processes;
    let ((exit_code, signal), usage) = (analysis.ending(id), processes.usage.get(id));
    json!({
        "cat": "buildprof.process",
        "name": analysis.label(id),
        "args": {
            "process": id,
            "parent": processes.parent[id],
            "pid": processes.pid[id],
            "argv": processes.execs[id].last().map(|exec| analysis.words(&exec.argv)),
            "expanded_argv": analysis.argv_with_response_files(id),
            "cwd": analysis.known_text(processes.cwd[id]),
            "exit_code": exit_code,
            "signal": signal,
            "running": (processes.status[id] == Status::Running).then_some(true),
            "user_ns": usage.user_ns,
            "system_ns": usage.system_ns,
            "max_rss_bytes": usage.max_rss_bytes,
        },
    })
}

fn phase_event(analysis: &Analysis, phase: &Phase) -> Value {
    let strings = &analysis.build().strings;
    json!({
        "cat": "buildprof.phase",
        "name": strings.text(phase.name),
        "args": {
            "process": phase.process,
            "source": strings.text(phase.source),
            "detail": analysis.known_text(phase.detail),
            "thread": phase.thread,
        },
    })
}
