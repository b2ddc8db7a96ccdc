//! How much of the order between jobs is known.

use super::Dependency;
use crate::analysis::Analysis;
use crate::analysis::structure::{JobId, Structure};
use crate::model::Column;
use crate::tools::{Category, Role};

/// So small a share of the work does not change what is said of the whole.
const NEGLIGIBLE: f64 = 0.02;
const NEARLY_ALL: f64 = 0.9;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// The build's rules or its scripts give it.
    Declared,
    /// Part of it is known, or it follows from the files and a tool's habits.
    Partial,
    /// Only files and timing show it.
    Guessed,
}

pub(crate) struct Certainty {
    order: Order,
    /// Whether each job may have waited for something that we cannot see.
    pub is_guessed: Column<JobId, bool>,
    /// The driver with the most work whose order is not declared, and how well that is known.
    least_known: Option<(JobId, Order)>,
}

impl Certainty {
    pub fn new(structure: Structure, edges: &[Dependency]) -> Self {
        let jobs = structure.jobs;
        if let Some(stated) = &structure.build.stated {
            let order = if stated.is_whole { Order::Declared } else { Order::Partial };
            let mut is_guessed = Column::filled(false, jobs.all.len());
            jobs.leaves().for_each(|job| is_guessed[job] = !stated.is_whole);
            return Self { order, is_guessed, least_known: None };
        }
        let unexplained = find_unexplained(structure, edges);
        let mut is_guessed = Column::filled(false, jobs.all.len());
        let (mut partial_work, mut guessed_work) = (0.0, 0.0);
        let (mut least_known, mut most_unknown) = (None, 0.0);
        for driver in jobs.families() {
            let family = jobs.children(driver);
            let mut unknown = 0.0;
            let mut worst = Order::Partial;
            for &job in family {
                let order = match family.len() {
                    _ if jobs.all[job].is_companion => continue,
                    _ if driver.is_none() && structure.build.is_pipeline() => continue,
                    1 => Order::Declared,
                    _ if unexplained[job] => Order::Guessed,
                    _ => order_of(structure, job),
                };
                is_guessed[job] =
                    order == Order::Guessed || driver.is_some_and(|it| is_guessed[it]);
                let work = structure.span(job).duration() as f64;
                match order {
                    Order::Declared => continue,
                    Order::Partial => partial_work += work,
                    Order::Guessed => (guessed_work, worst) = (guessed_work + work, order),
                }
                unknown += work;
            }
            if unknown > most_unknown {
                (least_known, most_unknown) = (driver.map(|driver| (driver, worst)), unknown);
            }
        }
        let work: f64 = jobs
            .leaves()
            .filter(|&job| !jobs.all[job].is_companion)
            .map(|job| structure.span(job).duration() as f64)
            .sum();
        let order = if !structure.build.meta.declared_order || guessed_work > NEARLY_ALL * work {
            Order::Guessed
        } else if partial_work + guessed_work > NEGLIGIBLE * work || structure.build.is_pipeline() {
            Order::Partial
        } else {
            Order::Declared
        };
        Self { order, is_guessed, least_known }
    }
}

/// The jobs that waited for something beyond their rules: a slot sat free, or they took a lock.
fn find_unexplained(structure: Structure, edges: &[Dependency]) -> Column<JobId, bool> {
    let mut unexplained = Column::filled(false, structure.jobs.all.len());
    for edge in edges.iter().filter(|edge| edge.cause.is_guess()) {
        unexplained[edge.to] = true;
    }
    for process in structure.build.processes.ids() {
        let identity = &structure.identities.of[process];
        if (identity.tool.category, identity.role) == (Category::Wait, Role::Wrapper) {
            unexplained[structure.jobs.of_process[process]] = true;
        }
    }
    unexplained
}

/// How well it is known what a job waits for among its driver's other jobs.
fn order_of(structure: Structure, job: JobId) -> Order {
    let Structure { build, jobs, duties, .. } = structure;
    let Some(driver) = jobs.all[job].parent else { return Order::Guessed };
    let driver = structure.identity(driver);
    let ran_nothing =
        build.meta.real_processes && build.processes.execs[jobs.all[job].process].is_empty();
    let is_in_files =
        driver.tool.orders_by_files && build.meta.file_events && build.meta.declared_order;
    match driver.role {
        _ if duties.of(build, job).is_some() => Order::Declared,
        Role::Scheduler if is_in_files => Order::Partial,
        // A command that could not be started.
        Role::Scheduler if ran_nothing && driver.tool.rules.is_some() => Order::Declared,
        Role::Scheduler | Role::Unknown => Order::Guessed,
        Role::Host | Role::Configure => Order::Partial,
        Role::Script | Role::Recipe | Role::Wrapper | Role::Worker | Role::Utility => {
            Order::Declared
        }
    }
}

impl Analysis {
    pub fn order(&self) -> Order {
        self.certainty.order
    }

    /// A sentence on where the order comes from, and what that means for paths and predictions.
    pub fn order_note(&self) -> String {
        const TOO_HOPEFUL: &str =
            "so the critical path may be too short and predictions too hopeful.";
        let meta = &self.build.meta;
        let evidence = if meta.file_events { "files and timing" } else { "timing" };
        let driver = |job: JobId| self.label(self.job(job).process);
        match (self.order(), self.certainty.least_known) {
            _ if self.build.is_only_samples() => {
                "The order is unknown: samples do not show what waited for what, so no path through \
                 them means anything. `buildprof merge` puts them in a recording of the same run."
                    .into()
            }
            (Order::Declared, _) if self.build.stated.is_some() => {
                "The order is declared: the trace says what each job needs.".into()
            }
            (Order::Partial, _) if self.build.stated.is_some() => {
                "The order is partly known: the trace states its critical path and no other \
                 dependency, so slack, gains and predictions may be too hopeful."
                    .into()
            }
            (Order::Declared, _) => {
                "The order is declared: it comes from the build's own rules and scripts.".into()
            }
            (Order::Partial, _) if self.build.is_pipeline() => {
                "The order is partly known: a stage follows those whose files it used, or else the \
                 last to end before it."
                    .into()
            }
            (Order::Partial, Some((job, Order::Partial))) => format!(
                "The order is partly known: that of `{}` follows from its files and its habits.",
                driver(job)
            ),
            (Order::Partial, Some((job, _))) => format!(
                "The order is partly known: that of `{}` is guessed from {evidence}, {TOO_HOPEFUL}",
                driver(job)
            ),
            (Order::Guessed, Some((job, _))) if meta.declared_order => format!(
                "The order is guessed from {evidence}: not all that the jobs of `{}` waited for is known, {TOO_HOPEFUL}",
                driver(job)
            ),
            _ => format!(
                "The order is guessed from {evidence}: this file has no rules, {TOO_HOPEFUL}"
            ),
        }
    }

    /// Whether the job, or a job of this driver, may have waited for something that we cannot see.
    pub fn rests_on_guess(&self, job: JobId) -> bool {
        let is_guessed = &self.certainty.is_guessed;
        is_guessed[job] || self.jobs_of(job).iter().any(|&job| is_guessed[job])
    }
}
