//! What one recording tells.

use super::*;
use buildprof_tests::repository;

#[test]
fn an_edit_is_named_in_every_system_with_the_jobs_that_impact_foresaw() {
    for (configure, build) in systems() {
        let scratch = c_project();
        run(&scratch, configure);
        assert!(!record(&scratch, &build).contains("Why:"), "{configure}: {build}");
        assert!(
            causes(&scratch, &[]).iter().all(|it| it.starts_with("output_missing")),
            "{configure}"
        );
        let foreseen =
            ask(&scratch, "impact", &["--file", "two.h"])["files"][0]["job_count"].clone();
        record(&scratch, &build);
        assert_eq!(causes(&scratch, &[]), [""; 0], "{configure}: {build}");

        touch(&scratch, "two.h");
        let summary = record(&scratch, &build);
        assert_eq!(
            causes(&scratch, &[]),
            [format!("input_changed two.h {foreseen}")],
            "{configure}: {build}"
        );
        assert!(summary.contains("Why: `two.h` changed"), "{summary}");
    }
}

#[test]
fn a_chain_leads_to_any_job_and_a_lost_output_comes_before_an_edit() {
    let scratch = c_project();
    run(&scratch, "ninja; rm c.o");
    touch(&scratch, "two.h");
    touch(&scratch, "a.c");
    record(&scratch, "ninja");
    assert_eq!(causes(&scratch, &[]), ["input_changed two.h 2", "output_missing c.o 2"]);
    let answer = ask(&scratch, "why", &["--job", "app"]);
    assert_eq!(short(&scratch, &answer["chain"][1]["via"]), "c.o");
    assert_eq!(answer["chain"][0]["label"], "cc c.c");
    let others = &ask(&scratch, "why", &["--job", "b.c"])["cause"]["other_paths"];
    assert_eq!(short(&scratch, &others[0]), "a.c");
}

#[test]
fn a_file_that_no_rule_knows_is_never_the_cause() {
    let scratch = Scratch::new();
    scratch
        .write("known", "")
        .write("unknown", "")
        .write("Makefile", "out: known ; cat known unknown > $@\n");
    run(&scratch, "make");
    touch(&scratch, "known");
    touch(&scratch, "unknown");
    record(&scratch, "make");
    assert_eq!(causes(&scratch, &[]), ["input_changed known 1"]);
}

#[test]
fn inputs_are_followed_through_links_phony_rules_and_intermediate_files() {
    let scratch = Scratch::new();
    scratch.write("real/in.x", "").write("unread", "");
    scratch.write("Makefile", "%.y: %.x ; cp $< $@\n%.z: %.y ; cp $< $@\n");
    scratch.write(
        "build.ninja",
        "rule r\n  command = touch $out\nbuild group: phony unread\nbuild out: r group\n",
    );
    run(&scratch, "ln -s real link; make link/in.z; ninja");
    touch(&scratch, "real/in.x");
    touch(&scratch, "unread");
    record(&scratch, "make link/in.z");
    assert_eq!(causes(&scratch, &[]), ["input_changed real/in.x 2"]);
    record(&scratch, "ninja");
    assert_eq!(causes(&scratch, &[]), ["input_changed unread 1"]);
}

#[test]
fn each_way_to_run_every_time_is_told() {
    const USER: &str = "user: made ; cat in > $@\n";
    for (rule, flag, expected) in [
        ("made: FORCE ; echo > $@\nFORCE:", "-s", "FORCE 2"),
        (".PHONY: made\nmade: ; echo > other", "-s", "made 2"),
        ("made: ; echo > other", "-s", "made 2"),
        ("made: in ; cp in $@", "-B", "- 2"),
        ("made: ahead ; cp in $@", "-s", "ahead 2"),
        ("X := $(shell echo > made.h)\nmade: made.h ; cp in $@", "-s", "made.h 2"),
        ("made: in ; test -f $@ || touch -d yesterday $@; echo > other", "-s", "made 1"),
    ] {
        let scratch = Scratch::new();
        scratch.write("in", "").write("Makefile", format!("{USER}{rule}\n"));
        run(&scratch, "touch -d tomorrow ahead; make; sleep 0.02");
        record(&scratch, &format!("make {flag}"));
        assert_eq!(causes(&scratch, &[]), [format!("always_runs {expected}")], "{rule}");
    }
}

