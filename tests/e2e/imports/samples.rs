//! Each importer on what the real tool wrote. The expected figures were read from those files.

use super::{exported, facts, gzip, load, outline};
use buildprof_analyzer::export::Format;
use buildprof_tests::Scratch;
use buildprof_tests::imports::{duration_ns, row_with, sample, samples};
use serde_json::{Value, json};
use std::fs;

fn outline_of(name: &str) -> Vec<String> {
    outline(&load(fs::read(sample(name).path).unwrap()))
}

fn critical_path(name: &str) -> Vec<Value> {
    let report = sample(name).report(&[]);
    let steps = report["critical_path"]["steps"].as_array().unwrap();
    steps.iter().map(|step| step["label"].clone()).collect()
}

#[test]
fn ninja_logs_give_their_last_build() {
    assert_eq!(outline_of("ninja-v5.log"), ["version.h 1-54", "lexer.o 54-358", "app 358-462"]);
    assert_eq!(outline_of("ninja-v6.log"), ["version.h 1-53", "lexer.o 53-356", "app 356-460"]);
    assert_eq!(outline_of("ninja-v7.log"), ["version.h 0-54", "lexer.o 54-359", "app 359-463"]);
}

#[test]
fn ninjatracing_agrees_with_the_log_that_it_was_made_from() {
    let log = fs::read_to_string(sample("ninja-v5.log").path).unwrap();
    let first_build: String = log.split_inclusive('\n').take(7).collect();
    let (mut from_log, mut from_trace) =
        (outline(&load(first_build)), outline_of("ninjatracing.json"));
    from_log.sort();
    from_trace.sort();
    assert_eq!(from_log, from_trace);
    assert!(from_log.contains(&"parser.c, parser.h 0-206".to_owned()));
    assert_eq!(critical_path("ninjatracing.json"), ["parser.c, parser.h", "parser.o", "app"]);
}

#[test]
fn dune_jobs_are_named_for_what_they_make() {
    for (name, label, nanos) in [
        ("dune-2.9.json", "ocamlc.opt -config", 12_209_000),
        ("dune-3.21.json", "ocamlopt.opt main.exe", 100_916_000),
    ] {
        assert_eq!(duration_ns(row_with(&sample(name).rows("process"), "label", label)), nanos);
    }
    let processes = sample("dune-3.22.json").rows("process");
    let probe = row_with(&processes, "label", "ocamlc.opt -config");
    assert_eq!((duration_ns(probe), &probe["cpu_s"]), (6_726_000, &json!(0.006378)));
    assert_eq!(probe["argv"], json!(["/usr/bin/ocamlc.opt", "-config"]));
    let dune = &row_with(&processes, "label", "dune")["id"];
    assert_eq!(processes.iter().filter(|process| process["parent"] == *dune).count(), 7);
}

#[test]
fn bazel_actions_are_jobs_and_their_steps_are_phases() {
    let profile = sample("bazel.profile.gz");
    let processes = profile.rows("process");
    assert_eq!(processes.len(), 5);
    let right = row_with(&processes, "label", "Executing genrule //:right");
    assert_eq!(duration_ns(right), 835_198_000);
    let mut phases = profile.rows("phase");
    phases.retain(|phase| phase["process"] == right["id"]);
    assert_eq!(duration_ns(row_with(&phases, "name", "subprocess.run")), 823_292_000);
    let path = critical_path("bazel.profile.gz");
    assert!(
        path.ends_with(&["Executing genrule //:right".into(), "Executing genrule //:both".into()])
    );
}

#[test]
fn go_actions_are_jobs_and_loading_is_the_tools_own_work() {
    let processes = sample("go.json").rows("process");
    assert_eq!(duration_ns(row_with(&processes, "label", "link demo")), 187_261_000);
    let mut loads = sample("go.json").rows("phase");
    loads.retain(|phase| phase["name"] == "modload.loadImport");
    assert_eq!(
        row_with(&loads, "detail", "demo")["process"],
        row_with(&processes, "label", "go")["id"]
    );
}

#[test]
fn what_a_trace_states_of_the_order_is_used() {
    for (name, cause) in [("bazel.profile.gz", "stated_path"), ("go-1.26.json.gz", "stated")] {
        let edges = sample(name).rows("edge");
        assert!(edges.iter().any(|edge| edge["cause"] == cause), "{name}: {edges:?}");
    }
    let path = critical_path("go-1.26.json.gz");
    for step in ["build demo/shapes", "build demo", "link demo"] {
        assert!(path.contains(&step.into()), "{path:?}");
    }
    let processes = sample("go-1.26.json.gz").rows("process");
    assert_eq!(row_with(&processes, "label", "check cache demo")["action"], "other");
}

