//! The limits and clocks that a build is given neither end it nor falsify its recording.

use super::{as_ordinary_user, assert_warns, each_record, may_mount, process_named, sh};
use buildprof_proto::Record;
use buildprof_tests::{Scratch, buildprof, succeed, text};
use std::fs;

const RECORD: &str = "$BUILDPROF -o ../trace.buildprof --";

#[test]
fn a_soft_cpu_limit_binds_the_build_but_not_the_tracer() {
    let scratch = Scratch::new();
    let build =
        "ulimit -St; grep cpu /proc/$(awk \"/TracerPid/ {print \\$2}\" /proc/$$/status)/limits";
    let script = format!("ulimit -St 20; {RECORD} sh -c '{build}'");
    let printed = text(&succeed(&mut as_ordinary_user(&scratch, &script)).stdout);
    let words = Vec::from_iter(printed.split_whitespace());
    assert_eq!(words, ["20", "Max", "cpu", "time", "unlimited", "unlimited", "seconds"]);
    assert!(!scratch.recording().rows("file").is_empty());
}

#[test]
fn under_a_hard_cpu_limit_the_build_does_not_depend_on_the_tracer() {
    let scratch = Scratch::new();
    let build = "kill -9 $(awk \"/TracerPid/ {print \\$2}\" /proc/$$/status); sleep .1; cat input";
    scratch.write("input", "built\n");
    let script = format!("ulimit -t 20; {RECORD} sh -c '{build}'");
    let output = succeed(&mut as_ordinary_user(&scratch, &script));
    assert_eq!(text(&output.stdout), "built\n");
    assert!(text(&output.stderr).contains("ulimit -t"));

    succeed(&mut as_ordinary_user(&scratch, &format!("ulimit -t 20; {RECORD} true")));
    assert_warns(&scratch.recording(), &["ulimit -t", "20 s"]);
}

#[test]
fn a_summary_without_memory_leaves_the_build_s_status() {
    let scratch = Scratch::new();
    let build = "words=$(seq -s, 20000)
        for n in $(seq 150); do /bin/true a$n$words b$n$words c$n$words d$n$words e$n$words; done
        exit 3";
    let script = format!("ulimit -d 60000; {RECORD} sh -c '{build}'");
    let output = as_ordinary_user(&scratch, &script).output().unwrap();
    let said = text(&output.stderr);
    assert_eq!(output.status.code(), Some(3), "{said}");
    assert!(said.contains("could not show it"), "{said}");
    assert!(scratch.recording().rows("process").len() > 1);
}

#[test]
fn times_are_true_under_faketime_inside_or_outside() {
    let scratch = Scratch::new();
    let build = "/bin/echo built >made; sleep 0.2; cat made; true";
    let faketime = "faketime -f '+400d x1000'";
    for script in [
        format!("{faketime} {RECORD} env -u LD_PRELOAD sh -c '{build}'"),
        format!("{RECORD} sh -c \"/bin/echo built >made; sleep 0.2; {faketime} cat made; true\""),
    ] {
        succeed(&mut as_ordinary_user(&scratch, &script));
        let recording = scratch.recording();
        let (cat, files) = (process_named(&recording, "cat"), recording.rows("file"));
        let is_the_read = |row: &&serde_json::Value| {
            row["op"] == "read" && row["path"].as_str().unwrap().ends_with("/made")
        };
        let read = files.iter().find(is_the_read).unwrap();
        let times =
            [&cat["start_s"], &read["time_s"], &cat["end_s"]].map(|it| it.as_f64().unwrap());
        assert!(times.is_sorted() && (0.2..190.0).contains(&times[0]), "{script}: {times:?}");
    }
}

#[test]
fn taskset_gives_the_cores_wherever_it_stands() {
    let scratch = Scratch::new();
    // The outer shell has all cores, so its start must be under a tenth of the work, even emulated.
    scratch.write("Makefile", "all: a b\na b:\n\tsleep 1\n");
    let first = "$(taskset -pc $$ | sed 's/.*: //; s/[-,].*//')";
    for script in [
        format!("taskset -c {first} {RECORD} make -j2"),
        format!("{RECORD} taskset -c {first} make -j2"),
        format!("{RECORD} sh -c \"taskset -c {first} make -j2; true\""),
    ] {
        succeed(&mut as_ordinary_user(&scratch, &script));
        assert_eq!(scratch.recording().report(&[])["cores"], 1, "{script}");
    }
}

/// The kernel's files are covered with ours, since a test may not make control groups.
#[test]
fn control_groups_of_either_version_give_the_limits() {
    if !may_mount() {
        return eprintln!("skipped: this user cannot mount");
    }
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap();
    let scratch = Scratch::new();
    if groups.contains(":memory:") {
        scratch.write("groups/memory/memory.limit_in_bytes", "300000000\n");
        scratch.write("groups/cpu/cpu.cfs_quota_us", "100000\n");
        scratch.write("groups/cpu/cpu.cfs_period_us", "100000\n");
    } else {
        scratch.write("groups/memory.max", "300000000\n").write("groups/cpu.max", "5000 5000\n");
    }
    let script = r#"mount --bind groups /sys/fs/cgroup; "$0" -o ../trace.buildprof -- true"#;
    succeed(scratch.command("unshare").arg("-rm").args(sh(script)).arg(buildprof()));
    let mut limits = None;
    each_record(&scratch.recording(), |record| {
        if let Record::Header(header) = record {
            limits = Some((header.cores, header.memory_bytes));
        }
    });
    assert_eq!(limits, Some((Some(1), Some(300_000_000))));
}
