use super::notation::{analyse, analyse_with, assert_near};
use crate::analysis::Analysis;
use crate::model::{Notice, NoticeKind, ProcessId};
use crate::verdict::{Judgement, VerdictKind::*};

fn judge(text: &str) -> Judgement {
    Judgement::new(&analyse(text), true)
}

fn blamed(text: &str) -> Vec<String> {
    judge(text).failures.into_iter().map(|failure| failure.label).collect()
}

#[test]
fn each_bound_has_its_verdict_and_its_idleness() {
    for (build, kind, row, core_s, words) in [
        (
            "0 4 make -j2\n 0 2 cc -c a.cpp\n 0 2 cc -c b.cpp\n 2 4 cc -c c.cpp\n 2 4 cc -c d.cpp",
            CpuBound,
            "compile",
            8.0,
            "8 cores would take 2.00 s",
        ),
        (
            "0 4 make -j2\n 0 1 a | write x\n 1 4 b | read x",
            PathBound,
            "idle_dependencies",
            4.0,
            "shorten `b`",
        ),
        ("0 4 make\n 0 2 a\n 2 4 b", SlotBound, "idle_slots", 2.0, "`-j2`"),
        ("0 4 make -j2\n 0 4 sleep 4 | cpu 0", Waiting, "idle_waiting", 4.0, "`sleep 4`"),
        ("0 4 make -j2\n 3 4 a", BuildSystem, "idle_build_system", 3.75, "`make` took 3.00 s"),
        ("0 4 make -j2\n 0 4 make -C lib", NothingToDo, "build_system", 4.0, "up to date"),
    ] {
        let Judgement { verdict, ledger, .. } = judge(build);
        assert_eq!(verdict.kind, kind, "{build}");
        assert!(verdict.message.contains(words), "{}", verdict.message);
        assert_near(ledger.iter().find(|it| it.name == row).unwrap().core_s, core_s);
    }
}

#[test]
fn a_chain_on_one_core_is_not_helped_by_more() {
    let on_one_core =
        |text| Judgement::new(&analyse_with(text, |it| it.meta.cores = Some(1)), true);
    assert_eq!(on_one_core("0 4 make\n 0 2 a | write x\n 2 4 b | read x").verdict.kind, PathBound);
    assert_eq!(on_one_core("0 4 make\n 0 2 a\n 2 4 b").verdict.kind, CpuBound);
}

#[test]
fn a_driver_that_sleeps_is_waiting() {
    let verdict = judge("0 4 cargo build | cpu 0.1\n 3.5 4 rustc a.rs").verdict;
    assert!(verdict.kind == Waiting && verdict.message.contains("`cargo build`"), "{verdict:?}");
}

#[test]
fn a_client_is_not_blamed_for_the_server_that_it_started() {
    let client = "0 8 bazel build | cpu 0.05\n 0 0.1 daemonize";
    let verdict = judge(&format!("{client}\n  0.1 8 bazel server\n   6 8 cc -c a.c")).verdict;
    assert!(verdict.message.contains("`bazel server` took 5.90 s"), "{verdict:?}");
}

#[test]
fn what_cannot_be_known_is_not_judged() {
    let cut = analyse_with("0 4 make\n 0 4 a", |build| build.meta.complete = false);
    assert_eq!(Judgement::new(&cut, true).verdict.kind, Incomplete);
    assert_eq!(judge("0 4 gradle build | cpu 0.3").verdict.kind, Unknown);
    let without_cpu = analyse_with("0 4 make\n 0 4 a", |it| {
        it.processes.ids().for_each(|id| it.processes.usage.set(id, Default::default()))
    });
    let judgement = Judgement::new(&without_cpu, true);
    assert!(judgement.verdict.kind == Unknown && judgement.ledger.is_empty());
}

#[test]
fn an_interrupt_is_no_step_s_fault() {
    for top in ["make | signal 2", "ninja | status 2"] {
        let judgement = judge(&format!("0 2 {top}\n 0 1.9 cc -c a.c | signal 2"));
        assert!(judgement.verdict.kind == Incomplete && judgement.failures.is_empty(), "{top}");
    }
}

