//! One JSON object a line: processes, file events, edges and phases.

use crate::analysis::{Analysis, Category, Dependency, JobKind};
use crate::model::{FileEvent, Phase, ProcessId, seconds};
use serde::Serialize;
use std::borrow::Cow;
use std::io::{self, Write};

type Text<'a> = Cow<'a, str>;

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Row<'a> {
    Process(Box<ProcessRow<'a>>),
    File {
        process: ProcessId,
        op: &'static str,
        path: Text<'a>,
        to: Option<Text<'a>>,
        time_s: f64,
    },
    Edge {
        from: ProcessId,
        to: ProcessId,
        path: Option<Text<'a>>,
        inferred: bool,
        cause: &'static str,
        reason: String,
    },
    Phase {
        process: ProcessId,
        source: Text<'a>,
        name: Text<'a>,
        detail: Option<Text<'a>>,
        thread: Option<u64>,
        start_s: Option<f64>,
        end_s: Option<f64>,
        duration_s: f64,
    },
    Connect {
        process: ProcessId,
        address: Text<'a>,
        time_s: f64,
    },
}

#[derive(Serialize)]
struct ProcessRow<'a> {
    id: ProcessId,
    parent: Option<ProcessId>,
    pid: Option<u32>,
    label: &'a str,
    tool: &'a str,
    action: Category,
    linker: Option<&'static str>,
    argv: Vec<Text<'a>>,
    expanded_argv: Vec<Text<'a>>,
    execs: Vec<ExecRow<'a>>,
    cwd: Option<Text<'a>>,
    start_s: f64,
    end_s: f64,
    self_s: f64,
    exit_code: Option<i32>,
    signal: Option<i32>,
    cpu_s: Option<f64>,
    user_s: Option<f64>,
    system_s: Option<f64>,
    runnable_s: Option<f64>,
    max_rss_bytes: Option<u64>,
    voluntary_switches: Option<u64>,
    involuntary_switches: Option<u64>,
    read_bytes: Option<u64>,
    written_bytes: Option<u64>,
}

#[derive(Serialize)]
struct ExecRow<'a> {
    argv: Vec<Text<'a>>,
    exe: Option<Text<'a>>,
    start_s: f64,
}

pub(super) fn write(analysis: &Analysis, out: &mut dyn Write) -> io::Result<()> {
    let build = analysis.build();
    let processes = build.processes.ids().map(|process| process_row(analysis, process));
    let files = build.files.iter().map(|event| file_row(analysis, event));
    let edges = analysis.edges().iter().filter_map(|edge| edge_row(analysis, edge));
    let phases = build.phases.iter().map(|phase| phase_row(analysis, phase));
    let connects = build.connects.iter().map(|connect| Row::Connect {
        process: connect.process,
        address: build.strings.text(connect.address),
        time_s: seconds(connect.time),
    });
    let mut line = Vec::new();
    for row in processes.chain(files).chain(edges).chain(phases).chain(connects) {
        line.clear();
        serde_json::to_writer(&mut line, &row)?;
        line.push(b'\n');
        out.write_all(&line)?;
    }
    Ok(())
}

fn process_row(analysis: &Analysis, id: ProcessId) -> Row<'_> {
    let processes = &analysis.build().processes;
    let (execs, usage) = (&processes.execs[id], processes.usage.get(id));
    let (exit_code, signal) = analysis.ending(id);
    let exec_rows = execs.iter().map(|exec| ExecRow {
        argv: analysis.words(&exec.argv),
        exe: analysis.known_text(exec.exe),
        start_s: seconds(exec.start),
    });
    Row::Process(Box::new(ProcessRow {
        id,
        parent: processes.parent[id],
        pid: processes.pid[id],
        label: analysis.label(id),
        tool: analysis.tool(id),
        action: analysis.category(id),
        linker: analysis.linker(id),
        argv: execs.last().map_or(Vec::new(), |exec| analysis.words(&exec.argv)),
        expanded_argv: analysis.argv_with_response_files(id).unwrap_or_default(),
        execs: exec_rows.collect(),
        cwd: analysis.known_text(processes.cwd[id]),
        start_s: seconds(processes.start[id]),
        end_s: seconds(processes.end[id]),
        self_s: seconds(analysis.self_time(id)),
        exit_code,
        signal,
        cpu_s: processes.cpu(id).map(seconds),
        user_s: usage.user_ns.map(seconds),
        system_s: usage.system_ns.map(seconds),
        runnable_s: usage.runnable_ns.map(seconds),
        max_rss_bytes: usage.max_rss_bytes,
        voluntary_switches: usage.voluntary_switches,
        involuntary_switches: usage.involuntary_switches,
        read_bytes: usage.read_bytes,
        written_bytes: usage.written_bytes,
    }))
}

fn file_row(analysis: &Analysis, event: FileEvent) -> Row<'_> {
    Row::File {
        process: event.process,
        op: event.op.name(),
        path: analysis.build().strings.text(event.path),
        to: analysis.known_text(event.to),
        time_s: seconds(event.time),
    }
}

/// A driver's own work has no process of its own, so its edges are left out.
fn edge_row<'a>(analysis: &'a Analysis, edge: &Dependency) -> Option<Row<'a>> {
    let (from, to) = (analysis.job(edge.from), analysis.job(edge.to));
    (from.kind != JobKind::OwnWork && to.kind != JobKind::OwnWork).then(|| Row::Edge {
        from: from.process,
        to: to.process,
        path: edge.path().map(|path| analysis.build().strings.text(path)),
        inferred: edge.is_inferred(),
        cause: edge.cause.name(),
        reason: analysis.explain(edge.cause),
    })
}

fn phase_row<'a>(analysis: &'a Analysis, phase: &Phase) -> Row<'a> {
    let strings = &analysis.build().strings;
    Row::Phase {
        process: phase.process,
        source: strings.text(phase.source),
        name: strings.text(phase.name),
        detail: analysis.known_text(phase.detail),
        thread: phase.thread,
        start_s: phase.start().map(seconds),
        end_s: phase.start().map(|start| seconds(start + phase.duration)),
        duration_s: seconds(phase.duration),
    }
}
