//! Other tools' traces open, however they were saved, and damaged ones are handled.

mod chrome;
mod damage;
mod limits;
mod ninja;
mod original;
mod samples;
mod stacks;
mod zip;

use buildprof_analyzer::analysis::Analysis;
use buildprof_analyzer::export::{self, Format};
use buildprof_analyzer::import;
use buildprof_analyzer::model::Build;

#[track_caller]
fn load(bytes: impl AsRef<[u8]>) -> Build {
    import::load(bytes.as_ref()).unwrap()
}

#[track_caller]
fn refusal(bytes: impl AsRef<[u8]>) -> String {
    import::load(bytes.as_ref()).map(drop).unwrap_err().to_string()
}

fn exported(build: Build, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    export::write(&Analysis::new(build), format, &mut bytes).unwrap();
    bytes
}

/// All that is known of a build, for comparing two.
fn facts(build: Build) -> String {
    String::from_utf8(exported(build, Format::Jsonl)).unwrap()
}

/// Each process as `label start-end`, in milliseconds, with `<parent` if it has one.
fn outline(build: &Build) -> Vec<String> {
    let processes = &build.processes;
    let name = |id| build.strings.text(processes.name[id]);
    let line = |id| {
        let [start, end] = [processes.start[id], processes.end[id]].map(|time| time / 1_000_000);
        let parent = processes.parent[id].map(|parent| format!(" <{}", name(parent)));
        format!("{} {start}-{end}{}", name(id), parent.unwrap_or_default())
    };
    processes.ids().map(line).collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    let mut encoder = flate2::read::GzEncoder::new(bytes, flate2::Compression::fast());
    std::io::copy(&mut encoder, &mut packed).unwrap();
    packed
}
