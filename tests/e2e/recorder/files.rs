//! File events are all there, in order, and credited to the right process.

use super::{MODES, compile, local_events, process_named, sh};
use buildprof_tests::{Scratch, succeed, text};
use std::collections::BTreeSet;
use std::fs;

#[test]
fn every_kind_of_call_is_recorded_with_links_resolved() {
    for (compiler, flags) in
        [("cc", MODES[0]), ("cc", MODES[1]), ("cc -static", MODES[0]), ("cc -m32", MODES[0])]
    {
        if compiler.ends_with("32") && !cfg!(target_arch = "x86_64") {
            continue;
        }
        let scratch = Scratch::new();
        compile(&scratch, compiler, "file_calls");
        let recording = scratch.record(flags, &["./file_calls"]);
        let events: Vec<_> = local_events(&scratch, &recording).into_iter().map(|e| e.1).collect();
        let expected = [
            "exec file_calls",
            "symlink real alias",
            "write real/one",
            "read real/one",
            "rename real/one real/two",
            "link real/two three",
            "symlink three real/four",
            "read three",
            "write three",
            "rename real/two real/five",
            "unlink real/four",
            "unlink real/five",
        ];
        assert_eq!(events, expected, "{compiler} {flags:?}");
    }
}

#[test]
fn streams_and_folders_open_as_they_would_untraced_and_need_no_stop() {
    let scratch = Scratch::new();
    compile(&scratch, "cc", "open_streams");
    scratch.write("input", "text");
    std::os::unix::fs::symlink("input", scratch.path("link")).unwrap();
    let untraced = text(&succeed(&mut scratch.command("./open_streams")).stdout);
    let [fast, slow] = [MODES[0], MODES[1]].map(|flags| {
        let log = scratch.path(format!("../log{}", flags.len()));
        let mut recorder = scratch.recorder(flags, &["./open_streams"]);
        assert_eq!(text(&succeed(recorder.env("BUILDPROF_LOG", &log)).stdout), untraced);
        let stops = fs::read_to_string(log).unwrap().matches("enters call").count();
        (local_events(&scratch, &scratch.recording()), stops)
    });
    assert_eq!(fast.0, slow.0);
    assert!(fast.0.len() >= 1000 && fast.1 < 100 && slow.1 > 3000, "{} {}", fast.1, slow.1);
}

#[test]
fn a_compile_opens_what_strace_sees_with_and_without_the_fast_path() {
    let scratch = Scratch::new();
    scratch.write("main.c", "#include <stdio.h>\n#include <netdb.h>\nint main(void) {}\n");
    let build = ["cc", "-Iabsent", "main.c", "-o", "main"];
    let is_lasting = |path: &String| !path.starts_with("/proc") && fs::exists(path).unwrap();

    let mut strace = scratch.command("strace");
    succeed(strace.args(["-fqqyz", "-e", "trace=/^open", "-o", "../log"]).args(build));
    let log = fs::read_to_string(scratch.path("../log")).unwrap();
    let opened = |line: &str| Some(line.strip_suffix('>')?.rsplit_once('<')?.1.to_owned());
    let expected: BTreeSet<_> = log.lines().filter_map(opened).filter(is_lasting).collect();
    assert!(expected.iter().any(|path| path.ends_with("/netdb.h")));

    for flags in &MODES[..2] {
        let rows = scratch.record(flags, &build).rows("file");
        let opens = rows.iter().filter(|row| row["op"] == "read" || row["op"] == "write");
        let paths = opens.map(|row| row["path"].as_str().unwrap().to_owned());
        assert_eq!(paths.filter(is_lasting).collect::<BTreeSet<_>>(), expected, "{flags:?}");
    }
}

#[test]
fn the_fast_path_is_on_unless_turned_off() {
    let scratch = Scratch::new();
    for (flags, loaded) in MODES.into_iter().zip([true, false, false]) {
        let maps = succeed(&mut scratch.recorder(flags, &["cat", "/proc/self/maps"])).stdout;
        assert_eq!(text(&maps).contains("buildprof-library"), loaded, "{flags:?}");
        assert!(!format!("{:?}", scratch.recording().rows("file")).contains("memfd"));
    }
}

#[test]
fn no_read_is_lost_to_threads_signals_or_a_full_ring() {
    let scratch = Scratch::new();
    for number in 0..50 {
        scratch.write(format!("data/{number}"), "");
    }
    compile(&scratch, "cc", "many_reads");
    let output = succeed(&mut scratch.recorder(&[], &["./many_reads"]));
    let in_handler: usize = text(&output.stdout).parse().unwrap();
    let events = local_events(&scratch, &scratch.recording());
    let reads =
        |process| events.iter().filter(|e| e.0 == process && e.1.starts_with("read data/")).count();
    assert_eq!((reads(0), reads(1)), (8000 + in_handler, 2000));
}

