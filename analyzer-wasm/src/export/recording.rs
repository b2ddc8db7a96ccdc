//! Any build as one of our recordings, which reads back as the same build.

use crate::model::{Build, Exec, ProcessId, Rulebook, Status, StrId, Timing};
use buildprof_proto::{self as proto, Imported, Record, Writer};
use std::io::{self, Write};

pub fn write_recording(build: &Build, out: &mut dyn Write) -> io::Result<()> {
    let mut writer = Writer::new(out, header(build))?;
    // Its time also keeps the end of a build that is incomplete.
    writer.write(build.meta.end, Record::Imported(Imported::Origin(origin(build))))?;
    for process in build.processes.ids() {
        write_process(build, process, &mut writer)?;
    }
    write_files_and_phases(build, &mut writer)?;
    write_observations(build, &mut writer)?;
    write_stamps(build, &mut writer)?;
    write_parts(build, &mut writer)?;
    write_stated(build, &mut writer)?;
    for book in &build.rulebooks {
        writer.write(build.processes.start[book.process], Record::Rules(rules(build, book)))?;
    }
    if build.meta.complete {
        writer.write(build.meta.end, Record::End)?;
    }
    writer.finish().map(drop)
}

fn bytes(build: &Build, text: StrId) -> Vec<u8> {
    build.strings.bytes(text).to_vec()
}

fn words(build: &Build, words: &[StrId]) -> Vec<Vec<u8>> {
    words.iter().map(|&word| bytes(build, word)).collect()
}

fn header(build: &Build) -> proto::Header {
    let meta = &build.meta;
    let variable = |&(name, digest)| proto::Variable { name: bytes(build, name), digest };
    proto::Header {
        format_version: proto::FORMAT_VERSION,
        recorder_version: meta.recorder_version.clone().unwrap_or_default(),
        command: words(build, &meta.command),
        cwd: bytes(build, meta.cwd),
        cores: meta.cores,
        memory_bytes: meta.memory_bytes,
        architecture: meta.architecture.clone().unwrap_or_default(),
        unix_time_ns: meta.unix_time_ns,
        file_events: meta.file_events,
        fast_path: meta.fast_path,
        compiler_traces: meta.compiler_traces,
        declared_order: meta.declared_order,
        limits: None,
        stamps: meta.stamps,
        key_id: build.environment.key_id,
        variables: build.environment.variables.iter().map(variable).collect(),
        machine: meta.machine,
        commit: meta.commit.clone().unwrap_or_default(),
    }
}

fn origin(build: &Build) -> proto::Origin {
    let caveats = build.warnings.iter().filter(|warning| warning.kind == "import");
    proto::Origin {
        format: build.meta.format.to_owned(),
        real_processes: build.meta.real_processes,
        caveats: caveats.map(|warning| warning.message.clone()).collect(),
    }
}

fn write_process(build: &Build, id: ProcessId, writer: &mut Writer<impl Write>) -> io::Result<()> {
    let (processes, process) = (&build.processes, id.0);
    let (parent, pid) = (processes.parent[id].map(|parent| parent.0), processes.pid[id]);
    writer.write(processes.start[id], Record::Start(proto::Start { process, parent, pid }))?;
    if processes.name[id] != StrId::EMPTY {
        let label = proto::Label { process, text: bytes(build, processes.name[id]) };
        writer.write(processes.start[id], Record::Imported(Imported::Label(label)))?;
    }
    for program in &processes.execs[id] {
        writer.write(program.start, Record::Exec(exec(build, process, program)))?;
    }
    let (code, signal) = match processes.status[id] {
        Status::Exited(code) => (Some(code), None),
        Status::Signalled(signal) => (None, Some(signal)),
        Status::Unknown => (None, None),
        Status::Running => return Ok(()),
    };
    let cwd =
        if processes.execs[id].is_empty() { bytes(build, processes.cwd[id]) } else { Vec::new() };
    let usage = Some(processes.usage.get(id));
    let exit = proto::Exit { process, code, signal, usage, cwd, limits: None };
    writer.write(processes.end[id], Record::Exit(exit))
}

fn exec(build: &Build, process: u32, exec: &Exec) -> proto::Exec {
    let response_file =
        |&(argument, content)| proto::ResponseFile { argument, content: bytes(build, content) };
    let bind = |&(seen, real)| proto::Bind { seen: bytes(build, seen), real: bytes(build, real) };
    proto::Exec {
        process,
        argv: words(build, &exec.argv),
        exe: bytes(build, exec.exe),
        cwd: bytes(build, exec.cwd),
        interpreter: words(build, &exec.extras().interpreter),
        response_files: exec.extras().response_files.iter().map(response_file).collect(),
        slots: exec.extras().slots,
        binds: exec.extras().binds.iter().map(bind).collect(),
    }
}

fn rules(build: &Build, book: &Rulebook) -> proto::Rules {
    proto::Rules {
        process: book.process.0,
        folder: Some(bytes(build, book.folder)),
        is_serial: book.is_serial,
        own_slots: book.own_slots,
        names: words(build, &book.names),
        rules: book.rules.clone(),
        duties: book.duties.clone(),
    }
}

