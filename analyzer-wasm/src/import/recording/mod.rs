//! Our own recordings.

mod allowance;
pub(super) mod growing;
mod parts;
mod rules;
mod stamps;

use super::limits::{Commands, check_entries, check_size, check_text, check_time};
use super::seen::Seen;
use super::{ImportError, Importer, caveat, format_named, malformed, mark_incomplete};
use crate::model::{
    Build, Calls, Connect, Exec, Extras, FileEvent, Meta, Nanos, Notice, NoticeKind, Phase,
    ProcessId, Sample, Stated, Status, StrId, Timing,
};
use allowance::Allowance;
use buildprof_proto::{self as proto, Ending, Imported, Piece, Record};
use std::io::Read;

pub(super) const IMPORTER: Importer<[u8]> =
    Importer { format: "buildprof recording", recognises: proto::is_recording, read };

const MAX_CAVEATS: usize = 16;
/// Compressed, in a recording that holds little else.
const BYTES_FOR_A_FILE_EVENT: usize = 8;

fn read(mut bytes: &[u8], build: &mut Build) -> Result<(), ImportError> {
    build.files.reserve(bytes.len() / BYTES_FOR_A_FILE_EVENT);
    read_where(&mut bytes, build, |_| true)
}

pub(super) fn read_where(
    source: &mut dyn Read,
    build: &mut Build,
    mut keep: impl FnMut(&Record) -> bool,
) -> Result<(), ImportError> {
    build.meta.real_processes = true;
    let mut reading = Reading::default();
    let ending = proto::read_pieces(source, |piece| {
        match piece {
            Piece::One(_, record) if !keep(&record) => {}
            Piece::One(time, record) => reading.add(build, check_time(time)?, record)?,
            Piece::Run(run) => add_run(build, &mut reading.seen, &run, &mut keep)?,
        }
        check_size(build)
    })?;
    reading.allowance.apply(build);
    match ending {
        Ending::Whole => {}
        Ending::Unfinished => {
            mark_incomplete(build, "the recorder was stopped or the file was cut short");
        }
        Ending::Damaged { offset } => {
            mark_incomplete(build, &format!("the file is damaged from byte {offset} on"));
        }
    }
    Ok(())
}

#[derive(Default)]
struct Reading {
    seen: Seen,
    rules: rules::Parts,
    allowance: Allowance,
    commands: Commands,
    notice_bytes: usize,
}

impl Reading {
    fn add(&mut self, build: &mut Build, time: Nanos, record: Record) -> Result<(), ImportError> {
        match &record {
            Record::Exec(exec) => {
                let words = exec.argv.len() + exec.interpreter.len();
                self.commands.count(words + exec.response_files.len() + exec.binds.len())?;
            }
            Record::Watch(watch) => {
                self.commands
                    .count(watch.paths.len() + watch.variables.len() + watch.newest.len())?;
            }
            Record::Daemon(daemon) => {
                self.commands.count(daemon.clients.len() + daemon.started.len())?
            }
            Record::Notice(notice) => {
                self.notice_bytes += notice.detail.len();
                check_text(self.notice_bytes)?;
            }
            Record::Header(header) => self.allowance.start(header),
            Record::Exit(exit) => self.allowance.add(exit),
            _ => {}
        }
        add(build, &mut self.seen, &mut self.rules, time, record)
    }
}

fn add(
    build: &mut Build,
    seen: &mut Seen,
    rules: &mut rules::Parts,
    time: Nanos,
    record: Record<'_>,
) -> Result<(), ImportError> {
    build.meta.end = build.meta.end.max(time);
    match record {
        Record::Header(header) => add_header(build, header),
        Record::Start(start) => {
            let parent = start.parent.map(|parent| known(build, parent)).transpose()?;
            if build.processes.push(parent, start.pid, time) != ProcessId(start.process) {
                return Err(damaged(start.process, "starts out of turn"));
            }
        }
        Record::Exec(exec) => add_exec(build, seen, time, exec)?,
        Record::Exit(exit) => add_exit(build, time, exit)?,
        Record::File(file) => build.files.push(FileEvent {
            time,
            process: known(build, file.process)?,
            op: file.op,
            flags: file.flags,
            path: build.strings.intern(file.path),
            to: file.to.map_or(StrId::EMPTY, |to| build.strings.intern(to)),
        }),
        Record::Samples(samples) => {
            for proto::Sample { process, cpu_ns, rss_bytes } in samples {
                let process = known(build, process)?;
                build.samples.push(Sample { time, process, cpu: check_time(cpu_ns)?, rss_bytes });
            }
        }
        Record::Connect(connect) => build.connects.push(Connect {
            time,
            process: known(build, connect.process)?,
            address: build.strings.intern(&connect.address),
        }),
        Record::Notice(notice) => {
            let kind = notice.kind();
            build.meta.file_events &= kind != NoticeKind::SeccompRefused;
            let process = notice.process.map(|process| known(build, process)).transpose()?;
            build.notices.push(Notice { kind, process, detail: notice.detail });
        }
        Record::Phase(phase) => {
            build.phases.push(Phase {
                process: known(build, phase.process)?,
                source: build.strings.intern(phase.source.as_bytes()),
                name: build.strings.intern(phase.name),
                detail: build.strings.intern(phase.detail),
                thread: phase.thread,
                duration: check_time(phase.duration_ns)?,
                timing: phase
                    .total_depth
                    .map_or(Timing::From(time), |depth| Timing::Total { depth }),
            });
        }
        Record::Rules(part) => rules.add(build, part)?,
        Record::Stamps(part) => stamps::add_stamps(build, &part),
        Record::Watch(watch) => stamps::add_watch(build, &watch)?,
        Record::Commits(commits) => stamps::add_commits(build, commits),
        Record::Stage(stage) => parts::add_stage(build, &stage)?,
        Record::Daemon(daemon) => parts::add_daemon(build, &daemon)?,
        Record::Imported(imported) => add_imported(build, imported)?,
        Record::Cost(_) | Record::End => {}
    }
    Ok(())
}

