//! What compilers and linkers spent their time on, across a build.

use buildprof_analyzer::analysis::Analysis;
use buildprof_analyzer::import;
use buildprof_analyzer::phases::PhaseSummary;
use buildprof_tests::imports::{duration_ns, row_with, sample};
use buildprof_tests::{Recording, Scratch, succeed, text};
use serde_json::{Value, json};
use std::path::Path;

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn a_time_trace_of_any_release_gives_the_same_answers() {
    for name in ["clang-14.json", "clang-22.json"] {
        let (phases, rows) = (&sample(name).report(&[])["phases"], sample(name).rows("phase"));
        assert!(!rows.iter().any(|row| row["name"].as_str().unwrap().starts_with("Total")));
        let seconds = |key, text| duration_ns(row_with(&rows, key, text)) as f64 / 1e9;
        assert_eq!(phases["backend_s"], seconds("name", "Backend"), "{name}");

        let headers = list(&phases["headers"]);
        let (outer, inner) =
            (row_with(headers, "name", "shapes.h"), row_with(headers, "name", "table.h"));
        // Clang 22 evaluates the header's last line after its `Source` event has ended.
        assert!(number(&inner["self_s"]) > 0.01 && inner["count"] == 1, "{name}: {inner}");
        assert_eq!(inner["includers"][0]["name"], "shapes.h");
        assert_eq!(outer["includers"][0]["name"], "clang main.cpp");
        let outer_s = seconds("detail", "./shapes.h");
        assert!((number(&outer["self_s"]) + number(&inner["total_s"]) - outer_s).abs() < 1e-9);
        assert_eq!(row_with(list(&phases["totals"]), "name", "Source")["total_s"], outer_s);
    }
}

#[test]
fn a_recursive_template_counts_once() {
    let phases = &sample("clang-14.json").report(&[])["phases"];
    let template = row_with(list(&phases["templates"]), "name", "Fib<…>");
    assert!(number(&template["count"]) > 5.0);
    assert_eq!(
        template["total_s"],
        row_with(list(&phases["instantiations"]), "name", "Fib<40>")["total_s"]
    );
}

#[test]
fn totals_match_a_count_of_every_microsecond() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut events = Vec::new();
        let mut busy = std::collections::BTreeSet::new();
        for _ in 0..random.usize(1..15) {
            let (name, thread) = (["a", "b"][random.usize(..2)], random.u8(..2));
            let (start, duration) = (random.u64(..40), random.u64(..20));
            events.push(
                json!({"ph": "X", "name": name, "tid": thread, "ts": start, "dur": duration}),
            );
            busy.extend((start..start + duration).map(|moment| (thread, moment, name)));
        }
        let trace = json!({"traceEvents": events, "beginningOfTime": 1}).to_string();
        let summary =
            PhaseSummary::of_build(&Analysis::new(import::load(trace.as_bytes()).unwrap()))
                .unwrap();
        let micros = |seconds: f64| (seconds * 1e6).round() as usize;
        for total in &summary.totals {
            assert_eq!(
                micros(total.total_s),
                busy.iter().filter(|it| it.2 == total.name).count(),
                "{trace}"
            );
        }
        let mut moments: Vec<_> =
            busy.iter().map(|&(thread, moment, _)| (thread, moment)).collect();
        moments.dedup();
        let own = summary.totals.iter().filter_map(|total| total.self_s).sum();
        assert_eq!(micros(own), moments.len(), "{trace}");
    }
}

#[test]
fn a_slow_header_is_listed_however_many_lead_to_it() {
    let event = |level: u64| {
        let args = json!({"detail": format!("{level}.h")});
        json!({"ph": "X", "name": "Source", "ts": level, "dur": 9000 - 2 * level, "args": args})
    };
    let events: Vec<_> = (0..200).map(event).collect();
    let scratch = Scratch::new();
    scratch.write("trace", json!({"traceEvents": events, "beginningOfTime": 1}).to_string());
    let report = text(&succeed(&mut scratch.buildprof(&["report", "trace"])).stdout);
    assert!(
        report.contains(" 0.h") && report.contains(" 199.h") && !report.contains(" 150.h"),
        "{report}"
    );
}

#[test]
fn kinds_of_phase_that_are_not_listed_are_counted() {
    let event =
        |kind: u64| json!({"ph": "X", "name": format!("k{kind}"), "ts": kind * 9, "dur": 5});
    let events: Vec<_> = (0..1100).map(event).collect();
    let scratch = Scratch::new();
    scratch.write("trace", json!({"traceEvents": events, "beginningOfTime": 1}).to_string());
    let phases = &Recording { path: scratch.path("trace") }.report(&[])["phases"];
    assert_eq!((list(&phases["totals"]).len(), &phases["kind_count"]), (1000, &json!(1100)));
    let report = text(&succeed(&mut scratch.buildprof(&["report", "trace"])).stdout);
    assert!(report.contains("and 1085 more, 985 of which --json lists"), "{report}");
}