fn write_files_and_phases(build: &Build, writer: &mut Writer<impl Write>) -> io::Result<()> {
    let strings = &build.strings;
    for event in build.files.iter() {
        let file = proto::FileEvent {
            process: event.process.0,
            op: event.op,
            flags: event.flags,
            path: strings.bytes(event.path),
            to: (event.to != StrId::EMPTY).then(|| strings.bytes(event.to)),
        };
        writer.write(event.time, Record::File(file))?;
    }
    for phase in build.phases.iter() {
        let (start, total_depth) = match phase.timing {
            Timing::From(start) => (start, None),
            Timing::Total { depth } => (build.processes.start[phase.process], Some(depth)),
        };
        let phase = proto::Phase {
            process: phase.process.0,
            source: &strings.text(phase.source),
            name: strings.bytes(phase.name),
            detail: strings.bytes(phase.detail),
            thread: phase.thread,
            duration_ns: phase.duration,
            total_depth,
        };
        writer.write(start, Record::Phase(phase))?;
    }
    for calls in &build.calls {
        let calls = proto::Calls {
            process: calls.process.0,
            name: bytes(build, calls.name),
            count: calls.count,
            p50_ns: calls.p50,
            p95_ns: calls.p95,
        };
        writer.write(0, Record::Imported(Imported::Calls(calls)))?;
    }
    Ok(())
}

fn write_observations(build: &Build, writer: &mut Writer<impl Write>) -> io::Result<()> {
    for look in build.samples.chunk_by(|a, b| a.time == b.time) {
        let samples = look.iter().map(|sample| proto::Sample {
            process: sample.process.0,
            cpu_ns: sample.cpu,
            rss_bytes: sample.rss_bytes,
        });
        writer.write(look[0].time, Record::Samples(samples.collect()))?;
    }
    for connect in &build.connects {
        let (process, address) = (connect.process.0, bytes(build, connect.address));
        writer.write(connect.time, Record::Connect(proto::Connect { process, address }))?;
    }
    for notice in &build.notices {
        let time = notice.process.map_or(0, |process| build.processes.start[process]);
        let (kind, process) = (notice.kind.into(), notice.process.map(|process| process.0));
        let detail = notice.detail.clone();
        writer.write(time, Record::Notice(proto::Notice { kind, process, detail }))?;
    }
    Ok(())
}

fn write_parts(build: &Build, writer: &mut Writer<impl Write>) -> io::Result<()> {
    for stage in &build.stages {
        let record = Record::Stage(proto::Stage {
            process: stage.process.0,
            name: bytes(build, stage.name),
            machine: stage.machine,
            cores: stage.cores,
            cwd: bytes(build, stage.cwd),
            end_ns: stage.end,
            is_complete: stage.is_complete,
        });
        writer.write(build.processes.start[stage.process], record)?;
    }
    for daemon in &build.daemons {
        let [clients, started] =
            [&daemon.clients, &daemon.started].map(|all| all.iter().map(|it| it.0).collect());
        let record = Record::Daemon(proto::Daemon { process: daemon.process.0, clients, started });
        writer.write(build.processes.start[daemon.process], record)?;
    }
    Ok(())
}

fn write_stated(build: &Build, writer: &mut Writer<impl Write>) -> io::Result<()> {
    let Some(stated) = &build.stated else { return Ok(()) };
    // A path of one step has no edge, and is stated all the same.
    for part in [&[][..]].into_iter().chain(stated.edges.chunks(proto::PATHS_IN_PART)) {
        let (earlier, later) = part.iter().map(|(earlier, later)| (earlier.0, later.0)).unzip();
        let part = proto::Stated { earlier, later, is_whole: stated.is_whole };
        writer.write(0, Record::Imported(Imported::Stated(part)))?;
    }
    Ok(())
}

fn write_stamps(build: &Build, writer: &mut Writer<impl Write>) -> io::Result<()> {
    for part in build.stamps.chunks(proto::PATHS_IN_PART) {
        let stamps = part.iter().map(|stamp| proto::Stamp {
            path: bytes(build, stamp.path),
            moment: stamp.moment.into(),
            modified_unix_ns: stamp.modified,
            size: stamp.size,
            is_folder: stamp.is_folder,
            is_new: stamp.is_new,
            digest: stamp.digest,
            declared_as: bytes(build, stamp.declared_as),
        });
        writer.write(0, Record::Stamps(stamps.collect()))?;
    }
    for watch in &build.watches {
        let watch = proto::Watch {
            process: watch.process.0,
            log: bytes(build, watch.log),
            paths: words(build, &watch.paths),
            variables: words(build, &watch.variables),
            newest: words(build, &watch.newest),
        };
        writer.write(0, Record::Watch(watch))?;
    }
    for part in build.commits.counts.chunks(proto::PATHS_IN_PART) {
        let (paths, counts) = part.iter().map(|&(path, count)| (bytes(build, path), count)).unzip();
        writer.write(
            0,
            Record::Commits(proto::Commits { days: build.commits.days, paths, counts }),
        )?;
    }
    Ok(())
}
