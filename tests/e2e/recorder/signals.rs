//! Signals, job control and daemons.

use super::{MODES, assert_unchanged, process_named, sh, wait_for_file, wait_until};
use buildprof_tests::{Scratch, buildprof, text};
use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Stdio};

/// Counts each signal, takes a while to clean up, and then exits 9.
const TIDY: &str = r#"
    $SIG{$_} = sub { $count++ } for qw(INT TERM HUP USR1);
    open $file, ">ready";
    select undef, undef, undef, 0.01 until $count;
    select undef, undef, undef, 0.03 for 1..10;
    open $file, ">count"; print $file $count; exit 9"#;
/// Bounded, so that a failed test leaves nothing behind.
const UNTIL_TOLD: &str =
    "touch ready; for n in $(seq 6000); do [ -e go ] && break; sleep .01; done; touch done";

fn start(scratch: &Scratch, flags: &[&str], build: &[&str]) -> (Child, Pid) {
    let mut command = scratch.recorder(flags, build);
    let job = command.process_group(0).stderr(Stdio::piped()).spawn().unwrap();
    wait_for_file(scratch, "ready");
    let pid = Pid::from_raw(job.id() as i32);
    (job, pid)
}

fn state_of(pid: impl std::fmt::Display) -> Option<char> {
    fs::read_to_string(format!("/proc/{pid}/stat")).ok()?.rsplit_once(") ")?.1.chars().next()
}

fn has_ended(pid: Pid) -> bool {
    state_of(pid).is_none_or(|state| state == 'Z')
}

fn tracer_of(front: Pid) -> Pid {
    let children = fs::read_to_string(format!("/proc/{front}/task/{front}/children")).unwrap();
    let is_tracer = |pid: &&str| fs::read(format!("/proc/{pid}/comm")).unwrap() == b"bp-tracer\n";
    Pid::from_raw(children.split_whitespace().find(is_tracer).unwrap().parse().unwrap())
}

#[test]
fn a_signal_to_us_or_to_the_group_reaches_the_build_once() {
    let sends: [fn(Pid, Signal) -> nix::Result<()>; 2] = [kill, killpg];
    for (send, signal) in
        sends.into_iter().flat_map(|send| [(send, Signal::SIGTERM), (send, Signal::SIGUSR1)])
    {
        let scratch = Scratch::new();
        let (job, pid) = start(&scratch, &[], &["perl", "-e", TIDY]);
        send(pid, signal).unwrap();
        assert_eq!(job.wait_with_output().unwrap().status.code(), Some(9));
        assert_eq!(fs::read_to_string(scratch.path("count")).unwrap(), "1");
        assert_eq!(scratch.recording().report(&[])["complete"], true);
    }
}

#[test]
fn ctrl_z_fg_and_ctrl_c_in_an_interactive_shell() {
    let scratch = Scratch::new();
    scratch.write(
        "tidy",
        format!("open $pid, '>pid'; print $pid $$; close $pid; <STDIN> == 5 or die; {TIDY}"),
    );
    let terminal = nix::pty::openpty(None, None).unwrap();
    let screen = || Stdio::from(terminal.slave.try_clone().unwrap());
    let mut shell = scratch.command("setsid");
    shell.args([
        "--ctty",
        "env",
        "--default-signal",
        "bash",
        "--norc",
        "--noediting",
        "+o",
        "history",
        "-i",
    ]);
    shell.env("BUILDPROF", buildprof()).stdin(screen()).stdout(screen()).stderr(screen());
    let mut shell = shell.spawn().unwrap();
    let mut keyboard = File::from(terminal.master);
    let mut press = |keys: &str| keyboard.write_all(keys.as_bytes()).unwrap();

    press(
        "$BUILDPROF --no-open -q -o ../trace.buildprof -- perl tidy; echo $? >s; mv s stopped\n5\n",
    );
    wait_for_file(&scratch, "ready");
    let build = fs::read_to_string(scratch.path("pid")).unwrap();
    press("\x1a");
    wait_for_file(&scratch, "stopped");
    assert_eq!(fs::read_to_string(scratch.path("stopped")).unwrap(), "148\n");
    assert!(matches!(state_of(&build), Some('t' | 'T')));
    press("fg; exit\n");
    wait_until("the build runs again", || state_of(&build) == Some('S'));
    press("\x03");
    assert_eq!(shell.wait().unwrap().code(), Some(9));
    assert_eq!(fs::read_to_string(scratch.path("count")).unwrap(), "1");
    assert_eq!(scratch.recording().report(&[])["complete"], true);
}

#[test]
fn signals_and_stops_inside_the_build() {
    let script = r#"
        $SIG{$_} = sub { print "$_[0]\n" }, kill $_, $$ for qw(TRAP RTMIN TSTP CONT);
        $| = 1;
        $child = fork or kill(STOP, $$), exit 4;
        waitpid $child, 2; print "${^CHILD_ERROR_NATIVE}\n";
        kill CONT, $child; waitpid $child, 0; print "$?\n""#;
    let scratch = Scratch::new();
    assert_unchanged(scratch.write("script", script), "$RUN perl script");
}

#[test]
fn a_daemon_is_not_waited_for_and_keeps_working() {
    for flags in MODES {
        let scratch = Scratch::new();
        let daemon = format!("setsid sh -c '{UNTIL_TOLD}' >/dev/null 2>&1 & read line");
        let mut command = scratch.recorder(flags, &sh(&daemon));
        let job = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        wait_for_file(&scratch, "ready");
        let tracer = tracer_of(Pid::from_raw(job.id() as i32));
        // This also waits until nothing holds our end of standard error.
        assert_eq!(job.wait_with_output().unwrap().status.code(), Some(1));
        assert_eq!(scratch.recording().report(&[])["complete"], true);
        assert!(!scratch.path("done").exists());
        wait_for_file(scratch.write("go", ""), "done");
        wait_until("the tracer has left", || has_ended(tracer));
    }
}

#[test]
fn sigkill_leaves_a_recording_of_what_was_running_and_the_build_goes_on() {
    let scratch = Scratch::new();
    let (mut job, _) = start(&scratch, &[], &["bash", "-c", UNTIL_TOLD]);
    job.kill().unwrap();
    job.wait().unwrap();
    wait_for_file(&scratch, "../trace.buildprof");
    assert_eq!(scratch.recording().report(&[])["complete"], false);
    assert!(process_named(&scratch.recording(), "bash")["exit_code"].is_null());
    wait_for_file(scratch.write("go", ""), "done");
}

#[test]
fn a_killed_tracer_is_explained_and_its_recording_saved() {
    let scratch = Scratch::new();
    let (job, front) = start(&scratch, &[], &sh(&format!("sleep 2.5; {UNTIL_TOLD}")));
    kill(tracer_of(front), Signal::SIGKILL).unwrap();
    let output = job.wait_with_output().unwrap();
    assert_eq!(output.status.signal(), Some(Signal::SIGKILL as i32));
    assert!(text(&output.stderr).contains("the tracer was killed"));
    assert_eq!(scratch.recording().report(&[])["complete"], false);
    assert!(scratch.recording().rows("process").len() >= 2);
}
