//! Drivers that buildprof has never heard of, nested ones and wrappers, on one known graph.

use super::declared::Declared;
use super::{index, labels, list, number, string};
use buildprof_tests::Scratch;
use std::collections::BTreeSet;

/// Each job's name, what it needs, and its way of making `NAME.out` from `INPUTS`.
const JOBS: &[(&str, &[&str], &str)] = &[
    ("a", &[], "sleep 0.2; cat INPUTS > NAME.out"),
    ("b", &[], "sleep 0.1; cat INPUTS | sort | tee NAME.out > /dev/null"),
    ("c", &["a"], "sleep 0.3; cat INPUTS > NAME.tmp; mv NAME.tmp NAME.out"),
    ("d", &["a", "b"], "sleep 0.1; cat INPUTS > NAME.real; ln -s NAME.real NAME.out"),
    ("e", &["d"], "sleep 0.1; mkdir t; cat INPUTS > t/f; mv t NAME.d; ln NAME.d/f NAME.out"),
    ("f", &["c", "e"], "sleep 0.1; cat INPUTS > NAME.out"),
];

const SCHEDULER: &str = r#"
import concurrent.futures as futures, json, subprocess, sys

waiting, done, running = json.load(open("jobs.json")), set(), {}
with futures.ThreadPoolExecutor(int(sys.argv[1])) as pool:
    while waiting or running:
        for job in [job for job in waiting if done.issuperset(job[1])]:
            waiting.remove(job)
            running[pool.submit(subprocess.check_call, job[2], shell=True)] = job[0]
        for finished in futures.wait(running, return_when="FIRST_COMPLETED").done:
            finished.result()
            done.add(running.pop(finished))
"#;

fn command(name: &str, needs: &[&str], recipe: &str) -> String {
    let inputs: String = needs.iter().map(|need| format!(" {need}.out")).collect();
    let recipe = recipe.replace("INPUTS", &format!("jobs.json{inputs}")).replace("NAME", name);
    // Every job also appends to one log, which must not chain them.
    format!(": {name}; echo {name} >> log; {recipe}")
}

fn prepared() -> Scratch {
    let scratch = Scratch::new();
    let jobs: Vec<_> =
        JOBS.iter().map(|&(name, needs, how)| (name, needs, command(name, needs, how))).collect();
    scratch
        .write("jobs.json", serde_json::to_string(&jobs).unwrap())
        .write("schedule.py", SCHEDULER);
    let lines = jobs.iter().map(|(_, _, command)| format!("sh -c '{command}'\n"));
    scratch.write("steps.sh", lines.collect::<String>() + "true\n");
    scratch
}

/// Exactly the true edges are found. A script also orders jobs that share no file.
#[track_caller]
fn check(scratch: &Scratch, build: &[&str], in_turn: bool) {
    let mut declared = Declared::default();
    let edges =
        JOBS.iter().flat_map(|&(name, needs, _)| needs.iter().map(move |&need| (need, name)));
    let edges: BTreeSet<_> = edges.map(|(from, to)| (from.to_owned(), to.to_owned())).collect();
    edges.iter().for_each(|(from, to)| declared.add(to, from));
    JOBS.windows(2).filter(|_| in_turn).for_each(|two| declared.add(two[1].0, two[0].0));
    let recording = scratch.record(&[], build);
    let found = declared.check(&recording, |job| {
        let script = job.process["execs"][0]["argv"][2].as_str()?;
        Some(script.strip_prefix(": ")?[..1].to_owned())
    });
    assert_eq!(found, edges);
}

/// Its start-up would be a step of the build if a loaded machine made it slow.
const PYTHON: [&str; 3] = ["/usr/bin/python3", "-S", "schedule.py"];

#[test]
fn a_python_scheduler() {
    for jobs in ["1", "3"] {
        check(&prepared(), &[&PYTHON[..], &[jobs]].concat(), false);
    }
}

#[test]
fn a_scheduler_under_a_wrapper_script_under_make() {
    let scratch = prepared();
    scratch.write("wrap.sh", "set -e\nnice \"$@\"\necho done\n");
    scratch.write("Makefile", format!("all: ; sh wrap.sh {} 2", PYTHON.join(" ")));
    check(&scratch, &["make"], false);
}

#[test]
fn a_shell_script_whose_output_is_logged() {
    check(&prepared(), &["sh", "-c", "sh steps.sh > build.log 2>&1"], true);
}

#[test]
fn a_script_that_redirects_and_pipes_for_its_commands() {
    let scratch = Scratch::new();
    scratch.write("build.sh", "seq 9 > a\nsort -r < a > b\ntr 1 x < b >> c\nwc c > d\ntrue\n");
    let recording = scratch.record(&[], &["sh", "build.sh"]);
    let processes = recording.rows("process");
    let tool = |id| string(&processes[index(id)]["tool"]);
    let edges = recording.rows("edge");
    let files = edges.iter().filter(|edge| edge["inferred"] == false);
    let pairs: Vec<_> = files.map(|edge| (tool(&edge["from"]), tool(&edge["to"]))).collect();
    assert_eq!(pairs, [("seq", "sort"), ("sort", "tr"), ("tr", "wc")]);
}

#[test]
fn background_commands_run_side_by_side_and_a_pipeline_is_one_job() {
    for shell in ["dash", "bash"] {
        let scratch = Scratch::new();
        scratch.write("build.sh", "sleep 0.2 &\nsleep 0.9 &\nwait\nsleep 0.3 | cat\ntrue\n");
        let report = scratch.record(&[], &[shell, "build.sh"]).report(&[]);
        assert_eq!(
            labels(&report["critical_path"]["steps"]),
            ["sleep 0.9", "sleep 0.3"],
            "{shell}"
        );
    }
}

#[test]
fn a_phony_dependency_is_inferred_and_survives_a_what_if() {
    let scratch = Scratch::new();
    scratch.write("Makefile", "second: | first ; sleep 0.4\nfirst: ; sleep 0.5\n");
    let report = scratch.record(&[], &["make", "-j2"]).report(&["--jobs", "8"]);
    let steps = &report["critical_path"]["steps"];
    assert_eq!(labels(steps), ["sleep 0.5", "sleep 0.4"]);
    assert_eq!(list(steps)[1]["inferred"], true);
    assert!(number(&report["predicted_wall_s"]) >= 0.9);
}
