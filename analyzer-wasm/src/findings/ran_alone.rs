//! A step that ran alone for long, with the cause if its flags show one.

use super::build_system::is_overhead;
use super::{Context, Draft, Finding};
use crate::analysis::{Analysis, Category, Curve, FlagKind, JobId, JobKind};
use crate::model::{Nanos, ProcessId};
use crate::sorting::Sorting;
use crate::text::duration;
use crate::tools::fixes::Remedy;
use crate::tools::{Fix, GNU_LD, LTO_IN_LINKER, SlowFlag, runs_workspaces_in_turn};

/// A step that keeps this share of the cores busy has little to gain from company.
const WELL_USED: f64 = 0.75;

/// Of the time that GNU ld takes, lld and mold save about this much.
const FASTER_LINKER: f64 = 0.8;
/// So much of a step stays on one core, whatever is done.
const NEVER_SPREAD: f64 = 0.2;
const MOST_FINDINGS: usize = 5;

struct Cause {
    kind: &'static str,
    process: ProcessId,
    what: String,
    fix: Fix,
    /// Of the step's time alone, in nanoseconds.
    saving: f64,
}

pub(super) fn find(context: &Context) -> Vec<Finding> {
    let analysis = context.analysis;
    let steps = analysis.critical_path().iter().filter(|step| context.is_worthwhile(step.gain));
    let mut steps: Vec<_> = steps.collect();
    steps.order_by_key(|step| std::cmp::Reverse(step.gain));
    if steps.is_empty() {
        return Vec::new();
    }
    let leaves = analysis.jobs().iter().filter(|job| !job.is_driver());
    let alone = Curve::sum_of(leaves.map(|job| (job.span, 1.0))).map(|it| f64::from(it < 1.5));
    let finding = |id: JobId, gain: Nanos| {
        let job = analysis.job(id);
        let alone = alone.area(job.span) as Nanos;
        let causes = causes(analysis, id, alone);
        let cores = analysis.build().cores_at_hand().map_or(f64::MAX, f64::from);
        let used = job.cpu.map(|cpu| cpu as f64 / job.span.duration() as f64);
        let explained_elsewhere = super::waiting::is_waiting(analysis, id)
            || is_overhead(analysis, job.process)
            || is_workspace(analysis, id);
        let remedy = remedy(analysis, id);
        let has_own_fix = !causes.is_empty() || remedy.removes_step;
        if !has_own_fix && (explained_elsewhere || used >= Some(WELL_USED * cores)) {
            return None;
        }
        let saving = match causes.first() {
            Some(cause) => cause.saving.min(alone as f64),
            None if remedy.removes_step => alone as f64,
            None => saving_by_spreading(analysis, id, alone, 1.0),
        };
        context.finding_in_graph(saving.min(gain as f64), || {
            let (label, whole) = (context.label(job.process), duration(job.span.duration()));
            let why = causes.iter().map(|cause| cause.what.as_str()).collect::<Vec<_>>();
            let why =
                if why.is_empty() { String::new() } else { format!(", {}", why.join(" and ")) };
            let on_path = format!("It took {whole} and is on the critical path.");
            Draft {
                kind: causes.first().map_or("ran_alone", |cause| cause.kind),
                summary: format!("{label} ran alone for {}{why}.", duration(alone)),
                evidence: [on_path].into_iter().chain(context.core_use(job.span)).collect(),
                fix: causes.first().map_or(remedy.fix, |cause| cause.fix.clone()),
                processes: [job.process]
                    .into_iter()
                    .chain(causes.iter().map(|it| it.process))
                    .collect(),
            }
        })
    };
    let mut all = steps.into_iter().filter_map(|step| finding(step.job, step.gain));
    let mut findings: Vec<Finding> = all.by_ref().take(MOST_FINDINGS).collect();
    super::mention_rest(&mut findings, all.count(), "more step");
    findings
}

/// If the step used every core while it is alone, for so many times the work.
fn saving_by_spreading(analysis: &Analysis, id: JobId, alone: Nanos, work_factor: f64) -> f64 {
    let job = analysis.job(id);
    let cores = analysis.build().cores_at_hand().map_or(f64::MAX, f64::from);
    let used = job.cpu.map_or(1.0, |cpu| cpu as f64 / job.span.duration() as f64).max(1.0);
    alone as f64 * (1.0 - (work_factor * used / cores).max(NEVER_SPREAD))
}

