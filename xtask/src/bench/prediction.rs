//! Does a serial recording predict a parallel build? The build is the Lua in Redis, optimised.

use super::Bench;
use super::measure::{self, Rounds};
use crate::{shell, sources};
use anyhow::{Context, Result};

const TARGET: [&str; 2] = ["--always-make", "generic"];

pub fn run(bench: &Bench) -> Result<()> {
    let (redis, recording) = (bench.folder.join("build"), bench.folder.join("serial"));
    shell::recreate(&redis)?;
    shell::copy(&sources::redis()?, &redis)?;
    let folder = redis.join("deps/lua/src");
    let mut rounds = Vec::new();
    for _ in 0..bench.rounds(3) {
        let mut record = shell::command(&bench.buildprof);
        record.current_dir(&folder).arg("--no-open").arg("-o").arg(&recording);
        let serial = measure::time(record.args(["--", "make", "-j1"]).args(TARGET))?.seconds;
        let mut report = shell::command(&bench.buildprof);
        report.arg("report").arg(&recording).args(["--json", "--jobs", "2", "--cores", "2"]);
        let report: serde_json::Value = serde_json::from_str(&shell::read(&mut report)?)?;
        let predicted = report["predicted_wall_s"].as_f64().context("no prediction")?;
        let mut make = shell::command("make");
        let actual = measure::time(make.current_dir(&folder).arg("-j2").args(TARGET))?.seconds;
        rounds.push([serial, predicted, actual, predicted / actual - 1.0]);
    }
    let [serial, predicted, actual, error] =
        [0, 1, 2, 3].map(|column| rounds.iter().map(|round| round[column]).collect::<Rounds>());
    let columns = ["Build", "Recorded at -j1", "Predicted for -j2", "Run at -j2", "Error"];
    measure::print_heading("Prediction", &columns);
    let title = "Lua, -O2".to_owned();
    measure::print_row(&[
        title,
        serial.seconds(),
        predicted.seconds(),
        actual.seconds(),
        error.change(),
    ]);
    Ok(())
}
