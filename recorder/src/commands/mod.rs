//! One file for each command, and what they share.

pub mod completions;
pub mod demo;
pub mod examples;
pub mod export;
pub mod open;
mod output;
pub mod record;

use anyhow::Context;
use buildprof_analyzer::{import, model::Build};
use std::io::Write;
use std::{fmt, fs, io, path::Path};

/// Reads a file of any supported format. The error names the file.
pub fn load(path: &Path) -> anyhow::Result<Build> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    import::load(&bytes).with_context(|| path.display().to_string())
}

/// Prints a line to standard error, whose reader may be gone.
pub fn say(message: impl fmt::Display) {
    let _ = writeln!(io::stderr(), "buildprof: {message}");
}
