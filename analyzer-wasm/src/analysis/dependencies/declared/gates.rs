//! Sets of jobs that others wait for. A large one becomes a join, so that a phony target between a
//! thousand jobs and a thousand others does not cost a million edges.

use crate::analysis::dependencies::{Cause, Dependencies, Join};
use crate::analysis::structure::{JobId, Structure};
use crate::model::Nanos;
use crate::sorting::Sorting;

/// A gate gives an edge from each of its jobs while it has at most this many.
const MOST_SOURCES: usize = 8;

/// A run of [`Gates::sources`].
#[derive(Clone, Copy, Default)]
pub(super) struct Gate {
    start: u32,
    end: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Source {
    /// For a join, the last of its jobs to end.
    job: JobId,
    join: Option<usize>,
}

pub(super) struct Gates<'a> {
    pub structure: Structure<'a>,
    pub found: &'a mut Dependencies,
    sources: Vec<Source>,
}

impl<'a> Gates<'a> {
    pub fn new(structure: Structure<'a>, found: &'a mut Dependencies) -> Self {
        Self { structure, found, sources: Vec::new() }
    }

    pub fn after(&mut self, job: JobId) -> Gate {
        self.push(&[Source { job, join: None }])
    }

    pub fn after_all(&mut self, gates: &[Gate]) -> Gate {
        let mut closed = gates.iter().filter(|gate| gate.start < gate.end);
        if let (first, None) = (closed.next(), closed.next()) {
            return first.copied().unwrap_or_default();
        }
        let mut sources = Vec::from_iter(gates.iter().flat_map(|&gate| self.of(gate)).copied());
        sources.order();
        sources.dedup();
        if sources.len() <= MOST_SOURCES {
            return self.push(&sources);
        }
        let end = |job: JobId| self.structure.span(job).end;
        let mut join = Join { after_jobs: Vec::new(), after_joins: Vec::new(), holds: Vec::new() };
        let mut last = sources[0].job;
        for source in sources {
            match source.join {
                Some(earlier) => join.after_joins.push(earlier),
                None => join.after_jobs.push((source.job, end(source.job))),
            }
            if end(source.job) > end(last) {
                last = source.job;
            }
        }
        self.found.joins.push(join);
        self.push(&[Source { job: last, join: Some(self.found.joins.len() - 1) }])
    }

    /// When its last job ended, or 0 if it has none.
    pub fn opened_at(&self, gate: Gate) -> Nanos {
        self.of(gate).iter().map(|source| self.structure.span(source.job).end).max().unwrap_or(0)
    }

    pub fn hold(&mut self, job: JobId, gate: Gate, cause: Cause) {
        for index in gate.start..gate.end {
            let source = self.sources[index as usize];
            let mut cause = cause;
            if let Cause::Declared { is_last_of_many, .. } = &mut cause {
                *is_last_of_many = source.join.is_some();
            }
            let is_obeyed = self.found.add_if_obeyed(self.structure, source.job, job, cause);
            if let Some(join) = source.join.filter(|_| is_obeyed) {
                self.found.joins[join].holds.extend(self.found.edges.last());
            }
        }
    }

    fn of(&self, gate: Gate) -> &[Source] {
        &self.sources[gate.start as usize..gate.end as usize]
    }

    fn push(&mut self, sources: &[Source]) -> Gate {
        let start = self.sources.len() as u32;
        self.sources.extend(sources);
        Gate { start, end: self.sources.len() as u32 }
    }
}
