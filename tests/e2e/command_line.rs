//! The small commands, and the command lines of the original buildprof.

use buildprof_tests::serving::{Address, open};
use buildprof_tests::{Recording, Scratch, succeed, text};

#[test]
fn the_originals_ways_to_record_work() {
    for line in [
        "-o out --no-open --no-file-events --wait 5 -- echo built",
        "--output=out --compiler-traces -- echo built",
        "-ofirst -oout --no-open --no-open -- echo built",
        "record -o out -- echo built",
        "record echo built --no-open -o out",
    ] {
        let scratch = Scratch::new();
        let output = succeed(&mut scratch.buildprof(&Vec::from_iter(line.split(' '))));
        assert_eq!(text(&output.stdout), "built\n", "{line}");
        assert_eq!(
            Recording { path: scratch.path("out") }.report(&[])["process_count"],
            1,
            "{line}"
        );
    }
}

#[test]
fn a_command_without_the_dashes_gets_a_tip() {
    let output = Scratch::new().buildprof(&["make", "-j2"]).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(text(&output.stderr).contains("buildprof -- make"), "{}", text(&output.stderr));
}

#[test]
fn the_example_is_a_whole_build_of_ripgrep() {
    let scratch = Scratch::new();
    let list = succeed(&mut scratch.buildprof(&["examples", "--no-open"])).stdout;
    assert!(text(&list).contains("buildprof open --example ripgrep"));
    let (_server, url) =
        open(&mut scratch.buildprof(&["open", "--example", "ripgrep", "--no-open"]));
    scratch.write("example", Address::of_recording(&url).get().body);
    let report = Recording { path: scratch.path("example") }.report(&[]);
    assert_eq!((&report["complete"], &report["exit_code"]), (&true.into(), &0.into()));
    assert_eq!(
        report["critical_path"]["steps"].as_array().unwrap().last().unwrap()["label"],
        "rustc rg"
    );
}

#[test]
fn open_takes_the_originals_other_flags() {
    let line =
        "open --example ripgrep --dev-server --no-open -o x --no-file-events --compiler-traces";
    let (_server, url) = open(&mut Scratch::new().buildprof(&Vec::from_iter(line.split(' '))));
    assert!(url.starts_with("http://localhost:10000/#!/?url="), "{url}");
}

#[test]
fn bad_usage_exits_2() {
    for line in [
        "open a b",
        "open a --example ripgrep",
        "open --example x",
        "open a --url b",
        "completions x",
    ] {
        let output = Scratch::new().buildprof(&Vec::from_iter(line.split(' '))).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{line}");
    }
}

#[test]
fn bash_completes_commands_and_flags() {
    let scratch = Scratch::new();
    scratch.write("script", succeed(&mut scratch.buildprof(&["completions", "bash"])).stdout);
    let press_tab = r#". ./script; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _buildprof buildprof "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}""#;
    for (typed, expected) in [("buildprof op", "open\n"), ("buildprof open --ex", "--example\n")] {
        let mut bash = scratch.command("bash");
        bash.args(["-c", press_tab, "bash"]).args(typed.split(' '));
        assert_eq!(text(&succeed(&mut bash).stdout), expected);
    }
}

#[test]
fn the_demo_really_builds_and_says_how_to_open() {
    let scratch = Scratch::new();
    let said = text(&succeed(&mut scratch.buildprof(&["demo"])).stderr);
    // Other tests may crowd it.
    let said = said.replace("warning: The machine was busy", "");
    assert!(
        said.contains("buildprof open /")
            && said.contains("rustc shop")
            && !said.contains("warning"),
        "{said}"
    );
    let report = Recording { path: scratch.path("output.buildprof") }.report(&[]);
    let steps = report["critical_path"]["steps"].as_array().unwrap();
    assert!(steps.len() >= 3, "{steps:?}");
    assert_eq!(steps.last().unwrap()["label"], "rustc shop");
}
