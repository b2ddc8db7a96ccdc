//! What must hold for any build, checked on seeded random ones.

use super::notation::{analyse, analyse_with, critical_s};
use crate::analysis::{Analysis, Dependency, Grouping, JobId, Scenario, Scope};
use crate::combine::{Pipeline, Visit, add_daemon};
use crate::diff::Diff;
use crate::export::{self, Format};
use crate::import;
use crate::model::{Build, ProcessId, seconds};
use crate::rebuild::{Audit, Impact, Steps, Why};
use crate::report::{JobSearch, Layout, Report, Style};
use fastrand::Rng;

/// Each job's duration in seconds, and the earlier jobs that it needs.
type Plan = Vec<(u32, Vec<usize>)>;

fn random_plan(rng: &mut Rng) -> Plan {
    let job = |index| (rng.u32(1..9), (0..index).filter(|_| rng.u8(..4) == 0).collect());
    (0..12).map(job).collect()
}

fn longest_chain(plan: &Plan) -> f64 {
    let mut ends: Vec<u32> = Vec::new();
    for (duration, needs) in plan {
        ends.push(duration + needs.iter().map(|&need| ends[need]).max().unwrap_or(0));
    }
    ends.into_iter().max().unwrap().into()
}

/// Each job runs `command(index)`, with the facts in it.
fn run_serially(plan: &Plan, command: impl Fn(usize) -> String) -> Analysis {
    let (mut jobs, mut now) = (String::new(), 0);
    for (index, (duration, _)) in plan.iter().enumerate() {
        jobs += &format!("\n {now} {} {}", now + duration, command(index));
        now += duration;
    }
    analyse(&format!("0 {now} make{jobs}"))
}

/// Checks the whole build, and every `stride`th job.
fn assert_agrees(plan: &Plan, analysis: &Analysis, stride: usize, seed: u64) {
    let longest = longest_chain(plan);
    assert_eq!(critical_s(analysis), longest, "seed {seed}");
    for (index, job) in (0..plan.len()).zip((1..).map(JobId)).step_by(stride) {
        let with_duration = |duration| {
            let mut plan = plan.clone();
            plan[index].0 = duration;
            longest_chain(&plan)
        };
        let (gain, slack) = (analysis.potential_gain(job), seconds(analysis.slack(job)) as u32);
        assert_eq!(seconds(gain), longest - with_duration(0), "seed {seed}");
        assert_eq!(with_duration(plan[index].0 + slack + 1), longest + 1.0, "seed {seed}");
    }
    let unlimited = Scenario { jobs: Some(999), cores: Some(999), ..Scenario::default() };
    let prediction = analysis.predict(&unlimited);
    assert!((prediction.wall_s - longest).abs() < 1e-6, "seed {seed}");
    assert!((prediction.baseline_wall_s - seconds(analysis.wall())).abs() < 1e-6);
}

#[test]
fn paths_slack_and_gain_agree_with_their_definitions() {
    for seed in 0..200 {
        let plan = random_plan(&mut Rng::with_seed(seed));
        let analysis = run_serially(&plan, |index| {
            let reads = plan[index].1.iter().map(|need| format!(" | read out{need}"));
            format!("job{index}{} | write out{index}", reads.collect::<String>())
        });
        assert_agrees(&plan, &analysis, 1, seed);
    }
}

/// Jobs that append to, edit and read one file, and that each read one earlier job's output.
/// The plan has every dependency: a reader or an editor needs all the writers before it.
fn plan_on_one_file(rng: &mut Rng, length: usize, edits_in_1000: u32) -> (Plan, Vec<String>) {
    let (mut plan, mut commands) = (vec![(1, vec![])], vec!["gen | write data".to_owned()]);
    let mut writers = vec![0];
    for index in 1..length {
        let is_last = index == length - 1;
        let edits = !is_last && rng.u32(..1000) < edits_in_1000;
        let appends = !is_last && !edits && rng.bool();
        let mut needs = if appends { Vec::new() } else { writers.clone() };
        let mut command = match (edits, appends) {
            (true, _) => "ranlib data | update data",
            (_, true) => "echo | append data",
            _ => "cat | read data",
        }
        .to_owned();
        if index > 1 {
            let other = rng.usize(1..index);
            needs.push(other);
            command += &format!(" | read out{other}");
        }
        if edits || appends {
            writers.push(index);
        }
        plan.push((rng.u32(1..30), needs));
        commands.push(format!("{command} | write out{index}"));
    }
    (plan, commands)
}

