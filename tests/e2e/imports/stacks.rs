//! Sampled stacks and Tracy's zones.

use super::{facts, load, refusal};
use buildprof_analyzer::analysis::Analysis;
use buildprof_analyzer::phases::PhaseSummary;
use buildprof_tests::imports::{row_with, sample};
use buildprof_tests::{Recording, Scratch, repository, succeed, text};
use fastrand::Rng;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;

const PERF_PERIOD_S: f64 = 0.005025125;

fn functions<'a>(report: &'a Value, label: &str) -> &'a [Value] {
    let stacks = report["phases"]["stacks"].as_array().unwrap();
    stacks.iter().find(|it| it["label"] == label).unwrap()["functions"].as_array().unwrap()
}

fn samples_in(report: &Value, label: &str, function: &str) -> [f64; 2] {
    let row = row_with(functions(report, label), "name", function);
    ["self_s", "total_s"].map(|key| (row[key].as_f64().unwrap() / PERF_PERIOD_S).round())
}

/// `perf report` counts 12 samples of `spin` in one run of `gen`, and 5 in the other.
#[test]
fn samples_are_counted_as_perf_counts_them() {
    let report = sample("perf.txt").report(&[]);
    assert_eq!(samples_in(&report, "gen", "spin"), [12.0, 12.0]);
    assert_eq!(samples_in(&report, "gen", "main"), [0.0, 12.0]);
}

#[test]
fn samples_alone_claim_no_path() {
    let scratch = Scratch::new();
    let said = text(&succeed(scratch.buildprof(&["report"]).arg(sample("perf.txt").path)).stdout);
    assert!(said.contains("The order is unknown") && !said.contains("Critical path"), "{said}");
}

#[test]
fn merging_puts_stacks_under_their_jobs() {
    let scratch = Scratch::new();
    let recording = repository().join("tests/fixtures/perf-run.buildprof");
    let mut merge = scratch.buildprof(&["merge", "-o", "both"]);
    let said = text(&succeed(merge.arg(&recording).arg(sample("perf.txt").path)).stderr);
    assert!(said.contains("2 sampled processes"), "{said}");

    let report = Recording { path: scratch.path("both") }.report(&[]);
    assert_eq!(samples_in(&report, "gen 40000000", "spin"), [12.0, 12.0]);
    assert_eq!(samples_in(&report, "gen 20000000", "spin"), [5.0, 5.0]);
    let alone = Recording { path: recording }.report(&[]);
    assert_eq!(report["critical_path"], alone["critical_path"]);
}

#[test]
fn cut_samples_say_so_and_a_file_of_none_is_refused() {
    let whole = fs::read_to_string(sample("perf.txt").path).unwrap();
    assert!(!load(&whole[..whole.rfind("+0x").unwrap() - 4]).meta.complete);
    assert!(refusal("a;b 0\na;c 0\n").contains("no stack has a sample"));
}

#[test]
fn a_function_counts_once_in_a_stack_however_it_recurses() {
    for seed in 0..100 {
        let mut random = Rng::with_seed(seed);
        let (mut file, mut expected) = (String::new(), BTreeMap::<String, [u64; 2]>::new());
        for _ in 0..random.usize(1..30) {
            let calls = Vec::from_iter((0..random.usize(1..8)).map(|_| random.char('a'..='e')));
            let calls = Vec::from_iter(calls.iter().map(char::to_string));
            let count = random.u64(1..50);
            file += &format!("tool;{} {count}\n", calls.join(";"));
            expected.entry(calls[calls.len() - 1].clone()).or_default()[0] += count;
            for name in BTreeSet::from_iter(calls) {
                expected.entry(name).or_default()[1] += count;
            }
        }
        let phases = PhaseSummary::of_build(&Analysis::new(load(&file)));
        let report = json!({"phases": phases});
        let mut found = BTreeMap::new();
        for row in functions(&report, "tool") {
            let counts = ["self_s", "total_s"].map(|key| row[key].as_f64().unwrap() * 1000.0);
            found.insert(
                row["name"].as_str().unwrap().to_owned(),
                counts.map(|it| it.round() as u64),
            );
        }
        assert_eq!(found, expected, "{file}");
    }
}

#[test]
fn tracys_zones_nest_on_their_threads() {
    let report = sample("tracy.csv").report(&[]);
    let totals = report["phases"]["totals"].as_array().unwrap();
    let figures = |name| {
        json!(["count", "total_s", "self_s"].map(|key| &row_with(totals, "name", name)[key]))
    };
    assert_eq!(figures("update"), json!([1, 0.9, 0.4]));
    assert_eq!(figures("analyze"), json!([2, 0.5, 0.5]));
    assert_eq!(figures("emit<a, b>"), json!([1, 0.25, 0.25]));
}

#[test]
fn tracys_columns_go_by_their_names() {
    let plain = "name,src_file,src_line,ns_since_start,exec_time_ns,thread\nlex,a.zig,4,10,90,1\n";
    let moved =
        "Thread ; Exec_Time_ns;ns_since_start;src_line;src_file;name\n1;90;10;4;a.zig;lex\n";
    assert_eq!(facts(load(moved)), facts(load(plain)));
    assert!(refusal(plain.replace(",10,", ",1E+1,")).contains("line 2 is not a zone"));
    assert!(refusal(plain.replace("exec_time", "mean")).contains("tracy-csvexport -u"));
}
