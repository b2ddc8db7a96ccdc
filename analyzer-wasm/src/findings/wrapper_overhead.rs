//! A script around each compile or link, or a message before it, that costs little each time and
//! much in all.

use super::{Context, Draft, Finding, Relief};
use crate::analysis::{Analysis, Category, JobId, JobKind};
use crate::model::{Column, Nanos, ProcessId};
use crate::text::{counted, duration, percent};
use crate::tools::Role;
use crate::tools::fixes::overhead::{CMAKE_MESSAGES, without_wrapper};
use std::collections::BTreeMap;

/// With fewer runs it is a step of the build like any other.
const LEAST_RUNS: usize = 8;

pub(super) fn find(context: &Context) -> Vec<Finding> {
    let analysis = context.analysis;
    let mut by_name = BTreeMap::<String, Vec<Relief>>::new();
    let mut add = |name: &str, relief| match by_name.get_mut(name) {
        Some(runs) => runs.push(relief),
        None => _ = by_name.insert(name.to_owned(), vec![relief]),
    };
    let mut is_probe = Column::<JobId, bool>::default();
    for job in analysis.jobs().iter() {
        let configures = analysis.identity(job.process).role == Role::Configure;
        let id = is_probe.push(configures || job.parent.is_some_and(|driver| is_probe[driver]));
        if job.kind != JobKind::Leaf || is_probe[id] {
            continue;
        }
        if analysis.plain_label(job.process) == "cmake cmake_echo_color" {
            add(CMAKE_MESSAGES, (job.process, context.work(job.process)));
        } else if let Some((wrapper, name, cost)) = wrapper_in(context, job.process) {
            add(&name, (wrapper, cost));
        }
    }
    by_name.retain(|_, runs| runs.len() >= LEAST_RUNS);
    by_name.iter().filter_map(|(name, runs)| finding(context, name, runs)).collect()
}

fn is_real_tool(analysis: &Analysis, process: ProcessId) -> bool {
    let builds = matches!(
        analysis.category(process),
        Category::Compile | Category::Link | Category::Archive
    );
    builds && !analysis.is_stand_in(process)
}

/// The outermost wrapper of a job, its name, and all that it took besides the tools that it ran.
fn wrapper_in(context: &Context, top: ProcessId) -> Option<(ProcessId, String, f64)> {
    let analysis = context.analysis;
    let mut processes = analysis.subtree(top);
    // A recipe's own shell is no wrapper.
    while let [first, rest @ ..] = processes
        && !is_real_tool(analysis, *first)
        && (analysis.identity(*first).role == Role::Recipe || analysis.children(*first).is_empty())
    {
        processes = rest;
    }
    let wrapper = *processes.first()?;
    if is_real_tool(analysis, wrapper) {
        return before_exec(context, wrapper);
    }
    let (mut cost, mut wrapped) = (0.0, None);
    let mut beneath = analysis.subtree(wrapper);
    while let Some(&process) = beneath.first() {
        if is_real_tool(analysis, process) {
            wrapped = wrapped.or(passes_arguments(analysis, wrapper, process).then_some(process));
            beneath = &beneath[analysis.subtree(process).len()..];
        } else {
            cost += context.own_work(process);
            beneath = &beneath[1..];
        }
    }
    wrapped.map(|_| (wrapper, name_of(analysis, wrapper), cost))
}

/// `sh wrap.sh` is called for its script.
fn name_of(analysis: &Analysis, wrapper: ProcessId) -> String {
    let tool = analysis.identity(wrapper).tool;
    let runs_script = tool.is_interpreter || tool.role == Role::Script;
    let command = analysis.command(wrapper).filter(|_| runs_script);
    let script = command.as_ref().and_then(|command| command.operands().next());
    script.map_or(analysis.tool(wrapper), crate::tools::file_name).to_owned()
}

/// A script that makes a source and then compiles it is no wrapper: it does work of its own.
fn passes_arguments(analysis: &Analysis, wrapper: ProcessId, tool: ProcessId) -> bool {
    let execs = &analysis.build().processes.execs;
    let (Some(given), Some(passed)) = (execs[wrapper].last(), execs[tool].first()) else {
        return false;
    };
    let is_flag = |word| analysis.build().strings.bytes(word).starts_with(b"-");
    passed.argv.iter().skip(1).take(16).any(|&word| is_flag(word) && given.argv.contains(&word))
}

/// A wrapper that ends in `exec` is the same process as its tool, so only its time tells its cost.
fn before_exec(context: &Context, process: ProcessId) -> Option<(ProcessId, String, f64)> {
    let build = context.analysis.build();
    let [.., script, tool] = &build.processes.execs[process][..] else { return None };
    let name = build
        .strings
        .text(*script.argv.first().filter(|_| !script.extras().interpreter.is_empty())?);
    let cost = (tool.start.saturating_sub(script.start) as f64).min(context.work(process));
    Some((process, crate::tools::file_name(&name).to_owned(), cost))
}

fn finding(context: &Context, name: &str, runs: &[Relief]) -> Option<Finding> {
    context.finding(context.saving_from(runs), || {
        let total: f64 = runs.iter().map(|run| run.1).sum();
        let all_work: f64 = context.analysis.roots().iter().map(|&root| context.work(root)).sum();
        let each = duration((total / runs.len() as f64) as Nanos);
        Draft {
            kind: "wrapper_overhead",
            summary: format!(
                "`{name}` itself took {} of CPU time, {} of the build's.",
                duration(total as Nanos),
                percent(total, all_work)
            ),
            evidence: vec![format!(
                "{}, at {each} each, besides any tool that it ran.",
                counted(runs.len(), "run")
            )],
            fix: without_wrapper(name),
            processes: runs.iter().map(|run| run.0).collect(),
        }
    })
}
