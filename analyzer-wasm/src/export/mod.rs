//! Writes a build in formats that other tools read, one file for each.

mod csv;
mod jsonl;

use crate::analysis::Analysis;
use std::io::{self, Write};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Jsonl,
    Csv,
}

impl Format {
    /// Each format under the name that `--format` takes.
    pub const NAMED: &[(&str, Self)] = &[("jsonl", Self::Jsonl), ("csv", Self::Csv)];
}

pub fn write(analysis: &Analysis, format: Format, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Jsonl => jsonl::write(analysis, out),
        Format::Csv => csv::write(analysis, out),
    }
}