#[test]
fn a_build_that_timed_out_is_not_failed_by_the_job_that_was_running() {
    let timed_out =
        "0 2 timeout 2 make | status 124\n 0 2 make | signal 15\n  0 2 cc -c a.c | signal 15";
    assert_eq!(blamed(timed_out), ["make"]);
}

#[test]
fn a_script_fails_for_the_command_that_it_stopped_at_or_whose_status_it_kept() {
    let script = |commands: &str| blamed(&format!("0 9 sh ci.sh | status 1{commands}"));
    let bad = "\n 0 1 cc -c bad.c | status 1";
    assert_eq!(script(&format!("{bad}\n 1 2 grep error log | status 1")), ["cc bad.c"]);
    assert_eq!(script(&format!("{bad}\n 1 2 upload log")), ["cc bad.c"]);
    assert_eq!(script(&format!("{bad}\n 1 2 cc -c ok.c\n 2 3 cmp a b | status 1")), ["cmp b"]);
    assert_eq!(script(&format!("{bad}\n 1 2 cc -c ok.c")), ["sh ci.sh"]);
    assert_eq!(script("\n 0 1 yes | signal 13\n 1 2 cc -c ok.c"), ["sh ci.sh"]);
}

#[test]
fn neither_a_test_before_a_sub_make_nor_a_later_success_hides_a_failure() {
    let automake = "0 3 sh -c loop | status 1\n 0 1 test a = b | status 1\n 1 3 make | status 2\n  1 3 cc -c a.c | status 1";
    assert_eq!(blamed(automake), ["cc a.c"]);
    assert_eq!(
        blamed("0 2 npm run build | status 1\n 0 1 tsc a | status 2\n 1 2 tsc b"),
        ["tsc a"]
    );
}

#[test]
fn without_rules_a_scheduler_fails_for_the_jobs_after_which_it_started_none() {
    let jobs = "\n 0 1 probe | status 1\n 1 4 cc -c a.c | status 1\n 2 3 cc -c b.c | status 1\n 2 4 slow | signal 15";
    assert_eq!(blamed(&format!("0 4 make -j3 | status 2{jobs}")), ["cc b.c", "cc a.c"]);
    assert_eq!(blamed("0 4 make | status 2\n 0 1 cc -c a.c"), ["make"]);
    assert_eq!(
        blamed("0 4 make | status 2\n 0 4 ./configure | status 1\n  1 2 cc conftest.c | status 1"),
        ["configure"]
    );
}

fn with_killed_linker(others: &str) -> Analysis {
    let link = "\n 0 4 cc a.o -o app | status 1\n  0 4 ld -o app | signal 9 | memory 600";
    analyse_with(&format!("0 4 make -j3 | status 2{link}{others}"), |build| {
        build.meta.memory_bytes = Some(1000);
        let (kind, process) = (NoticeKind::OutOfMemory, Some(ProcessId(2)));
        build.notices.push(Notice { kind, process, detail: String::new() });
    })
}

#[test]
fn a_kill_for_want_of_memory_says_how_many_jobs_fit() {
    let crowded =
        Judgement::new(&with_killed_linker("\n 0 4 a | memory 200\n 0 4 b | memory 200"), true);
    let [failure] = &crowded.failures[..] else { panic!("{:?}", crowded.failures) };
    assert_eq!((&*failure.label, failure.signal, failure.out_of_memory), ("ld app", Some(9), true));
    assert!(crowded.verdict.message.contains("try `-j2`"), "{}", crowded.verdict.message);
    assert!(Judgement::new(&with_killed_linker(""), true).verdict.message.contains("ran alone"));
}

#[test]
fn the_jobs_that_fit_grow_with_the_memory() {
    let jobs: String =
        (0..6).map(|at| format!("\n {at} {} job{at} | memory 100", at + 1)).collect();
    let analysis = analyse(&format!("0 6 make{jobs}"));
    let fitting =
        [50, 120, 340, 600, 700].map(|bytes| analysis.fit_in_memory(bytes, None).unwrap().jobs);
    assert_eq!(fitting, [Some(0), Some(1), Some(3), Some(5), None]);
}