/// Kept apart from the other records, so that a browser optimises it in a moment.
#[inline(never)]
fn add_run(
    build: &mut Build,
    seen: &mut Seen,
    run: &proto::Run,
    keep: &mut impl FnMut(&Record) -> bool,
) -> Result<(), ImportError> {
    let (process, mut latest) = (known(build, run.process)?, 0);
    let kept = run.events().filter(|&(_, key)| keep(&run.record(key)));
    let events = kept.map(|(time, key)| {
        latest = latest.max(time);
        (time, seen.path(&mut build.strings, run, key))
    });
    build.files.push_alike(process, run.op, events);
    build.meta.end = build.meta.end.max(check_time(latest)?);
    Ok(())
}

fn add_header(build: &mut Build, header: proto::Header) {
    stamps::add_environment(build, &header);
    build.meta = Meta {
        command: stamps::intern_all(build, &header.command),
        cwd: build.strings.intern(&header.cwd),
        cores: header.cores,
        memory_bytes: header.memory_bytes,
        architecture: Some(header.architecture).filter(|name| !name.is_empty()),
        recorder_version: Some(header.recorder_version).filter(|name| !name.is_empty()),
        unix_time_ns: header.unix_time_ns,
        machine: header.machine,
        commit: Some(header.commit).filter(|commit| !commit.is_empty()),
        file_events: header.file_events,
        fast_path: header.fast_path,
        compiler_traces: header.compiler_traces,
        declared_order: header.declared_order,
        stamps: header.stamps,
        ..build.meta
    };
}

fn add_exec(
    build: &mut Build,
    seen: &mut Seen,
    start: Nanos,
    exec: proto::Exec,
) -> Result<(), ImportError> {
    let process = known(build, exec.process)?;
    let strings = &mut build.strings;
    let mut extras = Extras { slots: exec.slots, ..Extras::default() };
    for word in &exec.interpreter {
        extras.interpreter.push(strings.intern(word));
    }
    for file in &exec.response_files {
        extras.response_files.push((file.argument, strings.intern(&file.content)));
    }
    for bind in &exec.binds {
        extras.binds.push((strings.intern(&bind.seen), strings.intern(&bind.real)));
    }
    let exec = Exec {
        start,
        argv: seen.argv(strings, &exec.argv),
        exe: strings.intern(&exec.exe),
        cwd: strings.intern(&exec.cwd),
        extras: extras.unless_empty(),
    };
    build.processes.add_exec(process, exec);
    Ok(())
}

fn add_exit(build: &mut Build, time: Nanos, exit: proto::Exit) -> Result<(), ImportError> {
    let process = known(build, exit.process)?;
    let status = exit.code.map(Status::Exited).or(exit.signal.map(Status::Signalled));
    build.processes.finish(process, time, status.unwrap_or(Status::Unknown));
    let mut usage = exit.usage.unwrap_or_default();
    check_time(usage.user_ns().saturating_add(usage.system_ns()))?;
    // Many threads may wait at once, for more than any one time may be.
    usage.runnable_ns.take_if(|time| check_time(*time).is_err());
    build.processes.usage.set(process, usage);
    if !exit.cwd.is_empty() {
        build.processes.cwd[process] = build.strings.intern(&exit.cwd);
    }
    Ok(())
}

fn add_imported(build: &mut Build, imported: Imported) -> Result<(), ImportError> {
    match imported {
        Imported::Origin(origin) => {
            build.meta.format = format_named(&origin.format).unwrap_or("import");
            build.meta.real_processes = origin.real_processes;
            build.warnings.clear();
            origin.caveats.into_iter().take(MAX_CAVEATS).for_each(|message| caveat(build, message));
        }
        Imported::Label(label) => {
            let process = known(build, label.process)?;
            build.processes.name[process] = build.strings.intern(&label.text);
        }
        Imported::Stated(part) => {
            let mut stated = build.stated.take().unwrap_or_default();
            for (&earlier, &later) in part.earlier.iter().zip(&part.later) {
                stated.edges.push((known(build, earlier)?, known(build, later)?));
            }
            check_entries(stated.edges.len())?;
            build.stated = Some(Stated { is_whole: part.is_whole, ..stated });
        }
        Imported::Calls(calls) => build.calls.push(Calls {
            process: known(build, calls.process)?,
            name: build.strings.intern(&calls.name),
            count: calls.count,
            p50: calls.p50_ns,
            p95: calls.p95_ns,
        }),
    }
    Ok(())
}

fn known(build: &Build, process: u32) -> Result<ProcessId, ImportError> {
    if (process as usize) < build.processes.count() {
        Ok(ProcessId(process))
    } else {
        Err(damaged(process, "is mentioned before it starts"))
    }
}

fn damaged(process: u32, fault: &str) -> ImportError {
    malformed(format!("damaged recording: process {process} {fault}"))
}
