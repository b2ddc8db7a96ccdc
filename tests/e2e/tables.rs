//! `export --format parquet`, read by real DuckDB and Spark.

use crate::analysis::{list, string};
use buildprof_tests::{Recording, Scratch, repository, succeed, text};
use serde_json::{Value, json};
use std::{env, fs};

fn ask(scratch: &Scratch, engine: &str, queries: &[&str]) -> Vec<Value> {
    let mut python = scratch.command("python3");
    python
        .arg(repository().join("tests/programs/run_sql.py"))
        .args([engine, "tables"])
        .args(queries);
    let variable =
        if engine == "duckdb" { "BUILDPROF_TEST_DUCKDB" } else { "BUILDPROF_TEST_PYSPARK" };
    python
        .envs(env::var_os(variable).map(|folder| ("PYTHONPATH", folder)))
        .env("SPARK_LOCAL_IP", "127.0.0.1");
    text(&succeed(&mut python).stdout)
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// A full build, and three after an edit of `shared.h`. In the last, `pause` takes far longer.
fn exported_builds() -> (Scratch, Vec<Recording>) {
    let scratch = Scratch::new();
    let rules = "all: a.o pause\na.o: a.c shared.h ; cc -c a.c\npause: shared.h ; sh pause.sh\n";
    scratch.write("Makefile", rules).write("a.c", "int a;");
    let mut recordings = Vec::new();
    for (number, pause) in ["0.5", "0.5", "0.5", "5"].iter().enumerate() {
        scratch
            .write("pause.sh", format!("sleep {pause}; touch pause"))
            .write("shared.h", number.to_string());
        // An edit within a tick of the file system's clock would not be newer.
        succeed(scratch.command("touch").args(["-c", "-d", "1 hour ago", "a.o", "pause"]));
        succeed(scratch.command("touch").args(["-d", "2 hours ago", "a.c"]));
        let path = scratch.path(format!("../{number}"));
        fs::rename(scratch.record(&[], &["make"]).path, &path).unwrap();
        recordings.push(Recording { path });
    }
    let mut export = scratch.buildprof(&["export", "--format", "parquet", "-o", "tables"]);
    succeed(export.args(recordings.iter().map(|it| &it.path)));
    (scratch, recordings)
}

pub fn check_the_manuals_queries(engine: &str) {
    let manual = fs::read_to_string(repository().join("docs/teams.md")).unwrap();
    let blocks = manual.split("```sql\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let queries = Vec::from_iter(
        blocks.filter(|it| !it.starts_with("CREATE")).map(|it| it.trim().trim_end_matches(';')),
    );
    let (scratch, _) = exported_builds();
    let [by_week, regressed, causes] = &ask(&scratch, engine, &queries)[..] else {
        panic!("{queries:?}")
    };
    let is_slowest =
        |week: &Value| week["seconds"].as_f64() >= Some(0.5) && week["label"].is_string();
    assert!(!list(by_week).is_empty() && list(by_week).iter().all(is_slowest), "{by_week}");
    assert!(string(&regressed[0]["label"]).contains("pause"), "{regressed}");
    let commonest =
        json!([causes[0]["rebuild_kind"], causes[0]["rebuild_path"], causes[0]["builds"]]);
    assert_eq!(commonest, json!(["input_changed", "shared.h", 3]));
}

#[test]
fn the_manuals_queries_give_the_planted_answers() {
    check_the_manuals_queries("duckdb");
}

#[test]
fn the_tables_hold_what_the_json_does() {
    let (scratch, recordings) = exported_builds();
    let of_first = |table: &str| {
        format!(
            "SELECT * FROM {table} WHERE build_id = (SELECT arg_min(build_id, started) FROM builds)"
        )
    };
    let queries = ["processes", "files", "edges", "jobs", "findings"].map(of_first);
    let tables = ask(&scratch, "duckdb", &queries.each_ref().map(String::as_str));
    let (first, report) = (&recordings[0], recordings[0].report(&[]));
    let of_report = |key: &str| list(&report[key]).to_vec();
    let expected = [
        first.rows("process"),
        first.rows("file"),
        first.rows("edge"),
        of_report("jobs"),
        of_report("findings"),
    ];
    for (table, expected) in tables.iter().zip(expected) {
        assert_eq!(list(table).len(), expected.len());
        for (row, expected) in list(table).iter().zip(expected) {
            let shared = expected
                .as_object()
                .unwrap()
                .iter()
                .filter_map(|(key, it)| Some((key, it, row.get(key)?)));
            assert!(
                shared
                    .inspect(|(key, expected, found)| assert_eq!(found, expected, "{key}"))
                    .count()
                    >= 4
            );
        }
    }
}

#[test]
fn a_bad_file_is_named_the_rest_are_exported_and_none_twice() {
    let scratch = Scratch::new();
    scratch.record(&[], &["true"]);
    scratch.write("bad", "rubbish").write("log", "# ninja log v5\n0\t9\t1\ta'; --.o\t1\n");
    succeed(&mut scratch.buildprof(&["redact", "../trace.buildprof", "-o", "copy"]));
    let mut export = scratch.buildprof(&["export", "--format", "parquet", "-o", "tables"]);
    let output = export.args(["../trace.buildprof", "bad", "copy", "log", "log"]).output().unwrap();
    assert!(
        output.status.code() == Some(1) && text(&output.stderr).contains("bad: not a recording")
    );
    let labels = ask(&scratch, "duckdb", &["SELECT label FROM jobs ORDER BY label"]);
    assert_eq!(labels, [json!([{"label": "a'; --.o"}, {"label": "true"}])]);
}
