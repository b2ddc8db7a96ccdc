//! The time that each recorder adds to a build, in rounds that interleave them.

use super::effort::Effort;
use super::measure::{self, Cost, Rounds};
use super::{Bench, workloads::Workload};
use crate::shell;
use anyhow::{Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const ORIGINAL_VERSION: &str = "0.2.8";
const ENOUGH_USER_SECONDS: f64 = 3.0;
/// A share of a smaller overhead means nothing.
const NOISE: f64 = 0.05;
/// The calls that buildprof records.
const STRACE_CALLS: &str =
    "trace=%process,connect,/^(open|openat|openat2|creat)$,/^(rename|link|symlink|unlink)";

#[derive(Clone, Copy)]
enum Tracer {
    Untraced,
    Processes,
    Files,
    Original,
    Strace,
}
use Tracer::*;
const TRACERS: [Tracer; 5] = [Untraced, Processes, Files, Original, Strace];

#[derive(Default)]
pub struct Table {
    has_heading: bool,
}

impl Table {
    /// Measures one workload and prints its row.
    pub fn measure(&mut self, bench: &Bench, set_up: fn(&Path) -> Result<Workload>) -> Result<()> {
        let folder = bench.folder.join("build");
        shell::recreate(&folder)?;
        let (workload, original) = (set_up(&folder)?, original(bench)?);
        let run = |tracer| {
            let mut clean = shell::command("sh");
            shell::read(clean.args(["-c", workload.clean]).current_dir(&folder))?;
            let mut build = command(bench, &original, tracer, &workload.build);
            measure::time(build.current_dir(&folder))
        };
        // Fills the page cache, and leaves nothing to do for a workload that does not clean.
        run(Untraced)?;
        let mut efforts = Vec::new();
        let mut rounds = vec![[Cost::default(); TRACERS.len()]; bench.rounds(workload.rounds)];
        for (round, costs) in rounds.iter_mut().enumerate() {
            for step in 0..TRACERS.len() {
                let tracer = TRACERS[(2 * round + step) % TRACERS.len()];
                costs[tracer as usize] = run(tracer)?;
            }
            efforts.push(Effort::of(&output(bench, Files))?);
        }
        let (marker, expected) = workload.reads;
        let (_, reads) = measure::count(&bench.buildprof, &output(bench, Files), marker)?;
        ensure!(reads >= expected, "the recording has {reads} of {expected} reads of {marker}");
        self.print(bench, workload.title, &rounds, &efforts)
    }

    fn print(
        &mut self,
        bench: &Bench,
        title: &str,
        rounds: &[[Cost; TRACERS.len()]],
        efforts: &[Effort],
    ) -> Result<()> {
        if !std::mem::replace(&mut self.has_heading, true) {
            let columns = "Build|Rounds|Untraced|Processes only|With files|The original|strace|\
                With files, drift cancelled|Our share of the original's overhead|File size, ours / the original's|\
                Stops for each process|Tracer's CPU for each process|Polling on idle cores besides";
            measure::print_heading("Overhead", &Vec::from_iter(columns.split('|')));
        }
        // Each is compared within its round, since a machine's speed drifts.
        let growth = |tracer: Tracer, of: fn(Cost) -> f64| -> Rounds {
            let in_round = |round: &[Cost; TRACERS.len()]| {
                of(round[tracer as usize]) / of(round[Untraced as usize])
            };
            rounds.iter().map(|round| in_round(round) - 1.0).collect()
        };
        let added = |tracer| growth(tracer, |cost| cost.seconds);
        let kilobytes = |tracer| fs::metadata(output(bench, tracer)).map(|file| file.len() / 1000);
        let untraced: Rounds =
            rounds.iter().map(|round| round[Untraced as usize].seconds).collect();
        let mut cells = vec![title.to_owned(), rounds.len().to_string(), untraced.seconds()];
        cells.extend(TRACERS[1..].iter().map(|&tracer| added(tracer).change()));
        // The compilers' own CPU time shows how fast the machine was, in a build that has enough.
        let is_compute_bound = rounds[0][Untraced as usize].user_seconds > ENOUGH_USER_SECONDS;
        let steadied = || growth(Files, |cost| cost.seconds / cost.user_seconds).change();
        cells.push(is_compute_bound.then(steadied).unwrap_or_default());
        let (ours, theirs) = (added(Files).median(), added(Original).median());
        let is_above_noise = ours > 0.0 && theirs > NOISE;
        cells.push(if is_above_noise { format!("{:.2}", ours / theirs) } else { String::new() });
        cells.push(format!("{} / {} kB", kilobytes(Files)?, kilobytes(Original)?));
        cells.extend(Effort::cells(efforts));
        measure::print_row(&cells);
        Ok(())
    }
}

fn command(bench: &Bench, original: &Path, tracer: Tracer, build: &str) -> Command {
    let mut words = build.split(' ');
    let (program, flags): (&Path, &[&str]) = match tracer {
        Untraced => (Path::new(words.next().unwrap_or_default()), &[]),
        Processes => (&bench.buildprof, &["--no-open", "--no-file-events"]),
        Files => (&bench.buildprof, &["--no-open"]),
        Original => (original, &["--no-open"]),
        Strace => (Path::new("strace"), &["-f", "--seccomp-bpf", "-e", STRACE_CALLS]),
    };
    let mut command = shell::command(program);
    if !flags.is_empty() {
        command.args(flags).arg("-o").arg(output(bench, tracer)).arg("--");
    }
    command.args(words).env_remove("CARGO_TARGET_DIR");
    command
}

fn output(bench: &Bench, tracer: Tracer) -> PathBuf {
    bench.folder.join(format!("trace{}", tracer as usize))
}

fn original(bench: &Bench) -> Result<PathBuf> {
    if let Some(path) = &bench.args.original {
        return Ok(path.canonicalize()?);
    }
    let root = shell::cache_folder().join(format!("original-{ORIGINAL_VERSION}"));
    let program = root.join("bin/buildprof");
    if !program.exists() {
        let mut install = shell::cargo();
        install.args(["install", "buildprof", "--locked", "--version", ORIGINAL_VERSION, "--root"]);
        shell::run(install.arg(root))?;
    }
    Ok(program)
}