#[test]
fn a_phony_rule_of_a_sub_make_runs_for_the_reason_that_the_make_does() {
    let scratch = Scratch::new();
    let rules = "app: settings ; cp settings app\nsettings: in ; $(MAKE) configure\n\
        .PHONY: configure\nconfigure: ; cp in settings\n";
    scratch.write("Makefile", rules).write("in", "");
    run(&scratch, "make");
    touch(&scratch, "in");
    record(&scratch, "make");
    assert_eq!(causes(&scratch, &[]), ["input_changed in 2"]);
    record(&scratch, "make configure");
    assert_eq!(causes(&scratch, &[]), ["always_runs configure 1"]);
}

#[test]
fn a_generator_that_writes_the_same_again_is_a_finding_whose_fix_works() {
    let scratch = Scratch::new();
    let rules = |line: &str| {
        format!("out: version.h ; sleep 1.5; cp $< $@\nversion.h: FORCE ; {line}\nFORCE:\n")
    };
    scratch.write("Makefile", rules("echo 1 > $@"));
    run(&scratch, "make; sleep 0.02");
    record(&scratch, "make");
    let cause = &ask(&scratch, "why", &[])["causes"][0];
    assert_eq!(short(&scratch, &cause["unchanged_paths"][0]), "version.h");
    let report = scratch.recording().report(&[]);
    let finding = list(&report["findings"]).iter().find(|it| it["kind"] == "always_runs").unwrap();
    assert!(finding["saving_s"].as_f64().unwrap() > 1.0, "{finding}");

    scratch.write(
        "Makefile",
        rules(&string(&finding["fix"]["snippet"]).replace("GENERATE", "echo 1")),
    );
    record(&scratch, "make");
    assert_eq!(causes(&scratch, &[]), ["always_runs FORCE 1"]);
}

#[test]
fn an_edit_of_cmakes_own_file_is_the_cause_of_what_it_brings() {
    let scratch = c_project();
    run(
        &scratch,
        "cmake -B out; make -C out; echo 'target_compile_options(app PRIVATE -O1)' >> CMakeLists.txt",
    );
    touch(&scratch, "CMakeLists.txt");
    record(&scratch, "make -C out");
    assert_eq!(causes(&scratch, &[]), ["input_changed CMakeLists.txt 3"]);
}

#[test]
fn a_script_gets_what_the_facts_allow() {
    let scratch = c_project();
    scratch.write("build.sh", "for name in a b c; do cc -c $name.c; done; cc a.o b.o c.o -o app");
    run(&scratch, "sh build.sh; rm b.o");
    touch(&scratch, "a.c");
    record(&scratch, "sh build.sh");
    assert_eq!(
        causes(&scratch, &[]),
        ["input_changed a.c 1", "output_missing b.o 2", "unknown - 1"]
    );
}

#[test]
fn a_recording_that_lacks_facts_says_which() {
    let scratch = c_project();
    scratch.record(&["--no-file-events"], &["make"]);
    assert_eq!(causes(&scratch, &[]), ["unknown - 4"]);
    assert_eq!(ask(&scratch, "impact", &["--file", "a.c"])["files"][0]["job_count"], 2);
    run(&scratch, "rm *.o; ninja; cp .ninja_log ../log");
    let older = repository().join("tests/fixtures/imports/format-1.buildprof");
    for (source, lack) in [
        (None, "no_file_events"),
        (Some(scratch.path("../log")), "no_file_events"),
        (Some(older), "no_stamps"),
    ] {
        if let Some(source) = source {
            std::fs::copy(source, scratch.recording().path).unwrap();
        }
        let why = ask(&scratch, "why", &[]);
        assert!(warning_kinds(&why).contains(&lack), "{why}");
        assert!(list(&why["causes"]).iter().all(|it| it["kind"] == "unknown"), "{why}");
        assert_eq!(ask(&scratch, "audit", &[])["checked"], false);
        assert!(ask(&scratch, "impact", &[])["files"].is_array());
    }
}

#[test]
fn a_forced_rule_that_keeps_its_command_decides_for_itself_as_kbuilds_do() {
    let scratch = Scratch::new();
    let rules =
        ".PHONY: FORCE\nout: in FORCE ; $(if $(filter-out FORCE,$?),cp in $@; echo cp > .$@.cmd)\n";
    run(scratch.write("in", "").write("Makefile", rules), "make");
    touch(&scratch, "in");
    record(&scratch, "make");
    assert_eq!(causes(&scratch, &[]), ["input_changed in 1"]);
}
