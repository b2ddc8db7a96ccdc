//! Turns a file of any supported format, told by its content, into a [`Build`].

pub(crate) mod limits;
mod recording;
pub(crate) mod text;
pub(crate) mod trace_events;

use crate::model::{Build, Status, Timing};
use std::cmp::Reverse;

#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    #[error("the file is empty")]
    Empty,
    #[error("not a recording or any other trace that buildprof reads")]
    UnknownFormat,
    #[error(transparent)]
    Recording(#[from] buildprof_proto::ReadError),
    #[error("{0}")]
    Malformed(String),
    #[error("holds more than the limit of {limit} {what}")]
    OverLimit { what: &'static str, limit: u64 },
}

struct Importer {
    recognises: fn(&[u8]) -> bool,
    read: fn(&[u8]) -> Result<Build, ImportError>,
}

const IMPORTERS: &[Importer] = &[recording::IMPORTER];

/// Damage that leaves something to show is reported in the build's warnings, not as an error.
pub fn load(bytes: &[u8]) -> Result<Build, ImportError> {
    if bytes.is_empty() {
        return Err(ImportError::Empty);
    }
    let importer = IMPORTERS.iter().find(|importer| (importer.recognises)(bytes));
    let mut build = (importer.ok_or(ImportError::UnknownFormat)?.read)(bytes)?;
    limits::check_depth(&build.processes)?;
    settle(&mut build);
    Ok(build)
}

/// Establishes the orders and ends that the model promises.
pub(crate) fn settle(build: &mut Build) {
    build.files.sort_by_time();
    build.samples.sort_by_key(|sample| sample.time);
    build.phases.sort_by_key(|phase| match phase.timing {
        Timing::From(start) => {
            (phase.process, phase.thread, Some((start, Reverse(phase.duration))))
        }
        Timing::Total { .. } => (phase.process, phase.thread, None),
    });
    let processes = &mut build.processes;
    let ends = processes.end.iter().chain(build.files.time.last());
    build.meta.end = ends.fold(build.meta.end, |latest, &end| latest.max(end));
    for process in processes.ids() {
        if processes.status[process] == Status::Running {
            processes.end[process] = build.meta.end;
        }
    }
}