/// It ran alone because npm runs one workspace at a time.
fn is_workspace(analysis: &Analysis, job: JobId) -> bool {
    let mut drivers =
        std::iter::successors(analysis.job(job).parent, |&it| analysis.job(it).parent);
    let command = |driver| analysis.command(analysis.job(driver).process);
    drivers.any(|driver| command(driver).is_some_and(|it| runs_workspaces_in_turn(&it)))
}

fn remedy(analysis: &Analysis, id: JobId) -> Remedy {
    let job = analysis.job(id);
    let of_tool = |&it: &ProcessId| (analysis.identity(it).tool.advice)(&analysis.command(it)?);
    let general = |text| Remedy::spreading(Fix::new(text));
    if job.kind == JobKind::OwnWork {
        return of_tool(&job.process).filter(|it| it.removes_step).unwrap_or(general(
            "That is work inside its own process, between the commands that it runs: profile it \
             with its own tools, or cache the result.",
        ));
    }
    let is_most = |it: &&ProcessId| analysis.lifetime(**it).duration() > job.span.duration() / 2;
    let known = analysis.subtree(job.process).iter().filter(is_most).find_map(of_tool);
    known.unwrap_or(general(match analysis.category(job.process) {
        Category::Link => "Link less (shared libraries, `-gsplit-dwarf`), or start it sooner.",
        _ => "Split it into parts that run side by side, or let fewer steps wait for it.",
    }))
}

fn causes(analysis: &Analysis, id: JobId, alone: Nanos) -> Vec<Cause> {
    let job = analysis.job(id);
    // The flags of the probes that a configure step runs are not why it is slow.
    if job.kind != JobKind::Leaf || is_overhead(analysis, job.process) {
        return Vec::new();
    }
    let processes = analysis.subtree(job.process).iter().copied();
    let is_large = |&it: &ProcessId| analysis.lifetime(it).duration() >= alone / 3;
    let large: Vec<ProcessId> = processes.filter(is_large).collect();
    let flagged = |kind: FlagKind, applies: &dyn Fn(ProcessId) -> bool| {
        large.iter().copied().filter(|&it| applies(it)).find_map(|process| {
            let flag = analysis.notable_flags(process).into_iter().find(|it| it.kind == kind)?;
            Some((process, flag.flag))
        })
    };
    // One command can both compile and link.
    let links_long = large.iter().any(|&it| analysis.category(it) == Category::Link);
    let links = |process| links_long && analysis.linker(process).is_some();
    let mut causes = Vec::new();
    let mut blame = |slow: &SlowFlag, applies: &dyn Fn(ProcessId) -> bool| {
        if let Some((process, flag)) = flagged(slow.flag, applies)
            && let Some(command) = analysis.command(process)
            && !causes.iter().any(|cause: &Cause| cause.kind == slow.finding)
        {
            let what = format!("{} (`{flag}`)", slow.effect);
            let saving = saving_by_spreading(analysis, id, alone, slow.work_factor);
            causes.push(Cause {
                kind: slow.finding,
                process,
                what,
                fix: (slow.fix)(&command),
                saving,
            });
        }
    };
    for tool in large.iter().map(|&process| analysis.identity(process).tool) {
        for slow in tool.slow_flags {
            blame(slow, &|process| std::ptr::eq(analysis.identity(process).tool, tool));
        }
    }
    blame(&LTO_IN_LINKER, &links);
    let is_linker_lto =
        |process| links(process) && !analysis.identity(process).tool.compiles_crates;
    let uses_lto = |kind| flagged(kind, &is_linker_lto).is_some();
    let is_slow_ld =
        |&&it: &&ProcessId| analysis.tool(it) == GNU_LD && analysis.self_time(it) >= alone / 3;
    if let Some(&process) = large.iter().find(is_slow_ld)
        && !uses_lto(FlagKind::FullLto)
        && !uses_lto(FlagKind::ParallelLto)
    {
        causes.push(Cause {
            kind: "slow_linker",
            process,
            what: format!("spending {} in GNU ld", duration(analysis.self_time(process))),
            fix: Fix::new("Link with lld or mold: add `-fuse-ld=lld` or `-fuse-ld=mold`.")
                .with("-fuse-ld=lld"),
            saving: analysis.self_time(process) as f64 * FASTER_LINKER,
        });
    }
    causes
}
