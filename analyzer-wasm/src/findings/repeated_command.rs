//! One command run many times on the same input.

use super::{Context, Draft, Finding};
use crate::analysis::{Analysis, Category};
use crate::model::{FileOp, Nanos, ProcessId, StrId, read_digest};
use crate::sorting::Sorting;
use crate::text::{duration, shell_line, shortened};
use crate::tools::Fix;
use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};
use std::hash::BuildHasher;

const MOST_FINDINGS: usize = 3;
/// Deeper commands are left to the totals, which keeps the cost linear in any tree.
const MOST_CANDIDATES: usize = 32;
const MOST_COMMAND_CHARS: usize = 200;

pub(super) fn find(context: &Context) -> Vec<Finding> {
    let analysis = context.analysis;
    let processes = &analysis.build().processes;
    let mut by_command = HashMap::<(&[StrId], StrId), Vec<ProcessId>>::default();
    for process in processes.ids() {
        let waits = matches!(analysis.category(process), Category::Wait);
        if let Some(exec) = processes.execs[process].first().filter(|_| !waits) {
            let runs = by_command.entry((&exec.argv, exec.cwd)).or_default();
            if runs.last().is_none_or(|&last| !analysis.is_within(process, last)) {
                runs.push(process);
            }
        }
    }
    let total = |runs: &[ProcessId]| runs.iter().map(|&it| processes.duration(it)).sum::<Nanos>();
    let mut candidates: Vec<Vec<ProcessId>> = by_command.into_values().collect();
    candidates.retain(|runs| runs.len() > 1 && context.is_worthwhile(total(&runs[1..])));
    candidates.order_by_costly_key(|runs| (std::cmp::Reverse(total(runs)), runs[0]));
    let unexamined = candidates.len().saturating_sub(MOST_CANDIDATES);
    candidates.truncate(MOST_CANDIDATES);

    let (mut findings, mut reported) = (Vec::new(), HashSet::default());
    for mut runs in candidates {
        runs.retain(|run| !reported.contains(run) && !is_in_pipeline(analysis, *run));
        let mut by_input = HashMap::<u64, Vec<ProcessId>>::default();
        runs.iter().for_each(|&run| by_input.entry(input_of(analysis, run)).or_default().push(run));
        let Some(runs) = by_input.into_values().max_by_key(|runs| (total(runs), runs[0])) else {
            continue;
        };
        let saving: Nanos = runs[1..].iter().map(|&run| context.weight(run)).sum();
        if let Some(finding) = context.finding(saving as f64, || draft(context, &runs)) {
            reported.extend(runs.iter().flat_map(|&run| analysis.subtree(run)).copied());
            findings.push(finding);
        }
    }
    let rest = unexamined + findings.len().saturating_sub(MOST_FINDINGS);
    findings.truncate(MOST_FINDINGS);
    super::mention_rest(&mut findings, rest, "more command");
    findings
}

fn draft(context: &Context, runs: &[ProcessId]) -> Draft {
    let (analysis, processes) = (context.analysis, &context.analysis.build().processes);
    let total = runs.iter().map(|&run| processes.duration(run)).sum();
    let command = shell_line(&analysis.words(&processes.execs[runs[0]][0].argv));
    let mut evidence = vec![format!("Command: {}", shortened(&command, MOST_COMMAND_CHARS))];
    let next_step = "Run it once and keep the result".to_owned();
    let advice = processes.parent[runs[0]].and_then(|it| analysis.identity(it).tool.repeat_advice);
    if analysis.build().meta.file_events {
        evidence.push("Every run had the same folder and read the same files.".to_owned());
    }
    Draft {
        kind: "repeated_command",
        summary: format!(
            "The same command, {}, ran {} times and took {} in all.",
            context.label(runs[0]),
            runs.len(),
            duration(total)
        ),
        evidence,
        fix: Fix::new(match advice {
            Some(advice) => format!("{next_step}; {advice}."),
            None => next_step + ".",
        }),
        processes: runs.to_vec(),
    }
}

/// What comes through a pipe is unknown, so it may differ from run to run.
fn is_in_pipeline(analysis: &Analysis, process: ProcessId) -> bool {
    let Some(parent) = analysis.build().processes.parent[process] else { return false };
    if analysis.job_of(parent) != analysis.job_of(process) {
        return analysis.job(analysis.job_of(process)).process != process;
    }
    let (siblings, start) = (analysis.children(parent), analysis.lifetime(process).start);
    let earlier = &siblings[..siblings.partition_point(|&it| analysis.lifetime(it).start < start)];
    earlier.last().is_some_and(|&previous| analysis.lifetime(previous).end > start)
}

/// A digest of the content that a run read, other than its own temporary files.
fn input_of(analysis: &Analysis, run: ProcessId) -> u64 {
    let build = analysis.build();
    let mut digest = 0u64;
    for &process in analysis.subtree(run) {
        digest = digest.wrapping_add(*build.omitted_reads.get(process.0 as usize).unwrap_or(&0));
        for &id in analysis.events_of_process(process) {
            let event = build.files.get(id);
            let content = match analysis.producer(id) {
                _ if !matches!(event.op, FileOp::Read | FileOp::Stdin | FileOp::Exec) => continue,
                None => read_digest(build.strings.bytes(event.path)),
                Some(write) if analysis.is_within(build.files.process[write], run) => continue,
                Some(write) => FixedState::default().hash_one((event.path, write)),
            };
            digest = digest.wrapping_add(content);
        }
    }
    digest
}
