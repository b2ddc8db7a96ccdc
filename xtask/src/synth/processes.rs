//! Plays each planned job as the processes and file events that a recorder would have seen.

use super::Args;
use super::plan::{Job, Kind, MILLISECOND};
use super::rules;
use buildprof_proto::FileOp::{self, Read, Unlink, Write};
use buildprof_proto::{
    Exec, Exit, FileEvent, FileFlags, Header, Record, Sample, Start, Usage, Writer,
};
use std::io;
use std::ops::Range;

pub const PROJECT: &str = "/home/user/project";
pub const DRIVER: u32 = 0;
const SHARED_HEADERS: u64 = 4000;

/// One process of a job. `parent` is its place among the job's processes.
struct Program {
    command: String,
    parent: Option<usize>,
    /// When it runs, in thousandths of the job.
    share: Range<u64>,
    rss_megabytes: u64,
    files: Vec<(FileOp, String)>,
}

/// Writes the recording, and returns how many file events it has.
pub fn write(
    out: impl io::Write,
    jobs: &[Job],
    args: &Args,
    mut random: fastrand::Rng,
) -> io::Result<u64> {
    let driver = format!("ninja -j{}", args.overlap);
    let header = Header {
        recorder_version: env!("CARGO_PKG_VERSION").to_owned(),
        command: driver.split(' ').map(Vec::from).collect(),
        cwd: PROJECT.into(),
        cores: Some(args.overlap),
        memory_bytes: Some(u64::from(args.overlap.max(4)) << 31),
        architecture: "x86_64".to_owned(),
        file_events: true,
        declared_order: args.rebuild,
        stamps: args.rebuild,
        unix_time_ns: args.rebuild.then_some(rules::START_UNIX_NS as u64),
        ..Default::default()
    };
    let mut player = Player { writer: Writer::new(out, header)?, processes: 0, file_events: 0 };
    player.start(None, &driver, 0)?;
    player.file(DRIVER, MILLISECOND, Read, "build.ninja")?;

    let all_programs = jobs.iter().flat_map(|job| programs(job, jobs));
    let needed: u64 = all_programs.map(|program| 1 + program.files.len() as u64).sum();
    let mut spare = args.file_events.saturating_sub(player.file_events + needed);
    let mut compiles = jobs.iter().filter(|job| job.kind == Kind::Compile).count() as u64;
    let mut by_start = Vec::from_iter(0..jobs.len());
    by_start.sort_by_key(|&index| jobs[index].start_ns);
    let (mut top_processes, mut header_count) = (vec![0; jobs.len()], 0);
    for index in by_start {
        let job = &jobs[index];
        top_processes[index] = player.processes;
        let mut programs = programs(job, jobs);
        if job.kind == Kind::Compile {
            let count = spare / compiles;
            (spare, compiles) = (spare - count, compiles - 1);
            let first = random.u64(0..SHARED_HEADERS);
            header_count = header_count.max(first + count);
            programs[1].files.extend((first..first + count).map(|it| (Read, header_name(it))));
        }
        player.job(job, &programs)?;
    }

    if args.rebuild {
        player.writer.write(0, rules::of(jobs, &top_processes))?;
        player.writer.write(0, rules::stamps(jobs, (0..header_count).map(header_name)))?;
    }
    let end_ns = jobs.iter().map(|job| job.start_ns + job.duration_ns).max().unwrap_or(0);
    player.exit(DRIVER, end_ns + MILLISECOND, end_ns / 100, 80 << 20)?;
    player.writer.write(end_ns + MILLISECOND, Record::End)?;
    player.writer.finish()?.flush()?;
    Ok(player.file_events)
}

fn header_name(number: u64) -> String {
    format!("include/part{}/header{number}.h", number / 50)
}