#[test]
fn they_agree_too_when_many_jobs_change_one_file() {
    let mut abridged = 0;
    for seed in 0..110 {
        let (length, edits_in_1000, stride) = if seed < 100 { (20, 200, 1) } else { (400, 2, 23) };
        let (plan, commands) = plan_on_one_file(&mut Rng::with_seed(seed), length, edits_in_1000);
        let analysis = run_serially(&plan, |index| commands[index].clone());
        assert_agrees(&plan, &analysis, stride, seed);
        for (job, (_, needs)) in (1..).map(JobId).zip(&plan) {
            let is_needed = |edge: &Dependency| needs.contains(&(edge.from.0 as usize - 1));
            assert!(analysis.edges_in(job).all(is_needed), "seed {seed}");
            let end_of = |&need: &usize| analysis.job(JobId(need as u32 + 1)).span.end;
            let ready = needs.iter().map(end_of).max().unwrap_or(0);
            assert_eq!(analysis.wait(job).ready, ready, "seed {seed}");
        }
        abridged += usize::from(analysis.abridged_edges_warning().is_some());
    }
    assert!(abridged >= 3, "only {abridged} builds had joins");
}

/// Times, nesting and file events that make no sense together.
fn nonsense(rng: &mut Rng) -> String {
    const COMMANDS: &[&str] = &[
        "",
        "make -j2",
        "ninja",
        "cargo b",
        "sh -c x",
        "sh x.sh",
        "python3 x",
        "cc -c a.c",
        "cp",
        "cc -flto a.o",
        "ld",
        "sleep 1",
        "flock",
        "env",
        "npm",
        "cmake",
        "build-script-build",
        "rustc src/lib.rs",
    ];
    const EVENTS: &[&str] = &[
        "read", "write", "append", "update", "exec", "rename", "link", "symlink", "unlink",
        "stdin", "stdout", "running",
    ];
    const PATHS: &[&str] = &["a", "b", "a/b", "a/b/c", "b/a", "/", "/dev/null", "x.rmeta", "a.c"];
    let mut pick = |choices: &[&'static str]| choices[rng.usize(..choices.len())];
    let mut text = String::new();
    for _ in 0..25 {
        let times = ["0", "0", "1", "1.01", "2", "3", "5", "8"];
        let indent = pick(&["", " ", " ", " ", "  ", "  ", "   "]);
        text += &format!("\n{indent}{} {} {}", pick(&times), pick(&times), pick(COMMANDS));
        for _ in 0..3 {
            text +=
                &format!(" | {} {} {} @{}", pick(EVENTS), pick(PATHS), pick(PATHS), pick(&times));
        }
    }
    text
}

fn ask_everything(analysis: &Analysis) -> Report {
    let style = Style { width: 60, colour: true };
    let scenario = Scenario { jobs: Some(3), ..Scenario::default() };
    let report = Report::new(analysis, Some(&scenario)).with_jobs(analysis);
    for layout in [Layout::Terminal(style), Layout::Markdown] {
        assert!(
            !report.text(layout).is_empty()
                && !Diff::new(analysis, analysis).text(layout).is_empty()
        );
        let steps = Steps::new(analysis);
        let earlier = crate::diff::since(analysis, analysis).ok();
        assert!(!Why::new(analysis, &steps, earlier.as_slice()).text(layout).is_empty());
        assert!(!Impact::new(analysis, &steps, &Default::default()).text(layout).is_empty());
        assert!(!Audit::new(analysis, &steps).text(layout).is_empty());
        assert!(JobSearch::new(analysis, "").is_none_or(|found| !found.text(layout).is_empty()));
    }
    assert!(!Report::summary(analysis, None, style).is_empty());
    let core_s: f64 = report.judgement.ledger.iter().map(|row| row.core_s).sum();
    assert!(
        (core_s - f64::from(report.cores.unwrap_or(0)) * report.wall_s).abs() < 1e-6,
        "{:?}",
        report.judgement.ledger
    );
    assert!(report.predicted_wall_s.is_some_and(f64::is_finite));
    let diff = Diff::new(analysis, analysis);
    assert_eq!(diff.unchanged_count, report.job_count);
    for format in [Format::Jsonl, Format::Csv] {
        export::write(analysis, format, &mut Vec::new()).unwrap();
    }
    for event in analysis.build().files.time.ids() {
        assert!(analysis.provenance(event).len() <= analysis.build().files.count());
    }
    report
}

#[test]
fn no_build_makes_the_analysis_panic_or_lose_time() {
    ask_everything(&Analysis::new(Build::default()));
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let analysis = analyse_with(&nonsense(&mut rng), |build| {
            (build.meta.real_processes, build.meta.file_events) = (rng.bool(), rng.bool());
            (build.meta.cores, build.meta.memory_bytes) = (Some(rng.u32(..3)), Some(0));
        });
        let report = ask_everything(&analysis);
        let on_path: u64 = analysis.critical_path().iter().map(|step| step.duration).sum();
        assert_eq!(on_path, analysis.critical_duration(), "seed {seed}");
        let running = analysis.concurrency().stretches().filter(|&(_, count)| count > 0.0);
        let running_s = seconds(running.map(|(span, _)| span.duration()).sum());
        for totals in [report.tools, analysis.totals(Grouping::Action, Scope::default())] {
            let weighted: f64 = totals.iter().map(|total| total.weighted_s).sum();
            assert!((weighted - running_s).abs() < 1e-6, "seed {seed}");
        }
    }
}

