//! How long a million sampled stacks take to open, beside a million file events.

use super::Bench;
use super::measure::{self, Rounds};
use crate::{shell, synth};
use anyhow::Result;
use fastrand::Rng;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

const COUNT: u64 = 1_000_000;
const SAMPLES_PER_PROCESS: u64 = 1000;
const DEPTH: usize = 10;
const FUNCTIONS: u32 = 5000;

pub fn run(bench: &Bench) -> Result<()> {
    let files = ["file events", "`perf script` samples", "collapsed stacks"];
    let [events, perf, collapsed] = ["events", "perf", "collapsed"].map(|it| bench.folder.join(it));
    synth::run(&synth::Args {
        output: events.clone(),
        processes: 100_000,
        file_events: COUNT,
        overlap: 64,
        seed: 1,
        rebuild: false,
    })?;
    write_samples(&perf, &collapsed)?;
    measure::print_heading(
        "Samples",
        &["A million", "File", "`report`", "Peak memory", "Time against the first"],
    );
    let mut first = None;
    for (name, file) in files.into_iter().zip([events, perf, collapsed]) {
        let time = |_| measure::time(shell::command(&bench.buildprof).arg("report").arg(&file));
        let rounds = (0..bench.rounds(3)).map(time).collect::<Result<Vec<_>>>()?;
        let seconds = Rounds::from_iter(rounds.iter().map(|round| round.seconds));
        measure::print_row(&[
            name.to_owned(),
            format!("{} MB", file.metadata()?.len() / 1_000_000),
            seconds.seconds(),
            format!("{:.0} MB", rounds[0].peak_megabytes),
            format!("{:.1}", seconds.median() / *first.get_or_insert(seconds.median())),
        ]);
    }
    Ok(())
}

/// From one sample to the next, up to five of the innermost frames change.
fn write_samples(perf: &Path, collapsed: &Path) -> Result<()> {
    let mut perf = BufWriter::new(File::create(perf)?);
    let mut collapsed = BufWriter::new(File::create(collapsed)?);
    let (mut random, mut stack) = (Rng::with_seed(1), Vec::new());
    for sample in 0..COUNT {
        stack.truncate(DEPTH - random.usize(0..=5));
        stack.resize_with(DEPTH, || format!("function_{}", random.u32(..FUNCTIONS)));
        let pid = 1000 + sample / SAMPLES_PER_PROCESS;
        writeln!(perf, "tool {pid} {:.6}: 1000000 cpu-clock:", 100.0 + sample as f64 / 1000.0)?;
        for function in stack.iter().rev() {
            writeln!(perf, "\t4011c3 {function}+0x27 (/usr/bin/tool)")?;
        }
        writeln!(perf)?;
        writeln!(collapsed, "tool-{pid};{} 1", stack.join(";"))?;
    }
    perf.flush()?;
    Ok(collapsed.flush()?)
}
