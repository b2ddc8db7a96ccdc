//! One file for each command, and what they share.

mod aftermath;
pub mod audit;
pub mod completions;
pub mod demo;
pub mod diff;
pub mod examples;
pub mod export;
mod git;
pub mod history;
pub mod impact;
pub mod merge;
pub mod open;
mod output;
mod past;
pub mod record;
pub mod redact;
pub mod report;
pub mod why;

use anyhow::Context;
use buildprof_analyzer::{import, model::Build};
use std::io::{BufReader, Read, Seek};
use std::{fs, path::Path};

/// Reads a file of any supported format. The error names the file.
pub fn load(path: &Path) -> anyhow::Result<Build> {
    import::load(&read(path)?).with_context(|| path.display().to_string())
}

/// For the summary of a recording that was just made: a large one is read in little memory.
fn load_lean(mut recording: &fs::File) -> anyhow::Result<Build> {
    recording.rewind()?;
    if recording.metadata()?.len() >= import::LEAN_FROM_BYTES {
        return Ok(import::load_lean(&mut BufReader::new(recording))?);
    }
    let mut bytes = Vec::new();
    recording.read_to_end(&mut bytes)?;
    Ok(import::load(&bytes)?)
}

/// `LOG~2` is the build that is two before the last in a Ninja log, unless a file has that name.
fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    let suffixed = path.to_str().and_then(|name| name.rsplit_once('~')).filter(|_| !path.exists());
    let bytes = match suffixed.and_then(|(log, count)| Some((log, count.parse().ok()?))) {
        Some((log, count)) => {
            read_bounded(Path::new(log)).and_then(|bytes| Ok(import::earlier_log(&bytes, count)?))
        }
        None => read_bounded(path),
    };
    bytes.with_context(|| format!("cannot read {}", path.display()))
}

/// A pipe or device may never end, so this stops just past the largest input.
fn read_bounded(path: &Path) -> anyhow::Result<Vec<u8>> {
    let file = fs::File::open(path)?;
    let size = file.metadata()?.len();
    import::check_file_size(size)?;
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(import::MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