#[test]
fn rows_of_tsc_cmake_and_turbo_say_what_they_worked_on() {
    let tasks = ["execute_task cart#build", "execute_task web#build"];
    assert_eq!(critical_path("turbo.json.gz"), tasks);
    let turbo = sample("turbo.json.gz").rows("process");
    assert_eq!(duration_ns(row_with(&turbo, "label", tasks[0])), 792_053_294);
    let sleep = "execute_process COMMAND sleep 0.2 (CMakeLists.txt:3)";
    assert!(critical_path("cmake.json.gz").contains(&sleep.into()));
    assert!(critical_path("tsc.json").contains(&"checkSourceFile /tmp/demo/src/cart.ts".into()));
}

#[test]
fn webpacks_overlapping_calls_keep_their_own_ends() {
    let mut calls = sample("webpack.json.gz").rows("process");
    calls.retain(|call| call["label"] == "EntryPlugin");
    let took = Vec::from_iter(calls.iter().map(duration_ns));
    assert_eq!(took, [48_000, 4_000, 108_852_000, 102_296_000]);
}

#[test]
fn a_ninja_logs_earlier_build_can_be_chosen() {
    let earlier = sample("ninja-v7.log~1").rows("process");
    assert!(earlier.iter().any(|job| job["label"] == "parser.c, parser.h"));
    let too_far = Scratch::new().buildprof(&["report"]).arg(sample("ninja-v7.log~2").path).output();
    assert!(!too_far.unwrap().status.success());
}

#[test]
fn tables_are_totals_without_start_times() {
    let phases = sample("mold-2.txt").rows("phase");
    let reading = row_with(&phases, "name", "read_input_files");
    assert_eq!((&reading["duration_s"], &reading["start_s"]), (&json!(0.011), &Value::Null));

    let report = sample("hotpath.json").report(&[]);
    let parse = row_with(report["phases"]["totals"].as_array().unwrap(), "name", "demo::parse");
    let stated = ["count", "total_s", "self_s", "p50_s", "p95_s"].map(|key| parse[key].clone());
    assert_eq!(json!(stated), json!([10, 0.06233, null, 0.00612, 0.01109]));
}

#[test]
fn a_table_or_report_is_found_among_other_output() {
    for name in ["mold-1.txt", "hotpath.json"] {
        let saved = fs::read_to_string(sample(name).path).unwrap();
        let log = format!("[1/1] Linking {{app}}\n{saved}\nDone.\n");
        assert_eq!(facts(load(log)), facts(load(saved)), "{name}");
    }
}

#[test]
fn a_table_may_be_pasted_from_a_terminal_or_a_web_page() {
    let table = fs::read_to_string(sample("mold-2.txt").path).unwrap();
    let coloured = table.replace("Real", "\x1b[1mReal\x1b[0m").replace('\n', "\r");
    for pasted in [coloured, table.replace(' ', "\u{a0}").replace('\n', "\n\n")] {
        assert_eq!(facts(load(pasted)), facts(load(&table)));
    }
    assert!(!load(&table[..table.rfind('.').unwrap()]).meta.complete);
}

#[test]
fn every_import_says_what_it_cannot_know_and_invents_nothing() {
    for (name, _) in samples().into_iter().filter(|(name, _)| !name.ends_with(".buildprof")) {
        let report = sample(&name).report(&[]);
        assert_eq!(report["complete"], true, "{name}");
        assert!(
            report["warnings"].as_array().unwrap().iter().any(|it| it["kind"] == "import"),
            "{name}"
        );
        assert!(report["exit_code"].is_null() && report["cores"].is_null(), "{name}");
        for edge in sample(&name).rows("edge") {
            let is_stated = edge["cause"].as_str().unwrap().starts_with("stated");
            assert!(is_stated || edge["inferred"] == true, "{name}");
        }
    }
}

#[test]
fn how_a_file_was_saved_changes_nothing() {
    for (name, bytes) in samples() {
        let mut variants = vec![gzip(&bytes)];
        if let Ok(text) = str::from_utf8(&bytes) {
            let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
            variants.push(windows.encode_utf16().flat_map(u16::to_le_bytes).collect());
            variants.extend([
                windows.into(),
                format!("\n{text}\n\n").into(),
                text.trim_end().into(),
            ]);
            let json = serde_json::from_str::<Value>(text);
            variants.extend(json.map(|json| serde_json::to_vec_pretty(&json).unwrap()));
        }
        let expected = facts(load(&bytes));
        for (index, variant) in variants.into_iter().enumerate() {
            assert!(facts(load(variant)) == expected, "{name}, variant {index}");
        }
    }
}

#[test]
fn a_perfetto_export_reopens_as_the_same_build() {
    for (name, bytes) in samples() {
        let (build, reopened) = (load(&bytes), load(exported(load(&bytes), Format::Perfetto)));
        assert_eq!(
            (build.meta.format, &build.warnings),
            (reopened.meta.format, &reopened.warnings)
        );
        assert_eq!(build.calls.len(), reopened.calls.len());
        assert!(facts(reopened) == facts(build), "{name}");
    }
}
