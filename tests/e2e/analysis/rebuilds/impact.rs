//! What an edit costs.

use super::*;

fn costs(scratch: &Scratch, flags: &[&str], field: &str) -> Vec<String> {
    let brief = |file: &Value| format!("{} {}", short(scratch, &file["path"]), file[field]);
    list(&ask(scratch, "impact", flags)["files"]).iter().map(brief).collect()
}

#[test]
fn only_the_projects_sources_are_listed_also_from_a_folder_elsewhere() {
    let scratch = c_project();
    scratch.write("c.c", "#include <stdio.h>\n");
    run(&scratch, "cmake -B ../out");
    let mut make = scratch.buildprof(&["--no-open", "-o", "../trace.buildprof", "--", "make"]);
    succeed(make.current_dir(scratch.path("../out")));
    let mut found = costs(&scratch, &[], "job_count");
    assert_eq!(found[0], "two.h 5");
    found.sort();
    assert_eq!(found, ["a.c 2", "b.c 4", "c.c 4", "two.h 5"]);
}

#[test]
fn the_time_follows_the_slots_and_restat_makes_it_an_upper_bound() {
    let scratch = Scratch::new();
    let rules = "rule r\n  command = sleep 0.5; touch $out\nbuild a: r in\n  restat = 1\nbuild b: r in\nbuild c: r a other\n";
    scratch.write("in", "").write("other", "").write("build.ninja", rules);
    record(&scratch, "ninja -j1");
    let cost = |flags: &[&str]| ask(&scratch, "impact", flags)["files"][0].clone();
    let (serial, wide) = (cost(&["--file", "in"]), cost(&["--file", "in", "-j4"]));
    assert!(
        serial["wall_s"].as_f64().unwrap() - wide["wall_s"].as_f64().unwrap() > 0.4,
        "{serial} {wide}"
    );
    assert!(string(&wide["upper_bound"]).contains("restat") && list(&wide["jobs"]).len() == 3);
    assert!(cost(&["--file", "other"])["upper_bound"].is_null());
}

#[test]
fn a_rule_that_was_up_to_date_or_that_compares_its_output_makes_it_a_bound() {
    let scratch = Scratch::new();
    let rules = "all: settings plain last ; cat last\n.PHONY: all\nsettings: in ; cp in settings\n\
        plain: in other ; cat in other >plain\nlast: table ; cp table last\n\
        table: rows\n\tcp rows new\n\tcmp -s new table || cp new table\n";
    scratch.write("Makefile", rules).write("in", "").write("other", "").write("rows", "");
    run(&scratch, "make settings");
    record(&scratch, "make");
    let cost = |name| ask(&scratch, "impact", &["--file", name])["files"][0].clone();
    assert_eq!(cost("in")["unrun_target"], "settings");
    assert!(cost("other")["unrun_target"].is_null() && cost("other")["upper_bound"].is_null());
    assert!(string(&cost("rows")["upper_bound"]).contains("compares"));
}

#[test]
fn kbuilds_header_of_settings_triggers_no_compile() {
    for (keeps_command, expected) in [("touch .a.o.cmd", 0), (":", 1)] {
        let scratch = Scratch::new();
        scratch.write("Makefile", format!("a.o: a.c ; cc -MD -c a.c; {keeps_command}\n"));
        scratch.write("a.c", "#include \"autoconf.h\"\n").write("autoconf.h", "");
        record(&scratch, "make");
        let impact = ask(&scratch, "impact", &["--file", "autoconf.h"]);
        assert_eq!(impact["files"][0]["job_count"], expected, "{impact}");
    }
}

#[test]
fn a_sub_make_runs_only_if_its_rule_does() {
    for (prerequisite, expected) in [("", 0), ("FORCE", 1)] {
        let scratch = Scratch::new();
        scratch.write("Makefile", format!("sub/out: {prerequisite} ; $(MAKE) -C sub\nFORCE:\n"));
        scratch.write("sub/Makefile", "out: in ; cp in out\n").write("sub/in", "");
        record(&scratch, "make");
        assert_eq!(
            costs(&scratch, &["--file", "sub/in"], "job_count"),
            [format!("sub/in {expected}")]
        );
        touch(&scratch, "sub/in");
        assert_eq!(run(&scratch, "make").matches("cp in out").count(), expected);
    }
}

#[test]
fn commits_rank_the_files_and_can_be_kept_in_the_recording() {
    let scratch = c_project();
    record(&scratch, "ninja");
    assert_eq!(costs(&scratch, &["--file", "c.c"], "commits"), ["c.c null"]);
    let commit = "git -c user.name=t -c user.email=t@example.invalid -c commit.gpgsign=false commit -qm edit";
    run(
        &scratch,
        &format!("git init -q; git add *.c; GIT_COMMITTER_DATE='2001-01-01 12:00' {commit}"),
    );
    run(&scratch, &format!("for turn in 1 2; do echo >> c.c; git add c.c; {commit}; done"));
    assert_eq!(costs(&scratch, &[], "commits")[..2], ["c.c 2", "two.h 0"]);
    assert_eq!(costs(&scratch, &["--days", "18000", "--file", "c.c"], "commits"), ["c.c 3"]);
    let mut without_git = scratch.buildprof(&["impact", "../trace.buildprof"]);
    assert!(
        text(&succeed(without_git.env("PATH", "/absent")).stdout).contains("git is not installed")
    );

    ask(&scratch, "impact", &["-o", "../trace.buildprof"]);
    run(&scratch, "rm -rf .git");
    assert_eq!(costs(&scratch, &[], "commits")[0], "c.c 2");
}

#[test]
fn a_rebuild_and_an_unused_file_are_pointed_out() {
    let scratch = c_project();
    run(&scratch, "make; rm c.o");
    record(&scratch, "make");
    assert_eq!(
        warning_kinds(&ask(&scratch, "impact", &["--file", "meson.build"])),
        ["partial_build", "file_unused"]
    );
}

#[test]
fn a_rule_that_only_a_first_build_reaches_puts_the_costs_in_doubt() {
    let scratch = Scratch::new();
    let rules = "out: stamp ; sleep 1; touch $@\nstamp: $(if $(wildcard stamp),,deps) ; touch $@\n\
                 .PHONY: deps\ndeps: ; $(MAKE) -C sub\n";
    scratch.write("sub/Makefile", "out: in ; cp in out\n").write("sub/in", "");
    record(scratch.write("Makefile", rules), "make");
    let impact = ask(&scratch, "impact", &["--file", "sub/in"]);
    assert!(string(&impact["files"][0]["upper_bound"]).contains("first build"), "{impact}");
    assert_eq!(warning_kinds(&impact), ["mostly_forced"]);
}

#[test]
fn progress_lines_and_a_caches_counters_link_no_jobs() {
    let scratch = c_project();
    run(&scratch, "cmake -B out -DCMAKE_C_COMPILER_LAUNCHER=ccache");
    let cache = scratch.path("../cache");
    record(&scratch, &format!("env CCACHE_DIR={} make -C out", cache.display()));
    assert_eq!(warning_kinds(&ask(&scratch, "impact", &[])), [""; 0]);
    let mut found = costs(&scratch, &[], "job_count");
    found.sort();
    assert_eq!(found, ["a.c 2", "b.c 4", "c.c 4", "two.h 5"]);
}
