//! What a process's job depends on, what depends on it, and the arrows for both.

use super::View;
use super::common::{FileRef, Item, Listed, ProcessRef};
use super::picking::Place;
use crate::analysis::{Dependency, JobId, WaitKind};
use crate::model::{ProcessId, seconds};
use crate::sorting::Sorting;
use foldhash::HashSet;
use std::cmp::Reverse;

pub(super) const MAX_ARROWS: usize = 300;
const MAX_UNBLOCKED: usize = 3;

answer! {
    pub struct Dependencies {
        pub job: ProcessRef,
        pub is_driver: bool,
        pub slack_s: f64,
        pub gain_s: f64,
        /// How long it was ready to run and had no core.
        pub runnable_s: Option<f64>,
        pub waited: Waited,
        pub unblocked: Listed<ProcessRef>,
        pub inputs: Listed<Neighbour>,
        pub outputs: Listed<Neighbour>,
    }

    pub struct Waited {
        pub kind: WaitKind,
        /// The job that made its last input, or freed its slot.
        pub after: Option<ProcessRef>,
        pub file: Option<FileRef>,
        /// Why, if it waited for a dependency.
        pub reason: Option<String>,
        /// How long after its inputs were ready it started.
        pub delay_s: f64,
    }

    pub struct Neighbour {
        pub process: ProcessRef,
        pub file: Option<FileRef>,
        pub reason: String,
    }

    /// One for each pair of jobs. On each side the one that matters most comes first.
    pub struct Arrows {
        pub process: ProcessId,
        pub job: ProcessId,
        pub inputs: Vec<Arrow>,
        pub outputs: Vec<Arrow>,
    }

    pub struct Arrow {
        /// The one at the other end.
        pub process: ProcessId,
        pub from: Place,
        pub to: Place,
        pub inferred: bool,
    }
}

impl View {
    pub(super) fn dependencies(&self, process: ProcessId) -> Dependencies {
        let analysis = &self.analysis;
        let job = analysis.job_of(process);
        let wait = analysis.wait(job);
        let edge = wait.awaited();
        let list = |edges: Vec<(JobId, &Dependency)>| {
            Listed::of(&edges, self.most_rows, |(other, edge)| Neighbour {
                process: self.job_ref(other),
                file: self.file_of(edge),
                reason: analysis.explain(edge.cause),
            })
        };
        let unblocked: Vec<_> = analysis.unblocked(job).collect();
        Dependencies {
            job: self.job_ref(job),
            is_driver: analysis.job(job).is_driver(),
            slack_s: seconds(analysis.slack(job)),
            gain_s: seconds(analysis.potential_gain(job)),
            runnable_s: analysis.job(job).runnable.map(seconds),
            waited: Waited {
                kind: wait.kind,
                after: wait.after.map(|after| self.job_ref(after)),
                file: edge.and_then(|it| self.file_of(&analysis.edges()[it])),
                reason: edge.map(|it| analysis.explain(analysis.edges()[it].cause)),
                delay_s: seconds(analysis.job(job).span.start.saturating_sub(wait.ready)),
            },
            unblocked: Listed::of(&unblocked, MAX_UNBLOCKED, |other| self.job_ref(other)),
            inputs: list(self.inputs(job)),
            outputs: list(self.outputs(job)),
        }
    }

    pub(super) fn arrows(&self, process: ProcessId) -> Arrows {
        let job = self.analysis.job_of(process);

        let arrows = |edges: Vec<(JobId, &Dependency)>| {
            let mut seen = HashSet::default();
            let firsts =
                edges.into_iter().filter(|&(other, _)| seen.insert(other)).take(MAX_ARROWS);
            let arrows = firsts.filter_map(|(other, edge)| {
                self.arrow(edge.from, edge.to, other, edge.is_inferred())
            });
            arrows.collect()
        };
        Arrows {
            process,
            job: self.analysis.job(job).process,
            inputs: arrows(self.inputs(job)),
            outputs: arrows(self.outputs(job)),
        }
    }

    pub(super) fn arrow(
        &self,
        from: JobId,
        to: JobId,
        other: JobId,
        inferred: bool,
    ) -> Option<Arrow> {
        let place = |job| {
            let ProcessRef { id, start_s, duration_s, .. } = self.job_ref(job);
            Some(Place {
                start_s,
                end_s: start_s + duration_s,
                ..self.place_of(Item::Process { id })?
            })
        };
        Some(Arrow {
            process: self.analysis.job(other).process,
            from: place(from)?,
            to: place(to)?,
            inferred,
        })
    }

    /// The step before it on the critical path comes first, and then the last to be ready.
    fn inputs(&self, job: JobId) -> Vec<(JobId, &Dependency)> {
        let mut edges: Vec<_> = self.analysis.edges_in(job).map(|edge| (edge.from, edge)).collect();
        edges.order_by_key(|(_, edge)| (!self.is_critical(edge), Reverse(edge.ready)));
        edges
    }

    /// The step after it on the critical path comes first, and then the first to start.
    fn outputs(&self, job: JobId) -> Vec<(JobId, &Dependency)> {
        let mut edges: Vec<_> = self.analysis.edges_out(job).map(|edge| (edge.to, edge)).collect();
        edges.order_by_key(|&(to, edge)| {
            (!self.is_critical(edge), self.analysis.job(to).span.start)
        });
        edges
    }

    fn is_critical(&self, edge: &Dependency) -> bool {
        let leading_here = self.analysis.critical_step(edge.to).and_then(|step| step.edge);
        leading_here.is_some_and(|it| self.analysis.edges()[it] == *edge)
    }
}
