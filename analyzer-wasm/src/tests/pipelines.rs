use super::notation::{analyse_with, nanos};
use crate::analysis::{Analysis, Scenario};
use crate::combine::Pipeline;
use crate::verdict::Judgement;
use crate::warnings;

/// Each stage's machine, start in seconds and build.
fn merge(stages: &[(u64, f64, &str)]) -> Analysis {
    let mut pipeline = Pipeline::default();
    for (index, &(machine, start, text)) in stages.iter().enumerate() {
        let stage = analyse_with(text, |build| {
            build.meta.machine = Some(machine);
            build.meta.unix_time_ns = Some(nanos(1000.0 + start) + index as u64);
        });
        assert!(pipeline.add(&index.to_string(), stage.into_build()).unwrap());
    }
    Analysis::new(pipeline.finish().unwrap())
}

fn follows(analysis: &Analysis) -> Vec<String> {
    let mut stages = Judgement::new(analysis, true).stages;
    stages.sort_by_key(|stage| stage.name.clone());
    stages.into_iter().map(|stage| stage.follows.unwrap_or_default()).collect()
}

const FOUR_AT_ONCE: &str = "0 8 make -j4
    0 8 cc -c a.c | cpu 4
    0 8 cc -c b.c | cpu 4
    0 8 cc -c c.c | cpu 4
    0 8 cc -c d.c | cpu 4";

#[test]
fn a_stage_gets_only_the_cores_of_its_machine_and_keeps_its_time_in_the_queue() {
    let analysis = merge(&[(1, 0.0, FOUR_AT_ONCE), (2, 11.0, FOUR_AT_ONCE)]);
    let wall_s = |cores| analysis.predict_wall(&Scenario { cores, ..Scenario::default() }).round();
    assert_eq!([wall_s(None), wall_s(Some(4))], [19.0, 11.0]);
    let ledger = Judgement::new(&analysis, true).ledger;
    let rows = Vec::from_iter(ledger.iter().map(|row| (row.name, row.core_s.round())));
    assert_eq!(rows[..2], [("compile", 32.0), ("idle_queue", 44.0)]);
}

#[test]
fn stages_of_a_matrix_that_make_the_same_paths_do_not_need_one_another() {
    let build = "0 4 make
        0 1 cc -c a.c | read Cargo.lock | write Cargo.lock | write out/a.o
        2 4 cc out/a.o | read out/a.o | read out/cached.o | write out/app";
    let cold = "0 9 make\n 0 9 cc -c cached.c | write out/cached.o @8";
    let analysis = merge(&[(1, 0.0, build), (2, 1.0, build), (3, 0.5, cold)]);
    assert_eq!(follows(&analysis), ["", "", ""]);
    assert_eq!((analysis.edges().len(), warnings::collect(&analysis)), (2, vec![]));
}

#[test]
fn a_file_is_matched_by_its_path_or_else_by_a_name_that_only_it_has() {
    let first = "0 1 cc | write out/app | write x/lib.a | write y/lib.a";
    for (read, expected) in
        [("out/app", "0, for app"), ("in/app", "0, for app"), ("lib.a", "1, by order")]
    {
        let last = format!("0 1 test | read {read}");
        let analysis = merge(&[(1, 0.0, first), (2, 0.0, "0 2 lint"), (3, 5.0, &last)]);
        assert_eq!(follows(&analysis)[2], expected);
    }
}
