//! The build starts in the state that it would have had without us.

use super::{assert_unchanged, compile, sh};
use buildprof_tests::{Scratch, text};

#[test]
fn arguments_environment_and_auxiliary_vector() {
    let scratch = Scratch::new();
    compile(&scratch, "cc", "startup_table");
    assert_unchanged(
        &scratch,
        r#"Z=$(printf '\377') A= $RUN ./startup_table '' -o -- $(seq 5000)"#,
    );
    assert_unchanged(
        &scratch,
        "env -i B=1 A=2 $RUN /bin/cat /proc/self/environ /proc/self/cmdline",
    );
    assert_unchanged(&scratch, "$RUN ldd /bin/cat | cut -d'(' -f1");
}

#[test]
fn streams_and_descriptors() {
    let scratch = Scratch::new();
    assert_unchanged(&scratch, "seq 50000 | $RUN cat");
    assert_unchanged(&scratch, "$RUN ls /proc/self/fd 7</dev/null");
    assert_unchanged(&scratch, "$RUN ls /proc/self/fd <&-");
}

#[test]
fn ignored_and_blocked_signals() {
    let scratch = Scratch::new();
    for setting in ["--default-signal", "--ignore-signal=PIPE,CHLD,HUP,INT --block-signal=TERM"] {
        assert_unchanged(
            &scratch,
            &format!("env {setting} $RUN grep -E '^Sig(Ign|Blk)' /proc/self/status"),
        );
    }
}

#[test]
fn limits_umask_and_priority() {
    let script =
        "umask 037; ulimit -Sn 99; nice $RUN sh -c 'umask; nice; pwd; cat /proc/self/limits'";
    assert_unchanged(&Scratch::new(), script);
}

#[test]
fn a_recorded_make_shares_its_parent_s_jobserver() {
    let scratch = Scratch::new();
    scratch.write("Makefile", "all:\n\t+@$(RUN) make -f both.mk\n");
    let meet = "\t@touch $@.here; timeout 60 sh -c 'until [ -e a.here -a -e b.here ]; do sleep .01; done'\n";
    scratch.write("both.mk", format!("all: a b\n\t@rm *.here; echo met\na b:\n{meet}"));
    assert_unchanged(&scratch, r#"make -sj3 RUN="$RUN""#);
}

#[test]
fn the_exit_status_is_the_build_s() {
    let scratch = Scratch::new();
    for script in
        ["exit 0", "exit 42", "exit 255", "kill -TERM $$", "kill -KILL $$", "kill -PIPE $$"]
    {
        let untraced = scratch.command("sh").args(["-c", script]).status().unwrap();
        let traced = scratch.recorder(&[], &sh(script)).output().unwrap();
        assert_eq!((traced.status, text(&traced.stdout)), (untraced, String::new()));
        assert_eq!(scratch.recording().report(&[])["complete"], true);
    }
    scratch.write("plain", "exit 7\n");
    assert_unchanged(&scratch, "cp plain run; chmod +x run; $RUN ./run; echo $?; rm run");
    // Nobody reads our summary.
    assert_unchanged(
        &scratch,
        "{ ($RUN sh -c 'sleep .1; exit 3'; echo $? >&3) 2>&1 | true; } 3>&1",
    );
}
