//! The GitHub Action's script, run with the variables that a runner gives it.

use buildprof_tests::{Recording, Scratch, buildprof, repository, text};
use std::fs;

struct Job {
    status: Option<i32>,
    log: String,
    summary: String,
    recording: Option<Recording>,
    artifact: Option<String>,
}

fn run_action(scratch: &Scratch, inputs: &[(&str, &str)]) -> Job {
    run_script(scratch, "record.sh", inputs)
}

fn run_script(scratch: &Scratch, name: &str, inputs: &[(&str, &str)]) -> Job {
    scratch.write("summary", "").write("outputs", "");
    let mut script = scratch.command("bash");
    script.arg(repository().join("action").join(name)).env("INPUT_BUILDPROF", buildprof());
    script.env("RUNNER_TEMP", scratch.folder()).env("GITHUB_OUTPUT", scratch.path("outputs"));
    script.env("GITHUB_STEP_SUMMARY", scratch.path("summary")).envs(inputs.iter().copied());
    let output = script.output().unwrap();
    let read = |name| fs::read_to_string(scratch.path(name)).unwrap();
    let outputs = read("outputs");
    let step_output = |key| outputs.lines().find_map(|line| line.strip_prefix(key));
    Job {
        status: output.status.code(),
        log: text(&output.stdout),
        summary: read("summary"),
        recording: step_output("recording=").map(|path| Recording { path: path.into() }),
        artifact: step_output("artifact=").map(str::to_owned),
    }
}

#[test]
fn a_build_is_recorded_redacted_and_summarized() {
    let scratch = Scratch::new();
    scratch.write("Makefile", "app: main.c ; cc -o app main.c").write("main.c", "int main() {}");
    let command = "make\n/bin/true https://me:hunter2pass@example.org/\necho built";
    let job = run_action(&scratch, &[("INPUT_COMMAND", command), ("INPUT_NAME", "my app")]);
    assert_eq!(job.status, Some(0));
    assert!(job.log.contains("built\n") && scratch.path("app").exists());
    assert!(job.summary.starts_with("### buildprof: my app succeeded"), "{}", job.summary);
    assert!(
        job.summary.contains("main.c") && !job.summary.contains("hunter2pass"),
        "{}",
        job.summary
    );
    let recording = job.recording.unwrap();
    assert!(recording.path.ends_with("my app.buildprof"));
    assert!(!format!("{:?}", recording.rows("process")).contains("hunter2pass"));
}

#[test]
fn a_failed_build_keeps_its_status_and_gets_a_report() {
    let scratch = Scratch::new();
    let command = "sh -c 'exit 3' | cat\necho not reached";
    let flags = "--quiet --no-file-events";
    let inputs = [("INPUT_COMMAND", command), ("INPUT_FLAGS", flags), ("INPUT_REDACT", "false")];
    let job = run_action(&scratch, &inputs);
    assert_eq!((job.status, job.log.as_str()), (Some(3), ""));
    assert!(job.summary.contains("failed with status 3\n\n"), "{}", job.summary);
    let recording = job.recording.unwrap();
    assert_eq!(recording.report(&[])["exit_code"], 3);
    assert!(recording.rows("file").is_empty());
}

#[test]
fn a_baseline_is_compared_with_and_no_history_is_kept() {
    let scratch = Scratch::new();
    let mut inputs = vec![("INPUT_COMMAND", "/bin/true"), ("INPUT_BASELINE", "main")];
    let first = run_action(&scratch, &inputs);
    assert!(first.status == Some(0) && first.log.contains("has no baseline"), "{}", first.log);
    scratch.write("main/build.buildprof", fs::read(first.recording.unwrap().path).unwrap());
    for baseline in ["main", "main/build.buildprof"] {
        inputs[1].1 = baseline;
        let job = run_action(&scratch, &inputs);
        assert!(
            !job.log.contains("::warning") && job.summary.contains("| Before | After |"),
            "{}",
            job.summary
        );
    }
    assert!(!scratch.path("../state/buildprof/history").exists());
}

#[test]
fn the_recordings_of_a_workflow_are_merged() {
    let scratch = Scratch::new();
    let merge = || run_script(&scratch, "merge.sh", &[("DOWNLOADS", "downloads")]);
    assert!(merge().log.contains("::warning::buildprof found no recordings"));
    for name in ["build", "test"] {
        let job = run_action(&scratch, &[("INPUT_COMMAND", "/bin/true"), ("INPUT_NAME", name)]);
        let recording = fs::read(job.recording.unwrap().path).unwrap();
        scratch.write(format!("downloads/{}", job.artifact.unwrap()), recording);
    }
    let job = merge();
    assert_eq!((job.status, job.artifact.as_deref()), (Some(0), Some("pipeline.buildprof")));
    assert!(job.summary.contains("`build` and `test`"), "{}", job.summary);
}

/// Runs a build that counts its runs, where something keeps it from being recorded.
#[track_caller]
fn check_builds_unrecorded(scratch: &Scratch, obstacles: &[(&str, &str)], warning: &str) {
    let command = ("INPUT_COMMAND", "echo ran >> runs; exit 3");
    let job = run_action(scratch, &[&[command], obstacles].concat());
    assert_eq!(job.status, Some(3), "{}", job.log);
    assert_eq!(fs::read_to_string(scratch.path("runs")).unwrap(), "ran\n");
    assert!(job.log.contains(&format!("::warning::buildprof {warning}")), "{}", job.log);
    assert!(job.recording.is_none());
}

