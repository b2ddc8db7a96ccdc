//! The recorder: what it sees, and that the build cannot tell that it is there.

mod blind_spots;
mod calls;
mod compiler_traces;
mod daemons;
mod files;
mod inherited_state;
mod limits;
mod log;
mod output;
mod processes;
mod programs;
mod signals;
mod system_files;

use buildprof_proto::{ReadError, Record};
use buildprof_tests::{Recording, Scratch, buildprof, repository, succeed, text};
use serde_json::Value;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::{Duration, Instant};

const MODES: [&[&str]; 3] = [&[], &["--no-fast-path"], &["--no-file-events"]];
const NOBODY: u32 = 65534;

fn sh(script: &str) -> [&str; 3] {
    ["sh", "-c", script]
}

fn is_root() -> bool {
    nix::unistd::geteuid().is_root()
}

/// Some systems keep mount namespaces from ordinary users.
pub fn may_mount() -> bool {
    Command::new("unshare").args(["-rm", "true"]).output().unwrap().status.success()
}

/// Builds `tests/programs/NAME.c` as `NAME`. `compiler` may include flags.
fn compile(scratch: &Scratch, compiler: &str, name: &str) {
    let source = repository().join(format!("tests/programs/{name}.c"));
    let mut words = compiler.split(' ');
    let mut command = scratch.command(words.next().unwrap());
    succeed(command.arg(source).args(words).args(["-w", "-pthread", "-o", name]));
}

/// A command for the current user or, under root, for an ordinary one who may use the folder.
/// `$BUILDPROF` is a copy of the binary that they can run.
fn as_ordinary_user(scratch: &Scratch, script: &str) -> Command {
    let copy = scratch.folder().with_file_name("buildprof");
    if !copy.exists() {
        // Not `fs::copy`: another test's fork could hold our descriptor and make the file busy.
        succeed(Command::new("cp").arg(buildprof()).arg(&copy));
    }
    let mut command = scratch.command("sh");
    command.args(["-c", script]).env("BUILDPROF", &copy).env("PATH", "/usr/bin:/bin");
    if is_root() {
        for folder in scratch.folder().ancestors().take(2) {
            fs::set_permissions(folder, Permissions::from_mode(0o777)).unwrap();
        }
        command.uid(NOBODY).gid(NOBODY).env("HOME", scratch.folder());
    }
    command
}

/// Runs `script` with `$RUN` empty and as a recorder in each mode, as this user and as an ordinary
/// one. It must succeed and print the same each time.
#[track_caller]
fn assert_unchanged(scratch: &Scratch, script: &str) {
    let script = format!("RUN=$1; {script}");
    for switch_user in [false, true].into_iter().take(1 + usize::from(is_root())) {
        let print = |recorder: &str| {
            let mut command = as_ordinary_user(scratch, &script);
            if is_root() && !switch_user {
                command.uid(0).gid(0);
            }
            succeed(command.args(["sh", recorder])).stdout
        };
        let untraced = print("");
        for flags in MODES {
            let (program, flags) = (scratch.folder().with_file_name("buildprof"), flags.join(" "));
            let traced = print(&format!("{} -o /dev/null {flags} --", program.display()));
            let difference =
                format!("{:.2000}\n-- untraced:\n{:.2000}", text(&traced), text(&untraced));
            assert!(traced == untraced, "with [{flags}], switch_user {switch_user}:\n{difference}");
        }
    }
}

#[track_caller]
fn assert_warns(recording: &Recording, words: &[&str]) {
    let report = recording.report(&[]);
    let mut messages =
        report["warnings"].as_array().unwrap().iter().map(|w| w["message"].as_str().unwrap());
    assert!(
        messages.any(|text| words.iter().all(|word| text.contains(word))),
        "{}",
        report["warnings"]
    );
}

/// The deadline only turns a hang into a failure.
#[track_caller]
fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
fn wait_for_file(scratch: &Scratch, name: &str) {
    wait_until(&format!("{name} exists"), || scratch.path(name).exists());
}

fn each_record(recording: &Recording, mut visit: impl FnMut(Record<'_>)) {
    let visit = |_, record: Record<'_>| {
        visit(record);
        Ok::<_, ReadError>(())
    };
    buildprof_proto::read(&fs::read(&recording.path).unwrap(), visit).unwrap();
}

/// The one process whose last program had this name.
#[track_caller]
fn process_named(recording: &Recording, name: &str) -> Value {
    let is_named = |row: &Value| {
        let program = row["execs"].as_array().unwrap().last().map(|exec| &exec["argv"][0]);
        program.and_then(Value::as_str).is_some_and(|path| path.rsplit('/').next() == Some(name))
    };
    let mut found: Vec<_> = recording.rows("process").into_iter().filter(is_named).collect();
    assert_eq!(found.len(), 1, "processes named {name}");
    found.remove(0)
}

/// Events inside the scratch folder, in order, as `(process, "op path [to]")` with relative paths.
fn local_events(scratch: &Scratch, recording: &Recording) -> Vec<(u64, String)> {
    let folder = format!("{}/", scratch.folder().display());
    let describe = |row: &Value| {
        let path = row["path"].as_str()?.strip_prefix(&folder)?;
        let to = row["to"].as_str().map(|to| format!(" {}", to.replace(&folder, "")));
        Some((
            row["process"].as_u64()?,
            format!("{} {path}{}", row["op"].as_str()?, to.unwrap_or_default()),
        ))
    };
    recording.rows("file").iter().filter_map(describe).collect()
}
