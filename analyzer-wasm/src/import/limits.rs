//! The most that any input may hold. Below these, sums cannot overflow and memory stays bounded.

use super::ImportError;
use crate::model::{Build, Column, Nanos, ProcessId, Processes};

const MAX_PROCESSES: u64 = 5_000_000;
const MAX_EVENTS: u64 = 100_000_000;
const MAX_TEXT_BYTES: u64 = 1 << 30;
const MAX_TREE_DEPTH: u64 = 10_000;
const MAX_DAYS: u64 = 30;
const DAY: Nanos = 86_400 * 1_000_000_000;

fn check(amount: u64, limit: u64, what: &'static str) -> Result<(), ImportError> {
    if amount > limit { Err(ImportError::OverLimit { what, limit }) } else { Ok(()) }
}

/// Cheap enough to call after each record.
pub fn check_size(build: &Build) -> Result<(), ImportError> {
    let events =
        build.files.count() + build.samples.len() + build.phases.len() + build.connects.len();
    check(build.processes.count() as u64, MAX_PROCESSES, "processes")?;
    check(build.notices.len() as u64, MAX_PROCESSES, "notices")?;
    check(events as u64, MAX_EVENTS, "events")?;
    check(build.strings.total_bytes() as u64, MAX_TEXT_BYTES, "bytes of distinct text")
}

pub fn check_events(count: usize) -> Result<(), ImportError> {
    check(count as u64, MAX_EVENTS, "events")
}

/// For a format in which each event becomes a process.
pub fn check_trace_events(count: usize) -> Result<(), ImportError> {
    check(count as u64, MAX_PROCESSES, "timed events")
}

pub fn check_time(time: Nanos) -> Result<Nanos, ImportError> {
    check(time.div_ceil(DAY), MAX_DAYS, "days").map(|()| time)
}

pub fn check_depth(processes: &Processes) -> Result<(), ImportError> {
    let mut depths = Column::<ProcessId, u64>::default();
    for parent in processes.parent.iter() {
        let depth = parent.map_or(1, |parent| depths[parent] + 1);
        check(depth, MAX_TREE_DEPTH, "levels of nested processes")?;
        depths.push(depth);
    }
    Ok(())
}