#[test]
fn the_summary_of_a_large_build_is_that_of_its_report() {
    let style = Style { width: 200, colour: false };
    for seed in 0..300 {
        let text = format!("0 9 make{}", nonsense(&mut Rng::with_seed(seed)).replace('\n', "\n "));
        let mut bytes = Vec::new();
        export::write_recording(analyse(&text).build(), &mut bytes).unwrap();
        let [lean, whole] =
            [import::load_lean(&mut std::io::Cursor::new(&bytes)), import::load(&bytes)]
                .map(|build| Report::summary(&Analysis::new(build.unwrap()), None, style));
        assert_eq!(lean, whole, "seed {seed}");
    }
}

#[test]
fn the_deepest_tree_needs_no_stack() {
    let analysis = analyse_with("0 9 make", |build| {
        let mut parent = build.processes.ids().next();
        let exec = build.processes.execs[parent.unwrap()][0].clone();
        for depth in 1..10_000 {
            let child = build.processes.push(parent, None, depth * 1_000);
            build.processes.add_exec(child, exec.clone());
            build.processes.end[child] = 9_000_000_000 - depth * 1_000;
            build.processes.status[child] = crate::model::Status::Exited(0);
            parent = Some(child);
        }
    });
    assert_eq!(ask_everything(&analysis).critical_path.steps.len(), 1);
}

#[test]
fn merging_and_adopting_a_daemon_lose_nothing_and_survive_a_round_trip() {
    for seed in 0..150 {
        let mut rng = Rng::with_seed(seed);
        let random_build = |rng: &mut Rng, pid| {
            let text = format!("0 9 make{}", nonsense(rng).replace('\n', "\n "));
            let mut build = analyse(&text).into_build();
            (build.meta.unix_time_ns, build.meta.machine) =
                (Some(rng.u64(..20_000_000_000)), Some(rng.u64(..2)));
            build.processes.pid[ProcessId(0)] = Some(pid);
            build
        };
        let (mut pipeline, mut counts) = (Pipeline::default(), (0, 0));
        for stage in 0..3 {
            let (mut build, part) = (random_build(&mut rng, stage), random_build(&mut rng, 7));
            let visit = |_| Visit {
                client: rng.u32(..26),
                time_ns: rng.u64(..9_000_000_000),
                daemon_pid: 7,
            };
            add_daemon(&mut build, &part, &Vec::from_iter((0..4).map(visit))).unwrap();
            counts = (counts.0 + build.processes.count(), counts.1 + build.files.count());
            pipeline.add("stage", build).unwrap();
        }
        let mut bytes = Vec::new();
        export::write_recording(&pipeline.finish().unwrap(), &mut bytes).unwrap();
        let analysis = Analysis::new(import::load(&bytes).unwrap());
        assert_eq!(
            (analysis.build().processes.count(), analysis.build().files.count()),
            counts,
            "seed {seed}"
        );
        assert_eq!(ask_everything(&analysis).judgement.stages.len(), 3);
    }
}
