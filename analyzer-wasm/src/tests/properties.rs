//! What must hold for any build, checked on seeded random ones.

use super::notation::{analyse, analyse_with, critical_s};
use crate::analysis::{Analysis, Grouping, JobId, Scenario, Scope};
use crate::diff::Diff;
use crate::export::{self, Format};
use crate::model::{Build, seconds};
use crate::report::{Report, Style};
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

fn run_serially(plan: &Plan) -> Analysis {
    let (mut jobs, mut now) = (String::new(), 0);
    for (index, (duration, needs)) in plan.iter().enumerate() {
        let reads: String = needs.iter().map(|need| format!(" | read out{need}")).collect();
        jobs += &format!("\n {now} {} job{index}{reads} | write out{index}", now + duration);
        now += duration;
    }
    analyse(&format!("0 {now} make{jobs}"))
}

#[test]
fn paths_slack_and_gain_agree_with_their_definitions() {
    for seed in 0..200 {
        let plan = random_plan(&mut Rng::with_seed(seed));
        let (analysis, longest) = (run_serially(&plan), longest_chain(&plan));
        assert_eq!(critical_s(&analysis), longest, "seed {seed}");
        for (index, job) in (0..plan.len()).zip((1..).map(JobId)) {
            let with_duration = |duration| {
                let mut plan = plan.clone();
                plan[index].0 = duration;
                longest_chain(&plan)
            };
            let (gain, slack) = (analysis.potential_gain(job), seconds(analysis.slack(job)) as u32);
            assert_eq!(seconds(gain), longest - with_duration(0), "seed {seed}");
            assert_eq!(with_duration(plan[index].0 + slack + 1), longest + 1.0, "seed {seed}");
        }
        let unlimited = Scenario { jobs: Some(99), cores: Some(99), ..Scenario::default() };
        let prediction = analysis.predict(&unlimited);
        assert!((prediction.wall_s - longest).abs() < 1e-6, "seed {seed}");
        assert!((prediction.baseline_wall_s - seconds(analysis.wall())).abs() < 1e-6);
    }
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
    assert!(!report.text(style).is_empty() && !Report::summary(analysis, style).is_empty());
    assert!(report.predicted_wall_s.is_some_and(f64::is_finite));
    let diff = Diff::new(analysis, analysis);
    assert_eq!(diff.unchanged_count, report.job_count);
    for format in [Format::Jsonl, Format::Csv] {
        export::write(analysis, format, &mut Vec::new()).unwrap();
    }
    for event in analysis.build().files.time.ids() {
        assert!(analysis.provenance(event).len() <= 256);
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
