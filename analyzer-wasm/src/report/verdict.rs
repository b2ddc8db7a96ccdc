//! The report's text on failures, and on where the core time went.

use super::Align::{Left, Right};
use super::Page;
use super::page::Part;
use crate::text::{counted, duration_s, printable, run_in, shortened};
use crate::verdict::{Failure, LedgerRow, StageRow};

const MOST_COMMAND_CHARS: usize = 300;
const LEAST_SHARE: f64 = 0.02;
const LEAST_SHARE_OF_REST: f64 = 0.005;
const MOST_WORK_PARTS: usize = 3;
const MOST_IDLE_PARTS: usize = 2;

pub(super) fn write_failures(page: &mut dyn Page, failures: &[Failure], most: usize) {
    for failure in failures.iter().take(most) {
        // The verdict has said as much of a single one.
        if failures.len() > 1 {
            page.paragraph("  - ", &format!("`{}` {}", failure.label, failure.ending));
        }
        if let Some(command) = &failure.command {
            let line = run_in(failure.cwd.as_deref(), command);
            page.code("    ", &shortened(&printable(&line), MOST_COMMAND_CHARS));
        }
    }
    if failures.len() > most {
        page.aside("  ", &format!("and {}", counted(failures.len() - most, "more failure")));
    }
}

/// The small rows of each half are shown as one.
pub(super) fn write_ledger_bar(page: &mut dyn Page, ledger: &[LedgerRow]) {
    let whole: f64 = ledger.iter().map(|row| row.core_s).sum();
    let mut parts = Vec::new();
    for rows in ledger.chunk_by(|one, other| one.action.is_some() == other.action.is_some()) {
        let is_idle = rows[0].action.is_none();
        let mut rest = Part {
            title: if is_idle { "idle otherwise" } else { "other work" },
            share: 0.0,
            is_idle,
        };
        for (index, row) in rows.iter().enumerate() {
            let share = row.core_s / whole;
            match share >= LEAST_SHARE
                && index < if is_idle { MOST_IDLE_PARTS } else { MOST_WORK_PARTS }
            {
                true => parts.push(Part { title: row.title, share, is_idle }),
                false => rest.share += share,
            }
        }
        parts.extend((rest.share >= LEAST_SHARE_OF_REST).then_some(rest));
    }
    if !parts.is_empty() {
        page.bar(&parts);
    }
}

pub(super) fn write_stages(page: &mut dyn Page, stages: &[StageRow]) {
    if stages.is_empty() {
        return;
    }
    page.heading("Stages, by machine");
    let row = |stage: &StageRow| {
        let cores = stage.cores_used.zip(stage.cores);
        vec![
            stage.machine.to_string(),
            if stage.is_on_path { "*" } else { "" }.to_owned(),
            stage.name.clone(),
            duration_s(stage.queued_s),
            duration_s(stage.start_s),
            duration_s(stage.end_s - stage.start_s),
            cores.map_or(String::new(), |(used, cores)| format!("{used:.1} of {cores}")),
            stage.follows.clone().unwrap_or_default(),
        ]
    };
    let columns = [
        ("Machine", Right),
        ("", Right),
        ("Stage", Left),
        ("Queued", Right),
        ("Start", Right),
        ("Time", Right),
        ("Cores", Right),
        ("Follows", Left),
    ];
    page.table(&columns, &Vec::from_iter(stages.iter().map(row)));
    page.aside("  ", "*: on the path. Queued: from the end of what it follows to its start.");
}
