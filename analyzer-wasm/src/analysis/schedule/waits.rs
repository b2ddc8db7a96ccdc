//! What each job really waited for in this run, and the chain of such waits.

use crate::analysis::dependencies::{DependencyId, Graph, JUST_AFTER};
use crate::analysis::structure::{JobId, Jobs, Pool, PoolId, Structure};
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
    /// A stage of a pipeline waited for a machine.
    Queue,
}

#[derive(Clone, Copy, Debug)]
pub struct Wait {
    pub kind: WaitKind,
    /// The job that it came after: the last dependency to be ready, or the one that freed a slot.
    pub after: Option<JobId>,
    /// The last of its dependencies to be ready, or of its drivers' dependencies.
    pub edge: Option<DependencyId>,
    /// When all its dependencies were ready. It could have started then.
    pub ready: Nanos,
}

impl Wait {
    /// The dependency that it waited for, if it waited for one.
    pub fn awaited(&self) -> Option<DependencyId> {
        self.edge.filter(|_| self.kind == WaitKind::Dependency)
    }
}

/// The end of a job, as its pool saw it.
struct Release {
    time: Nanos,
    job: JobId,
    /// The last time up to then at which every slot was taken.
    last_full: Nanos,
}

fn releases(pool: &Pool) -> Vec<Release> {
    let (mut releases, mut last_full) = (Vec::new(), 0);
    for &[before, now] in pool.changes.array_windows() {
        let may_be_full = pool.is_held_by_threads() && before.taken > 1;
        if before.taken >= pool.capacity || may_be_full {
            last_full = now.time;
        }
        if let Some(job) = now.ended {
            releases.push(Release { time: now.time, job, last_full });
        }
    }
    releases
}

/// The last to be met. Of several, one that names a file.
fn last_dependency(graph: &Graph, job: JobId) -> Option<DependencyId> {
    let lateness = |&id: &DependencyId| (graph.edges[id].ready, !graph.edges[id].is_inferred());
    graph.edges_in[job].iter().copied().max_by_key(lateness)
}

pub(crate) fn waits(structure: Structure, graph: &Graph) -> Column<JobId, Wait> {
    let Structure { build, jobs, pools, .. } = structure;
    let releases: Column<PoolId, Vec<Release>> = pools.all.iter().map(releases).collect();
    let mut waits = Column::<JobId, Wait>::default();
    for id in jobs.all.ids() {
        let job = &jobs.all[id];
        let driver_start = job.parent.map_or(0, |driver| jobs.all[driver].span.start);
        let edge = last_dependency(graph, id).filter(|&it| graph.edges[it].ready >= driver_start);
        let ready = edge.map_or(driver_start, |edge| graph.edges[edge].ready);
        let needed = edge.map(|edge| graph.edges[edge].from);

        let last_release = |pool: PoolId| {
            let earlier = releases[pool].partition_point(|it| it.time <= job.span.start);
            releases[pool][..earlier].last().filter(|release| release.time > ready)
        };
        let seat = pools.seats[id];
        let both = [Some(seat.pool), seat.cap].into_iter().flatten().filter_map(last_release);
        let release = both.max_by_key(|release| release.last_full);
        let is_prompt = |since: Nanos| job.span.start.saturating_sub(since) <= SLOW_DRIVER;
        let of_driver = job.parent.map(|driver| waits[driver]);

        let wait = if let Some(release) = release
            && release.last_full > ready
            && is_prompt(release.time)
        {
            Wait { kind: WaitKind::Slot, after: Some(release.job), edge, ready }
        } else if is_prompt(ready) && edge.is_some() {
            Wait { kind: WaitKind::Dependency, after: needed, edge, ready }
        } else if is_prompt(ready)
            && let Some(of_driver) = of_driver
        {
            // A driver's first jobs waited for whatever the driver did.
            of_driver
        } else if job.parent.is_none() && build.is_pipeline() {
            Wait { kind: WaitKind::Queue, after: needed, edge, ready }
        } else {
            let after = release.map(|release| release.job).or(needed);
            let after = after.or(of_driver.and_then(|wait| wait.after));
            Wait { kind: WaitKind::Driver, after, edge, ready }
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
