//! Writes a build in formats that other tools read, one file for each.

mod chrome;
mod csv;
mod jsonl;
mod lanes;
mod perfetto;
mod recording;

pub use recording::write_recording;

use crate::analysis::Analysis;
use std::io::{self, Write};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Jsonl,
    Csv,
    Chrome,
    Perfetto,
}

impl Format {
    /// Each format under the name that `--format` takes.
    pub const NAMED: &[(&str, Self)] = &[
        ("jsonl", Self::Jsonl),
        ("csv", Self::Csv),
        ("chrome", Self::Chrome),
        ("perfetto", Self::Perfetto),
    ];
}

pub fn write(analysis: &Analysis, format: Format, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Jsonl => jsonl::write(analysis, out),
        Format::Chrome => chrome::write(analysis, out),
        Format::Perfetto => perfetto::write(analysis, out),
        Format::Csv => csv::write(analysis, out),
    }
}
