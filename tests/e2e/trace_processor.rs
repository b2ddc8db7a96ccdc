//! Perfetto's own Trace Processor reads our recordings and exports as we do.

use buildprof_tests::imports::{duration_ns, sample};
use buildprof_tests::perfetto::query;
use buildprof_tests::{Recording, Scratch, repository, succeed};
use serde_json::{Value, json};
use std::fs;
use std::path::PathBuf;

const MAKEFILE: &str = "app: a.o b.o\n\tclang -fuse-ld=lld -o app a.o b.o\n\
                        a.o: a.c side.h\n\tclang -O2 -c a.c\n\
                        b.o: b.c\n\tclang -O2 -c b.c -o b.tmp && mv b.tmp b.o\n\
                        side.h:\n\t(echo 'int side(void);') > side.h\n";

fn record(scratch: &Scratch) -> Recording {
    scratch.write(
        "a.c",
        "#include <stdio.h>\n#include \"side.h\"\nint main(void) { return side(); }\n",
    );
    scratch.write("b.c", "int side(void) { return 0; }\n").write("Makefile", MAKEFILE);
    scratch.record(&["--compiler-traces"], &["make", "-j2"])
}

fn export(scratch: &Scratch, recording: &Recording, format: &str) -> PathBuf {
    succeed(scratch.buildprof(&["export", "--format", format, "-o", format]).arg(&recording.path));
    scratch.path(format)
}

/// Rows of a name and a duration, as `ORDER BY 1, 2` gives them.
fn durations(rows: &[Value], name: &str) -> Value {
    let mut pairs: Vec<_> =
        rows.iter().map(|row| (row[name].as_str().unwrap(), duration_ns(row))).collect();
    pairs.sort();
    json!(pairs)
}

fn slices(category: &str) -> String {
    format!("SELECT name, dur FROM slice WHERE category = '{category}' ORDER BY 1, 2")
}

const FILES: &str = "SELECT name, EXTRACT_ARG(arg_set_id, 'debug.path') FROM slice
    WHERE category = 'file' ORDER BY 1, 2";

fn files(recording: &Recording) -> Value {
    let rows = recording.rows("file");
    let mut pairs: Vec<_> =
        rows.iter().map(|row| (row["op"].as_str(), row["path"].as_str())).collect();
    pairs.sort();
    json!(pairs)
}

#[test]
fn a_recording_has_the_right_rows_and_the_manuals_queries_run() {
    let scratch = Scratch::new();
    let recording = record(&scratch);
    let manual = fs::read_to_string(repository().join("docs/format.md")).unwrap();
    let examples: Vec<_> =
        manual.split("```sql\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    let lives = "SELECT sum(dur) FROM slice WHERE category = 'process' GROUP BY coalesce(
        EXTRACT_ARG(arg_set_id, 'buildprof.start.process'),
        EXTRACT_ARG(arg_set_id, 'buildprof.exec.process'), 0)";
    let results =
        query(&recording.path, &[&[lives, FILES, &slices("phase")], &examples[..]].concat());

    let (processes, phases) = (recording.rows("process"), recording.rows("phase"));
    assert_eq!(
        results[0],
        processes.iter().map(|process| json!([duration_ns(process)])).collect::<Value>()
    );
    assert_eq!(results[1], files(&recording));
    assert!(phases.len() > 10);
    assert_eq!(results[2], durations(&phases, "name"));

    let [programs, command, cpu, readers, writers, headers] = &results[3..] else {
        panic!("{examples:?}")
    };
    let has = |rows: &Value, cell: &str| {
        rows.as_array().unwrap().iter().any(|row| row.to_string().contains(cell))
    };
    assert_eq!((&programs[0][0], &command[0][1]), (&json!("make"), &json!("make -j2")));
    assert!(
        has(cpu, "clang")
            && has(readers, "libc.so")
            && has(writers, "side.h")
            && has(headers, "stdio.h"),
        "{:?}",
        &results[3..]
    );
}

#[test]
fn a_recording_cut_short_loads_with_what_it_has() {
    let scratch = Scratch::new();
    // The recorder flushes while the build sleeps, so the cut falls in a later chunk.
    let recording = scratch.record(&[], &["sh", "-c", "echo > early; sleep 2.5; echo > late"]);
    let bytes = fs::read(&recording.path).unwrap();
    let cut = scratch.write("cut", &bytes[..bytes.len() - 20]).path("cut");
    let running = "SELECT name FROM slice WHERE dur = -1 ORDER BY ts LIMIT 1";
    let results = query(&cut, &[FILES, running, "SELECT count(*) FROM slice WHERE name = 'end'"]);
    assert!(results[0].as_array().unwrap().contains(&json!(["write", scratch.path("early")])));
    assert_eq!(json!(results[1..]), json!([[["sh"]], [[0]]]));
}

#[test]
fn the_perfetto_export_adds_labels_the_critical_path_flows_and_counters() {
    let scratch = Scratch::new();
    let recording = record(&scratch);
    let process = |slice| {
        format!("(SELECT EXTRACT_ARG(arg_set_id, 'debug.process') FROM slice WHERE id = {slice})")
    };
    let flows =
        format!("SELECT {}, {} FROM flow ORDER BY 1, 2", process("slice_out"), process("slice_in"));
    let counters = "SELECT name, max(value) > 0
        FROM counter JOIN counter_track t ON t.id = track_id GROUP BY 1";
    let statements = [&slices("process_tree"), &slices("critical_path"), &flows, counters, FILES];
    let results = query(&export(&scratch, &recording, "perfetto"), &statements);

    assert_eq!(results[0], durations(&recording.rows("process"), "label"));
    assert_eq!(
        results[1],
        durations(recording.report(&[])["critical_path"]["steps"].as_array().unwrap(), "label")
    );
    let mut edges: Vec<_> =
        recording.rows("edge").iter().map(|it| (it["from"].as_u64(), it["to"].as_u64())).collect();
    edges.sort();
    edges.dedup();
    assert!(edges.len() >= 3);
    assert_eq!(results[2], json!(edges));
    assert_eq!(results[3], json!([["Busy cores", 1], ["Concurrency", 1], ["Memory", 1]]));
    assert_eq!(results[4], files(&recording));
}

#[test]
fn an_import_exports_to_perfetto_with_its_overlapping_phases() {
    let (scratch, trace) = (Scratch::new(), sample("clang-22.json"));
    let results =
        query(&export(&scratch, &trace, "perfetto"), &[&slices("process_tree"), &slices("phase")]);
    assert_eq!(
        results,
        [durations(&trace.rows("process"), "label"), durations(&trace.rows("phase"), "name")]
    );
}

#[test]
fn the_chrome_export_has_every_process_and_phase() {
    let scratch = Scratch::new();
    let recording = record(&scratch);
    let results = query(
        &export(&scratch, &recording, "chrome"),
        &[&slices("buildprof.process"), &slices("buildprof.phase")],
    );
    assert_eq!(
        results,
        [
            durations(&recording.rows("process"), "label"),
            durations(&recording.rows("phase"), "name")
        ]
    );
}

#[test]
fn a_recording_in_format_1_opens_whole() {
    let recording = sample("format-1.buildprof");
    let report = recording.report(&[]);
    assert_eq!(
        json!([report["complete"], report["exit_code"], report["command"][0]]),
        json!([true, 0, "make"])
    );
    let counts = ["process", "file", "edge", "phase"].map(|kind| recording.rows(kind).len());
    assert_eq!(counts, [12, 184, 4, 82]);
    assert_eq!(query(&recording.path, &[FILES]), [files(&recording)]);
}
