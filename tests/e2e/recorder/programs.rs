//! Programs of every kind run as they would untraced, and their files are seen.

use super::{assert_unchanged, compile, is_root, local_events, sh};
use buildprof_tests::{Scratch, succeed};

/// The command copies `input` to `output`.
#[track_caller]
fn assert_copies(scratch: &Scratch, command: &str) {
    scratch.write("input", "copied\n");
    assert_unchanged(scratch, &format!("$RUN {command} && cat output && rm output"));
    let events = local_events(scratch, &scratch.record(&[], &sh(command)));
    let has = |ending: &str| events.iter().any(|event| event.1.ends_with(ending));
    assert!(has("read input") && has(" output"), "{command}: {events:?}");
}

#[test]
fn static_musl_and_32_bit() {
    let bits_32: &[&str] = if cfg!(target_arch = "x86_64") { &["cc -m32"] } else { &[] };
    for compiler in ["cc -static", "musl-gcc", "musl-gcc -static"].iter().chain(bits_32) {
        let scratch = Scratch::new();
        compile(&scratch, compiler, "copy");
        assert_copies(&scratch, "./copy");
    }
}

#[test]
fn go() {
    let scratch = Scratch::new();
    let body = r#"text, _ := os.ReadFile("input"); os.WriteFile("output", text, 0666)"#;
    scratch.write("copy.go", format!("package main\nimport \"os\"\nfunc main() {{ {body} }}\n"));
    succeed(scratch.command("go").args(["build", "copy.go"]));
    assert_copies(&scratch, "./copy");
}

#[test]
fn java() {
    let scratch = Scratch::new();
    let body = r#"Files.write(Path.of("output"), Files.readAllBytes(Path.of("input")));"#;
    let class = format!(
        "class Copy {{ public static void main(String[] a) throws Exception {{ {body} }} }}"
    );
    scratch.write("Copy.java", format!("import java.nio.file.*;\n{class}\n"));
    succeed(scratch.command("javac").arg("Copy.java"));
    assert_copies(&scratch, "java -cp . Copy");
}

#[test]
fn node() {
    let scratch = Scratch::new();
    // An ordinary user may be unable to reach a version manager's folder.
    succeed(scratch.command("sh").args(["-c", r#"cp "$(node -p process.execPath)" node"#]));
    assert_copies(&scratch, r#"./node -e 'fs.writeFileSync("output", fs.readFileSync("input"))'"#);
}

#[test]
fn sanitizers_pass_with_leak_detection_off() {
    let sanitizers =
        ["cc -fsanitize=address", "cc -fsanitize=address -static-libasan", "cc -fsanitize=leak"];
    for compiler in sanitizers.into_iter().chain(["clang -fsanitize=address"]) {
        let scratch = Scratch::new();
        compile(&scratch, compiler, "copy");
        // Older runtimes clash with the widest address randomisation.
        assert_copies(&scratch, "env LSAN_OPTIONS=detect_leaks=1 setarch -R ./copy");
        let warnings = scratch.recording().report(&[])["warnings"].to_string().to_lowercase();
        assert!(warnings.contains("leak") && warnings.contains("copy"), "{compiler}: {warnings}");
    }
}

#[test]
fn threads_that_die_are_cancelled_spawn_and_exec() {
    let scratch = Scratch::new();
    compile(&scratch, "cc", "unruly_threads");
    assert_unchanged(&scratch, "$RUN ./unruly_threads");
    let processes = scratch.record(&[], &["./unruly_threads"]).rows("process");
    assert_eq!((processes.len(), &processes[0]["argv"][1]), (62, &"done".into()));
    assert!(processes[1..].iter().all(|process| process["parent"] == 0));
}

#[test]
fn a_library_that_wraps_open_still_sees_it() {
    let scratch = Scratch::new();
    compile(&scratch, "cc -shared -fPIC", "wrap_open");
    assert_copies(
        &scratch,
        "env LD_PRELOAD=./wrap_open sh -c 'cat virtual >output; printenv LD_PRELOAD'",
    );

    scratch.write("linked.c", "int open(); int main(void) { return open(\"virtual\", 0) < 0; }");
    succeed(scratch.command("cc").args(["-w", "linked.c", "./wrap_open", "-o", "linked"]));
    assert_unchanged(&scratch, "$RUN ./linked");
    assert_unchanged(
        &scratch,
        "$RUN fakeroot sh -c 'touch own; chown 12 own; stat -c %u own; rm own'",
    );
}

#[test]
fn a_wrapper_is_noticed_after_a_library_that_starts_before_ours() {
    let scratch = Scratch::new();
    compile(&scratch, "cc -shared -fPIC", "wrap_open");
    let early = r#"void *fopen();
        __attribute__((constructor)) void early(void) { fopen("/dev/null", "r"); }"#;
    scratch.write("early.c", early);
    scratch.write("linked.c", "int open(); int main(void) { return open(\"virtual\", 0) < 0; }");
    let make = "touch input && cc -w -shared -fPIC -Wl,-z,initfirst early.c -o early &&
        cc -w linked.c -Wl,--no-as-needed ./early ./wrap_open -o linked && ./linked";
    succeed(scratch.command("sh").args(["-c", make]));
    assert_unchanged(&scratch, "$RUN ./linked");
}

#[test]
fn a_library_that_wraps_dlsym() {
    let scratch = Scratch::new();
    compile(&scratch, "cc -shared -fPIC", "wrap_dlsym");
    assert_copies(&scratch, "timeout 60 env LD_PRELOAD=./wrap_dlsym cp input output");
}

/// Nix and `SOURCE_DATE_EPOCH` give every file the same date.
#[test]
fn a_program_that_is_replaced_in_place_and_keeps_its_date() {
    let scratch = Scratch::new();
    let show = r#"for (char **entry = environ; *entry; entry++) if (**entry != '_') puts(*entry);"#;
    scratch.write("show.c", format!("extern char **environ; int main(void) {{ {show} }}"));
    let make = "cc -w show.c -o dynamic && cc -w -static show.c -o static &&
        truncate -r static dynamic && touch -d @1 dynamic static";
    succeed(scratch.command("sh").args(["-c", make]));
    let build = "for kind in dynamic static; do cp -p $kind tool; sleep .1; ./tool; done; rm tool";
    assert_unchanged(&scratch, &format!("$RUN env -i sh -c '{build}'"));
}

#[test]
fn a_program_with_its_own_seccomp_filter() {
    let scratch = Scratch::new();
    compile(&scratch, "cc", "forbid");
    assert_unchanged(&scratch, "$RUN ./forbid self");
}

#[test]
fn namespaces_and_changes_of_user() {
    let scratch = Scratch::new();
    if is_root() {
        assert_unchanged(
            &scratch,
            "[ $(id -u) != 0 ] || $RUN setpriv --reuid 65534 sh -c 'id -u 2>&1'",
        );
    }
    // Some distributions keep user namespaces from ordinary users.
    if super::as_ordinary_user(&scratch, "unshare -rpfm --mount-proc true")
        .status()
        .unwrap()
        .success()
    {
        assert_copies(
            &scratch,
            "unshare -rpfm --mount-proc sh -c 'echo $$; cat input 2>&1 >output'",
        );
    }
}