#[test]
fn a_tables_self_times_leave_out_the_rows_beneath() {
    let table = "User System Real Name\n0 0 1.000  all\n\
                 0 0 0.750    do_lto\n0 0 0.700      run_lto_plugin\n";
    let summary =
        PhaseSummary::of_build(&Analysis::new(import::load(table.as_bytes()).unwrap())).unwrap();
    assert_eq!(
        (summary.totals[0].self_s, summary.links[0].total_s, summary.links[0].lto_s),
        (Some(0.25), 1.0, 0.75)
    );
}

fn names_the_slow_header_and_lto(clang: &Path) {
    let scratch = Scratch::new();
    let slow = "constexpr long spin(long n) { long s = 0; while (n--) s += n % 7; return s; }\n\
                static_assert(spin(150000) > 0, \"\");\n";
    let function = |n| {
        format!("  for (int i = 0; i < n; i++) if (v[i] % {n} == 1) s += v[i * {n}] / (s | 1);\n")
    };
    let heavy: String = (3..120).map(function).collect();
    scratch.write("include/slow.h", slow).write("include/wrapper.h", "#include \"slow.h\"\n");
    let source = format!("int heavy(int *v, int n) {{\n  int s = 0;\n{heavy}  return s;\n}}\n");
    scratch.write("a/a.cpp", format!("#include \"wrapper.h\"\n{source}"));
    let main = "#include \"slow.h\"\nint heavy(int *, int);\n\
                int main(int n, char **v) { return heavy((int *)v, n); }\n";
    scratch.write("main.cpp", main);
    let script = "(cd a && $0 -O2 -flto -I../include -c a.cpp) \
                  && $0 -O2 -flto -Iinclude -c main.cpp \
                  && $0 -O2 -flto -fuse-ld=lld a/a.o main.o -o app";
    let recording =
        scratch.record(&["--compiler-traces"], &["sh", "-c", script, clang.to_str().unwrap()]);

    let phases = &recording.report(&[])["phases"];
    assert_eq!(phases["compiles"], 2);
    let header = row_with(list(&phases["headers"]), "name", "include/slow.h");
    assert_eq!(header["count"], 2);
    let includers: Vec<_> =
        list(&header["includers"]).iter().map(|it| it["name"].as_str().unwrap()).collect();
    assert!(
        includers.contains(&"include/wrapper.h")
            && includers.iter().any(|it| it.ends_with("main.cpp"))
    );
    assert!(
        list(&phases["functions"]).iter().any(|it| it["name"] == "heavy(int*, int)"),
        "{phases}"
    );
    assert!(!list(&phases["passes"]).is_empty());
    let link = row_with(list(&phases["links"]), "source", "lld");
    // Its share of the link depends on the disk and the load, so it is held to lld's own phase.
    let lto_s = number(&row_with(list(&phases["totals"]), "name", "LTO")["total_s"]);
    assert!(lto_s > 0.0 && lto_s < number(&link["total_s"]), "{link}");
    assert_eq!(number(&link["lto_s"]), lto_s);

    let report = text(&succeed(scratch.buildprof(&["report"]).arg(&recording.path)).stdout);
    assert!(report.contains("include/slow.h") && report.contains("LTO"), "{report}");
}

#[test]
fn report_names_the_slow_header_and_lto_with_the_systems_clang() {
    names_the_slow_header_and_lto(Path::new("clang++"));
}

#[test]
fn report_names_the_slow_header_and_lto_with_a_current_clang() {
    match std::env::var_os("BUILDPROF_TEST_LLVM") {
        Some(llvm) => names_the_slow_header_and_lto(&Path::new(&llvm).join("clang++")),
        None => eprintln!("skipped: BUILDPROF_TEST_LLVM is not set"),
    }
}

#[test]
fn modules_and_saved_temporaries_have_traces() {
    let Some(llvm) = std::env::var_os("BUILDPROF_TEST_LLVM") else {
        return eprintln!("skipped: BUILDPROF_TEST_LLVM is not set");
    };
    let clang = Path::new(&llvm).join("clang++");
    for flags in ["--precompile m.cppm", "-c m.cppm", "-save-temps -c a.cpp"] {
        let scratch = Scratch::new();
        scratch.write("m.cppm", "export module m;\nexport int one() { return 1; }\n");
        scratch.write("a.cpp", "int two() { return 2; }\n");
        let line = format!("{} -std=c++20 {flags}", clang.display());
        let recording = scratch.record(&["--compiler-traces"], &["sh", "-c", &line]);
        let warnings = recording.report(&[])["warnings"].to_string();
        assert!(!recording.rows("phase").is_empty(), "{flags}: {warnings}");
    }
}

#[test]
fn rustc_has_a_frontend_a_backend_and_its_own_lto() {
    let scratch = Scratch::new();
    scratch.write("tiny.rs", "fn main() {}");
    let mut recorder = scratch.recorder(&["--compiler-traces"], &["rustc", "-Clto=fat", "tiny.rs"]);
    succeed(recorder.env("RUSTC_BOOTSTRAP", "1"));
    let report = scratch.recording().report(&[]);
    let [frontend, backend] = ["frontend_s", "backend_s"].map(|key| number(&report["phases"][key]));
    assert!(frontend > 0.0 && frontend + backend < number(&report["wall_s"]));
    let lto = number(&row_with(list(&report["phases"]["links"]), "source", "rustc")["lto_s"]);
    assert!(0.0 < lto && lto <= backend);
}