#[test]
fn reads_go_to_a_vfork_child_and_survive_sigkill() {
    let scratch = Scratch::new();
    scratch.write("before", "").write("child", "").write("after", "");
    compile(&scratch, "cc", "vfork_reads");
    scratch.recorder(&[], &["./vfork_reads"]).output().unwrap();
    let expected =
        [(0, "exec vfork_reads"), (0, "read before"), (1, "read child"), (0, "read after")];
    assert_eq!(
        local_events(&scratch, &scratch.recording()),
        expected.map(|(id, e)| (id, e.to_owned()))
    );
}

#[test]
fn a_link_is_resolved_as_it_was_at_the_time() {
    let scratch = Scratch::new();
    scratch.write("a/file", "").write("b/file", "");
    let recording =
        scratch.record(&[], &sh("for to in a b; do ln -s $to now; read x <now/file; rm now; done"));
    let events = local_events(&scratch, &recording);
    let reads: Vec<_> = events.iter().filter_map(|event| event.1.strip_prefix("read ")).collect();
    assert_eq!(reads, ["a/file", "b/file"]);
}

#[test]
fn every_spelling_of_a_path_gives_the_same_name() {
    let scratch = Scratch::new();
    scratch.write("a/file", "");
    let spellings = "a/file $PWD/a/file $PWD//a/file $PWD/./a/file $PWD/a/../a/file $PWD/link/file";
    let script = format!("ln -s a link; for name in {spellings} $PWD/a $PWD/a/; do : <$name; done");
    let events = local_events(&scratch, &scratch.record(&[], &sh(&script)));
    let reads: Vec<_> = events.iter().filter_map(|event| event.1.strip_prefix("read ")).collect();
    assert_eq!(reads, [&["a/file"; 6][..], &["a"; 2]].concat());
}

#[test]
fn the_fast_path_names_a_file_as_the_kernel_does_from_any_folder() {
    let scratch = Scratch::new();
    scratch.write("a/a/a/file", "").write("a/file", "").write("file", "");
    std::os::unix::fs::symlink("a/a", scratch.path("link")).unwrap();
    let here = scratch.folder().to_str().unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let mut script = String::new();
    for folder in [here, &format!("{here}/a/a"), &format!("{here}/link"), "/"] {
        script += &format!("cd {folder}\n");
        for _ in 0..300 {
            let starts = [".", "a", "..", here, &format!("../..{here}"), &format!("/..{here}")];
            let mut path = random.choice(starts).unwrap().to_owned();
            for _ in 0..random.usize(0..5) {
                path += random.choice(["/a", "/a", "/..", "/.", "/", "/link", "/file"]).unwrap();
            }
            script += &format!("true <{path}\n");
        }
    }
    script += &format!("mkdir {here}/gone; cd {here}/gone; rmdir ../gone; true <../file\n");
    scratch.write("script", &script);

    let [fast, slow] = [MODES[0], MODES[1]].map(|flags| {
        let rows = scratch.record(flags, &["sh", "script"]).rows("file");
        let reads = rows.iter().filter(|row| row["op"] == "read");
        Vec::from_iter(reads.map(|row| row["path"].clone()))
    });
    assert_eq!(fast, slow);
    assert!(fast.len() > 300, "{}", fast.len());
}

#[test]
fn a_file_that_is_reached_through_a_system_folder_may_appear_at_any_time() {
    let scratch = Scratch::new();
    compile(&scratch, "cc", "stream_reads");
    let detour = format!("/usr/lib/../..{}", scratch.path("made").display());
    let recording = scratch.record(&[], &["./stream_reads", &detour, "+made", &detour]);
    let events = local_events(&scratch, &recording);
    assert_eq!(events.iter().filter(|event| event.1 == "read made").count(), 1);
}

#[test]
fn files_on_the_standard_streams_belong_to_the_program() {
    let scratch = Scratch::new();
    scratch.write("in", "b\na\n");
    let recording = scratch.record(&[], &sh("sort <in >out 2>errors; true"));
    let sort = process_named(&recording, "sort")["id"].as_u64().unwrap();
    let events = local_events(&scratch, &recording);
    let streams: Vec<_> =
        events.iter().filter(|e| e.0 == sort && e.1.starts_with("std")).map(|e| &e.1).collect();
    assert_eq!(streams, ["stdin in", "stdout out", "stdout errors"]);
}

#[test]
fn no_file_events_records_processes_and_installs_no_filter() {
    let scratch = Scratch::new();
    let probe = ["grep", "-E", "^(Seccomp|NoNewPrivs)", "/proc/self/status"];
    let untraced = succeed(scratch.command(probe[0]).args(&probe[1..])).stdout;
    assert_eq!(succeed(&mut scratch.recorder(&["--no-file-events"], &probe)).stdout, untraced);
    assert_eq!(scratch.recording().rows("process").len(), 1);
    assert!(scratch.recording().rows("file").is_empty());
}
