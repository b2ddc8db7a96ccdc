//! What is said where the order or the machine is in doubt.

use super::{edges, time_when_wide};
use crate::analysis::{list, number, string};
use buildprof_tests::{Scratch, succeed};

#[test]
fn a_prediction_is_narrow_only_if_the_order_is_declared() {
    let scratch = Scratch::new();
    scratch.write("Makefile", "all: a b c d\na b c d: ; sleep 0.6");
    for (flags, is_declared) in [(&[][..], true), (&["--no-declared-order"], false)] {
        let report = scratch.record(flags, &["make"]).report(&["--jobs", "4"]);
        let [low, high] = [0, 1].map(|end| number(&report["predicted_range_s"][end]));
        assert!((low..high).contains(&number(&report["predicted_wall_s"])));
        assert_eq!(high < 0.9 * number(&report["wall_s"]), is_declared, "{low} to {high}");
        let finding = list(&report["findings"]).iter().find(|it| it["kind"] == "serial_driver");
        if let Some(finding) = finding {
            assert_eq!(string(&finding["message"]).contains("guessed"), !is_declared);
        }
    }
}

#[test]
fn a_script_that_runs_commands_in_turn_does_so_at_any_width() {
    let scratch = Scratch::new();
    scratch.write("steps.pl", "system('sh', '-c', \"sleep 0.1; : $_\") for 1 .. 3");
    let recording = scratch.record(&[], &["perl", "steps.pl"]);
    assert_eq!(edges(&recording), ["1 > 2: script", "2 > 3: script"]);
    assert!(time_when_wide(&recording) >= 0.3);
}

#[test]
fn the_reader_of_a_build_s_output_is_on_no_path() {
    let scratch = Scratch::new();
    scratch.write("Makefile", "all: a b c\na b c: ; sleep 0.3");
    for script in ["make 2>&1 | tee log", "yes | make | cat", "make > >(cat); true"] {
        let report = scratch.record(&[], &["bash", "-c", script]).report(&[]);
        assert!(
            number(&report["critical_path"]["duration_s"]) < number(&report["wall_s"]) - 0.5,
            "{script}"
        );
        assert_eq!(report["order"], "declared", "{script}");
    }
}

#[test]
fn slots_from_the_environment_are_known_and_its_text_is_not_kept() {
    let scratch = Scratch::new();
    scratch.write("Makefile", "c: b\nb: a\na b c: ; sleep 0.1");
    succeed(scratch.recorder(&[], &["make"]).env("MAKEFLAGS", "-j8 -- KEY=hunter2pass"));
    let build = buildprof_analyzer::import::load(&std::fs::read(scratch.recording().path).unwrap());
    let build = build.unwrap();
    assert_eq!(build.processes.execs.first().unwrap()[0].extras().slots.unwrap().count, Some(8));
    let texts = (0..build.strings.count() as u32).map(buildprof_analyzer::model::StrId);
    assert!(!texts.into_iter().any(|text| build.strings.text(text).contains("hunter2")));
}

#[test]
fn jobs_that_share_a_core_are_not_longer_for_it() {
    let scratch = Scratch::new();
    let spin = "perl -e '1 while (times)[0] < 0.2'";
    scratch.write("Makefile", format!("all: a b c d e f\na b c d e f: ; {spin}"));
    let report = scratch.record(&[], &["taskset", "-c", &first_core(), "make", "-j"]).report(&[]);
    assert!(number(&report["critical_path"]["duration_s"]) < number(&report["wall_s"]) / 2.0);
}

#[test]
fn a_job_that_another_program_starves_is_not_waiting() {
    let scratch = Scratch::new();
    scratch.write("Makefile", "all: ; nice -n 15 perl -e '1 while time < $$^T + 3'");
    let pinned = ["taskset", "-c", &first_core()];
    let mut other = scratch.command("taskset");
    let mut other =
        other.args(&pinned[1..]).args(["perl", "-e", "1 while time < $^T + 60"]).spawn().unwrap();
    let recording = scratch.record(&[], &[&pinned[..], &["make"]].concat());
    other.kill().and_then(|()| other.wait()).unwrap();
    let findings = recording.report(&[])["findings"].to_string();
    assert!(!findings.contains("\"waiting\""), "{findings}");
    assert_eq!(recording.whole_report(&[])["warnings"][0]["kind"], "busy_machine");
}

fn first_core() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let allowed = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:")).unwrap();
    allowed.trim().split([',', '-']).next().unwrap().to_owned()
}

#[test]
fn a_file_keeps_its_producer_through_a_bind_mount() {
    let scratch = Scratch::new();
    if !scratch.command("unshare").args(["-rm", "true"]).status().unwrap().success() {
        return;
    }
    scratch.write("real one/old", "").write("view/old", "");
    let sandboxed = "unshare -rm sh -c 'mount --bind real*one view && cat view/made'; : b";
    scratch
        .write("Makefile", format!("all: a b\na: ; echo > 'real one/made'; : a\nb: ; {sandboxed}"));
    assert_eq!(edges(&scratch.record(&[], &["make"])), ["a > b: file"]);
}

#[test]
fn redaction_keeps_the_order_and_no_secret_in_a_name() {
    let scratch = Scratch::new();
    scratch.write("Makefile", "all: | login-$(KEY)\n\t/bin/true b\nlogin-%: ; /bin/true a");
    succeed(scratch.recorder(&[], &["make"]).env("KEY", "Zq7Rw2Xk"));
    let (original, shared) = (scratch.recording(), scratch.path("shared"));
    succeed(scratch.buildprof(&["redact", "--strict", "-o"]).args([&shared, &original.path]));
    let shared = buildprof_tests::Recording { path: shared };
    let [before, after] = [&original, &shared].map(|it| it.rows("edge").remove(0));
    assert!(string(&before["reason"]).contains("Zq7Rw2Xk") && !after.to_string().contains("Zq7"));
    assert_eq!(
        (&after["cause"], &shared.report(&[])["order"]),
        (&before["cause"], &"declared".into())
    );
}
