//! How long `report` takes on large recordings, beside Trace Processor loading the same files.

use super::Bench;
use super::measure::{self, Rounds};
use crate::setup::Tools;
use crate::{shell, synth};
use anyhow::{Context, Result};
use std::path::Path;

const FILE_EVENTS_PER_PROCESS: u32 = 10;

pub fn run(bench: &Bench, tools: &Tools) -> Result<()> {
    let columns = "Processes|File events|`report`|Its peak memory|Time against the row above|\
        Trace Processor's load|`report`'s share of that";
    measure::print_heading("Analysis", &Vec::from_iter(columns.split('|')));
    let recording = bench.folder.join("synthetic");
    let mut smaller: Option<f64> = None;
    for processes in [10_000, 100_000] {
        let file_events = u64::from(processes * FILE_EVENTS_PER_PROCESS);
        let output = recording.clone();
        synth::run(&synth::Args {
            output,
            processes,
            file_events,
            overlap: 64,
            seed: 1,
            rebuild: false,
        })?;
        let mut rounds = Vec::new();
        for _ in 0..bench.rounds(3) {
            let report =
                measure::time(shell::command(&bench.buildprof).arg("report").arg(&recording))?;
            rounds.push((report, load_seconds(bench, tools, &recording)?));
        }
        let report: Rounds = rounds.iter().map(|(report, _)| report.seconds).collect();
        let memory: Rounds = rounds.iter().map(|(report, _)| report.peak_megabytes).collect();
        let load: Rounds = rounds.iter().map(|&(_, load)| load).collect();
        let growth = smaller.replace(report.median()).map(|smaller| report.median() / smaller);
        measure::print_row(&[
            processes.to_string(),
            file_events.to_string(),
            report.seconds(),
            format!("{:.0} MB", memory.median()),
            growth.map(|times| format!("{times:.1} times")).unwrap_or_default(),
            load.seconds(),
            format!("{:.2}", report.median() / load.median()),
        ]);
    }
    Ok(())
}

/// Without the time that Node and the engine take to start.
fn load_seconds(bench: &Bench, tools: &Tools, recording: &Path) -> Result<f64> {
    let mut node = shell::command("node");
    tools.export(&mut node, &bench.buildprof)?;
    let answer = shell::read(node.arg("tests/perfetto/query.mjs").arg(recording))?;
    let answer: serde_json::Value = serde_json::from_str(&answer)?;
    Ok(answer["load_ms"].as_f64().context("Trace Processor gave no load time")? / 1000.0)
}

/// The same for the commands of the edit loop and the tables, on a rebuild in which every source has changed.
pub fn questions(bench: &Bench) -> Result<()> {
    const COMMANDS: [&str; 5] =
        ["report", "why", "impact", "audit", "export --format parquet -o tables"];
    let columns = ["Processes", "`report`", "`why`", "`impact`", "`audit`", "Parquet"];
    measure::print_heading("Questions", &columns);
    let recording = bench.folder.join("synthetic");
    for processes in [10_000, 100_000] {
        let (output, file_events) =
            (recording.clone(), u64::from(processes * FILE_EVENTS_PER_PROCESS));
        synth::run(&synth::Args {
            output,
            processes,
            file_events,
            overlap: 64,
            seed: 1,
            rebuild: true,
        })?;
        let mut row = vec![processes.to_string()];
        for name in COMMANDS {
            let time = |_| {
                let mut command = shell::command(&bench.buildprof);
                measure::time(
                    command.current_dir(bench.folder).args(name.split(' ')).arg(&recording),
                )
            };
            let rounds = (0..bench.rounds(5)).map(time).collect::<Result<Vec<_>>>()?;
            let seconds = Rounds::from_iter(rounds.iter().map(|round| round.seconds));
            row.push(format!("{:.2} s, {:.0} MB", seconds.median(), rounds[0].peak_megabytes));
        }
        measure::print_row(&row);
    }
    Ok(())
}
