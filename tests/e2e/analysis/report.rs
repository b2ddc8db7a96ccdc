//! The summary, `report` and `export` as a user meets them.

use super::{labels, list, number, project, string};
use buildprof_tests::{Scratch, buildprof, succeed, text};
use std::process::Stdio;

const RECORDING: &str = "../trace.buildprof";

#[test]
fn the_summary_and_the_report_tell_the_same_story() {
    let scratch = project("c");
    let recorded = succeed(&mut scratch.recorder(&[], &["make", "-sj2"]));
    let summary = text(&recorded.stderr);
    assert!(recorded.stdout.is_empty() && summary.lines().count() <= 24, "{summary}");
    assert!(summary.contains("Critical path") && summary.contains("cc lexer.c"), "{summary}");

    let report = scratch.recording().report(&[]);
    let steps = &report["critical_path"]["steps"];
    assert_eq!(labels(steps).last(), Some(&"ld program"));
    assert!(string(&list(steps).last().unwrap()["via"]).ends_with("/libsyntax.a"));
    let sum = |key: &str| list(&report["tools"]).iter().map(|tool| number(&tool[key])).sum::<f64>();
    assert_eq!(sum("count"), number(&report["process_count"]));
    assert!((sum("cpu_s") - number(&report["cpu_s"])).abs() < 1e-6);
    let start = number(&scratch.recording().rows("process")[0]["start_s"]);
    assert!((sum("weighted_s") + start - number(&report["wall_s"])).abs() < 1e-6);

    for width in [40, 72] {
        let mut command = scratch.buildprof(&["report", RECORDING, "--jobs", "4"]);
        let shown = text(&succeed(command.env("COLUMNS", width.to_string())).stdout);
        assert!(shown.contains("Predicted with 4 jobs") && shown.contains("By tool"), "{shown}");
        assert!(shown.lines().all(|line| line.chars().count() <= width), "{shown}");
    }
}

#[test]
fn an_incremental_build_shows_which_rebuilt_inputs_each_job_read() {
    let scratch = project("c");
    succeed(scratch.command("make").arg("-j2"));
    let report = scratch.record(&[], &["make", "-W", "app/main.c"]).report(&[]);
    assert_eq!(labels(&report["jobs"]), ["cc main.c", "ld program"]);
    let inputs = list(&report["jobs"][1]["rebuilt_inputs"]);
    assert_eq!(inputs, [scratch.path("main.o").to_str().unwrap()]);
}

#[test]
fn colour_is_only_for_a_terminal_without_no_color() {
    let scratch = Scratch::new();
    scratch.record(&[], &["true"]);
    let on_terminal = |no_color| {
        let mut python = scratch.command("python3");
        python.args(["-c", "import pty, sys; pty.spawn(sys.argv[1:])"]).arg(buildprof());
        python.args(["report", RECORDING]).env("TERM", "xterm").env("NO_COLOR", no_color);
        succeed(&mut python).stdout.contains(&0x1b)
    };
    assert!(on_terminal("") && !on_terminal("1"));
    assert!(!succeed(&mut scratch.buildprof(&["report", RECORDING])).stdout.contains(&0x1b));
}

#[test]
fn recorded_text_stays_text() {
    let scratch = Scratch::new();
    succeed(scratch.command("cp").args(["/bin/true", "=1+1"]));
    let recorded = succeed(&mut scratch.recorder(&[], &["./=1+1", "\x1b[2J,\"x\"\n"]));
    let report = succeed(&mut scratch.buildprof(&["report", RECORDING]));
    let csv = succeed(&mut scratch.buildprof(&["export", RECORDING, "--format", "csv"]));
    assert!([&recorded.stderr, &report.stdout, &csv.stdout].iter().all(|it| !it.contains(&0x1b)));
    let csv = text(&csv.stdout);
    let [header, row] = csv.lines().collect::<Vec<_>>()[..] else { panic!("{csv}") };
    assert!(header.starts_with("id,parent,pid,label,tool,") && row.contains(",'=1+1,"), "{csv}");
}

#[test]
fn a_reader_that_leaves_is_no_failure() {
    let scratch = Scratch::new();
    scratch.record(&[], &["true"]);
    for args in [&["report", RECORDING][..], &["export", RECORDING, "--format", "jsonl"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = succeed(scratch.buildprof(args).stdout(writer).stderr(Stdio::piped()));
        assert_eq!(text(&output.stderr), "");
    }
}

#[test]
fn bad_usage_exits_with_2_and_an_export_never_replaces_its_input() {
    let scratch = Scratch::new();
    let recording = scratch.record(&[], &["true"]);
    let status = |args: &[&str]| scratch.buildprof(args).output().unwrap().status.code();
    assert_eq!(status(&["report", RECORDING, "--jobs", "0"]), Some(2));
    assert_eq!(status(&["diff", RECORDING, RECORDING, "--fail-over", "nan"]), Some(2));
    assert_eq!(status(&["export", RECORDING, "--format", "csv", "-o", RECORDING]), Some(1));
    assert_eq!(recording.report(&[])["process_count"], 1);
}

#[test]
fn a_dash_stands_for_standard_output() {
    let scratch = Scratch::new();
    scratch.record(&[], &["true"]);
    let export = |format, rest: &[&str]| {
        scratch.buildprof(&["export", RECORDING, "--format", format]).args(rest).output().unwrap()
    };
    let csv = export("csv", &["-o", "-"]).stdout;
    assert!(csv.starts_with(b"id,") && csv == export("csv", &[]).stdout);
    let refused = export("parquet", &["-o", "-"]);
    assert!(!refused.status.success() && text(&refused.stderr).contains("needs a folder"));
    assert!(!scratch.path("-").exists());
}
