//! The rows of compiler phases that hang beneath a process.

use super::rows::{Bar, Content};
use crate::analysis::Span;
use crate::model::{Build, Id, Nanos, Phase, PhaseId, ProcessId};
use crate::sorting::Sorting;
use foldhash::HashMap;
use std::cmp::Reverse;
use std::ops::Range;

/// These span a tool's whole run, so a summary shows what is inside them.
const ENVELOPES: [&[u8]; 3] = [b"ExecuteCompiler", b"ExecuteLinker", b"Link"];

pub fn span_of(phase: &Phase) -> Option<Span> {
    phase.start().map(|start| Span { start, end: start + phase.duration })
}

struct Traced {
    /// Indexes of phases, in order of their starts.
    threads: Vec<Range<usize>>,
    summary: Vec<PhaseId>,
    first_total: Option<PhaseId>,
}

/// The processes that have phases.
pub struct PhaseRows(HashMap<ProcessId, Traced>);

impl PhaseRows {
    pub fn new(build: &Build) -> Self {
        let mut traced = HashMap::<ProcessId, Traced>::default();
        let key = |phase: &Phase| (phase.process, phase.thread, phase.start().is_some());
        let mut from = 0;
        for phases in build.phases.chunk_by(|a, b| key(a) == key(b)) {
            let empty = || Traced { threads: Vec::new(), summary: Vec::new(), first_total: None };
            let process = traced.entry(phases[0].process).or_insert_with(empty);
            match phases[0].start() {
                Some(_) => process.threads.push(from..from + phases.len()),
                None => process.first_total = process.first_total.or(Some(Id::from_index(from))),
            }
            from += phases.len();
        }
        for process in traced.values_mut() {
            let first = |thread: &Range<usize>| build.phases[PhaseId::from_index(thread.start)];
            process.threads.order_by_key(|it| (first(it).start(), Reverse(first(it).duration)));
            process.summary = summarise(build, &process.threads);
        }
        Self(traced)
    }

    pub fn has_phases(&self, process: ProcessId) -> bool {
        self.0.contains_key(&process)
    }

    pub fn thread_count(&self, process: ProcessId) -> usize {
        self.0.get(&process).map_or(0, |traced| traced.threads.len())
    }

    /// Bars whose rows count from 0.
    pub fn bars(&self, build: &Build, process: ProcessId, is_expanded: bool) -> Vec<Bar> {
        let Some(traced) = self.0.get(&process) else { return Vec::new() };
        let bar = |row, span, content| Bar { row, height: 1, span, content };
        let (mut bars, mut row) = (Vec::new(), 0);
        if is_expanded {
            for thread in &traced.threads {
                let (heading, mut open) = (bars.len(), Vec::<Nanos>::new());
                for (id, span) in timed(build, thread) {
                    if bars.len() == heading {
                        bars.push(bar(row, span, Content::Thread(id)));
                    }
                    while open.pop_if(|end| *end <= span.start).is_some() {}
                    open.push(span.end);
                    bars.push(bar(row + open.len() as u32, span, Content::Phase(id)));
                    let heading = &mut bars[heading];
                    heading.span.end = heading.span.end.max(span.end);
                    heading.height = heading.height.max(open.len() as u32 + 1);
                }
                row += bars[heading].height;
            }
        } else if !traced.summary.is_empty() {
            let summary = |&id| Some(bar(0, span_of(&build.phases[id])?, Content::Summary(id)));
            bars.extend(traced.summary.iter().filter_map(summary));
            row = 1;
        }
        let (start, end) = (build.processes.start[process], build.processes.end[process]);
        bars.extend(
            traced.first_total.map(|id| bar(row, Span { start, end }, Content::Totals(id))),
        );
        bars
    }
}

fn timed(build: &Build, thread: &Range<usize>) -> impl Iterator<Item = (PhaseId, Span)> {
    let ids = thread.clone().map(PhaseId::from_index);
    ids.filter_map(|id| Some((id, span_of(&build.phases[id])?)))
}

/// The outermost phases of the thread that was at work for longest.
fn summarise(build: &Build, threads: &[Range<usize>]) -> Vec<PhaseId> {
    let outermost = |thread: &Range<usize>, skipped: &[&[u8]]| {
        let mut free_from = 0;
        let phases = timed(build, thread).filter(|&(id, span)| {
            let name = build.strings.bytes(build.phases[id].name);
            let is_kept = span.start >= free_from && !skipped.contains(&name);
            free_from = if is_kept { span.end } else { free_from };
            is_kept
        });
        phases.map(|(id, _)| id).collect::<Vec<_>>()
    };
    let busy = |thread: &&Range<usize>| -> Nanos {
        outermost(thread, &[]).iter().map(|&id| build.phases[id].duration).sum()
    };
    let Some(main) = threads.iter().rev().max_by_key(busy) else { return Vec::new() };
    Some(outermost(main, &ENVELOPES))
        .filter(|it| !it.is_empty())
        .unwrap_or_else(|| outermost(main, &[]))
}
