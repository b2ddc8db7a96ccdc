//! `cargo xtask synth`: a recording of a large C++ build under Ninja that never ran.

mod plan;
mod processes;
mod rules;

use anyhow::{Context, Result};
use std::fs::File;
use std::io::BufWriter;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// Where to write the recording
    #[arg(short, long)]
    pub output: PathBuf,
    /// Processes in all, exactly
    #[arg(long, default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(8..))]
    pub processes: u32,
    /// File events in all, exactly, unless the jobs' own inputs and outputs need more
    #[arg(long, default_value_t = 1_000_000)]
    pub file_events: u64,
    /// Jobs that run at once
    #[arg(long, default_value_t = 64, value_parser = clap::value_parser!(u32).range(1..))]
    pub overlap: u32,
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// Add Ninja's rules and the times of files, as after an edit of every source
    #[arg(long)]
    pub rebuild: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(args.seed);
    let jobs = plan::schedule(args.processes, args.overlap, &mut random);
    let name = args.output.display();
    let file = File::create(&args.output).with_context(|| format!("cannot write {name}"))?;
    let events = processes::write(BufWriter::new(file), &jobs, args, random)?;
    let processes = args.processes;
    eprintln!("{name}: {processes} processes in {} jobs, {events} file events", jobs.len());
    Ok(())
}
