//! What an earlier recording adds.

use super::*;
use serde_json::json;
use std::os::unix::fs::PermissionsExt;

const SINCE: &[&str] = &["--since", "../earlier"];

fn record_earlier(scratch: &Scratch, line: &str) {
    record(scratch, line);
    run(scratch, "mv ../trace.buildprof ../earlier");
}

#[test]
fn changed_flags_are_named_only_beside_the_build_that_made_the_outputs() {
    let scratch = c_project();
    record_earlier(&scratch, "ninja");
    scratch.write("build.ninja", MANIFEST.replace("-O0", "-O1 -g"));
    record(&scratch, "ninja");
    assert_eq!(causes(&scratch, &[]), ["unknown - 4"]);
    let cause = &ask(&scratch, "why", SINCE)["causes"][0];
    assert_eq!(
        [&cause["added"], &cause["removed"], &cause["job_count"]],
        [&json!(["-O1", "-g"]), &json!(["-O0"]), &json!(4)]
    );

    touch(&scratch, "c.c");
    record(&scratch, "ninja");
    assert_eq!(causes(&scratch, SINCE), ["input_changed c.c 2"]);
    assert_eq!(warning_kinds(&ask(&scratch, "why", SINCE)), ["built_between"]);
}

#[test]
fn a_touch_is_told_from_an_edit_and_a_list_of_new_inputs_is_no_new_command() {
    let scratch = Scratch::new();
    scratch.write("one", "1").write("two", "2").write("Makefile", "all.a: one two ; ar rc $@ $?\n");
    for (content, unchanged) in [("1", 1), ("changed", 0)] {
        record_earlier(&scratch, "make -B");
        touch(scratch.write("one", content), "one");
        record(&scratch, "make");
        assert_eq!(causes(&scratch, SINCE), ["input_changed one 1"]);
        assert_eq!(
            list(&ask(&scratch, "why", SINCE)["causes"][0]["unchanged_paths"]).len(),
            unchanged
        );
    }
}

#[test]
fn variables_are_compared_only_under_one_key_which_stays_private() {
    let scratch = Scratch::new();
    scratch.write("build.sh", "cp build.sh out");
    let record_with = |name, value| {
        succeed(scratch.recorder(&[], &["sh", "build.sh"]).env(name, value).env("OLDPWD", value))
    };
    run(&scratch, "sleep 0.02; sh build.sh");
    record_with("FLAVOUR", "plain");
    run(&scratch, "mv ../trace.buildprof ../earlier");
    record_with("FLAVOUR", "spicy");
    assert_eq!(ask(&scratch, "why", SINCE)["causes"][0]["names"], json!(["FLAVOUR"]));
    let key = scratch.path("../state/buildprof/key");
    assert_eq!(key.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    succeed(&mut scratch.buildprof(&["redact", "../trace.buildprof", "-o", "../shared"]));
    let shared =
        buildprof_analyzer::import::load(&std::fs::read(scratch.path("../shared")).unwrap())
            .unwrap();
    assert!(shared.environment.variables.is_empty() && shared.environment.key_id.is_none());
    assert!(!shared.stamps.is_empty() && shared.stamps.iter().all(|stamp| stamp.digest.is_none()));

    std::fs::remove_file(key).unwrap();
    record_with("FLAVOUR", "plain");
    assert_eq!(causes(&scratch, SINCE), ["unknown - 1"]);
    assert!(warning_kinds(&ask(&scratch, "why", SINCE)).contains(&"no_environment"));
    assert!(record_with("XDG_STATE_HOME", "/dev/null").status.success());
}

#[test]
fn another_project_and_a_later_build_are_refused() {
    let (scratch, other) = (c_project(), c_project());
    record_earlier(&scratch, "make");
    record(&scratch, "make");
    record(&other, "make");
    let elsewhere = other.recording().path;
    for (file, since, reason) in [
        ("../trace.buildprof", elsewhere.to_str().unwrap(), "another project"),
        ("../earlier", "../trace.buildprof", "the later of the two"),
    ] {
        let output = scratch.buildprof(&["why", file, "--since", since]).output().unwrap();
        assert!(
            output.status.code() == Some(1) && text(&output.stderr).contains(reason),
            "{output:?}"
        );
    }
}

#[test]
fn go_goes_by_content() {
    let scratch = Scratch::new();
    scratch.write("go.mod", "module m\ngo 1.19\n").write("part/other.go", "package part\n");
    scratch.write("part/part.go", "package part\nconst N = 1\n");
    scratch.write("main.go", "package main\nimport \"m/part\"\nfunc main() { println(part.N) }\n");
    let build = format!("env GOCACHE={} go build -o app .", scratch.path("../cache").display());
    record_earlier(&scratch, &build);
    thread::sleep(Duration::from_millis(100));
    touch(scratch.write("part/part.go", "package part\nconst N = 2\n"), "part/part.go");
    record(&scratch, &build);
    let alone = causes(&scratch, &[]);
    assert!(alone.len() == 1 && alone[0].starts_with("input_changed part/part.go"), "{alone:?}");

    run(&scratch, "mv ../trace.buildprof ../earlier");
    scratch.write("part/part.go", "package part\nconst N = 3\n");
    touch(&scratch, "part/other.go");
    record(&scratch, &build);
    assert_eq!(causes(&scratch, SINCE), alone);
}
