//! The dependencies through one content: a fresh write, and the edits and appends that build on it.
//!
//! A reader needs every writer that was there when it started. With both in time order, that is
//! always the first so many writers. An edge for each pair would be quadratic, so:
//!
//! - a writer that read the file itself stands for the writers that it needed;
//! - if too many pairs are left, as with a log that is read between appends, joins carry them.

use super::{Cause, Dependencies, Dependency, Join};
use crate::analysis::contents::{UNWRITTEN, Use, Versions};
use crate::analysis::structure::{JobId, Jobs};
use crate::model::{Build, Nanos, StrId};
use crate::sorting::Sorting;
use crate::tools::is_ready_early;
use std::ops::Range;

/// A file has an edge for every pair while that makes at most this many for each writer and reader.
const MOST_EDGES_EACH: usize = 32;

/// Orders writers and readers as one. A job comes after all that it needs, so there is no cycle.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    time: Nanos,
    job_start: Nanos,
    job: JobId,
}

impl Turn {
    fn at_start(job: JobId, start: Nanos) -> Self {
        Self { time: start, job_start: start, job }
    }
}

struct Writer {
    /// When its content was there. A job that started before that did not wait for it.
    turn: Turn,
    ready: Nanos,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Reader {
    /// Its job's start.
    turn: Turn,
    path: StrId,
}

/// Both lists are in order of their turns.
pub(super) struct Lineage {
    writers: Vec<Writer>,
    readers: Vec<Reader>,
}

impl Lineage {
    /// `uses` are all the uses of the versions that have one base.
    pub fn new(build: &Build, jobs: &Jobs, versions: &Versions, uses: &[Use]) -> Self {
        let reader = |used: &Use| Reader {
            turn: Turn::at_start(used.job, jobs.all[used.job].span.start),
            path: build.files.path[used.event],
        };
        let mut readers: Vec<Reader> = uses.iter().map(reader).collect();
        readers.order();
        readers.dedup();
        let last_early_reader =
            readers.iter().rposition(|reader| is_ready_early(build.strings.bytes(reader.path)));

        let mut writers = Vec::new();
        let mut next = uses.iter().map(|used| used.version).max().unwrap_or(UNWRITTEN);
        while next != UNWRITTEN {
            let version = &versions.all[next];
            next = version.extends;
            let Some(job) = version.job else { continue };
            let (span, is_driver) = (jobs.all[job].span, jobs.all[job].is_driver());
            let written = version.renamed_at.unwrap_or(build.files.time[version.event]);
            // Only a driver's end is in the graph, so its files count from then.
            let time = written.max(if is_driver { span.end } else { span.start });
            let turn = Turn { time, job_start: span.start, job };
            let first_reader = readers.partition_point(|reader| reader.turn <= turn);
            let Some(first_read) = readers.get(first_reader).map(|it| it.turn.time) else {
                continue;
            };
            let is_always_early =
                version.renamed_at.is_some() && last_early_reader >= Some(first_reader);
            let is_early = !is_driver && (first_read < span.end || is_always_early);
            let ready = if is_early { version.renamed_at.unwrap_or(first_read) } else { span.end };
            writers.push(Writer { turn, ready: ready.min(span.end) });
        }
        writers.order_by_key(|writer| writer.turn);
        Self { writers, readers }
    }

    pub fn add_to(&self, found: &mut Dependencies) {
        let needs = self.direct_needs();
        let pairs: u64 = needs.iter().map(|writers| writers.len() as u64).sum();
        if pairs > (MOST_EDGES_EACH * (self.writers.len() + self.readers.len())) as u64 {
            return self.add_joins(&needs, found);
        }
        for (reader, need) in self.readers.iter().zip(needs) {
            found.edges.extend(self.writers[need].iter().map(|writer| edge(writer, reader)));
        }
    }

    /// For each reader, the writers that it needs and that no other of them stands for.
    fn direct_needs(&self) -> Vec<Range<usize>> {
        let mut needs = Vec::with_capacity(self.readers.len());
        let mut need = 0..0;
        for reader in &self.readers {
            while let Some(writer) = self.writers.get(need.end)
                && writer.turn < reader.turn
            {
                need.start = need.start.max(self.count_needed_by(writer));
                need.end += 1;
            }
            needs.push(need.clone());
        }
        needs
    }

    /// How many of the first writers this one depends on: none, unless it is a reader too.
    fn count_needed_by(&self, writer: &Writer) -> usize {
        let start = Turn::at_start(writer.turn.job, writer.turn.job_start);
        if self.readers.binary_search_by_key(&start, |reader| reader.turn).is_err() {
            return 0;
        }
        self.writers.partition_point(|earlier| earlier.turn < start)
    }

    /// One join for each run of readers that no write comes between. Each writer keeps the edge to
    /// its first reader, and each reader the edge that it waited for: the last to be ready.
    fn add_joins(&self, needs: &[Range<usize>], found: &mut Dependencies) {
        let (mut joins, mut joined) = (Vec::<Join>::new(), 0);
        let mut last_ready = None;
        for (reader, need) in self.readers.iter().zip(needs) {
            let new_writers = &self.writers[joined..need.end];
            joined = need.end;
            if !new_writers.is_empty() {
                found.edges.extend(new_writers.iter().map(|writer| edge(writer, reader)));
                last_ready = new_writers.iter().chain(last_ready).max_by_key(|it| it.ready);
                let previous = joins.len().checked_sub(1);
                joins.push(Join {
                    after_jobs: new_writers.iter().map(|it| (it.turn.job, it.ready)).collect(),
                    after_joins: Vec::from_iter(previous.map(|it| found.joins.len() + it)),
                    holds: Vec::new(),
                });
            }
            if let (Some(join), Some(writer)) = (joins.last_mut(), last_ready) {
                found.edges.push(edge(writer, reader));
                join.holds.push(edge(writer, reader));
            }
        }
        found.joins.append(&mut joins);
        found.abridged_files.extend(self.readers.last().map(|reader| reader.path));
    }
}

fn edge(writer: &Writer, reader: &Reader) -> Dependency {
    let (from, to) = (writer.turn.job, reader.turn.job);
    Dependency { from, to, cause: Cause::File(reader.path), ready: writer.ready }
}
