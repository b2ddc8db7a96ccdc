//! A declared order that no file needs, and that keeps cores idle.

mod recipes;
mod unseen;

use super::{Context, Draft, Finding};
use crate::analysis::{Analysis, Cause, Change, Dependency, DependencyId, JobId, Scenario};
use crate::model::{Nanos, StrId};
use crate::sorting::largest_first;
use crate::text::{counted, duration, listed};
use crate::tools::fixes::order::drop_order;
use unseen::UnseenNeeds;

const EXAMPLES: usize = 3;
const NAMES: usize = 2;
/// If one prerequisite brings this share of the gain, the finding is about it alone.
const MOST_OF_GAIN: f64 = 0.8;

/// An edge that held its job back.
struct Delay {
    edge: Dependency,
    target: StrId,
    input: StrId,
    time: Nanos,
}

pub(super) fn find(context: &Context) -> Vec<Finding> {
    let (analysis, cores) = (context.analysis, context.analysis.build().cores_at_hand());
    let busy_time =
        analysis.cpu().zip(cores).map_or(0, |(cpu, cores)| cpu / u64::from(cores.max(1)));
    let has_idle_cores = context.is_worthwhile(analysis.wall().saturating_sub(busy_time));
    Vec::from_iter(has_idle_cores.then(|| on_machine(context, &Scenario::default())).flatten())
}

pub(super) fn on_machine(context: &Context, machine: &Scenario) -> Option<Finding> {
    let analysis = context.analysis;
    let mut edges =
        Vec::from_iter(analysis.edges().ids().filter(|&id| declared(analysis, id).is_some()));
    if edges.is_empty() || !analysis.build().meta.file_events {
        return None;
    }
    let wall_s = analysis.predict_wall(machine);
    let saving_without = |edges: &[DependencyId]| {
        let changes = vec![Change::WithoutEdges(edges.to_vec())];
        1e9 * (wall_s - analysis.predict_wall(&Scenario { changes, ..*machine }))
    };
    if saving_without(&edges) < context.threshold {
        return None;
    }
    let mut unseen = UnseenNeeds::new(analysis);
    edges.retain(|&id| !unseen.may_explain(&analysis.edges()[id]));
    let mut delays = delays(analysis, &edges);
    let input = delays.first()?.input;
    let mut saving = saving_without(&edges);

    // A generator's orders all go with one setting.
    if !context.analysis.system(delays[0].edge.to).is_cmake()
        && delays.iter().any(|it| it.input != input)
    {
        edges.retain(|&id| declared(analysis, id).is_some_and(|it| it.1 == input));
        let of_one = saving_without(&edges);
        if of_one >= MOST_OF_GAIN * saving {
            delays.retain(|delay| delay.input == input);
            saving = of_one;
        }
    }
    context.finding_in_graph(saving, || draft(context, &delays))
}

/// The target and the prerequisite of a rule.
fn declared(analysis: &Analysis, edge: DependencyId) -> Option<(StrId, StrId)> {
    match analysis.edges()[edge].cause {
        Cause::Declared { target, input, .. } => Some((target, input)),
        _ => None,
    }
}

/// For each job that these edges held back, the last of them. Those that matter most come first.
fn delays(analysis: &Analysis, needless: &[DependencyId]) -> Vec<Delay> {
    let edges = analysis.edges();
    let mut delays = Vec::new();
    for of_job in needless.chunk_by(|&one, &other| edges[one].to == edges[other].to) {
        let Some(&last) = of_job.iter().max_by_key(|&&id| edges[id].ready) else { continue };
        let (edge, Some((target, input))) = (edges[last], declared(analysis, last)) else {
            continue;
        };
        let is_needed = |it: &&Dependency| !matches!(it.cause, Cause::Declared { .. });
        let needed_at = analysis.edges_in(edge.to).filter(is_needed).map(|it| it.ready).max();
        let driver_start = analysis.job(edge.to).parent.map_or(0, |it| analysis.job(it).span.start);
        let time = edge.ready.saturating_sub(needed_at.unwrap_or(0).max(driver_start));
        delays.extend((time > 0).then_some(Delay { edge, target, input, time }));
    }
    largest_first(&mut delays, |delay| delay.time as f64 - analysis.slack(delay.edge.to) as f64);
    delays
}

fn draft(context: &Context, delays: &[Delay]) -> Draft {
    let (analysis, first) = (context.analysis, &delays[0]);
    let name = |name| analysis.short_path(name);
    let label = |job: JobId| context.label(analysis.job(job).process);
    let example = |delay: &Delay| {
        format!(
            "{} waited up to {}: {}.",
            label(delay.edge.to),
            duration(delay.time),
            analysis.explain(delay.edge.cause)
        )
    };
    let mut evidence = Vec::from_iter(delays.iter().take(EXAMPLES).map(example));
    let mut readers = Vec::from_iter(
        made_by(analysis, first.edge.from).filter(|it| !it.is_inferred()).map(|it| label(it.to)),
    );
    readers.dedup();
    if !readers.is_empty() {
        evidence.push(format!(
            "{} must still wait for it, to read what it makes.",
            listed(&readers, NAMES)
        ));
    }
    let others = match delays.len() - 1 {
        0 => String::new(),
        more => format!(" The same holds for {}.", counted(more, "other job")),
    };
    let reads = match analysis.job(first.edge.to).is_driver() {
        true => "most of its jobs read nothing that this makes",
        false => "reads nothing that this makes",
    };
    let place = analysis.duty(first.edge.to).and_then(|(book, duty)| {
        let rule = book.rule(duty.rule?);
        Some(format!("{}:{}", name(book.name(rule.written_in?)), rule.line))
    });
    let jobs = delays.iter().flat_map(|delay| [delay.edge.to, delay.edge.from]);
    Draft {
        kind: "needless_order",
        summary: format!(
            "`{}` waits for `{}`, but {reads}.{others}",
            name(first.target),
            name(first.input)
        ),
        evidence,
        fix: drop_order(
            context.analysis.system(first.edge.to),
            &name(first.target),
            &name(first.input),
            place,
        ),
        processes: jobs.map(|job| analysis.job(job).process).collect(),
    }
}

/// The edges from a job, or from a driver's jobs to those outside it.
fn made_by(analysis: &Analysis, maker: JobId) -> impl Iterator<Item = &Dependency> {
    let is_inside = move |job: JobId| {
        analysis.is_within(analysis.job(job).process, analysis.job(maker).process)
    };
    analysis.edges().iter().filter(move |edge| is_inside(edge.from) && !is_inside(edge.to))
}
