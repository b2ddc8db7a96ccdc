//! Where every core second went: work by kind of action, and idleness by cause.

use super::occupancy::{Idleness, Occupancy};
use crate::analysis::{Analysis, Category, WaitKind};
use crate::model::{Column, ProcessId};
use crate::tools::Role;
use serde::Serialize;

const LEAST_CORE_S: f64 = 1e-8;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LedgerRow {
    pub name: &'static str,
    /// The same in words.
    pub title: &'static str,
    pub core_s: f64,
    /// Null if the cores were idle.
    pub action: Option<Category>,
    #[serde(skip)]
    idleness: Option<Idleness>,
}

/// What each process's own CPU time counts as.
pub(super) fn actions(analysis: &Analysis) -> Column<ProcessId, Category> {
    let processes = &analysis.build().processes;
    let (mut actions, mut configures) = (Column::default(), Column::<ProcessId, bool>::default());
    for process in processes.ids() {
        let is_probe = processes.parent[process].is_some_and(|parent| configures[parent]);
        configures.push(is_probe || analysis.identity(process).role == Role::Configure);
        actions.push(match analysis.category(process) {
            _ if configures[process] => Category::BuildSystem,
            _ if analysis.is_stand_in(process) => Category::Script,
            category => category,
        });
    }
    actions
}

/// The work first, and the largest first within each half.
pub(super) fn rows(
    analysis: &Analysis,
    actions: &Column<ProcessId, Category>,
    occupancy: &Occupancy,
) -> Vec<LedgerRow> {
    let mut work = [0.0; Category::ALL.len()];
    for process in actions.ids() {
        work[actions[process] as usize] += analysis.cpu_within(process, None).unwrap_or(0.0);
    }
    // A build may use more than its share of cores for a while, where that is a quota.
    let all_work = work.iter().sum::<f64>();
    let work_scale = (occupancy.core_time / all_work).min(1.0);
    let idle_scale = (occupancy.core_time - all_work).max(0.0) / occupancy.idle.iter().sum::<f64>();

    let mut rows = Vec::new();
    for action in Category::ALL {
        let (name, title) = (action.name(), title(action));
        let core_s = work[action as usize] * work_scale / 1e9;
        rows.push(LedgerRow { name, title, core_s, action: Some(action), idleness: None });
    }
    for cause in Idleness::ALL {
        let (name, title) = cause.names();
        let core_s = occupancy.idle[cause as usize] * idle_scale / 1e9;
        rows.push(LedgerRow { name, title, core_s, action: None, idleness: Some(cause) });
    }
    rows.retain(|row| row.core_s >= LEAST_CORE_S);
    crate::sorting::largest_first(&mut rows, |row| row.core_s);
    let (work, idle): (Vec<_>, Vec<_>) = rows.into_iter().partition(|row| row.action.is_some());
    [work, idle].concat()
}

fn title(action: Category) -> &'static str {
    match action {
        Category::BuildSystem => "the build system",
        Category::Compile => "compiling",
        Category::Link => "linking",
        Category::Archive => "archiving",
        Category::Generate => "generating code",
        Category::Script => "scripts",
        Category::Files => "file utilities",
        Category::Download => "downloading",
        Category::Wait => "sleeps and locks",
        Category::Other => "other programs",
    }
}

impl LedgerRow {
    /// Those that did the work, or that ran or queued while the cores idled for this cause.
    pub fn processes(&self, analysis: &Analysis) -> Vec<ProcessId> {
        let Some(cause) = self.idleness else {
            let actions = actions(analysis);
            return actions.ids().filter(|&it| Some(actions[it]) == self.action).collect();
        };
        let cores = analysis.build().cores_at_hand().map_or(1.0, f64::from);
        let mut processes = Vec::new();
        for id in analysis.jobs().ids() {
            let job = analysis.job(id);
            let left_cores_idle = analysis.busy_cores().mean(job.span) < super::BUSY * cores;
            let is_much = |time| time > job.span.duration() / 4;
            let belongs = match cause {
                Idleness::BuildSystem => analysis.category(job.process) == Category::BuildSystem,
                Idleness::Queue => {
                    job.parent.is_none() && analysis.wait(id).kind == WaitKind::Queue
                }
                _ if job.is_driver() => false,
                Idleness::Dependencies => {
                    left_cores_idle && analysis.wait(id).kind != WaitKind::Slot
                }
                Idleness::Slots => left_cores_idle && analysis.wait(id).kind == WaitKind::Slot,
                Idleness::Waiting => is_much(analysis.waiting_time(id)),
                Idleness::OtherPrograms => job.runnable.is_some_and(is_much),
            };
            processes.extend(belongs.then_some(job.process));
        }
        processes
    }
}
