//! The GitHub Action's script, run with the variables that a runner gives it.

use buildprof_tests::{Recording, Scratch, buildprof, repository, text};
use std::fs;

struct Job {
    status: Option<i32>,
    log: String,
    summary: String,
    recording: Option<Recording>,
}

fn run_action(scratch: &Scratch, inputs: &[(&str, &str)]) -> Job {
    scratch.write("summary", "").write("outputs", "");
    let mut script = scratch.command("bash");
    script.arg(repository().join("action/record.sh")).env("INPUT_BUILDPROF", buildprof());
    script.env("RUNNER_TEMP", scratch.folder()).env("GITHUB_OUTPUT", scratch.path("outputs"));
    script.env("GITHUB_STEP_SUMMARY", scratch.path("summary")).envs(inputs.iter().copied());
    let output = script.output().unwrap();
    let read = |name| fs::read_to_string(scratch.path(name)).unwrap();
    let recording = read("outputs").trim().strip_prefix("recording=").map(Into::into);
    Job {
        status: output.status.code(),
        log: text(&output.stdout),
        summary: read("summary"),
        recording: recording.map(|path| Recording { path }),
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
    assert!(job.summary.contains("failed with status 3\n\n    "), "{}", job.summary);
    let recording = job.recording.unwrap();
    assert_eq!(recording.report(&[])["exit_code"], 3);
    assert!(recording.rows("file").is_empty());
}

#[test]
fn without_a_recording_it_warns_and_uploads_nothing() {
    let job = run_action(&Scratch::new(), &[("INPUT_COMMAND", "true"), ("INPUT_FLAGS", "--wrong")]);
    assert_eq!(job.status, Some(2));
    assert!(job.log.starts_with("::warning::") && job.recording.is_none());
}
