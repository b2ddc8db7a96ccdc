//! A daemon that one recorded build left is recorded while it works for the next.

use super::{NOBODY, is_root, sh};
use crate::analysis::{labels, list, string};
use buildprof_tests::serving::{Running, eventually};
use buildprof_tests::{Recording, Scratch, buildprof, repository, succeed, text};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use std::fs;
use std::os::unix::process::CommandExt;

struct Daemon {
    scratch: Scratch,
    /// A shell's words for the client.
    client: String,
}

impl Daemon {
    fn unstarted(address: &str) -> Self {
        let scratch = Scratch::new();
        for name in ["first", "second", "third"] {
            scratch.write(format!("{name}.c"), "int main() {}");
        }
        let program = repository().join("tests/programs/compile_daemon.py");
        Self { scratch, client: format!("/usr/bin/python3 {} {address}", program.display()) }
    }

    fn started(address: &str) -> Self {
        let daemon = Self::unstarted(address);
        daemon.record("first", "$CLIENT first.c");
        daemon
    }

    fn start_recording(&self, name: &str, script: &str) -> Running {
        let mut command =
            self.scratch.buildprof(&["-q", "--no-open", "-o", &format!("../{name}"), "--"]);
        Running::start(
            command
                .args(sh(script))
                .env("CLIENT", &self.client)
                .stderr(std::process::Stdio::piped()),
        )
    }

    fn finish(&self, name: &str, running: Running) -> Recording {
        let (status, said) = running.finish();
        assert!(status.success(), "{said}");
        Recording { path: self.scratch.path(format!("../{name}")) }
    }

    fn record(&self, name: &str, script: &str) -> Recording {
        self.finish(name, self.start_recording(name, script))
    }

    fn ask_unrecorded(&self, sources: &str) {
        succeed(self.scratch.command("sh").args(["-c", &format!("{} {sources}", self.client)]));
    }

    fn await_file(&self, name: &str) {
        eventually(name, || self.scratch.path(name).exists().then_some(()));
    }

    fn tracer(&self) -> Pid {
        let first = Recording { path: self.scratch.path("../first") }.rows("process");
        let is_left = |it: &&serde_json::Value| it["exit_code"].is_null();
        let status = fs::read_to_string(format!(
            "/proc/{}/status",
            first.iter().find(is_left).unwrap()["pid"]
        ))
        .unwrap();
        Pid::from_raw(
            status
                .split_once("TracerPid:")
                .unwrap()
                .1
                .split_whitespace()
                .next()
                .unwrap()
                .parse()
                .unwrap(),
        )
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.scratch.command("sh").args(["-c", &format!("{} stop", self.client)]).output();
    }
}

fn compiled(recording: &Recording) -> Vec<String> {
    let labels = recording.rows("process").into_iter().map(|it| string(&it["label"]).to_owned());
    labels.filter_map(|label| Some(label.strip_prefix("cc1 ")?.to_owned())).collect()
}

fn warnings(recording: &Recording) -> Vec<String> {
    list(&recording.report(&[])["warnings"])
        .iter()
        .map(|it| string(&it["kind"]).to_owned())
        .collect()
}

#[test]
fn its_jobs_hang_under_their_client_and_are_on_the_path() {
    for address in ["tcp", "daemon.sock", &format!("@buildprof-test-{}", std::process::id())] {
        let daemon = Daemon::started(address);
        daemon.ask_unrecorded("third.c");
        for _ in 0..2 {
            let recording = daemon.record("second", "$CLIENT second.c && cc second.o -o app");
            assert_eq!(
                (compiled(&recording), warnings(&recording)),
                (vec!["second.c".into()], vec![])
            );
            let processes = recording.rows("process");
            let compile = processes.iter().find(|it| it["label"] == "cc second.c").unwrap();
            let parent = &processes[compile["parent"].as_u64().unwrap() as usize];
            assert_eq!(list(&parent["argv"]).last().unwrap(), "second.c", "{address}");
            assert!(
                recording
                    .rows("edge")
                    .iter()
                    .any(|it| it["path"].to_string().ends_with("second.o\""))
            );
            assert!(labels(&recording.report(&[])["critical_path"]["steps"]).contains(&"ld app"));
        }
    }
}

#[test]
fn the_files_that_it_reads_and_writes_itself_are_recorded() {
    let daemon = Daemon::started("tcp");
    daemon.scratch.write("note.txt", "text");
    let events = daemon.record("second", "$CLIENT note.txt").rows("file");
    for (op, name) in [("read", "/note.txt"), ("write", "/note.txt.copy")] {
        assert!(
            events.iter().any(|it| it["op"] == op && string(&it["path"]).ends_with(name)),
            "{name}"
        );
    }
}

