//! Real builds with each build system: which tools ran, what they are called, what feeds what.
//!
//! `cargo xtask conformance` installs the larger tools and runs the ignored tests.

mod warm;

use crate::analysis::{list, project, string};
use buildprof_tests::{Recording, Scratch, succeed, text};
use serde_json::Value;
use std::collections::{BTreeSet, HashMap};

/// One job's label, the end of a file's path, and the label of the job that read it.
type Edge<'a> = (&'a str, &'a str, &'a str);

/// Records `build`. `edges` are all the file edges between the jobs that they name.
#[track_caller]
fn assert_build(scratch: &Scratch, build: &str, root: &str, tools: &[&str], edges: &[Edge]) {
    let recording = scratch.record(&[], &Vec::from_iter(build.split_whitespace()));
    assert_recording(&recording, root, tools, edges);
}

#[track_caller]
fn assert_recording(recording: &Recording, root: &str, tools: &[&str], edges: &[Edge]) {
    let report = recording.report(&[]);
    assert_eq!((&report["complete"], &report["warnings"]), (&true.into(), &Value::Array(vec![])));
    let ran: Vec<_> = list(&report["tools"]).iter().map(|it| string(&it["name"])).collect();
    assert!(tools.iter().all(|tool| ran.contains(tool)), "{tools:?} in {ran:?}");

    let processes = recording.rows("process");
    assert_eq!(processes[0]["label"], root);
    let labels: HashMap<_, _> =
        processes.iter().map(|it| (&it["id"], string(&it["label"]))).collect();
    let rows = recording.rows("edge");
    let by_file = rows.iter().filter(|edge| edge["inferred"] == false);
    let found: Vec<_> =
        by_file.map(|it| (labels[&it["from"]], string(&it["path"]), labels[&it["to"]])).collect();
    for &(from, file, to) in edges {
        let is_found = found.iter().any(|it| (it.0, it.2) == (from, to) && it.1.ends_with(file));
        assert!(is_found, "no edge {from} -> {file} -> {to} in {found:#?}");
    }
    let named: BTreeSet<_> = edges.iter().flat_map(|&(from, _, to)| [from, to]).collect();
    for (from, file, to) in found.iter().filter(|it| named.contains(it.0) && named.contains(it.2)) {
        let is_expected = edges.iter().any(|it| (&it.0, &it.2) == (from, to));
        assert!(is_expected, "false edge {from} -> {file} -> {to}");
    }
}

const C_TOOLS: [&str; 4] = ["cc1", "as", "ar", "ld"];

/// The C project's edges, given the label of the step that writes its table.
fn c_edges(generator: &str) -> Vec<Edge<'_>> {
    vec![
        ("cc generate.c", ".o", "ld generate"),
        ("ld generate", "generate", generator),
        (generator, "table.h", "cc lexer.c"),
        ("cc lexer.c", ".o", "ar libsyntax.a"),
        ("cc parser.c", ".o", "ar libsyntax.a"),
        ("ar libsyntax.a", "libsyntax.a", "ld program"),
        ("cc main.c", ".o", "ld program"),
    ]
}

#[test]
fn make() {
    let mut edges = c_edges("generate table.h.tmp");
    edges.retain(|edge| edge.0 != "ar libsyntax.a");
    edges.push(("ar libsyntax.a", "libsyntax.a", "ranlib libsyntax.a"));
    edges.push(("ranlib libsyntax.a", "libsyntax.a", "ld program"));
    assert_build(&project("c"), "make -j2", "make", &C_TOOLS, &edges);
}

#[test]
fn recursive_make() {
    let edges = c_edges("generate table.h");
    assert_build(&project("c"), "make -j2 -f recursive.mk", "make", &C_TOOLS, &edges);
}

#[test]
fn cmake_and_ninja() {
    let scratch = project("c");
    succeed(scratch.command("cmake").args(["-G", "Ninja", "-B", "out"]));
    assert_build(&scratch, "ninja -C out", "ninja out", &C_TOOLS, &c_edges("generate table.h"));
}

#[test]
fn meson() {
    let scratch = project("c");
    succeed(scratch.command("meson").args(["setup", "out"]).env("CC", "cc"));
    let mut edges = c_edges("generate table.h");
    // Meson's archives are thin: they only name their objects, which the linker then reads.
    edges.extend([("cc lexer.c", ".o", "ld program"), ("cc parser.c", ".o", "ld program")]);
    assert_build(&scratch, "meson compile -C out", "meson compile", &C_TOOLS, &edges);
}

#[test]
fn wrapper_script() {
    let scratch = project("c");
    let script = "cmake -G Ninja -B out\ncmake --build out\ntar -cf release.tar out/program\n";
    scratch.write("ci.sh", script);
    let mut edges = c_edges("generate table.h");
    edges.push(("ld program", "program", "tar release.tar"));
    assert_build(&scratch, "sh -e ci.sh", "sh ci.sh", &["cmake", "ninja", "cc1", "tar"], &edges);
}

