//! A build far larger than most: is everything recorded, and in how much memory?

use super::{Bench, measure, workloads};
use crate::shell;
use anyhow::{Result, anyhow, ensure};
use std::path::Path;
use std::time::Duration;
use std::{fs, thread};

const PROCESSES: u64 = 100_000;
const OPENS_EACH: u64 = 50;

pub fn run(bench: &Bench) -> Result<()> {
    let (folder, recording) = (bench.folder.join("build"), bench.folder.join("capacity"));
    shell::recreate(&folder)?;
    let storm = workloads::storm(&folder, PROCESSES - 1, OPENS_EACH + 1)?;
    let opens = (PROCESSES - 1) * (OPENS_EACH + 1);
    let columns = ["Processes", "Opens", "Wall time", "File size", "Recorder's peak memory"];
    measure::print_heading("Capacity", &columns);
    for _ in 0..bench.rounds(1) {
        let mut record = shell::command(&bench.buildprof);
        record.current_dir(&folder).arg("--no-open").arg("-o").arg(&recording);
        record.arg("--").args(storm.split(' '));
        let recorder = thread::spawn(move || measure::time(&mut record));
        let mut megabytes = 0.0_f64;
        while !recorder.is_finished() {
            megabytes = megabytes.max(peak_megabytes(&bench.buildprof));
            thread::sleep(Duration::from_millis(100));
        }
        let cost = recorder.join().map_err(|_| anyhow!("the timer panicked"))??;
        let (processes, reads) = measure::count(&bench.buildprof, &recording, "/data/")?;
        measure::print_row(&[
            format!("{processes} of {PROCESSES}"),
            format!("{reads} of {opens}"),
            format!("{:.0} s", cost.seconds),
            format!("{:.1} MB", fs::metadata(&recording)?.len() as f64 / 1e6),
            // The kernel's figure covers a peak after the last look.
            format!("{:.0} MB", megabytes.max(cost.peak_megabytes)),
        ]);
        ensure!((processes, reads) == (PROCESSES, opens), "the recording is not exact");
    }
    Ok(())
}

/// The peak resident sizes of all processes that now run `program`, added up.
fn peak_megabytes(program: &Path) -> f64 {
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten().map(|entry| entry.path());
    let ours = processes.filter(|it| fs::read_link(it.join("exe")).is_ok_and(|exe| exe == program));
    let kibibytes = ours.filter_map(|process| {
        let status = fs::read_to_string(process.join("status")).ok()?;
        status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<f64>().ok()
    });
    kibibytes.sum::<f64>() * 1024.0 / 1e6
}
