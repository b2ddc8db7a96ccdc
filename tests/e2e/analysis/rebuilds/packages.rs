//! Cargo's crates and build scripts.

use super::*;

const BUILD: &str = "env CARGO_INCREMENTAL=1 cargo build --offline -j2";

fn package(script: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("Cargo.toml", "[package]\nname = 'top'\nedition = '2021'")
        .write("src/lib.rs", "");
    scratch.write("data/table.txt", "").write("build.rs", format!("fn main() {{ {script} }}"));
    scratch
}

#[test]
fn each_edit_in_a_workspace_runs_what_impact_foresaw() {
    let scratch = project("cargo");
    record(&scratch, BUILD);
    let impact = ask(&scratch, "impact", &[]);
    assert!(list(&impact["files"]).len() >= 6, "{impact}");
    for file in list(&impact["files"]) {
        let name = short(&scratch, &file["path"]);
        assert!(string(&file["upper_bound"]).contains("incremental"));
        touch(&scratch, &name);
        record(&scratch, BUILD);
        assert_eq!(causes(&scratch, &[]), [format!("input_changed {name} {}", file["job_count"])]);
    }
}

#[test]
fn a_build_script_runs_for_what_it_watches_in_either_layout() {
    for (watched, expected) in [
        ("data/table.txt", "input_changed data/table.txt 2"),
        ("data", "input_changed data/table.txt 2"),
        ("", "input_changed data/table.txt 2"),
        ("absent.txt", "always_runs absent.txt 2"),
    ] {
        let line = format!("println!(\"cargo:rerun-if-changed={watched}\");");
        let scratch = package(if watched.is_empty() { "" } else { &line });
        let layout = if watched == "data" { " -Zbuild-dir-new-layout" } else { "" };
        let build = format!("env RUSTC_BOOTSTRAP=1 {BUILD}{layout}");
        run(&scratch, &build);
        touch(&scratch, "data/table.txt");
        record(&scratch, &build);
        assert_eq!(causes(&scratch, &[]), [expected], "{watched}");
    }
}

#[test]
fn of_several_changed_variables_only_the_watched_one_is_named() {
    let scratch = package("println!(\"cargo::rerun-if-env-changed=FLAVOUR\");");
    let build = Vec::from_iter(BUILD.split(' '));
    for value in ["plain", "spicy"] {
        run(&scratch, "mv ../trace.buildprof ../earlier || true");
        succeed(scratch.recorder(&[], &build).env("FLAVOUR", value).env("OTHER", value));
    }
    assert_eq!(causes(&scratch, &[]), ["unknown - 2"]);
    assert_eq!(causes(&scratch, &["--since", "../earlier"]), ["environment_changed - 2"]);
    assert_eq!(
        ask(&scratch, "why", &["--since", "../earlier"])["causes"][0]["names"],
        serde_json::json!(["FLAVOUR"])
    );
}

#[test]
fn a_crate_follows_its_build_script_wherever_its_root_is() {
    let scratch = package("");
    scratch.write(
        "Cargo.toml",
        "[package]\nname = 'top'\nedition = '2021'\n[lib]\npath = 'parts/core/root.rs'",
    );
    record(scratch.write("parts/core/root.rs", ""), BUILD);
    assert_eq!(ask(&scratch, "impact", &["--file", "data/table.txt"])["files"][0]["job_count"], 2);
}
