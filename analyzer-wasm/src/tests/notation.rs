//! A build as text: one process a line, indented beneath its parent.
//!
//! ```text
//! 0 3 make -j2
//!   0 1 cc -c a.c | read a.c | write a.o | cpu 0.9
//!   1 3 cc a.o -o app | read a.o | write app.tmp | rename app.tmp app @2.5
//! ```
//!
//! A line gives the start and end in seconds, the command, and facts after `|`. File events come
//! in order just after the start, unless `@` gives a time. Paths are within `/p`. The machine has
//! two cores, and a process uses all of its self time as CPU time unless `cpu` says otherwise.

use crate::analysis::Analysis;
use crate::model::{
    Build, Connect, Exec, FileEvent, FileFlags, FileOp, Meta, Nanos, ProcessId, Status, StrId,
    Usage, seconds,
};
use crate::tools::join_path;

pub fn nanos(seconds: f64) -> Nanos {
    (seconds * 1e9).round() as Nanos
}

pub fn analyse(text: &str) -> Analysis {
    analyse_with(text, |_| {})
}

pub fn analyse_with(text: &str, change: impl FnOnce(&mut Build)) -> Analysis {
    let mut build = Build::default();
    build.meta = Meta {
        real_processes: true,
        cwd: build.strings.intern(b"/p"),
        cores: Some(2),
        file_events: true,
        complete: true,
        ..Meta::default()
    };
    let mut ancestors: Vec<(usize, ProcessId)> = Vec::new();
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let indent = line.len() - line.trim_start().len();
        ancestors.retain(|&(depth, _)| depth < indent);
        let process = add_process(&mut build, ancestors.last().map(|it| it.1), line);
        ancestors.push((indent, process));
    }
    let shape = Analysis::new(build.clone());
    for process in build.processes.ids() {
        let mut usage = build.processes.usage.get(process);
        usage.user_ns = usage.user_ns.or(Some(shape.self_time(process)));
        usage.system_ns = Some(0);
        build.processes.usage.set(process, usage);
    }
    change(&mut build);
    crate::import::settle(&mut build);
    Analysis::new(build)
}

fn add_process(build: &mut Build, parent: Option<ProcessId>, line: &str) -> ProcessId {
    let mut parts = line.split('|').map(|part| part.split_whitespace().collect::<Vec<_>>());
    let head = parts.next().unwrap();
    let time = |word: &str| nanos(word.parse().unwrap());
    let (start, cwd) = (time(head[0]), build.meta.cwd);
    let process = build.processes.push(parent, None, start);
    build.processes.finish(process, time(head[1]), Status::Exited(0));
    let argv = head[2..].iter().map(|word| build.strings.intern(word.as_bytes())).collect();
    let mut exec = Exec { start, argv, cwd, ..Exec::default() };
    let mut usage = Usage::default();
    for (mut fact, order) in parts.zip(1..) {
        let time = fact.pop_if(|it| it.starts_with('@')).map_or(start + order, |it| time(&it[1..]));
        let mut path = |index: usize| {
            let path = fact.get(index).map(|path| join_path("/p", path));
            path.map_or(StrId::EMPTY, |path| build.strings.intern(path.as_bytes()))
        };
        let (path, to) = (path(1), path(2));
        match fact[0] {
            "cpu" => usage.user_ns = Some(nanos(fact[1].parse().unwrap())),
            "memory" => usage.max_rss_bytes = fact[1].parse().ok(),
            "in" => exec.cwd = path,
            "exe" => exec.exe = path,
            "status" => build.processes.status[process] = Status::Exited(fact[1].parse().unwrap()),
            "signal" => {
                build.processes.status[process] = Status::Signalled(fact[1].parse().unwrap())
            }
            "bytes" => usage.written_bytes = fact[1].parse().ok(),
            "running" => build.processes.status[process] = Status::Running,
            "connect" => {
                let address = build.strings.intern(fact[1].as_bytes());
                build.connects.push(Connect { time, process, address });
            }
            name => {
                let (op, flags) = operation(name);
                build.files.push(FileEvent { time, process, op, flags, path, to });
            }
        }
    }
    build.processes.usage.set(process, usage);
    if !exec.argv.is_empty() {
        build.processes.add_exec(process, exec);
    }
    process
}

fn operation(name: &str) -> (FileOp, FileFlags) {
    match name {
        "write" => (FileOp::Write, FileFlags::CREATE | FileFlags::TRUNCATE),
        "append" => (FileOp::Write, FileFlags::CREATE | FileFlags::APPEND),
        "update" => (FileOp::Write, FileFlags::CREATE | FileFlags::READ_WRITE),
        _ => (*FileOp::ALL.iter().find(|op| op.name() == name).unwrap(), FileFlags::empty()),
    }
}

/// Each edge as `from > to`, or `from ~ to` if inferred, by the jobs' labels.
pub fn edges(analysis: &Analysis) -> Vec<String> {
    let label = |job| analysis.label(analysis.job(job).process);
    let edges = analysis.edges().iter().map(|edge| {
        let arrow = if edge.is_inferred() { '~' } else { '>' };
        format!("{} {arrow} {}", label(edge.from), label(edge.to))
    });
    let mut edges: Vec<String> = edges.collect();
    edges.sort();
    edges.dedup();
    edges
}

pub fn file_edges(analysis: &Analysis) -> Vec<String> {
    edges(analysis).into_iter().filter(|edge| edge.contains(" > ")).collect()
}

pub fn leaves(analysis: &Analysis) -> Vec<&str> {
    analysis.leaves().map(|job| analysis.label(analysis.job(job).process)).collect()
}

pub fn critical_s(analysis: &Analysis) -> f64 {
    seconds(analysis.critical_duration())
}

#[track_caller]
pub fn assert_near(value: f64, expected: f64) {
    assert!((value - expected).abs() < 0.01, "{value} is not {expected}");
}
