use super::builds;
use crate::analysis::{list, string};
use buildprof_tests::{Scratch, succeed, text};
use serde_json::json;
use std::fs;

const MANIFEST: &str = "rule cc\n  command = cc $flags -c $in -o $out\n\
    build a.o: cc a.c\n  flags = FLAG_A\nbuild b.o: cc b.c\n  flags = FLAG_B\n\
    build c.o: cc c.c\nbuild d.o: cc d.c\nbuild e.o: cc e.c\n";

fn ninja_project() -> Scratch {
    let scratch = Scratch::new();
    for name in ["a", "b", "c", "d", "e"] {
        scratch.write(format!("{name}.c"), format!("int {name};"));
    }
    scratch
}

fn build(scratch: &Scratch, flag_a: &str, flag_b: &str) {
    scratch.write("build.ninja", MANIFEST.replace("FLAG_A", flag_a).replace("FLAG_B", flag_b));
    scratch.record(&[], &["ninja"]);
}

#[test]
fn without_a_history_each_command_says_what_to_do() {
    let scratch = Scratch::new();
    for command in ["report", "open", "diff", "why", "impact", "audit"] {
        let output = scratch.buildprof(&[command]).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{command}");
        assert!(text(&output.stderr).contains("buildprof -- COMMAND"), "{command}");
    }
    assert!(text(&succeed(&mut scratch.buildprof(&["history"])).stdout).starts_with("No builds"));
}

#[test]
fn each_command_takes_the_latest_build_that_fits_it() {
    let scratch = ninja_project();
    build(&scratch, "-O0", "-O0");
    build(&scratch, "-O0", "-O0");
    let refused = scratch.buildprof(&["diff"]).output().unwrap();
    assert!(!refused.status.success() && text(&refused.stderr).contains("about the same work"));
    build(&scratch, "-O1", "-O0");
    assert_eq!(scratch.ask(&["report"])["job_count"], 1);
    assert_eq!(list(&scratch.ask(&["impact"])["files"]).len(), 5);
    assert_eq!(scratch.ask(&["audit"])["warnings"], json!([]));

    succeed(scratch.command("ninja").args(["-t", "clean"]));
    build(&scratch, "-O1", "-O0");
    let (diff, builds) = (scratch.ask(&["diff"]), builds(&scratch));
    assert_eq!(
        (&diff["after"]["wall_s"], &diff["before"]["wall_s"]),
        (&builds[0]["wall_s"], &builds[3]["wall_s"])
    );
}

#[test]
fn why_compares_each_job_with_the_build_that_last_ran_it() {
    let scratch = ninja_project();
    for (flag_a, flag_b) in [("-O0", "-O0"), ("-O1", "-O0"), ("-O1", "-O0"), ("-O2", "-Os")] {
        build(&scratch, flag_a, flag_b);
    }
    let why = scratch.ask(&["why"]);
    let change = |it: &serde_json::Value| {
        format!("{} {}", string(&it["removed"][0]), string(&it["added"][0]))
    };
    let mut changes = Vec::from_iter(list(&why["causes"]).iter().map(change));
    changes.sort();
    assert_eq!(
        (changes, &why["warnings"]),
        (vec!["-O0 -Os".into(), "-O1 -O2".to_owned()], &json!([]))
    );
}

/// The usual times are written into the rows, so that no load on the machine can blur them.
#[test]
fn a_build_far_outside_its_range_is_told_with_its_step() {
    let scratch = Scratch::new();
    scratch.write("Makefile", "all: quick slow\nquick: ; /bin/true\nslow: ; sleep $(PAUSE)");
    let record =
        |pause| text(&succeed(scratch.recorder(&[], &["make"]).env("PAUSE", pause)).stderr);
    for _ in 0..3 {
        assert!(!record("0").contains("than usual"));
    }
    let rows = succeed(scratch.command("find").args(["../state", "-name", "*.json"]));
    for path in text(&rows.stdout).lines().map(|line| scratch.path(line)) {
        let mut row: serde_json::Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        row["wall_s"] = 0.1.into();
        fs::write(path, row.to_string()).unwrap();
    }
    let summary = record("3").split_whitespace().collect::<Vec<_>>().join(" ");
    let expected = "where the last 3 builds like it took 100 ms. They did not run `sleep 3`";
    assert!(summary.contains("Slower than usual") && summary.contains(expected), "{summary}");
    let listing = text(&succeed(&mut scratch.buildprof(&["history"])).stdout);
    assert!(listing.contains("unusually slow") && listing.contains("make (2 jobs)"), "{listing}");
}