#[test]
fn cargo() {
    let edges = [
        ("rustc tables build script", "", "build-script tables"),
        ("build-script tables", ".rs", "rustc tables"),
        ("rustc macros", ".so", "rustc engine"),
        ("rustc macros", ".so", "rustc app"),
        ("rustc engine", ".rlib", "rustc app"),
        ("rustc tables", ".rlib", "rustc app"),
    ];
    assert_build(
        &project("cargo"),
        "cargo build --offline -p app",
        "cargo build",
        &["cargo", "rustc", "build-script"],
        &edges,
    );
}

/// Its server waits for compilers through pidfds, and outlives the build that starts it.
#[test]
#[ignore = "needs sccache"]
fn twenty_cargo_builds_through_sccache() {
    let sccache = std::env::var("BUILDPROF_TEST_SCCACHE").unwrap_or("sccache".to_owned());
    let scratch = project("cargo");
    let build = r#"rm -rf target; cargo build --offline -p app; built=$?
        "$RUSTC_WRAPPER" --stop-server; exit $built"#;
    for round in 0..20 {
        let mut record = scratch.recorder(&[], &["sh", "-c", build]);
        record.env("RUSTC_WRAPPER", &sccache).env("CARGO_INCREMENTAL", "0");
        record.env("SCCACHE_SERVER_UDS", scratch.path(format!("../socket{round}")));
        // Every other build finds the cache filled.
        record.env("SCCACHE_DIR", scratch.path(format!("../cache{}", round / 2)));
        let statistics = text(&succeed(&mut record).stdout);
        let outcome = if round % 2 == 0 { "Cache misses (Rust)" } else { "Cache hits (Rust)" };
        let count =
            statistics.lines().find_map(|line| line.strip_prefix(outcome)).expect(&statistics);
        let cache = &scratch.recording().report(&[])["caches"][0];
        let (ours, other) = if round % 2 == 0 { ("misses", "hits") } else { ("hits", "misses") };
        assert!(cache[ours].as_u64() == count.trim().parse().ok() && cache[other] == 0, "{cache}");
    }
}

#[test]
fn go() {
    let edges = [
        ("compile syntax/tokens", "_pkg_.a", "compile syntax/lexer"),
        ("compile syntax/lexer", "_pkg_.a", "compile syntax/parser"),
        ("compile syntax/parser", "_pkg_.a", "compile main"),
    ];
    assert_build(
        &project("go"),
        "go build -buildvcs=false",
        "go build",
        &["go", "compile", "link"],
        &edges,
    );
}

#[test]
fn npm() {
    let edges = [
        ("node generate.js", "generated.js", "node bundle.js"),
        ("node bundle.js", "bundle.js", "node minify.js"),
    ];
    assert_build(
        &project("npm"),
        "npm run build --offline --no-update-notifier --cache=../cache",
        "npm run build",
        &["npm", "node"],
        &edges,
    );
}

#[test]
#[ignore = "needs Zig"]
fn zig() {
    let zig = std::env::var("BUILDPROF_TEST_ZIG").unwrap_or("zig".to_owned());
    let edges = [("zig build-lib answer", "libanswer.a", "zig build-exe app")];
    assert_build(
        &project("zig"),
        &format!("{zig} build --global-cache-dir ../cache"),
        "zig build",
        &["zig"],
        &edges,
    );
}

#[test]
#[ignore = "needs dune"]
fn dune() {
    let edges = [
        ("ocamlc answer.ml", "Answer.cmi", "ocamlc main.ml"),
        ("ocamlc answer.ml", "Answer.cmi", "ocamlopt answer.ml"),
        ("ocamlc answer.ml", "Answer.cmi", "ocamlopt main.ml"),
        ("ocamlc main.ml", "Main.cmi", "ocamlopt main.ml"),
        ("ocamlopt answer.ml", ".cmx", "ld main.exe"),
        ("ocamlopt main.ml", ".cmx", "ld main.exe"),
    ];
    assert_build(
        &project("dune"),
        "dune build main.exe",
        "dune build main.exe",
        &["dune", "ocamlc", "ocamlopt"],
        &edges,
    );
}

#[test]
#[ignore = "needs Bazel"]
fn bazel() {
    let build = "bazel --batch --output_user_root=../cache build //:app \
        --experimental_repository_disable_download";
    let edges = [
        ("sh header.sh", "answer.h", "gcc answer.c"),
        ("sh header.sh", "answer.h", "gcc main.c"),
        ("gcc answer.c", "answer.pic.o", "gold app"),
        ("gcc main.c", "main.pic.o", "gold app"),
    ];
    assert_build(&project("bazel"), build, "bazel build //:app", &["bazel", "cc1", "gold"], &edges);
}

const JAVA_EDGES: [Edge; 1] = [("javac Core.java", "Core.class", "javac App.java")];

#[test]
#[ignore = "needs Gradle"]
fn gradle() {
    let build = "gradle jar --no-daemon --offline --gradle-user-home=../cache";
    assert_build(&project("gradle"), build, "gradle jar", &["gradle", "javac"], &JAVA_EDGES);
}

#[test]
#[ignore = "needs Maven"]
fn maven() {
    let build = "mvn compile --offline -Dmaven.repo.local=/usr/share/maven-repo";
    assert_build(&project("maven"), build, "mvn compile", &["mvn", "javac"], &JAVA_EDGES);
}

#[test]
#[ignore = "needs PySpark"]
fn the_manuals_queries_in_spark() {
    crate::tables::check_the_manuals_queries("spark");
}
