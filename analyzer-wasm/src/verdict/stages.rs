//! The stages of a pipeline: where each ran, what it followed, and how long it was in the queue.

use crate::analysis::{Analysis, Cause};
use crate::model::{Machines, Nanos, ProcessId, seconds};
use crate::sorting::Sorting;
use crate::text::{counted, duration, duration_s, listed};
use crate::tools::file_name;
use serde::Serialize;

const STAGES_NAMED: usize = 4;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct StageRow {
    pub name: String,
    pub process: ProcessId,
    /// Counted from 1.
    pub machine: usize,
    pub cores: Option<u32>,
    pub cores_used: Option<f64>,
    pub start_s: f64,
    pub end_s: f64,
    /// From the end of the stage that it follows, or else from the pipeline's start.
    pub queued_s: f64,
    /// That stage, and the file that shows it.
    pub follows: Option<String>,
    /// It is in the chain of stages that ends with the last.
    pub is_on_path: bool,
}

/// By machine, and then by start.
pub(super) fn rows(analysis: &Analysis) -> Vec<StageRow> {
    let (build, stage_of) = (analysis.build(), analysis.build().stage_of_each());
    let (machines, mut rows, mut followed) = (Machines::of(&build.stages), Vec::new(), Vec::new());
    for (stage, machine) in build.stages.iter().zip(machines.of_stage) {
        let (span, wait) =
            (analysis.lifetime(stage.process), analysis.wait(analysis.job_of(stage.process)));
        let edge = wait.edge.map(|edge| analysis.edges()[edge]);
        let earlier = edge.map(|edge| stage_of[analysis.job(edge.from).process]);
        let follows = edge.zip(earlier).map(|(edge, earlier)| {
            let name = build.strings.text(build.stages[earlier].name);
            match edge.cause {
                Cause::File(path) => {
                    format!("{name}, for {}", file_name(&build.strings.text(path)))
                }
                _ => format!("{name}, by order"),
            }
        });
        let cpu_times = analysis.subtree(stage.process).iter().map(|&it| build.processes.cpu(it));
        let cpu = cpu_times.flatten().reduce(Nanos::saturating_add);
        followed.push(earlier);
        rows.push(StageRow {
            name: build.strings.text(stage.name).into_owned(),
            process: stage.process,
            machine: machine + 1,
            cores: stage.cores,
            cores_used: cpu.map(|cpu| cpu as f64 / span.duration().max(1) as f64),
            start_s: seconds(span.start),
            end_s: seconds(span.end),
            queued_s: seconds(span.start.saturating_sub(wait.ready)),
            follows,
            is_on_path: false,
        });
    }
    let mut next = (0..rows.len()).max_by_key(|&it| analysis.lifetime(rows[it].process).end);
    while let Some(stage) = next.filter(|&stage| !rows[stage].is_on_path) {
        rows[stage].is_on_path = true;
        next = followed[stage];
    }
    rows.order_by_key(|row| row.machine);
    rows
}

pub(super) fn sentence(analysis: &Analysis, rows: &[StageRow]) -> String {
    let mut path = Vec::from_iter(rows.iter().filter(|row| row.is_on_path));
    path.order_by_key(|row| row.process);
    let time = |row: &StageRow| row.end_s - row.start_s;
    let names = Vec::from_iter(path.iter().map(|row| format!("`{}`", row.name)));
    let queued_s: f64 = path.iter().map(|row| row.queued_s).sum();
    let longest = path.iter().max_by(|one, other| time(one).total_cmp(&time(other)));
    let advice = match longest.filter(|longest| time(longest) >= queued_s) {
        Some(row) => format!("Start with `{}`, which took {}.", row.name, duration_s(time(row))),
        None => "Start with the queue: join short stages, or add machines.".to_owned(),
    };
    format!(
        "Pipeline: {} on {} took {}. Its path runs through {}, with {} in the queue. {advice}",
        counted(rows.len(), "stage"),
        counted(rows.last().map_or(0, |row| row.machine), "machine"),
        duration(analysis.wall()),
        listed(&names, STAGES_NAMED),
        duration_s(queued_s),
    )
}
