//! `cargo xtask bench`: measurements, printed as Markdown. Run it on an idle machine.

mod advice;
mod analysis;
mod capacity;
mod edits;
mod effort;
mod gate;
mod history;
mod manifest;
mod measure;
mod overhead;
mod prediction;
mod samples;
mod workloads;

use crate::{setup, shell};
use anyhow::Result;
use clap::ValueEnum;
use serde_json::Value;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{fs, thread};

#[derive(clap::Args)]
pub struct Args {
    /// What to measure [default: everything]
    names: Vec<Name>,
    /// Rounds of each measurement [default: from 1 to 9, by its cost]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: Option<u16>,
    /// Of `advice`, `edits` and `audit`, only the projects whose titles have this text
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// The binary to measure [default: a release build of this checkout]
    #[arg(long, value_name = "PATH")]
    buildprof: Option<PathBuf>,
    /// The original buildprof [default: installed into the cache]
    #[arg(long, value_name = "PATH")]
    original: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Name {
    /// Overhead on small C files with many includes
    Headers,
    /// Overhead on a storm of opens
    Opens,
    /// Overhead on a storm of tiny processes
    Processes,
    /// Overhead on a Cargo build with nothing to do
    NoOp,
    /// Overhead on a clean build of ripgrep
    Ripgrep,
    /// Overhead on a clean build of Redis
    Redis,
    /// The same at -O0
    RedisUnoptimised,
    /// Completeness and memory on 100,000 processes and 5 million opens
    Capacity,
    /// Time and memory to read a Ninja manifest of 100,000 edges
    Manifest,
    /// Critical path and prediction of five real packages, beside their declared graphs
    Prediction,
    /// What the top finding of real projects promises, beside what its fix gains
    Advice,
    /// How often `diff` is wrong about identical builds, and about a planted regression
    Gate,
    /// What `why` and `impact` say of edits to real projects, beside what the rebuilds did
    Edits,
    /// What `audit` reports of real packages, and how much of that a touch confirms
    Audit,
    /// Time and memory of `why`, `impact`, `audit` and the export to Parquet, beside `report`
    Questions,
    /// What a history of 10,000 builds adds to a recording
    History,
    /// Time and memory of `report`, beside Trace Processor
    Analysis,
    /// Time and memory of `report` on a million samples, beside a million file events
    Samples,
    /// Loading and drawing the page, beside Perfetto's
    Page,
}

/// What every benchmark is given.
struct Bench<'a> {
    args: &'a Args,
    buildprof: PathBuf,
    folder: &'a Path,
}

impl Bench<'_> {
    fn rounds(&self, usual: u16) -> usize {
        self.args.rounds.unwrap_or(usual).into()
    }

    /// Records a shell's command line in a folder.
    fn record(&self, folder: &Path, flags: &[&str], line: &str, recording: &Path) -> Result<()> {
        let mut record = shell::command(&self.buildprof);
        record.current_dir(folder).args(["--no-open", "-o"]).arg(recording).args(flags);
        measure::time(record.args(["--", "sh", "-c", &format!("exec {line}")])).map(drop)
    }

    /// What a command prints with `--json`.
    fn json(&self, args: &[&dyn AsRef<OsStr>]) -> Result<Value> {
        let mut command = shell::command(&self.buildprof);
        command.args(args.iter().map(|it| it.as_ref())).arg("--json");
        Ok(serde_json::from_str(&shell::read(&mut command)?)?)
    }
}

pub fn run(args: &Args) -> Result<()> {
    setup::install_packages(&[
        ("gcc", Some("cc")),
        ("make", Some("make")),
        ("strace", Some("strace")),
    ])?;
    let built = args.buildprof.clone().map_or_else(shell::release_binary, Ok)?;
    let work = tempfile::tempdir()?;
    // A copy of our own, by whose path the recorder's processes are told from any other.
    let buildprof = work.path().canonicalize()?.join("buildprof");
    fs::copy(built, &buildprof)?;
    let bench = Bench { args, buildprof, folder: work.path() };
    println!("{}", machine()?);

    let chosen = |name: &&Name| args.names.is_empty() || args.names.contains(name);
    let mut overhead = overhead::Table::default();
    for name in Name::value_variants().iter().filter(chosen) {
        let start = Instant::now();
        match name {
            Name::Headers => overhead.measure(&bench, workloads::headers)?,
            Name::Opens => overhead.measure(&bench, workloads::opens)?,
            Name::Processes => overhead.measure(&bench, workloads::processes)?,
            Name::NoOp => overhead.measure(&bench, workloads::no_op)?,
            Name::Ripgrep => overhead.measure(&bench, workloads::ripgrep)?,
            Name::Redis => overhead.measure(&bench, workloads::redis)?,
            Name::RedisUnoptimised => overhead.measure(&bench, workloads::redis_unoptimised)?,
            Name::Capacity => capacity::run(&bench)?,
            Name::Manifest => manifest::run(&bench)?,
            Name::Prediction => prediction::run(&bench)?,
            Name::Advice => advice::run(&bench)?,
            Name::Gate => gate::run(&bench)?,
            Name::Edits => edits::run(&bench)?,
            Name::Audit => edits::audit::run(&bench)?,
            Name::Questions => analysis::questions(&bench)?,
            Name::History => history::run(&bench)?,
            Name::Samples => samples::run(&bench)?,
            Name::Analysis => analysis::run(&bench, &setup::run()?)?,
            Name::Page => {
                let tools = setup::run()?;
                println!();
                let mut npm = tools.npm(&["run", "--silent", "bench"])?;
                tools.export(&mut npm, &bench.buildprof)?;
                shell::run(&mut npm)?;
            }
        }
        eprintln!("(that took {:.0} s)", start.elapsed().as_secs_f64());
    }
    Ok(())
}

fn machine() -> Result<String> {
    let processors = fs::read_to_string("/proc/cpuinfo")?;
    let model = processors.lines().find_map(|line| line.strip_prefix("model name\t: "));
    Ok(format!(
        "{} cores of {}, {}. Each figure is a median, with the range of the rounds.",
        thread::available_parallelism()?,
        model.unwrap_or("an unknown processor"),
        shell::read(shell::command("uname").arg("-srm"))?,
    ))
}
