//! What the rules lack.

use super::*;

fn problems(scratch: &Scratch) -> Vec<String> {
    let brief = |it: &Value| format!("{} {}", string(&it["kind"]), short(scratch, &it["path"]));
    list(&ask(scratch, "audit", &[])["problems"]).iter().map(brief).collect()
}

fn passes_strictly(scratch: &Scratch) -> bool {
    scratch
        .buildprof(&["audit", "../trace.buildprof", "--strict"])
        .output()
        .unwrap()
        .status
        .success()
}

#[test]
fn sound_builds_pass_from_clean_and_after_an_edit() {
    for (configure, build) in systems() {
        let scratch = c_project();
        run(&scratch, configure);
        for _ in 0..2 {
            record(&scratch, &build);
            assert!(passes_strictly(&scratch), "{configure}: {build}: {:?}", problems(&scratch));
            touch(&scratch, "c.c");
        }
    }
}

#[test]
fn the_lines_to_add_mend_a_makefile() {
    let scratch = Scratch::new();
    let mut rules = "all: made.h use.o\nmade.h: ; echo > $@\n".to_owned();
    scratch
        .write("use.c", "#include \"made.h\"\n#include \"a $b.h\"\n")
        .write("a $b.h", "")
        .write("Makefile", &rules);
    record(&scratch, "make");
    assert_eq!(problems(&scratch), ["missing_order made.h", "missing_input a $b.h"]);
    assert!(!passes_strictly(&scratch));
    for problem in list(&ask(&scratch, "audit", &[])["problems"]) {
        rules += &format!("{}\n", string(&problem["fix"]["snippet"]));
    }
    run(scratch.write("Makefile", rules), "rm made.h use.o");
    record(&scratch, "make use.o");
    assert!(passes_strictly(&scratch), "{:?}", problems(&scratch));
}

#[test]
fn the_line_to_add_mends_a_command_of_cmakes() {
    let scratch = Scratch::new();
    let lists = "cmake_minimum_required(VERSION 3.20)\nproject(p NONE)\nadd_custom_target(t ALL DEPENDS made)\n\
                 add_custom_command(OUTPUT made COMMAND cp ${CMAKE_SOURCE_DIR}/in made HERE)\n";
    run(
        scratch.write("in", "").write("CMakeLists.txt", lists.replace("HERE", "")),
        "cmake -B out -G Ninja",
    );
    record(&scratch, "ninja -C out");
    assert_eq!(problems(&scratch), ["missing_input in"]);
    let line = ask(&scratch, "audit", &[])["problems"][0]["fix"]["snippet"].clone();
    run(
        scratch.write("CMakeLists.txt", lists.replace("HERE", string(&line))),
        "cmake -B out; rm out/made",
    );
    record(&scratch, "ninja -C out");
    assert!(passes_strictly(&scratch));
}

#[test]
fn a_race_between_sub_makes_is_found_and_any_declared_chain_prevents_it() {
    const RULES: &str = ".PHONY: one two\nall: one two\none two: ; $(MAKE) -C $@\n";
    for (more, expected) in [
        ("", &["missing_order one/out"][..]),
        ("two: | between\nbetween: one ; touch $@", &[]),
        (".NOTPARALLEL:", &[]),
    ] {
        let scratch = Scratch::new();
        scratch
            .write("one/Makefile", "out: ; echo > out")
            .write("two/Makefile", "out: ; cp ../one/out .");
        record(scratch.write("Makefile", format!("{RULES}{more}\n")), "make");
        assert_eq!(problems(&scratch), expected, "{more}");
    }
}

#[test]
fn a_depfile_declares_sources_and_no_order() {
    let scratch = c_project();
    let maker = "build two.h: run\n  c = echo > two.h\n";
    run(
        scratch.write(
            "build.ninja",
            format!("{MANIFEST}{maker}build b.d: phony two.h\n")
                .replace("cc a.c", "cc a.c || b.d")
                .replace("cc b.c", "cc b.c || a.o"),
        ),
        "rm two.h",
    );
    record(&scratch, "ninja -j1");
    assert_eq!(problems(&scratch), [""; 0]);
    let first = format!(
        "{}{maker}{}",
        &MANIFEST[..MANIFEST.find("build a.o").unwrap()],
        "build a.o: cc a.c || c.o\nbuild c.o: run\n  c = until test -f two.h; do sleep 0.05; done; touch c.o\n"
    );
    run(scratch.write("build.ninja", first), "rm two.h *.o");
    record(&scratch, "ninja -j2");
    assert_eq!(problems(&scratch), ["missing_order two.h"]);
}

#[test]
fn with_no_declared_graph_nothing_is_called_sound() {
    let scratch = c_project();
    for (flags, build) in
        [(&["--no-declared-order"][..], &["make"][..]), (&[], &["cc", "-c", "a.c"])]
    {
        scratch.record(flags, build);
        let said = text(&succeed(&mut scratch.buildprof(&["audit", "../trace.buildprof"])).stdout);
        assert!(
            said.starts_with("Nothing could be checked.") && !passes_strictly(&scratch),
            "{said}"
        );
    }
}
