//! The last resort: if a slot sat free after a job's files were ready, something else held it back.

use super::{Cause, Dependencies, Dependency, by_end};
use crate::analysis::Span;
use crate::analysis::structure::{JobId, Occupancy, Pool, PoolId, Structure};
use crate::model::{Column, Nanos};
use crate::sorting::Sorting;

/// A job that starts within this time of another's end started "just as" that one ended.
pub(crate) const JUST_AFTER: Nanos = 50_000_000;
/// A slot must be free for this long before a slow driver stops being the likelier reason.
const SHORTEST_IDLE: Nanos = 30_000_000;
/// The same, for drawing conclusions about jobs that start much later.
const SURE_IDLE: Nanos = 100_000_000;

pub(super) struct Timing<'a> {
    structure: Structure<'a>,
    /// When each job could have started, by all that is known of it.
    ready: Column<JobId, Nanos>,
    idle: Column<PoolId, Idle>,
}

/// The stretches in which a pool had a free slot and started nothing until some job ended.
#[derive(Default)]
struct Idle {
    all: Vec<Span>,
    sure: Vec<Span>,
}

impl<'a> Timing<'a> {
    pub fn new(structure: Structure<'a>, known: &[Dependency]) -> Self {
        let mut ready = Column::default();
        for job in structure.jobs.all.iter() {
            ready.push(job.parent.map_or(0, |driver| structure.span(driver).start));
        }
        for edge in known {
            ready[edge.to] = edge.ready.max(ready[edge.to]);
        }
        let has_files = structure.build.meta.file_events;
        let idle = structure.pools.all.iter().map(|pool| Idle::new(pool, has_files)).collect();
        Self { structure, ready, idle }
    }

    pub fn add(&self, family: &[JobId], found: &mut Dependencies) {
        let structure = self.structure;
        let by_end = by_end(structure, family);
        for &job in family {
            let (start, seat) = (structure.span(job).start, structure.pools.seats[job]);
            if seat.cap.is_some() || seat.needs_no_slot {
                continue;
            }
            let ended = &by_end[..by_end.partition_point(|&it| structure.span(it).end <= start)];
            let idle = &self.idle[seat.pool];
            // A rule leaves few reasons: a limit on load, or a file that make needs only at times.
            let has_rule = structure.duties.of(structure.build, job).is_some();
            let blocker = match has_rule {
                true => self.blocker(job, &idle.sure, SURE_IDLE, ended),
                false => self.blocker(job, &idle.all, SHORTEST_IDLE, ended),
            };
            if let (Some(blocker), Some(&latest)) = (blocker, ended.last())
                && start - structure.span(blocker).end <= JUST_AFTER
            {
                // Either may be what it waited for.
                found.add(structure, blocker, job, Cause::Timing);
                found.add(structure, latest, job, Cause::Timing);
            } else if !has_rule
                && let Some(barrier) = self.blocker(job, &idle.sure, SURE_IDLE, ended)
            {
                found.add(structure, barrier, job, Cause::Timing);
            }
        }
    }

    /// Which of the jobs that have `ended` closed the last idle stretch that `job` sat out.
    fn blocker(&self, job: JobId, idle: &[Span], least: Nanos, ended: &[JobId]) -> Option<JobId> {
        let start = self.structure.span(job).start;
        let last_idle = idle[..idle.partition_point(|idle| idle.end <= start)].last()?;
        let sat_out_from = last_idle.start.max(self.ready[job]);
        if last_idle.end < sat_out_from + least {
            return None;
        }
        let first = ended.partition_point(|&it| self.structure.span(it).end < last_idle.end);
        ended.get(first).copied()
    }
}

impl Idle {
    fn new(pool: &Pool, has_files: bool) -> Self {
        let mut all = Vec::new();
        for &[from, to] in pool.changes.array_windows() {
            let span = Span { start: from.time, end: to.time };
            let has_free_slot = from.taken < pool.capacity && !pool.is_held_by_threads();
            if has_free_slot && to.ended.is_some() && span.duration() >= SHORTEST_IDLE {
                all.push(span);
            }
        }
        if !has_files && pool.peak > 1 {
            // With no files to go by, a job that runs alone once all others have ended needed them.
            for &[Occupancy { time: end, taken, .. }, _, after] in pool.changes.array_windows() {
                if taken == 0 && after.taken == 0 {
                    all.push(Span { start: end.saturating_sub(SHORTEST_IDLE), end });
                }
            }
            all.order_by_key(|span| (span.end, span.duration()));
        }
        let mut sure = all.clone();
        sure.retain(|span| span.duration() >= SURE_IDLE);
        Self { all, sure }
    }
}
