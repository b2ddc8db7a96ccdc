//! `why`, `impact` and `audit` on seeded random graphs, beside their definitions.

use super::notation::analyse_with;
use crate::analysis::Analysis;
use crate::model::{
    Build, Duty, Input, InputKind, Moment, ProcessId, Rule, Rulebook, Stamp, StrId,
};
use crate::rebuild::{Audit, Impact, ImpactQuestion, ProblemKind, Steps, Why};
use fastrand::Rng;
use std::collections::BTreeSet;

/// More than one sweep of the search for races takes.
const JOBS: usize = 150;

/// Job `n` makes `out{n}` from `in{n}`.
struct Job {
    /// The earlier jobs that its rule names, each with whether only for their order.
    declared: Vec<(usize, bool)>,
    /// The earlier jobs whose outputs it reads.
    reads: Vec<usize>,
}

fn random_jobs(rng: &mut Rng) -> Vec<Job> {
    let mut earlier = |index: usize| {
        let count = if index == 0 { 0 } else { rng.usize(..3) };
        Vec::from_iter(
            (0..count).map(|_| (rng.usize(index.saturating_sub(9)..index), rng.u8(..3) == 0)),
        )
    };
    (0..JOBS)
        .map(|it| Job { declared: earlier(it), reads: earlier(it).iter().map(|it| it.0).collect() })
        .collect()
}

/// The job, and all that follow from it.
fn followers(jobs: &[Job], first: usize, with_order_only: bool) -> BTreeSet<usize> {
    let mut all = BTreeSet::from([first]);
    for (index, job) in jobs.iter().enumerate() {
        if job
            .declared
            .iter()
            .any(|&(it, is_order_only)| all.contains(&it) && (with_order_only || !is_order_only))
        {
            all.insert(index);
        }
    }
    all
}

/// A build in which these jobs ran, after an edit of the first one's source.
fn build(jobs: &[Job], ran: &BTreeSet<usize>) -> Analysis {
    let mut text = format!("0 {JOBS} ninja");
    for &index in ran {
        let reads =
            String::from_iter(jobs[index].reads.iter().map(|it| format!(" | read out{it}")));
        text += &format!(
            "\n {index} {} tool{index} | read in{index}{reads} | write out{index}",
            index + 1
        );
    }
    analyse_with(&text, |build| {
        add_rules(build, jobs, ran);
        (build.meta.stamps, build.meta.declared_order, build.meta.unix_time_ns) =
            (true, true, Some(9));
        for &index in ran {
            let edited = if Some(&index) == ran.first() { 3 } else { 1 };
            add_stamp(build, &format!("/p/in{index}"), Moment::FirstUse, edited);
            add_stamp(build, &format!("/p/out{index}"), Moment::BeforeChange, 2);
        }
    })
}

fn add_rules(build: &mut Build, jobs: &[Job], ran: &BTreeSet<usize>) {
    let mut book =
        Rulebook { folder: build.meta.cwd, process: ProcessId(0), ..Rulebook::default() };
    for (index, job) in (0..).zip(jobs) {
        book.names.extend(
            ["in", "out"].map(|it| build.strings.intern(format!("{it}{index}").as_bytes())),
        );
        let input = |name, is_order_only| {
            let kind = if is_order_only { InputKind::OrderOnly } else { InputKind::Explicit };
            Input { name, kind, waits: false }.pack()
        };
        let made =
            job.declared.iter().map(|&(it, is_order_only)| input(2 * it as u32 + 1, is_order_only));
        let inputs = made.chain([input(2 * index, false)]).collect();
        book.rules.push(Rule { targets: vec![2 * index + 1], inputs, ..Rule::default() });
    }
    let duty = |(process, &rule)| Duty { process, rule: Some(rule as u32), ..Duty::default() };
    book.duties = (1..).zip(ran).map(duty).collect();
    build.rulebooks.push(book);
}

fn add_stamp(build: &mut Build, path: &str, moment: Moment, time: i64) {
    let (path, declared_as) = (build.strings.intern(path.as_bytes()), StrId::EMPTY);
    let modified = Some(time);
    build.stamps.push(Stamp {
        path,
        declared_as,
        moment,
        modified,
        size: 0,
        is_folder: false,
        is_new: false,
        digest: None,
    });
}

#[test]
fn impact_and_why_agree_with_the_rules() {
    for seed in 0..20 {
        let mut rng = Rng::with_seed(seed);
        let jobs = random_jobs(&mut rng);
        let full = build(&jobs, &(0..JOBS).collect());
        let impact = Impact::new(&full, &Steps::new(&full), &ImpactQuestion::default());
        assert_eq!(impact.files.len(), JOBS);
        for file in impact.files {
            let stale = followers(&jobs, file.path["/p/in".len()..].parse().unwrap(), false);
            assert_eq!(
                (file.job_count, file.work_s),
                (stale.len(), stale.len() as f64),
                "seed {seed}"
            );
        }

        let edited = rng.usize(..JOBS / 2);
        let stale = followers(&jobs, edited, false);
        let rebuild = build(&jobs, &stale);
        let causes = Why::new(&rebuild, &Steps::new(&rebuild), &[]).causes;
        let found = Vec::from_iter(causes.into_iter().map(|cause| (cause.path, cause.job_count)));
        assert_eq!(found, [(Some(format!("/p/in{edited}")), stale.len())], "seed {seed}");
    }
}

#[test]
fn a_race_is_a_read_with_no_declared_chain() {
    for seed in 0..20 {
        let jobs = random_jobs(&mut Rng::with_seed(seed));
        let mut expected = BTreeSet::new();
        for (reader, job) in jobs.iter().enumerate() {
            let races =
                job.reads.iter().filter(|&&maker| !followers(&jobs, maker, true).contains(&reader));
            expected.extend(races.map(|maker| (format!("tool{reader}"), format!("/p/out{maker}"))));
        }
        let full = build(&jobs, &(0..JOBS).collect());
        let problems = Audit::new(&full, &Steps::new(&full)).problems;
        assert!(
            problems.iter().all(|problem| problem.kind == ProblemKind::MissingOrder),
            "seed {seed}"
        );
        assert_eq!(
            BTreeSet::from_iter(problems.into_iter().map(|it| (it.label, it.path))),
            expected,
            "seed {seed}"
        );
    }
}
