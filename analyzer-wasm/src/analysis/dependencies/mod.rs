//! What must precede what, and why? Each cause has a file that finds it.

mod abridged;
mod cargo;
mod cause;
mod certainty;
mod declared;
mod files;
mod graph;
mod lineage;
mod own_work;
mod promised;
mod script;
mod stages;
mod stated;
mod timing;

pub use cause::Cause;
pub use certainty::Order;

pub(crate) use certainty::Certainty;
pub(crate) use graph::{Graph, Link, NodeId};
pub(crate) use stages::HandOver;
pub(crate) use timing::JUST_AFTER;

use super::Analysis;
use super::contents::{Use, Versions};
use super::structure::{JobId, Structure};
use crate::model::{Column, Nanos, StrId, define_id};
use crate::sorting::Sorting;
use timing::Timing;

define_id! {
    /// These are ordered by the job that waits.
    DependencyId
}

/// An edge of the graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dependency {
    pub from: JobId,
    pub to: JobId,
    pub cause: Cause,
    /// When it was met: the end of `from`, or earlier if pipelined.
    pub ready: Nanos,
}

impl Dependency {
    /// The file, under the name that `to` used.
    pub fn path(&self) -> Option<StrId> {
        match self.cause {
            Cause::File(path) => Some(path),
            _ => None,
        }
    }

    /// No file shows it.
    pub fn is_inferred(&self) -> bool {
        self.path().is_none()
    }
}

/// Stands for an edge from each of many jobs to each of many others, at the cost of their sum.
pub(crate) struct Join {
    /// Each with the time at which its part was ready.
    pub after_jobs: Vec<(JobId, Nanos)>,
    /// As indexes. It also stands for all that these do.
    pub after_joins: Vec<usize>,
    /// Each job that waits, by one edge that shows why.
    pub holds: Vec<Dependency>,
}

#[derive(Default)]
pub(crate) struct Dependencies {
    pub edges: Vec<Dependency>,
    pub joins: Vec<Join>,
    /// The files that have joins, and so only some of their edges.
    pub abridged_files: Vec<StrId>,
    /// The files that one stage read before another had made them.
    pub too_early: Vec<HandOver>,
}

impl Dependencies {
    pub fn find(structure: Structure, versions: &Versions, uses: Vec<Use>) -> Self {
        let jobs = structure.jobs;
        let mut found = Self::default();
        if let Some(stated) = &structure.build.stated {
            // A guess could only spoil what the tool itself says.
            stated::add(structure, stated, &mut found);
            return found;
        }
        files::add(structure, versions, uses, &mut found);
        stages::add(structure, versions, &mut found);
        declared::add(structure, &mut found);
        cargo::add(structure, &mut found);
        let timing = Timing::new(structure, &found.edges);
        for driver in jobs.families() {
            let family = jobs.children(driver);
            if let Some(cause) = script::cause_in(structure, driver) {
                script::add(structure, family, cause, &mut found);
            } else {
                own_work::add(structure, family, &mut found);
                timing.add(family, &mut found);
            }
        }
        found
    }

    /// `to` waits for the end of `from`.
    fn add(&mut self, structure: Structure, from: JobId, to: JobId, cause: Cause) {
        self.edges.push(Dependency { from, to, cause, ready: structure.span(from).end });
    }

    /// The same, unless the recording shows that it did not wait.
    fn add_if_obeyed(
        &mut self,
        structure: Structure,
        from: JobId,
        to: JobId,
        cause: Cause,
    ) -> bool {
        // A process's end is an estimate.
        const END_ERROR: Nanos = 5_000_000;
        let (earlier, later) = (structure.span(from), structure.span(to));
        let is_obeyed =
            (earlier.start, from) < (later.start, to) && earlier.end <= later.start + END_ERROR;
        if is_obeyed {
            self.add(structure, from, to, cause);
        }
        is_obeyed
    }
}

/// The jobs that took any time, in order of their ends.
fn by_end(structure: Structure, family: &[JobId]) -> Vec<JobId> {
    let mut jobs = family.to_vec();
    jobs.retain(|&job| structure.span(job).duration() > 0);
    jobs.order_by_key(|&job| structure.span(job).end);
    jobs
}

impl Analysis {
    /// There is one for each file, so two jobs may have several. Among the many jobs that change
    /// one file, not every dependency is an edge: see `lineage.rs`.
    pub fn edges(&self) -> &Column<DependencyId, Dependency> {
        &self.graph.edges
    }

    /// What a job depends on.
    pub fn edges_in(&self, job: JobId) -> impl ExactSizeIterator<Item = &Dependency> {
        self.graph.edges_in[job].iter().map(|&edge| &self.graph.edges[edge])
    }

    /// What depends on a job.
    pub fn edges_out(&self, job: JobId) -> impl ExactSizeIterator<Item = &Dependency> {
        self.graph.edges_out[job].iter().map(|&edge| &self.graph.edges[edge])
    }

    /// The files that a job read and that another job of this build had made.
    pub fn rebuilt_inputs(&self, job: JobId) -> Vec<(StrId, JobId)> {
        self.edges_in(job).filter_map(|edge| Some((edge.path()?, edge.from))).collect()
    }

    /// The size of the graph, to which the cost of every path and replay is proportional.
    #[cfg(test)]
    pub(crate) fn link_count(&self) -> usize {
        self.graph.links.all().len()
    }
}
