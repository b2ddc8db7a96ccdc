//! What each job really waited for in this run, and the chain of such waits.

use super::edges::EdgeId;
use super::graph::Graph;
use super::inference::JUST_AFTER;
use super::jobs::{JobId, Jobs};
use super::pools::Pools;
use crate::model::{Column, Nanos};

/// A driver that takes longer than this to start a job is itself the reason for the wait.
const SLOW_DRIVER: Nanos = 2 * JUST_AFTER;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum WaitKind {
    Dependency,
    Slot,
    Driver,
}

#[derive(Clone, Copy, Debug)]
pub struct Wait {
    pub kind: WaitKind,
    /// The job that it came after: the last dependency to be ready, or the one that freed a slot.
    pub after: Option<JobId>,
    /// The last of its dependencies to be ready, or of its drivers' dependencies.
    pub edge: Option<EdgeId>,
    /// When all its dependencies were ready. It could have started then.
    pub ready: Nanos,
}

pub(crate) fn waits(jobs: &Jobs, pools: &Pools, graph: &Graph) -> Column<JobId, Wait> {
    // For each pool, when a job ended, which, and whether every slot was taken until then.
    let ends = pools.all.iter().map(|pool| {
        let pairs = pool.changes.windows(2);
        let full = |taken| taken >= pool.capacity || pool.is_held_by_threads() && taken > 1;
        let mut last_full = 0;
        let ends = pairs.filter_map(|two| {
            if full(two[0].taken) {
                last_full = two[1].time;
            }
            Some((two[1].time, two[1].ended?, last_full))
        });
        ends.collect::<Vec<_>>()
    });
    let ends: Column<_, Vec<(Nanos, JobId, Nanos)>> = ends.collect();

    let mut waits = Column::<JobId, Wait>::default();
    for id in jobs.all.ids() {
        let job = &jobs.all[id];
        let start = job.span.start;
        let driver_start = job.parent.map_or(0, |driver| jobs.all[driver].span.start);
        let lateness = |&edge: &EdgeId| (graph.edges[edge].ready, !graph.edges[edge].is_inferred());
        let edge = graph.edges_in[id].iter().copied().max_by_key(lateness);
        let edge = edge.filter(|&edge| graph.edges[edge].ready >= driver_start);
        let ready = edge.map_or(driver_start, |edge| graph.edges[edge].ready);

        let ends = &ends[pools.of_job[id]];
        let last_end = ends[..ends.partition_point(|end| end.0 <= start)].last();
        let last_end = last_end.filter(|&&(time, ..)| time > ready);
        let is_prompt = |since: Nanos| start.saturating_sub(since) <= SLOW_DRIVER;
        let dependency = edge.map(|edge| graph.edges[edge].from);
        let inherited = job.parent.map(|driver| waits[driver]);
        let wait = match (last_end, inherited) {
            (Some(&(time, freed_by, last_full)), _) if last_full > ready && is_prompt(time) => {
                Wait { kind: WaitKind::Slot, after: Some(freed_by), edge, ready }
            }
            _ if edge.is_some() && is_prompt(ready) => {
                Wait { kind: WaitKind::Dependency, after: dependency, edge, ready }
            }
            // A driver's first jobs waited for whatever the driver did.
            (_, Some(wait)) if edge.is_none() && is_prompt(ready) => wait,
            _ => {
                let after = last_end.map(|end| end.1).or(dependency);
                let after = after.or(inherited.and_then(|wait| wait.after));
                Wait { kind: WaitKind::Driver, after, edge, ready }
            }
        };
        waits.push(wait);
    }
    waits
}

/// Walks back from the last job to end, through whatever each one waited for.
pub(crate) fn observed_path(jobs: &Jobs, waits: &Column<JobId, Wait>) -> Vec<JobId> {
    let last_of = |driver: Option<JobId>| {
        let limit = driver.map_or(Nanos::MAX, |driver| jobs.all[driver].span.end);
        let end = |&job: &JobId| jobs.all[job].span.end;
        jobs.children(driver).iter().copied().filter(|job| end(job) <= limit).max_by_key(end)
    };
    let mut seen = Column::<JobId, bool>::filled(false, jobs.all.len());
    let (mut path, mut next) = (Vec::new(), last_of(None));
    while let Some(job) = next.filter(|&job| !seen[job]) {
        seen[job] = true;
        next = if jobs.all[job].is_driver() {
            last_of(Some(job)).or(waits[job].after)
        } else {
            path.push(job);
            waits[job].after
        };
    }
    path.reverse();
    path
}
