//! The sample files that other tools wrote.

use crate::{Recording, repository};
use serde_json::Value;
use std::fs;

pub fn sample(name: &str) -> Recording {
    Recording { path: repository().join("tests/fixtures/imports").join(name) }
}

/// Each sample's name and content.
pub fn samples() -> Vec<(String, Vec<u8>)> {
    let entries = fs::read_dir(sample("").path).unwrap().map(Result::unwrap);
    let mut samples: Vec<_> = entries
        .map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap()))
        .collect();
    samples.sort();
    samples
}

/// The one row whose `key` has this text.
#[track_caller]
pub fn row_with<'a>(rows: &'a [Value], key: &str, text: &str) -> &'a Value {
    let found: Vec<_> = rows.iter().filter(|row| row[key] == text).collect();
    assert_eq!(
        found.len(),
        1,
        "{text} among {:?}",
        rows.iter().map(|row| &row[key]).collect::<Vec<_>>()
    );
    found[0]
}

pub fn duration_ns(row: &Value) -> i64 {
    ((row["end_s"].as_f64().unwrap() - row["start_s"].as_f64().unwrap()) * 1e9).round() as i64
}
