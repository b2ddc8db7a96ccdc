//! The order that make and Ninja were told to keep.

mod gates;
mod rules;

use super::{Cause, Dependencies};
use crate::analysis::structure::{JobId, Structure, job_with};
use crate::model::{Duty, Nanos, ProcessId, Rulebook};
use crate::sorting::Sorting;
use foldhash::HashMap;
use gates::{Gate, Gates};
use rules::{RuleId, Rules};

/// A tool finishes each of these before it starts anything of the next.
#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    None,
    /// One `$(shell)` call, while make reads its Makefiles.
    Parsing(JobId),
    /// The Makefiles or the manifest are brought up to date.
    Preliminary,
    Goals,
}

/// How far one tool has come, over all its rulebooks.
#[derive(Default)]
struct Progress {
    stage: Stage,
    stage_start: Nanos,
    in_stage: Vec<Gate>,
    /// All of the stage before.
    barrier: Option<(Gate, Cause)>,
}

pub(super) fn add(structure: Structure, found: &mut Dependencies) {
    let mut gates = Gates::new(structure, found);
    let mut tools = HashMap::<ProcessId, Progress>::default();
    for book in &structure.build.rulebooks {
        let mut tasks = Vec::new();
        for duty in &book.duties {
            tasks.extend(job_with(duty, book, structure.jobs).map(|job| (job, duty)));
        }
        tasks.order_by_key(|&(job, _)| (structure.span(job).start, job));
        let progress = tools.entry(book.process).or_default();
        add_book(book, &tasks, progress, &mut gates);
        progress.enter(Stage::None, 0, &mut gates);
    }
}

fn add_book(book: &Rulebook, tasks: &[(JobId, &Duty)], progress: &mut Progress, gates: &mut Gates) {
    let structure = gates.structure;
    let mut last_lines = vec![None; book.rules.len()];
    for &(job, duty) in tasks {
        if let Some(rule) = duty.rule {
            last_lines[rule as usize] = Some(job);
        }
    }
    let rules = Rules::new(book, &last_lines, gates);
    let holds = rules.holds(gates);

    let mut lines_so_far = vec![None; book.rules.len()];
    let (mut previous_line, mut calls) = (None, Vec::new());
    for &(job, duty) in tasks {
        let stage = match duty.rule {
            None if previous_line.is_none() => Stage::Parsing(job),
            _ if duty.is_preliminary => Stage::Preliminary,
            _ => Stage::Goals,
        };
        progress.enter(stage, structure.span(job).start, gates);
        progress.in_stage.push(gates.after(job));
        let Some(rule) = duty.rule else {
            match stage {
                Stage::Parsing(_) => progress.hold(job, 0, gates),
                _ => calls.push(job),
            }
            continue;
        };
        if let Some(line) = lines_so_far[rule as usize].replace(job) {
            gates.found.add_if_obeyed(structure, line, job, Cause::Recipe(book.target(rule)));
        } else {
            // Make expands a whole recipe just before its first line, so the calls were for this one.
            for &waiter in calls.first().into_iter().chain([&job]) {
                let inputs_made_at = hold_for_inputs(waiter, rule, book, &rules, gates);
                if let Some(hold) = holds[RuleId(rule)] {
                    gates.hold(waiter, hold.gate, Cause::Wait(book.target(hold.by)));
                }
                progress.hold(waiter, inputs_made_at, gates);
            }
            calls.push(job);
            for &[call, next] in calls.array_windows() {
                gates.found.add_if_obeyed(structure, call, next, Cause::ShellCall);
            }
            calls.clear();
        }
        if let Some(line) = previous_line.replace(job).filter(|_| book.is_serial) {
            gates.found.add_if_obeyed(structure, line, job, Cause::NotParallel);
        }
    }
    // These were for recipes that came to nothing, such as `all: ; $(shell ...)`.
    if let Some(line) = previous_line {
        for call in calls {
            gates.found.add_if_obeyed(structure, line, call, Cause::ShellCall);
        }
    }
}

/// Returns when the last of them was made.
fn hold_for_inputs(
    job: JobId,
    rule: u32,
    book: &Rulebook,
    rules: &Rules,
    gates: &mut Gates,
) -> Nanos {
    let (target, mut made_at) = (book.target(rule), 0);
    for input in book.rule(rule).each_input() {
        let gate = rules.gate_of(input.name);
        let (kind, input) = (input.kind, book.name(input.name));
        gates.hold(job, gate, Cause::Declared { kind, target, input, is_last_of_many: false });
        made_at = made_at.max(gates.opened_at(gate));
    }
    made_at
}

impl Progress {
    fn enter(&mut self, stage: Stage, time: Nanos, gates: &mut Gates) {
        if stage == self.stage {
            return;
        }
        if !self.in_stage.is_empty() {
            let was_parsing = matches!(self.stage, Stage::Parsing(_));
            let cause = if was_parsing { Cause::ShellCall } else { Cause::Rules };
            self.barrier = Some((gates.after_all(&self.in_stage), cause));
            self.in_stage.clear();
        }
        (self.stage, self.stage_start) = (stage, time);
    }

    /// A job that waits for another of its stage is held by the barrier already.
    fn hold(&self, job: JobId, inputs_made_at: Nanos, gates: &mut Gates) {
        if let Some((gate, cause)) = self.barrier.filter(|_| inputs_made_at <= self.stage_start) {
            gates.hold(job, gate, cause);
        }
    }
}
