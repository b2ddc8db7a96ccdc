//! One file for each command, and what they share.

pub mod audit;
pub mod completions;
pub mod demo;
pub mod diff;
pub mod examples;
pub mod export;
mod git;
pub mod impact;
pub mod open;
mod output;
pub mod record;
pub mod redact;
pub mod report;
pub mod why;

use anyhow::Context;
use buildprof_analyzer::{import, model::Build};
use std::io::{BufReader, Read};
use std::{fs, path::Path};

/// Reads a file of any supported format. The error names the file.
pub fn load(path: &Path) -> anyhow::Result<Build> {
    import::load(&read(path)?).with_context(|| path.display().to_string())
}

/// For the summary of a recording that was just made: a large one is read in little memory.
fn load_lean(path: &Path) -> anyhow::Result<Build> {
    match fs::File::open(path) {
        Ok(file) if file.metadata()?.len() >= import::LEAN_FROM_BYTES => {
            import::load_lean(&mut BufReader::new(file)).with_context(|| path.display().to_string())
        }
        _ => load(path),
    }
}

fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    read_bounded(path).with_context(|| format!("cannot read {}", path.display()))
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
