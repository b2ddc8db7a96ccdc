//! Recordings of the original buildprof get the full analysis.

use super::{load, refusal};
use buildprof_tests::imports::{row_with, sample};
use serde_json::{Value, json};

#[test]
fn files_give_real_edges_and_a_critical_path() {
    let recording = sample("original.buildprof");
    let report = recording.report(&[]);
    assert_eq!(report["command"], json!(["make", "-j2"]));
    assert_eq!(
        json!([report["complete"], report["exit_code"], report["cpu_s"]]),
        json!([true, 0, null])
    );
    let steps = report["critical_path"]["steps"].as_array().unwrap();
    let via: Vec<_> = steps.iter().map(|step| &step["via"]).collect();
    assert_eq!(json!(via), json!([null, "/tmp/demo/c/side.h", "/tmp/demo/c/main.o"]));

    let processes = recording.rows("process");
    let through_rename =
        row_with(&recording.rows("edge"), "path", "/tmp/demo/c/libshapes.a").clone();
    let archiver =
        processes.iter().find(|process| process["id"] == through_rename["from"]).unwrap();
    assert_eq!(archiver["argv"][2], "ar rc libshapes.tmp area.o && mv libshapes.tmp libshapes.a");
    assert_eq!(row_with(&processes, "label", "cc area.c")["execs"].as_array().unwrap().len(), 2);
    assert_eq!(processes.iter().filter(|process| process["execs"] == json!([])).count(), 1);
}

#[test]
fn phases_keep_their_tool_and_detail() {
    let recording = sample("original-phases.buildprof");
    assert_eq!(row_with(&recording.rows("phase"), "name", "LTO")["source"], "lld");
    let phases = &recording.report(&[])["phases"];
    assert_eq!((&phases["compiles"], &phases["links"][0]["source"]), (&json!(2), &json!("lld")));
    assert_ne!(phases["templates"][0]["name"], Value::Null);
}

fn field(number: u32, bytes: &[u8]) -> Vec<u8> {
    let mut encoded = Vec::new();
    prost::encoding::bytes::encode(number, &bytes.to_vec(), &mut encoded);
    encoded
}

fn number(number: u32, value: u64) -> Vec<u8> {
    let mut encoded = Vec::new();
    prost::encoding::uint64::encode(number, &value, &mut encoded);
    encoded
}

fn declare(pid: u64) -> Vec<u8> {
    field(1, &field(60, &[number(1, pid * 4 + 1), field(16, b"buildprof.processes")].concat()))
}

fn event(time: u64, kind: u64, track: u64, facts: &[Vec<u8>]) -> Vec<u8> {
    let event = [number(9, kind), number(11, track), field(9900, &facts.concat())].concat();
    field(1, &[number(8, time), field(11, &event)].concat())
}

fn ran(pid: u64, parent: u64, command: &str, start: u64, end: u64) -> Vec<u8> {
    let (command, cwd) = (field(1, command.as_bytes()), field(2, b"/src"));
    let facts = [command, cwd, number(3, pid), number(4, parent), number(6, 1), number(7, 0)];
    [event(start, 1, pid * 4 + 1, &facts), event(end, 2, pid * 4 + 1, &[])].concat()
}

#[test]
fn a_reused_pid_is_a_new_process() {
    let packets = [
        [declare(5), declare(6), declare(7), ran(6, 5, "first", 1, 2)].concat(),
        // The child of the first 6 ends after the second 6 has started.
        [declare(6), ran(7, 6, "orphan", 2, 4), ran(6, 5, "second", 3, 5), ran(5, 0, "make", 0, 6)]
            .concat(),
    ];
    let build = load(packets.concat());
    let parents: Vec<_> =
        build.processes.parent.iter().map(|parent| parent.map(|id| id.0)).collect();
    assert_eq!((parents, build.meta.complete), (vec![None, Some(0), Some(1), Some(0)], true));
}

#[test]
fn running_a_program_that_the_build_wrote_counts_as_reading_it() {
    let write = event(2, 3, 26, &[field(8, b"/src/gen"), number(9, 0o1101), number(13, 6)]);
    let packets = [
        declare(5),
        declare(6),
        write,
        ran(6, 5, "/bin/ld", 1, 3),
        declare(7),
        ran(7, 5, "./gen", 4, 5),
    ];
    let build = load(packets.concat());
    let events: Vec<_> = build.files.iter().map(|event| (event.op.name(), event.time)).collect();
    assert_eq!(events, [("write", 2), ("exec", 4)]);
    assert!(!build.meta.complete, "the command itself never ended");
}

#[test]
fn a_newer_format_is_refused_by_number() {
    let attribute = [field(1, b"buildprof.trace_format"), number(2, 2)].concat();
    assert!(
        refusal([declare(5), field(1, &field(126, &field(1, &attribute)))].concat())
            .contains("format 2")
    );
}