#[test]
fn what_it_does_for_others_before_between_and_after_stays_out() {
    let daemon = Daemon::started("tcp");
    let script = "$CLIENT second.c; touch paused; until [ -e go ]; do sleep 0.02; done; $CLIENT first.c stop";
    let running = daemon.start_recording("second", script);
    daemon.await_file("paused");
    daemon.ask_unrecorded("third.c");
    daemon.scratch.write("go", "");
    assert_eq!(compiled(&daemon.finish("second", running)), ["second.c", "first.c"]);
}

#[test]
fn two_builds_that_use_it_at_once_are_both_told() {
    let daemon = Daemon::started("tcp");
    let running = daemon.start_recording("second", "$CLIENT second.c wait:go");
    daemon.await_file("go.reached");
    let third = daemon.record("third", "$CLIENT third.c");
    daemon.scratch.write("go", "");
    let second = daemon.finish("second", running);
    assert_eq!(compiled(&third), ["third.c"]);
    assert!(compiled(&second).contains(&"second.c".into()));
    assert_eq!([warnings(&second), warnings(&third)], [["daemon_shared"]; 2]);
}

#[test]
fn so_is_a_build_that_comes_while_the_one_that_started_it_runs() {
    let daemon = Daemon::unstarted("tcp");
    let running = daemon.start_recording("first", "$CLIENT first.c wait:go");
    daemon.await_file("go.reached");
    let second = daemon.record("second", "$CLIENT second.c");
    daemon.scratch.write("go", "");
    assert!(second.report(&[])["warnings"].to_string().contains("was still running"));
    assert!(warnings(&daemon.finish("first", running)).contains(&"daemon_shared".into()));
}

#[test]
fn a_tracer_of_another_version_is_left_alone() {
    let daemon = Daemon::unstarted("tcp");
    let other = daemon.scratch.path("../other-version");
    let rename =
        "perl -0777 -pe 's/buildprof-tracer-/buildprof-trecar-/g' \"$0\" > \"$1\"; chmod +x \"$1\"";
    succeed(daemon.scratch.command("sh").args(["-c", rename]).arg(buildprof()).arg(&other));
    let mut first = daemon.scratch.command(other);
    succeed(first.args(["--no-open", "--"]).args(sh(&format!("{} first.c", daemon.client))));
    let second = daemon.record("second", "$CLIENT second.c");
    assert!(second.report(&[])["warnings"].to_string().contains("another version of buildprof"));
    assert!(compiled(&second).is_empty() && daemon.scratch.path("second.o").exists());
}

#[test]
fn a_tracer_that_is_killed_costs_only_the_daemons_part() {
    let daemon = Daemon::started("tcp");
    let running = daemon.start_recording("second", "$CLIENT second.c wait:go; cc -c third.c");
    daemon.await_file("go.reached");
    kill(daemon.tracer(), Signal::SIGKILL).unwrap();
    daemon.scratch.write("go", "");
    let second = daemon.finish("second", running);
    assert_eq!(
        (compiled(&second), warnings(&second)),
        (vec!["third.c".into()], vec!["daemon".into()])
    );
    assert_eq!(second.report(&[])["complete"], true);
}

#[test]
fn its_tracer_sleeps_between_builds_and_ends_with_it() {
    let daemon = Daemon::started("tcp");
    daemon.record("second", "$CLIENT second.c");
    let status = format!("/proc/{}/status", daemon.tracer());
    // A tracer that still ticked would be woken several times between two looks.
    let switches =
        || fs::read_to_string(&status).unwrap().split_once("voluntary_ctxt").unwrap().1.to_owned();
    eventually("the tracer to sleep", || {
        let before = switches();
        std::thread::sleep(std::time::Duration::from_millis(300));
        (switches() == before).then_some(())
    });
    drop(daemon);
    let has_ended = || fs::read_to_string(&status).map_or(true, |it| it.contains("zombie"));
    eventually("the tracer to end", || has_ended().then_some(()));
}

#[test]
fn its_tracer_answers_only_its_own_user() {
    let daemon = Daemon::started("tcp");
    let name = format!("buildprof-tracer-{}-1-{}", env!("CARGO_PKG_VERSION"), daemon.tracer());
    let program = r#"import socket, sys
door = socket.socket(socket.AF_UNIX)
door.connect("\0" + sys.argv[1])
try:
    door.send(b'{"Join": {"fast_path": true, "declared_order": true}}\n')
    print(door.recv(100).decode(), end="")
except OSError:
    pass"#;
    let mut knock = std::process::Command::new("/usr/bin/python3");
    knock.args(["-c", program, &name]).current_dir("/");
    assert_eq!(text(&succeed(&mut knock).stdout), "\"Attached\"\n");
    if is_root() {
        assert_eq!(text(&succeed(knock.uid(NOBODY).gid(NOBODY)).stdout), "");
    }
}
