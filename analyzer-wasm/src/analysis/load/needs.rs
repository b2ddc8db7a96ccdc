//! What each job would take with all the cores that it can use. A wait for a core is no part of it.

use super::Curve;
use crate::analysis::structure::{Identities, Job, JobId, Jobs, Tree};
use crate::model::{Build, Column, Nanos};
use crate::tools::Category;

/// A thread that is woken waits about this long for a core, even for an idle one.
const WAKING_NS: f64 = 30_000.0;

/// A job that lacked a core for less than this share of its time would fare no better elsewhere.
const STARVED_FROM: f64 = 0.2;

/// On a shared core, the kernel preempts a process before it has run for this long.
const LONGEST_SHARED_SLICE: Nanos = 10_000_000;

/// A preempted process gets a core back within this time, even on a very crowded machine.
const LONGEST_QUEUE: Nanos = 25_000_000;

/// In nanoseconds.
#[derive(Clone, Copy, Default)]
pub(crate) struct Need {
    /// For a timer, a disk or a server. It is the same on any machine.
    pub waiting: f64,
    pub computing: f64,
    /// How many cores it keeps busy while it computes.
    pub threads: f64,
}

impl Need {
    pub fn duration(self) -> Nanos {
        (self.waiting + self.computing).round() as Nanos
    }
}

pub(crate) fn needs(
    build: &Build,
    tree: &Tree,
    identities: &Identities,
    jobs: &Jobs,
) -> Column<JobId, Need> {
    let mut needs = Column::filled(Need::default(), jobs.all.len());
    let mut estimator = None;
    for id in jobs.leaves().filter(|&job| jobs.all[job].span.duration() > 0) {
        let job = &jobs.all[id];
        needs[id] = match job.runnable {
            Some(runnable) => measured(job, runnable as f64),
            None => {
                let new = || Estimator::new(build, tree, identities, jobs);
                estimator.get_or_insert_with(new).need(id, job)
            }
        };
        if job.is_companion {
            needs[id].waiting = 0.0;
        }
    }
    needs
}

fn measured(job: &Job, runnable: f64) -> Need {
    let (duration, cpu) = (job.span.duration() as f64, job.cpu.unwrap_or(0) as f64);
    let demand = cpu + runnable;
    let active = demand.min(duration);
    let queued = runnable - job.wakes as f64 * WAKING_NS;
    let is_starved = queued > STARVED_FROM * demand.max(duration);
    let computing = if is_starved { active * cpu / demand } else { active };
    Need { waiting: duration - active, computing, threads: (cpu / computing.max(1.0)).max(1.0) }
}

/// For a recording that does not say how long a job lacked a core. The time that it spent off the
/// CPU while more jobs ran than there were cores is taken for that.
struct Estimator {
    /// How many jobs computed for each core.
    crowding: Curve,
    preempted: Column<JobId, Nanos>,
}

impl Estimator {
    fn new(build: &Build, tree: &Tree, identities: &Identities, jobs: &Jobs) -> Self {
        let computes =
            |job: &&Job| !job.is_driver() && job.cpu.unwrap_or(0) > job.span.duration() / 100;
        let computing = Curve::sum_of(jobs.all.iter().filter(computes).map(|job| (job.span, 1.0)));
        let cores = build.cores_at_hand().map_or(f64::MAX, |cores| cores.max(1).into());
        Self {
            crowding: computing.map(|running| (running / cores).max(1.0)),
            preempted: preempted_time(build, tree, identities, jobs),
        }
    }

    fn need(&self, id: JobId, job: &Job) -> Need {
        let (duration, cpu) = (job.span.duration() as f64, job.cpu.unwrap_or(0) as f64);
        let threads = (cpu / duration).max(1.0);
        let crowding = self.crowding.mean(job.span).max(1.0);
        let waiting = (duration - (cpu * crowding).max(self.preempted[id] as f64)).max(0.0);
        Need { waiting, computing: (cpu / threads).max((duration - waiting) / crowding), threads }
    }
}

/// How long each job's processes ran while they were often forced off their core. If other
/// programs did that, it counts as slower cores and not as waiting, which more jobs would hide.
fn preempted_time(
    build: &Build,
    tree: &Tree,
    identities: &Identities,
    jobs: &Jobs,
) -> Column<JobId, Nanos> {
    let processes = &build.processes;
    let mut time = Column::filled(0, jobs.all.len());
    for process in processes.ids() {
        let switches = processes.usage.get(process).involuntary_switches.unwrap_or(0);
        let slices = processes.cpu(process).unwrap_or(0) / LONGEST_SHARED_SLICE;
        let waits = matches!(identities.of[process].category, Category::Wait | Category::Download);
        if slices > 0 && switches >= slices && !waits {
            let queued = switches.saturating_mul(LONGEST_QUEUE);
            let most = queued.saturating_add(slices * LONGEST_SHARED_SLICE);
            let self_time: Nanos = tree.self_spans[process].iter().map(|it| it.duration()).sum();
            time[jobs.of_process[process]] += self_time.min(most);
        }
    }
    time
}
