use super::notation::{analyse, analyse_with};
use crate::analysis::Category;
use crate::model::ProcessId;

#[test]
fn commands_get_readable_labels() {
    let cases = [
        ("cc -O2 -MF x.d -include pch.h -c src/lvm.c -o lvm.o", "cc lvm.c"),
        ("/usr/bin/x86_64-linux-gnu-g++-12 -c a.cpp b.cpp", "g++ a.cpp +1"),
        ("cc -MM a.c b.c c.c", "cc -MM a.c +2"),
        ("clang-14 --version", "clang --version"),
        ("rustc --crate-name regex_syntax src/lib.rs", "rustc regex_syntax"),
        ("rustc --crate-name build_script_build --out-dir /t/libc-01", "rustc libc build script"),
        ("/usr/bin/ld -o out/app-0123456789abcdef a.o", "ld app"),
        ("llvm-ar rcs libz.a a.o", "ar libz.a"),
        ("/go/pkg/tool/linux_amd64/compile -o a -p net/http a.go", "compile net/http"),
        ("make -j 4 -C lib CC=gcc all", "make lib all"),
        ("python3.11 -u tools/gen.py x", "python gen.py"),
        ("curl -O https://me:secret@example.org/a.tgz?token=1", "curl a.tgz"),
        ("./my-own-test", "my-own-test"),
    ];
    for (command, label) in cases {
        assert_eq!(analyse(&format!("0 1 {command}")).label(ProcessId(0)), label);
    }
}

#[test]
fn a_shell_that_runs_one_compiler_is_named_for_it() {
    let analysis = analyse("0 2 sh -c recipe\n 0 1 mkdir out\n 1 2 cc -c lvm.c");
    let shell = ProcessId(0);
    assert_eq!(analysis.label(shell), "cc lvm.c");
    assert_eq!((analysis.tool(shell), analysis.category(shell)), ("sh", Category::Compile));
}

#[test]
fn a_shell_that_runs_one_utility_is_named_for_it() {
    let analysis = analyse("0 1 sh -c recipe\n 0 1 /usr/bin/cmake -E cmake_echo_color --green");
    assert_eq!(analysis.label(ProcessId(0)), "cmake cmake_echo_color");
}

#[test]
fn a_link_names_the_linker_that_really_ran() {
    let analysis = analyse("0 1 cc a.o -o app\n 0 1 collect2\n  0 1 ld -o app | exe /usr/bin/mold");
    assert_eq!(analysis.label(ProcessId(0)), "mold app");
    assert_eq!(analysis.linker(ProcessId(0)), Some("mold"));
}

#[test]
fn response_files_are_expanded() {
    let analysis = analyse_with("0 1 cc @args.rsp", |build| {
        let content = build.strings.intern(b"-O2 -c 'my file.c'");
        build.processes.execs[ProcessId(0)][0].response_files = [(1, content)].into();
    });
    assert_eq!(analysis.label(ProcessId(0)), "cc my file.c");
    assert_eq!(analysis.notable_flags(ProcessId(0))[0].flag, "-O2");
}
