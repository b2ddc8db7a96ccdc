//! What a long history adds to each recording. Its builds are really recorded.

use super::Bench;
use super::measure::{self, Rounds};
use crate::shell;
use anyhow::Result;

const BUILDS: usize = 10_000;

pub fn run(bench: &Bench) -> Result<()> {
    let folder = bench.folder.join("build");
    shell::recreate(&folder)?;
    let milliseconds = |args: &[&str]| -> Result<f64> {
        let mut command = shell::command(&bench.buildprof);
        command.current_dir(&folder).env("XDG_STATE_HOME", bench.folder.join("state"));
        Ok(1000.0 * measure::time(command.args(args))?.seconds)
    };
    let with_history = ["--no-open", "--", "true"];
    for _ in 0..BUILDS {
        milliseconds(&with_history)?;
    }
    let (mut without, mut added) = (Vec::new(), Vec::new());
    for _ in 0..bench.rounds(101) {
        let plain = milliseconds(&["--no-history", "--no-open", "--", "true"])?;
        without.push(plain);
        added.push(milliseconds(&with_history)? - plain);
    }
    measure::print_heading("History", &["Builds", "With `--no-history`", "Added", "`history`"]);
    let median = |rounds: Vec<f64>| format!("{:.1} ms", Rounds::from_iter(rounds).median());
    let listing = format!("{:.0} ms", milliseconds(&["history"])?);
    measure::print_row(&[BUILDS.to_string(), median(without), median(added), listing]);
    Ok(())
}
