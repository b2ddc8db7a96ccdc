//! The most that any input may hold. Below these, sums cannot overflow and memory stays bounded.

use super::ImportError;
use crate::model::{Build, Column, Nanos, ProcessId, Processes};

/// WebAssembly has 4 GiB for the file, the model and its analysis together.
const IN_PAGE: bool = cfg!(target_family = "wasm");

/// The largest file, and the most that a gzip, zstd or zip file may unpack to.
pub const MAX_FILE_BYTES: u64 = if IN_PAGE { 1 << 30 } else { 4 << 30 };
const MAX_PROCESSES: u64 = if IN_PAGE { 1_000_000 } else { 10_000_000 };
const MAX_FILE_EVENTS: u64 = if IN_PAGE { 16_000_000 } else { 250_000_000 };
const MAX_PHASES: u64 = if IN_PAGE { 4_000_000 } else { 100_000_000 };
const MAX_ARGUMENTS: u64 = if IN_PAGE { 50_000_000 } else { 500_000_000 };
const MAX_STRINGS: u64 = if IN_PAGE { 7_000_000 } else { 100_000_000 };
const MAX_RULE_ENTRIES: u64 = if IN_PAGE { 100_000_000 } else { 1_000_000_000 };
const MAX_TEXT_BYTES: u64 = if IN_PAGE { 256 << 20 } else { 2 << 30 };
const MAX_TREE_DEPTH: u64 = 10_000;
const MAX_STAGES: u64 = 1000;
const MAX_DAYS: u64 = 30;
const DAY: Nanos = 86_400 * 1_000_000_000;
/// Half of what a sum of durations can hold.
const MAX_SUMMED_YEARS: u64 = 250;

fn check(amount: u64, limit: u64, what: &'static str) -> Result<(), ImportError> {
    if amount > limit { Err(ImportError::OverLimit { what, limit }) } else { Ok(()) }
}

pub fn check_file_size(bytes: u64) -> Result<(), ImportError> {
    check(bytes.div_ceil(1 << 30), MAX_FILE_BYTES >> 30, "GiB of data")
}

/// Cheap enough to call after each record.
pub fn check_size(build: &Build) -> Result<(), ImportError> {
    check_processes(build.processes.count())?;
    check_phases(build.phases.len())?;
    check(build.files.count() as u64, MAX_FILE_EVENTS, "file events")?;
    check(build.samples.len() as u64, MAX_PHASES, "samples")?;
    let stamps = build.stamps.len() + build.commits.counts.len();
    check(stamps as u64, MAX_STRINGS, "stamps of files")?;
    let notes =
        build.notices.len() + build.connects.len() + build.calls.len() + build.daemons.len();
    check(notes as u64, MAX_PROCESSES, "notices and connections")?;
    check(build.strings.count() as u64, MAX_STRINGS, "distinct paths and words")?;
    check_text(build.strings.total_bytes())
}

pub fn check_processes(count: usize) -> Result<(), ImportError> {
    check(count as u64, MAX_PROCESSES, "processes")
}

pub fn check_stages(count: usize) -> Result<(), ImportError> {
    check(count as u64, MAX_STAGES, "stages")
}

pub fn check_phases(count: usize) -> Result<(), ImportError> {
    check(count as u64, MAX_PHASES, "phases")
}

pub fn check_rules(entries: usize) -> Result<(), ImportError> {
    check(entries as u64, MAX_RULE_ENTRIES, "declared prerequisites")
}

/// The rows of a log, or the spans of a trace, before they are sorted into processes and phases.
pub fn check_entries(count: usize) -> Result<(), ImportError> {
    check(count as u64, 2 * MAX_PROCESSES, "timed entries")
}

pub fn check_text(bytes: usize) -> Result<(), ImportError> {
    check((bytes as u64).div_ceil(1 << 20), MAX_TEXT_BYTES >> 20, "MiB of distinct text")
}

pub fn check_time(time: Nanos) -> Result<Nanos, ImportError> {
    check(time.div_ceil(DAY), MAX_DAYS, "days").map(|()| time)
}

/// Counts what the model does not: the programs run, and their arguments.
#[derive(Default)]
pub struct Commands {
    programs: u64,
    arguments: u64,
}

impl Commands {
    pub fn count(&mut self, arguments: usize) -> Result<(), ImportError> {
        self.programs += 1;
        self.arguments += arguments as u64;
        check(self.programs, 2 * MAX_PROCESSES, "programs run")?;
        check(self.arguments, MAX_ARGUMENTS, "command-line arguments")
    }
}

pub fn check_whole(build: &Build) -> Result<(), ImportError> {
    let processes = &build.processes;
    let lives =
        processes.ids().map(|id| processes.duration(id).max(processes.cpu(id).unwrap_or(0)));
    let durations = lives.chain(build.phases.iter().map(|phase| phase.duration));
    let years = durations.fold(0, u64::saturating_add) / (365 * DAY);
    check(years, MAX_SUMMED_YEARS, "years of summed durations")?;
    check_size(build)?;
    check_depth(processes)
}

fn check_depth(processes: &Processes) -> Result<(), ImportError> {
    let mut depths = Column::<ProcessId, u64>::default();
    for parent in processes.parent.iter() {
        let depth = parent.map_or(1, |parent| depths[parent] + 1);
        check(depth, MAX_TREE_DEPTH, "levels of nested processes")?;
        depths.push(depth);
    }
    Ok(())
}
