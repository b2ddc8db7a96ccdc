//! Turns a file of any supported format, told by its content, into a [`Build`].

mod chrome;
mod hotpath;
mod lean;
pub(crate) mod limits;
mod ninja;
mod original;
pub mod profiles;
mod recording;
mod seen;
mod stacks;
pub(crate) mod text;
mod tool_profile;
pub(crate) mod trace_events;
mod tracy;
mod unpack;
mod zip;

pub use lean::{LEAN_FROM_BYTES, load_lean};
pub use limits::{MAX_FILE_BYTES, check_file_size};
pub(crate) use recording::growing::{Event, Growing};

use crate::model::{Build, Id, Meta, Status, Timing, Warning};
use crate::sorting::Sorting;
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
    #[error("unpacks past the limit of 128 MiB plus {} times its size", unpack::MAX_EXPANSION)]
    ExpandsTooFar,
}

struct Importer<Input: ?Sized> {
    /// The format in words.
    format: &'static str,
    recognises: fn(&Input) -> bool,
    read: fn(&Input, &mut Build) -> Result<(), ImportError>,
}

pub(crate) const MERGED: &str = "merged recordings";
pub(crate) const NINJA_LOG: &str = "Ninja log";
pub(crate) const PERF_SCRIPT: &str = "perf script output";
pub(crate) const COLLAPSED_STACKS: &str = "collapsed stacks";

const BINARY: &[Importer<[u8]>] = &[recording::IMPORTER, original::IMPORTER];
/// The first that recognises a file reads it.
const TEXT: &[Importer<str>] = &[
    ninja::IMPORTER,
    stacks::PERF,
    tracy::IMPORTER,
    hotpath::IMPORTER,
    tool_profile::TIME_TRACE,
    chrome::IMPORTER,
    tool_profile::MOLD,
    stacks::COLLAPSED,
];

/// Files that people will try, by their first bytes, and the way on.
const NEAR_MISSES: &[(&[u8], &str)] = &[
    (b"(6:config4:init", "a raw dune trace: convert it with `dune trace cat --chrome-trace`"),
    (b"MMPD", "a raw rustc self-profile: record the build with `--compiler-traces` instead"),
    (b"PERFILE2", "perf's own data: convert it with `perf script -F +pid`"),
    (b"tr\xfdP", "a Tracy capture: convert it with `tracy-csvexport -u`"),
    (b"# ninjadeps", "Ninja's list of dependencies: the timings are in `.ninja_log`"),
    (b"version https://git-lfs", "a Git LFS pointer: fetch the file with `git lfs pull`"),
];

/// Damage that leaves something to show is reported in the build's warnings, not as an error.
pub fn load(bytes: &[u8]) -> Result<Build, ImportError> {
    check_file_size(bytes.len() as u64)?;
    let unpack::Unpacked { bytes, whole } = unpack::unpack(bytes)?;
    let mut build = match read(&bytes) {
        Err(ImportError::Empty | ImportError::UnknownFormat) if !whole => {
            return Err(malformed("the compressed file is cut short or damaged"));
        }
        read => read?,
    };
    if !whole && build.meta.complete {
        mark_incomplete(&mut build, "the compressed file is cut short or damaged");
    }
    settle(&mut build);
    limits::check_whole(&build)?;
    Ok(build)
}

/// A Ninja log without its last so many builds, which then opens as the one before those.
pub fn earlier_log(bytes: &[u8], builds_back: usize) -> Result<Vec<u8>, ImportError> {
    const MOST_BUILDS_BACK: usize = 100;
    if builds_back > MOST_BUILDS_BACK {
        return Err(malformed(format!("a log is read at most {MOST_BUILDS_BACK} builds back")));
    }
    let unpacked = unpack::unpack(bytes)?;
    let text = text::decode(&unpacked.bytes);
    if ninja::version(&text).is_none() {
        return Err(malformed("only a Ninja log holds earlier builds"));
    }
    Ok(ninja::before(&text, builds_back)?.into_bytes())
}

fn read(bytes: &[u8]) -> Result<Build, ImportError> {
    if bytes.trim_ascii().is_empty() {
        return Err(ImportError::Empty);
    }
    if let Some(what) = near_miss(bytes) {
        return Err(malformed(format!("this is {what}")));
    }
    let build = read_as(BINARY, bytes).or_else(|| read_as(TEXT, &text::decode(bytes)));
    build.ok_or(ImportError::UnknownFormat)?
}

fn near_miss(bytes: &[u8]) -> Option<&'static str> {
    NEAR_MISSES.iter().find(|(start, _)| bytes.starts_with(start)).map(|&(_, what)| what)
}

fn is_trace(bytes: &[u8]) -> bool {
    if BINARY.iter().any(|importer| (importer.recognises)(bytes)) {
        return true;
    }
    let text = text::decode(bytes);
    TEXT.iter().any(|importer| (importer.recognises)(&text))
}

fn read_as<Input: ?Sized>(
    importers: &[Importer<Input>],
    input: &Input,
) -> Option<Result<Build, ImportError>> {
    let importer = importers.iter().find(|importer| (importer.recognises)(input))?;
    let meta = Meta { format: importer.format, complete: true, ..Meta::default() };
    let mut build = Build { meta, ..Build::default() };
    Some((importer.read)(input, &mut build).map(|()| build))
}

/// The model's name for a format that a converted recording says it came from.
fn format_named(name: &str) -> Option<&'static str> {
    let binary = BINARY.iter().map(|importer| importer.format).chain([MERGED]);
    binary.chain(TEXT.iter().map(|importer| importer.format)).find(|&format| format == name)
}

fn malformed(message: impl Into<String>) -> ImportError {
    ImportError::Malformed(message.into())
}

/// Tells the reader what the format cannot know, or what was left out.
fn caveat(build: &mut Build, message: impl Into<String>) {
    build.warnings.push(Warning { kind: "import", message: message.into() });
}

fn report_unusable(build: &mut Build, events: usize) {
    if events > 0 {
        caveat(build, format!("Events without a readable start and end were left out: {events}."));
    }
}

fn mark_incomplete(build: &mut Build, cause: &str) {
    build.meta.complete = false;
    let message = format!("The recording is incomplete: {cause}.");
    build.warnings.push(Warning { kind: "incomplete", message });
}

/// Establishes the orders and ends that the model promises.
pub(crate) fn settle(build: &mut Build) {
    build.files.sort_by_time();
    build.samples.order_by_key(|sample| sample.time);
    build.phases.order_by_key(|phase| match phase.timing {
        Timing::From(start) => {
            (phase.process, phase.thread, Some((start, Reverse(phase.duration))))
        }
        Timing::Total { .. } => (phase.process, phase.thread, None),
    });
    let stage_of = build.stage_of_each();
    let processes = &mut build.processes;
    let ends = processes.end.iter().chain(build.files.time.last());
    build.meta.end = ends.fold(build.meta.end, |latest, &end| latest.max(end));
    for process in processes.ids() {
        if processes.status[process] == Status::Running {
            let stage = stage_of.get(process.index()).map(|&stage| &build.stages[stage]);
            let end = stage.map_or(build.meta.end, |stage| stage.end.min(build.meta.end));
            processes.end[process] = end.max(processes.start[process]);
        }
    }
}