#[test]
fn the_build_runs_if_buildprof_cannot_be_installed() {
    // Cargo finds no package in the scratch folder.
    let obstacles = [("INPUT_BUILDPROF", ""), ("GITHUB_ACTION_PATH", ".")];
    check_builds_unrecorded(&Scratch::new(), &obstacles, "could not be installed");
}

#[test]
fn the_build_runs_if_buildprof_cannot_record() {
    for obstacle in
        [("INPUT_FLAGS", "--wrong"), ("INPUT_FLAGS", "--help"), ("INPUT_BUILDPROF", "./missing")]
    {
        check_builds_unrecorded(&Scratch::new(), &[obstacle], "could not record");
    }
}

#[test]
fn the_build_runs_without_a_temporary_folder() {
    check_builds_unrecorded(&Scratch::new(), &[("RUNNER_TEMP", "missing")], "has no temporary");
}

#[test]
fn a_build_that_fails_as_buildprof_would_is_not_run_again() {
    for status in [1, 2, 126, 127] {
        let scratch = Scratch::new();
        let command = format!("echo ran >> runs; exit {status}");
        let job = run_action(&scratch, &[("INPUT_COMMAND", &command)]);
        assert_eq!(fs::read_to_string(scratch.path("runs")).unwrap(), "ran\n");
        assert!(job.status == Some(status) && job.recording.is_some(), "{}", job.log);
    }
}

#[test]
fn a_build_that_empties_the_temporary_folder_is_not_run_again() {
    let scratch = Scratch::new();
    let job = run_action(&scratch, &[("INPUT_COMMAND", "echo ran >> runs; rm -r buildprof.*")]);
    assert_eq!(fs::read_to_string(scratch.path("runs")).unwrap(), "ran\n");
    assert!(job.status == Some(0) && job.recording.is_some(), "{}", job.log);
}

#[test]
fn outputs_that_cannot_be_written_do_not_fail_the_job() {
    let full = [("GITHUB_OUTPUT", "/dev/full"), ("GITHUB_STEP_SUMMARY", "/dev/full")];
    let job = run_action(&Scratch::new(), &[("INPUT_COMMAND", "true"), full[0], full[1]]);
    assert!(job.status == Some(0) && job.log.contains("::warning::"), "{}", job.log);
}

#[test]
fn any_name_gives_a_recording_and_a_valid_artifact() {
    let long = "n".repeat(300);
    for (name, stem) in [
        ("feature/x", "feature-x"),
        ("../a\\:\"<>|*?[]\nb", "..-a-----------b"),
        (&long, &long[..200]),
    ] {
        let scratch = Scratch::new();
        let job = run_action(&scratch, &[("INPUT_COMMAND", "true"), ("INPUT_NAME", name)]);
        assert_eq!(job.artifact, Some(format!("{stem}.buildprof")));
        assert_eq!(job.recording.unwrap().report(&[])["exit_code"], 0);
    }
}

#[test]
fn redaction_is_strict_unless_less_is_asked_for() {
    let command = "/bin/true Shapeless7 --password Hunter2pass";
    for (redact, expected) in [
        ("", [false, false]),
        ("strict", [false, false]),
        ("misspelt", [false, false]),
        ("true", [true, false]),
        ("false", [true, true]),
    ] {
        let scratch = Scratch::new();
        let job = run_action(&scratch, &[("INPUT_COMMAND", command), ("INPUT_REDACT", redact)]);
        let recording = job.recording.unwrap();
        let shared = format!("{:?} {}", recording.rows("process"), job.summary);
        assert_eq!(
            ["Shapeless7", "Hunter2pass"].map(|it| shared.contains(it)),
            expected,
            "{redact}"
        );
        assert!(!recording.path.with_file_name("raw").exists());
    }
}

/// Only GitHub can run the steps themselves.
#[test]
fn the_steps_are_strict_and_survive_a_failed_upload() {
    let action = fs::read_to_string(repository().join("action.yml")).unwrap();
    let upload = action.split("\n    - ").find(|step| step.contains("upload-artifact")).unwrap();
    assert!(upload.contains("continue-on-error: true"), "{upload}");
    assert!(upload.contains("name: ${{ steps.record.outputs.artifact }}"), "{upload}");
    assert!(action.contains("default: strict"));
}

#[test]
fn no_action_in_use_needs_a_retired_node() {
    let first_on_node_24 = [
        ("actions/checkout", 5),
        ("actions/upload-artifact", 6),
        ("actions/download-artifact", 7),
        ("actions/upload-pages-artifact", 5),
        ("actions/deploy-pages", 5),
        ("mamba-org/setup-micromamba", 3),
    ];
    let workflows = fs::read_dir(repository().join(".github/workflows")).unwrap();
    for path in workflows.map(|it| it.unwrap().path()).chain([repository().join("action.yml")]) {
        for line in fs::read_to_string(path).unwrap().lines() {
            let used = line.split_once("uses: ").and_then(|(_, used)| used.split_once("@v"));
            let Some((action, major)) = used else { continue };
            let first = first_on_node_24.iter().find(|(known, _)| *known == action);
            assert!(first.is_some_and(|it| major.parse::<u32>().unwrap() >= it.1), "{line}");
        }
    }
}
