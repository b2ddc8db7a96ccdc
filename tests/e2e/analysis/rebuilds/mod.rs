//! `why`, `impact` and `audit` on real builds.

mod audit;
mod impact;
mod packages;
mod since;
mod why;

use super::order::versions_of;
use super::{list, project, string};
use buildprof_tests::{Scratch, succeed, text};
use serde_json::Value;
use std::fs::File;
use std::thread;
use std::time::{Duration, SystemTime};

const MAKEFILE: &str =
    "app: a.o b.o c.o\n\tcc $^ -o $@\n%.o: %.c\n\tcc -MMD -c $< -o $@\n-include *.d\n";
const MANIFEST: &str = "flag = -O0\nrule cc\n  command = cc $flag -MMD -MF $out.d -c $in -o $out\n  \
    depfile = $out.d\n  deps = gcc\nrule run\n  command = $c\nbuild a.o: cc a.c\nbuild b.o: cc b.c\n\
    build c.o: cc c.c\nbuild app: run a.o b.o c.o\n  c = cc a.o b.o c.o -o app\n";
const CMAKE_LISTS: &str = "cmake_minimum_required(VERSION 3.20)\nproject(p C)\n\
    add_library(parts STATIC b.c c.c)\nadd_executable(app a.c)\ntarget_link_libraries(app parts)\n";
const MESON_BUILD: &str = "project('p', 'c')\n\
    executable('app', 'a.c', link_with: static_library('parts', 'b.c', 'c.c'))\n";

/// Three sources, of which two include `two.h`, with rules for every system.
fn c_project() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("two.h", "\n")
        .write("c.c", "int c;\n")
        .write("b.c", "#include \"two.h\"\nint b;\n");
    scratch.write("a.c", "#include \"two.h\"\nint main(void) { return 0; }\n");
    scratch.write("Makefile", MAKEFILE).write("build.ninja", MANIFEST);
    scratch.write("CMakeLists.txt", CMAKE_LISTS).write("meson.build", MESON_BUILD);
    scratch
}

/// For each system, the line that configures and the line that builds.
fn systems() -> Vec<(&'static str, String)> {
    let tools = [versions_of("make"), versions_of("ninja")].concat();
    let mut all = Vec::from_iter(tools.into_iter().map(|tool| ("true", format!("{tool} -j2"))));
    all.push(("cmake -B out", "make -C out -j2".to_owned()));
    all.push(("cmake -B out -G Ninja", "ninja -C out".to_owned()));
    all.push(("CC=cc meson setup out", "ninja -C out".to_owned()));
    all
}

fn run(scratch: &Scratch, line: &str) -> String {
    text(&succeed(scratch.command("sh").args(["-ec", line])).stdout)
}

/// Returns the summary, on one line.
fn record(scratch: &Scratch, line: &str) -> String {
    let words = Vec::from_iter(line.split(' '));
    text(&succeed(scratch.recorder(&[], &words).env("COLUMNS", "900")).stderr)
}

/// The file system's clock must have moved on since the last output was written.
fn touch(scratch: &Scratch, name: &str) {
    thread::sleep(Duration::from_millis(20));
    File::open(scratch.path(name)).unwrap().set_modified(SystemTime::now()).unwrap();
    thread::sleep(Duration::from_millis(20));
}

/// What a command says of the last recording.
fn ask(scratch: &Scratch, command: &str, flags: &[&str]) -> Value {
    let mut asking = scratch.buildprof(&[command, "../trace.buildprof", "--json"]);
    serde_json::from_slice(&succeed(asking.args(flags)).stdout).unwrap()
}

fn short(scratch: &Scratch, path: &Value) -> String {
    path.as_str().unwrap_or("-").replace(&format!("{}/", scratch.folder().display()), "")
}

/// Each as its kind, its path and its number of jobs, in alphabetical order.
fn causes(scratch: &Scratch, flags: &[&str]) -> Vec<String> {
    let brief = |it: &Value| {
        format!("{} {} {}", string(&it["kind"]), short(scratch, &it["path"]), it["job_count"])
    };
    let mut causes = Vec::from_iter(list(&ask(scratch, "why", flags)["causes"]).iter().map(brief));
    causes.sort();
    causes
}

fn warning_kinds(answer: &Value) -> Vec<&str> {
    list(&answer["warnings"]).iter().map(|warning| string(&warning["kind"])).collect()
}
