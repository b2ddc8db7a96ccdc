//! Graphs, findings, reports and comparisons of real builds.

mod busy_builds;
mod closer;
mod declared;
mod diff;
mod drivers;
mod findings;
mod one_file;
mod order;
mod rebuilds;
mod report;
mod snapshots;
mod tools;
mod verdict;

use buildprof_tests::{Scratch, repository, succeed};
use serde_json::Value;

/// A scratch folder with a copy of one of `tests/fixtures/projects`.
pub fn project(name: &str) -> Scratch {
    let scratch = Scratch::new();
    let content = repository().join("tests/fixtures/projects").join(name).join(".");
    succeed(scratch.command("cp").arg("-r").arg(content).arg("."));
    scratch
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

pub fn string(value: &Value) -> &str {
    value.as_str().unwrap()
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn index(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

pub fn labels(rows: &Value) -> Vec<&str> {
    list(rows).iter().map(|row| string(&row["label"])).collect()
}
