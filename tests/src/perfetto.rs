//! Perfetto's own Trace Processor, which `cargo xtask test` installs.

use crate::{repository, succeed};
use serde_json::Value;
use std::path::Path;
use std::process::Command;

/// Loads a trace, which must have no errors, and gives the rows of each statement.
#[track_caller]
pub fn query(trace: &Path, statements: &[&str]) -> Vec<Value> {
    assert!(std::env::var_os("PERFETTO_DIST").is_some(), "run this test with `cargo xtask test`");
    let mut node = Command::new("node");
    node.arg(repository().join("tests/perfetto/query.mjs")).arg(trace).args(statements);
    let mut answer: Value = serde_json::from_slice(&succeed(&mut node).stdout).unwrap();
    assert_eq!(answer["errors"], Value::Array(Vec::new()), "{}", trace.display());
    serde_json::from_value(answer["results"].take()).unwrap()
}
