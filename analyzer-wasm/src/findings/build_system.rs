//! Time in the build system itself, which is all of a build that has nothing to do.

use super::{Context, Draft, Finding};
use crate::analysis::{Analysis, Category, Span};
use crate::model::{Column, Nanos, ProcessId};
use crate::sorting::Sorting;
use crate::text::{counted, duration};
use crate::tools::{Fix, Role};

const EXAMPLES: usize = 3;
/// With less of a core than this, a driver was waiting, which is another finding.
const WORKING_FROM: f64 = 0.1;

/// A build system that compiles in its own process, as Gradle does, is not overhead.
pub(super) fn is_overhead(analysis: &Analysis, process: ProcessId) -> bool {
    match analysis.identity(process).role {
        Role::Scheduler | Role::Configure => true,
        Role::Unknown => analysis.job(analysis.job_of(process)).is_driver(),
        _ => false,
    }
}

pub(super) fn find(context: &Context) -> Vec<Finding> {
    let analysis = context.analysis;
    let processes = &analysis.build().processes;
    let mut configuring = Column::<ProcessId, Option<ProcessId>>::default();
    let mut costs = Column::<ProcessId, Nanos>::filled(0, processes.count());
    for process in processes.ids() {
        let above = processes.parent[process].and_then(|parent| configuring[parent]);
        let configures = analysis.identity(process).role == Role::Configure;
        configuring.push(above.or(configures.then_some(process)));
        let own = analysis.self_time(process) as f64;
        let works = processes.cpu(process).is_none_or(|cpu| cpu as f64 >= WORKING_FROM * own);
        // A compiler that a configure step probes is part of configuring.
        match configuring[process] {
            Some(step) if works => costs[step] += analysis.weighted_time(process),
            None if works && is_overhead(analysis, process) => {
                costs[process] += unaccompanied_time(analysis, process);
            }
            _ => {}
        }
    }
    for step in super::configure::steps(analysis) {
        costs[step.process] = 0;
    }
    let total: Nanos = costs.iter().sum();
    let finding = context.finding(total as f64, || {
        let mut costly: Vec<ProcessId> = costs.ids().filter(|&it| costs[it] > 0).collect();
        costly.order_by_key(|&process| std::cmp::Reverse(costs[process]));
        let builds = |it| {
            configuring[it].is_none()
                && matches!(analysis.category(it), Category::Compile | Category::Link)
        };
        let share = 100.0 * total as f64 / analysis.wall() as f64;
        // A tool's own trace does not show what it compiles within itself.
        let is_a_program = !processes.execs[costly[0]].is_empty();
        let did_nothing = share > 50.0 && is_a_program && !processes.ids().any(builds);
        let example =
            |&it: &ProcessId| format!("{} took {}.", context.label(it), duration(costs[it]));
        let mut evidence: Vec<String> = costly.iter().take(EXAMPLES).map(example).collect();
        if costly.len() > EXAMPLES {
            evidence.push(format!("There were {} in all.", counted(costly.len(), "such process")));
        }
        Draft {
            kind: "build_system",
            summary: format!(
                "The build system itself took {} ({share:.0}%), most of all {}{}.",
                duration(total),
                context.label(costly[0]),
                if did_nothing { ", and nothing was compiled" } else { "" },
            ),
            evidence,
            fix: Fix::new(advice(analysis, costly[0])),
            processes: costly,
        }
    });
    finding.into_iter().collect()
}

/// Its share of the wall time, if it ran while no job of its own did.
fn unaccompanied_time(analysis: &Analysis, driver: ProcessId) -> Nanos {
    let cores = analysis.build().cores_at_hand().map_or(f64::MAX, f64::from);
    let weighted = analysis.weighted_time(driver);
    // On a crowded machine a driver is slow because it waits for a core.
    let is_crowded = |span: &Span| analysis.concurrency().mean(*span) > cores;
    match analysis.build().processes.cpu(driver) {
        Some(cpu) if analysis.self_spans(driver).iter().any(is_crowded) => weighted.min(cpu),
        _ => weighted,
    }
}

fn advice(analysis: &Analysis, process: ProcessId) -> &'static str {
    let identity = analysis.identity(process);
    if identity.role == Role::Configure {
        return "Keep the configured folder between builds, or cache the results of its checks.";
    }
    let general = "Build only the targets that you need, so that it has less to load and check.";
    identity.tool.overhead_advice.unwrap_or(general)
}
