use super::notation::{analyse, analyse_with, leaves};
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
        (
            "clang -Xclang -include-pch -Xclang p.pch -Xclang -include -Xclang p.h -c u.c",
            "clang u.c",
        ),
        ("./xgcc -B./ -isystem include -c parser.c", "xgcc parser.c"),
        ("bash ./libtool --tag=CC --mode=compile gcc -c -o a.lo a.c", "libtool a.c"),
        ("bash ./libtool --mode=link gcc -o liba.la a.lo", "libtool liba.la"),
        ("node /p/node_modules/.bin/tsc -p web", "tsc web"),
        ("node /p/node_modules/.bin/vite build", "vite build"),
        ("/t/debug/deps/parser-0123456789abcdef --quiet", "test-program parser"),
        ("/t/build/libc/0123456789abcdef/out/build_script_build", "build-script libc"),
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
        build.processes.execs[ProcessId(0)][0].extras.get_or_insert_default().response_files =
            vec![(1, content)];
    });
    assert_eq!(analysis.label(ProcessId(0)), "cc my file.c");
    assert_eq!(analysis.notable_flags(ProcessId(0))[0].flag, "-O2");
}

#[test]
fn jobs_that_would_share_a_label_get_the_word_that_tells_them_apart() {
    let rustc = |version| format!("rustc --crate-name syn /r/syn-{version}/src/lib.rs");
    for (one, other, expected) in [
        ("cc -c db/util.c", "cc -c net/util.c", ["cc util.c (db)", "cc util.c (net)"]),
        ("cc -c a.c -o x.dir/a.o", "cc -c a.c -o y.dir/a.o", ["cc a.c (x.dir)", "cc a.c (y.dir)"]),
        ("cc -c a.c", "cc -fPIC -c a.c", ["cc a.c", "cc a.c (-fPIC)"]),
        ("perl g.pl icons", "perl g.pl locale", ["perl g.pl (icons)", "perl g.pl (locale)"]),
        ("tsc | in shapes", "tsc | in screens", ["tsc (shapes)", "tsc (screens)"]),
        (&rustc("1.0.109"), &rustc("2.0.1"), ["rustc syn (1.0.109)", "rustc syn (2.0.1)"]),
        ("sh t.sh --unit", "sh t.sh --doc", ["sh t.sh (--unit)", "sh t.sh (--doc)"]),
        ("cc -DKEY=one -c a.c", "cc -DKEY=two -c a.c", ["cc a.c", "cc a.c"]),
        ("put x 0a1b2c3d4e", "put x 5f6a7b8c9d", ["put x", "put x"]),
    ] {
        assert_eq!(leaves(&analyse(&format!("0 2 make\n 0 1 {one}\n 1 2 {other}"))), expected);
    }
}

#[test]
fn a_recipe_is_named_for_what_it_makes() {
    let kbuild = "0 3 make\n 0 3 sh -c recipe\n  0 1 cc -c a.c\n  1 3 fixdep a.d";
    assert_eq!(leaves(&analyse(kbuild)), ["cc a.c"]);
    let joined = "0 1 make\n 0 1 sh -c recipe | write app\n  0.1 1 cat a.c b.c | stdout app";
    assert_eq!(leaves(&analyse(joined)), ["cat a.c +1 > app"]);
}