fn programs(job: &Job, jobs: &[Job]) -> Vec<Program> {
    let (source, output) = (job.source.as_deref().unwrap_or_default(), &job.output);
    let inputs: Vec<_> = job.inputs.iter().map(|&input| jobs[input].output.as_str()).collect();
    let list = inputs.join(" ");
    let uses = |written: &str| {
        let read = job.source.as_deref().into_iter().chain(inputs.iter().copied());
        read.map(|path| (Read, path.to_owned())).chain([(Write, written.to_owned())]).collect()
    };
    let program = |command, parent, share, rss_megabytes, files| Program {
        command,
        parent,
        share,
        rss_megabytes,
        files,
    };
    match job.kind {
        Kind::Generate => {
            let command = format!("python3 tools/generate.py {source} {output}");
            vec![program(command, None, 0..1000, 20, uses(output))]
        }
        Kind::Archive => {
            vec![program(format!("ar rcs {output} {list}"), None, 0..1000, 8, uses(output))]
        }
        Kind::Compile => {
            let assembly = format!("/tmp/cc{:x}.s", job.start_ns);
            let flags = "-O2 -g -std=c++20 -Iinclude -Iout/gen";
            let driver = format!("c++ {flags} -c {source} -o {output}");
            let compiler = format!("cc1plus -quiet {source} {flags} -o {assembly}");
            let assembler = format!("as --64 -o {output} {assembly}");
            let megabytes = 60 + job.duration_ns / MILLISECOND / 10;
            let assembled = vec![(Read, assembly.clone()), (Write, output.clone())];
            vec![
                program(driver, None, 0..1000, 3, vec![(Unlink, assembly.clone())]),
                program(compiler, Some(0), 2..930, megabytes, uses(&assembly)),
                program(assembler, Some(0), 931..998, 15, assembled),
            ]
        }
        Kind::Link => vec![
            program(format!("c++ -o {output} {list}"), None, 0..1000, 3, vec![]),
            program(format!("collect2 -o {output} {list}"), Some(0), 1..999, 3, vec![]),
            program(format!("ld -o {output} {list}"), Some(1), 2..998, 2000, uses(output)),
        ],
    }
}

struct Player<W> {
    writer: Writer<W>,
    processes: u32,
    file_events: u64,
}

impl<W: io::Write> Player<W> {
    fn job(&mut self, job: &Job, programs: &[Program]) -> io::Result<()> {
        let first = self.processes;
        let at = |thousandths| job.start_ns + job.duration_ns * thousandths / 1000;
        for program in programs {
            let parent = program.parent.map_or(DRIVER, |index| first + index as u32);
            self.start(Some(parent), &program.command, at(program.share.start))?;
        }
        for (index, program) in programs.iter().enumerate().rev() {
            let process = first + index as u32;
            let (start_ns, end_ns) = (at(program.share.start), at(program.share.end));
            let step_ns = (end_ns - start_ns) / 4 / (program.files.len() as u64 + 1);
            for (number, (op, path)) in (1..).zip(&program.files) {
                let time_ns = if *op == Unlink { end_ns - 1 } else { start_ns + number * step_ns };
                self.file(process, time_ns, *op, path)?;
            }
            let waits = programs.iter().any(|other| other.parent == Some(index));
            let cpu_ns = if waits { MILLISECOND } else { (end_ns - start_ns) / 100 * 97 };
            let rss_bytes = program.rss_megabytes << 20;
            if cpu_ns > 100 * MILLISECOND {
                let sample = Sample { process, cpu_ns: cpu_ns / 2, rss_bytes };
                self.writer.write(start_ns.midpoint(end_ns), Record::Samples(vec![sample]))?;
            }
            self.exit(process, end_ns, cpu_ns, rss_bytes)?;
        }
        Ok(())
    }

    fn start(&mut self, parent: Option<u32>, command: &str, time_ns: u64) -> io::Result<()> {
        let process = self.processes;
        self.processes += 1;
        let pid = Some(300 + process % 32_000);
        self.writer.write(time_ns, Record::Start(Start { process, parent, pid }))?;
        let exe = format!("/usr/bin/{}", command.split(' ').next().unwrap_or_default());
        let exec = Exec {
            process,
            argv: command.split_whitespace().map(Vec::from).collect(),
            exe: exe.clone().into(),
            cwd: PROJECT.into(),
            ..Default::default()
        };
        self.writer.write(time_ns + 100, Record::Exec(exec))?;
        self.file(process, time_ns + 100, FileOp::Exec, &exe)
    }

    fn file(&mut self, process: u32, time_ns: u64, op: FileOp, path: &str) -> io::Result<()> {
        self.file_events += 1;
        let path =
            if path.starts_with('/') { path.to_owned() } else { format!("{PROJECT}/{path}") };
        let flags =
            if op == Write { FileFlags::CREATE | FileFlags::TRUNCATE } else { FileFlags::empty() };
        let event = FileEvent { process, op, flags, path: path.as_bytes(), to: None };
        self.writer.write(time_ns, Record::File(event))
    }

    fn exit(&mut self, process: u32, time_ns: u64, cpu_ns: u64, rss: u64) -> io::Result<()> {
        let usage = Usage {
            user_ns: Some(cpu_ns - cpu_ns / 10),
            system_ns: Some(cpu_ns / 10),
            max_rss_bytes: Some(rss),
            ..Default::default()
        };
        let exit = Exit { process, code: Some(0), usage: Some(usage), ..Default::default() };
        self.writer.write(time_ns, Record::Exit(exit))
    }
}
