//! `buildprof diff` on real builds.

use super::{labels, list, project};
use buildprof_tests::{Recording, Scratch, buildprof, text};
use serde_json::Value;
use std::process::{Command, Output};

fn diff(before: &Recording, after: &Recording, flags: &[&str]) -> Output {
    let mut diff = Command::new(buildprof());
    diff.arg("diff").args([&before.path, &after.path]).args(flags).output().unwrap()
}

fn compare(before: &Recording, after: &Recording) -> Value {
    serde_json::from_slice(&diff(before, after, &["--json"]).stdout).unwrap()
}

#[test]
fn cargo_jobs_match_across_checkouts_and_hashes() {
    let (one, other) = (project("cargo"), project("cargo"));
    let build = ["cargo", "build", "--offline", "-p", "tables"];
    let before = one.record(&[], &build);
    let after = other.record(&[], &[&build[..], &["--release"]].concat());
    let changes = compare(&before, &after);
    assert_eq!([labels(&changes["appeared"]), labels(&changes["vanished"])], [[""; 0]; 2]);
}

#[test]
fn cold_unchanged_and_edited_builds_can_be_compared() {
    let scratch = project("c");
    let record = |name: &str, build: &[&str]| {
        let path = scratch.path(name);
        std::fs::rename(scratch.record(&[], build).path, &path).unwrap();
        Recording { path }
    };
    let (cold, unchanged) = (record("cold", &["make", "-j2"]), record("unchanged", &["make"]));
    let edited = record("edited", &["make", "-W", "app/main.c"]);
    assert!(labels(&compare(&cold, &unchanged)["vanished"]).contains(&"cc lexer.c"));
    let changes = compare(&unchanged, &edited);
    let link = list(&changes["appeared"]).iter().find(|job| job["label"] == "ld program");
    assert_eq!(link.unwrap()["rebuilt_input"], "main.o");
    assert_eq!(list(&changes["appeared"]).len(), 2);
}

#[test]
fn a_regression_fails_and_is_named() {
    let record = |seconds: &str| {
        let scratch = Scratch::new();
        scratch.write("Makefile", format!("made: ; sleep {seconds}; echo > $@"));
        (scratch.record(&[], &["make"]), scratch)
    };
    let ((quick, _kept), (slow, _also_kept)) = (record("0"), record("2"));
    let failed = diff(&quick, &slow, &["--fail-over", "10"]);
    assert_eq!(failed.status.code(), Some(1));
    assert!(text(&failed.stdout).contains("Slower: 1 job"), "{}", text(&failed.stdout));
    assert!(text(&failed.stderr).contains("over 10% more"));
    assert_eq!(diff(&quick, &slow, &[]).status.code(), Some(0));
    assert_eq!(diff(&slow, &quick, &["--fail-over", "10"]).status.code(), Some(0));
}
