//! `buildprof merge`, on stages that ran in folders of their own.

use crate::analysis::{labels, list, number, string};
use buildprof_tests::{Recording, Scratch, repository, succeed, text};
use serde_json::{Value, json};

fn stage(scratch: &Scratch, name: &str, script: &str) {
    scratch.write(format!("{name}/a.c"), "int main() {}");
    let mut record = scratch.buildprof(&["--no-open", "-o", &format!("../{name}.buildprof"), "--"]);
    succeed(record.args(["sh", "-c", script]).current_dir(scratch.path(name)));
}

fn merge(scratch: &Scratch, names: &[&str]) -> Recording {
    let files = names.iter().map(|name| format!("{name}.buildprof"));
    succeed(scratch.buildprof(&["merge", "-o", "all.buildprof"]).args(files));
    Recording { path: scratch.path("all.buildprof") }
}

fn column(report: &Value, key: &str) -> Value {
    list(&report["stages"]).iter().map(|stage| stage[key].clone()).collect()
}

fn three_stages() -> Scratch {
    let scratch = Scratch::new();
    stage(&scratch, "compile", "cc -c a.c");
    stage(&scratch, "lint", "cc -fsyntax-only a.c");
    scratch.write("link/a.o", std::fs::read(scratch.path("compile/a.o")).unwrap());
    stage(&scratch, "link", "cc a.o -o app");
    scratch
}

#[test]
fn the_path_follows_a_handed_file_and_the_gap_is_time_in_the_queue() {
    let scratch = three_stages();
    let report = merge(&scratch, &["link", "compile", "lint"]).report(&[]);
    assert_eq!(column(&report, "follows"), json!([null, "compile, by order", "compile, for a.o"]));
    assert_eq!(column(&report, "is_on_path"), json!([true, false, true]));
    let [compile, _, link] = list(&report["stages"]) else { panic!("{report}") };
    assert!(
        (number(&link["start_s"]) - number(&compile["end_s"]) - number(&link["queued_s"])).abs()
            < 1e-6
    );
    assert_eq!((&report["exit_code"], &report["warnings"]), (&json!(0), &json!([])));
    assert!(string(&report["verdict"]["message"]).contains("`compile` and `link`"));

    let ledger = list(&report["ledger"]);
    let core_s: f64 = ledger.iter().map(|row| number(&row["core_s"])).sum();
    assert!((core_s - number(&report["wall_s"]) * number(&report["cores"])).abs() < 1e-3);
    assert!(ledger.iter().any(|row| row["name"] == "idle_queue"));
}

#[test]
fn a_stage_counts_once_however_it_comes() {
    let scratch = three_stages();
    let once = merge(&scratch, &["compile", "link"]).report(&[]);
    succeed(&mut scratch.buildprof(&["redact", "link.buildprof", "-o", "copy.buildprof"]));
    let again = merge(&scratch, &["all", "compile", "copy"]).report(&[]);
    for key in ["stages", "process_count", "file_event_count", "wall_s"] {
        assert_eq!(once[key], again[key], "{key}");
    }
    assert_eq!(labels(&once["critical_path"]["steps"]), labels(&again["critical_path"]["steps"]));
}

#[test]
fn strictly_redacted_stages_are_joined_the_same() {
    let scratch = three_stages();
    for name in ["compile", "link"] {
        let (from, to) = (format!("{name}.buildprof"), format!("shared-{name}.buildprof"));
        succeed(&mut scratch.buildprof(&["redact", "--strict", &from, "-o", &to]));
    }
    let report = merge(&scratch, &["shared-compile", "shared-link"]).report(&[]);
    assert_eq!(column(&report, "follows"), json!([null, "shared-compile, for a.o"]));
}

#[test]
fn a_file_that_was_read_before_it_was_made_shows_a_wrong_clock() {
    let scratch = Scratch::new();
    scratch.write("test/app.tar", "");
    stage(&scratch, "test", "cat app.tar");
    stage(&scratch, "build", "tar cf app.tar a.c");
    let report = merge(&scratch, &["test", "build"]).report(&[]);
    let [warning] = list(&report["warnings"]) else { panic!("{report}") };
    assert!(
        warning["kind"] == "clocks"
            && string(&warning["message"]).contains("`test` read `app.tar`")
    );
}

#[test]
fn another_host_name_is_another_machine_with_its_own_cores() {
    if !crate::recorder::may_mount() {
        return;
    }
    let scratch = Scratch::new();
    stage(&scratch, "here", "true");
    let elsewhere = r#"hostname other && exec taskset -c 0 "$0" --no-open -o there.buildprof -- sh -c 'exit 3'"#;
    let mut record = scratch.command("unshare");
    record.args(["-ru", "sh", "-c", elsewhere]).arg(buildprof_tests::buildprof()).output().unwrap();
    let report = merge(&scratch, &["here", "there"]).report(&[]);
    assert_eq!(column(&report, "machine"), json!([1, 2]));
    assert_eq!(number(&report["cores"]), number(&report["stages"][0]["cores"]) + 1.0);
    assert_eq!((&report["exit_code"], &report["verdict"]["kind"]), (&json!(3), &json!("failed")));
}

#[test]
fn a_file_without_a_date_is_refused_by_name() {
    let scratch = Scratch::new();
    scratch.write("log", "# ninja log v5\n0\t9\t1\ta.o\t1\n");
    let old = repository().join("tests/fixtures/imports/format-1.buildprof");
    let output = scratch.buildprof(&["merge", "-o", "all"]).arg(old).arg("log").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stderr).contains("log: this file (Ninja log) does not say when it began"));
    assert!(!scratch.path("all").exists());
}
