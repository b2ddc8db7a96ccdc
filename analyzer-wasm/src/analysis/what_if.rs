//! Predictions: the graph replayed with other slots, other cores or faster jobs.

use super::curves::Curve;
use super::pools::UNLIMITED;
use super::simulation::{Machine, Outcome, Work, simulate};
use super::{Analysis, Category, JobId, Span};
use crate::model::{Column, Nanos};
use crate::text::counted;
use serde::{Deserialize, Serialize};

/// While other jobs run, a longer gap before a job is a hidden wait rather than the driver's work.
const LONGEST_DISPATCH: Nanos = 20_000_000;

/// On a shared core, the kernel preempts a process before it has run for this long.
const LONGEST_SHARED_SLICE: Nanos = 10_000_000;

/// A preempted process gets a core back within this time, even on a very crowded machine.
const LONGEST_QUEUE: Nanos = 25_000_000;

/// Whatever is left out stays as it was recorded.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub struct Scenario {
    pub jobs: Option<u32>,
    pub cores: Option<u32>,
    pub speed_ups: Vec<SpeedUp>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct SpeedUp {
    /// For a driver, every job beneath it.
    pub job: JobId,
    /// 2 for twice as fast.
    pub factor: f64,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Prediction {
    pub jobs: Option<u32>,
    pub cores: Option<u32>,
    pub wall_s: f64,
    /// What the same replay gives with nothing changed. Compare with this, and with the real time
    /// to see how well the model fits.
    pub baseline_wall_s: f64,
    #[cfg_attr(feature = "typescript", ts(type = "number | null"))]
    pub peak_memory_bytes: Option<u64>,
    pub assumptions: Vec<String>,
}

impl Analysis {
    pub fn predict(&self, scenario: &Scenario) -> Prediction {
        let mut machine = self.machine(scenario.jobs, scenario.cores);
        let mut factors = Column::<JobId, f64>::filled(1.0, self.jobs.all.len());
        for speed_up in scenario.speed_ups.iter().filter(|it| it.factor > 0.0) {
            if let Some(factor) = factors.get_mut(speed_up.job.0 as usize) {
                *factor *= speed_up.factor.max(1e-6);
            }
        }
        for job in self.jobs.all.ids() {
            factors[job] *= self.jobs.all[job].parent.map_or(1.0, |driver| factors[driver]);
            machine.work[job].waiting /= factors[job];
            machine.work[job].computing /= factors[job];
        }
        let outcome = self.simulate(&machine);
        let knows_memory = self.jobs.all.iter().any(|job| job.max_rss_bytes.is_some());
        Prediction {
            jobs: scenario.jobs,
            cores: scenario.cores.or(self.build.meta.cores),
            wall_s: outcome.wall / 1e9,
            baseline_wall_s: self.baseline() / 1e9,
            peak_memory_bytes: knows_memory.then_some(outcome.peak_memory as u64),
            assumptions: self.assumptions(scenario),
        }
    }

    /// The most jobs that the build's main driver allowed at once, if it had a limit.
    pub fn recorded_slots(&self) -> Option<u32> {
        let pools = self.pools.all.iter().filter(|pool| !pool.is_script);
        let main = pools.max_by_key(|pool| pool.changes.len())?;
        (main.capacity != UNLIMITED && main.changes.len() > 2).then_some(main.capacity)
    }

    pub(crate) fn simulate(&self, machine: &Machine) -> Outcome {
        simulate(&self.jobs, &self.graph, machine)
    }

    /// The simulated wall time with nothing changed, in nanoseconds.
    pub(crate) fn baseline(&self) -> f64 {
        *self.lazy.baseline.get_or_init(|| self.simulate(&self.machine(None, None)).wall)
    }

    pub(crate) fn machine(&self, jobs: Option<u32>, cores: Option<u32>) -> Machine {
        let slots = self.pools.all.iter().map(|pool| {
            let default = pool.slots.and_then(|slots| slots.default).filter(|_| pool.follows_cores);
            default.zip(cores).map_or(pool.capacity, |(default, cores)| default(cores)).max(1)
        });
        let mut machine = Machine {
            cores: cores.or(self.build.meta.cores).map_or(f64::MAX, |it| it.max(1).into()),
            slots: slots.collect(),
            pool_of: self.pools.of_job.clone(),
            work: self.lazy.work.get_or_init(|| self.uncontended_work()).clone(),
            ignored_order: None,
        };
        if let Some(jobs) = jobs {
            machine.slots = vec![jobs.max(1)].into();
            machine.pool_of.fill(Default::default());
        }
        machine
    }

    /// What each job would take with a core to itself. The time that it spent off the CPU while more
    /// jobs ran than there were cores was a wait for a core, and is not part of the job.
    fn uncontended_work(&self) -> Column<JobId, Work> {
        let all = &self.jobs.all;
        let computes = |&job: &JobId| all[job].cpu.unwrap_or(0) > all[job].span.duration() / 100;
        let computing = self.jobs.leaves().filter(computes).map(|job| (all[job].span, 1.0));
        let cores = self.build.meta.cores.map_or(f64::MAX, |cores| cores.max(1).into());
        let crowding = Curve::sum_of(computing).map(|running| (running / cores).max(1.0));
        let preempted = self.preempted_time();
        let mut work = Column::filled(Work::default(), all.len());
        for id in self.jobs.leaves() {
            let span = all[id].span;
            let duration = span.duration() as f64;
            let cpu = all[id].cpu.filter(|_| duration > 0.0).unwrap_or(0) as f64;
            let threads = (cpu / duration.max(1.0)).max(1.0);
            let crowding = crowding.mean(span).max(1.0);
            let waiting = (duration - (cpu * crowding).max(preempted[id] as f64)).max(0.0);
            let computing = (cpu / threads).max((duration - waiting) / crowding);
            work[id] = Work { waiting, computing, threads, ..work[id] };
        }
        for driver in self.jobs.families() {
            self.add_dispatch_times(driver, &mut work);
        }
        work
    }

    /// How long each job's processes ran while they were often forced off their core. If other
    /// programs did that, it counts as slower cores and not as waiting, which more jobs would hide.
    fn preempted_time(&self) -> Column<JobId, Nanos> {
        let processes = &self.build.processes;
        let mut time = Column::filled(0, self.jobs.all.len());
        for process in processes.ids() {
            let switches = processes.usage[process].involuntary_switches.unwrap_or(0);
            let slices = processes.cpu(process).unwrap_or(0) / LONGEST_SHARED_SLICE;
            let waits = matches!(self.category(process), Category::Wait | Category::Download);
            if slices > 0 && switches >= slices && !waits {
                let most = (slices * LONGEST_SHARED_SLICE)
                    .saturating_add(switches.saturating_mul(LONGEST_QUEUE));
                time[self.job_of(process)] += self.self_time(process).min(most);
            }
        }
        time
    }

    /// The driver's own time: before its first job, before each later one, and after its last.
    fn add_dispatch_times(&self, driver: Option<JobId>, work: &mut Column<JobId, Work>) {
        let (all, family) = (&self.jobs.all, self.jobs.children(driver));
        let whole = driver.map_or(Span { start: 0, end: self.wall() }, |driver| all[driver].span);
        let mut ends: Vec<Nanos> = family.iter().map(|&job| all[job].span.end).collect();
        ends.sort_unstable();
        let first_start = family.first().map_or(whole.start, |&first| all[first].span.start);
        let (mut previous_start, mut busy_until) = (first_start, first_start);
        for &job in family {
            let span = all[job].span;
            let last_end = ends[..ends.partition_point(|&end| end <= span.start)].last();
            let cause =
                last_end.map_or(0, |&end| end).max(previous_start).max(self.waits[job].ready);
            let gap = span
                .start
                .saturating_sub(cause)
                .min(span.start.saturating_sub(busy_until).max(LONGEST_DISPATCH));
            work[job].before += gap as f64;
            work[job].priority = span.start + 1;
            (previous_start, busy_until) = (span.start, busy_until.max(span.end));
        }
        if let Some(driver) = driver {
            let last_end = ends.iter().rfind(|&&end| end <= whole.end).unwrap_or(&whole.start);
            work[driver].before += first_start.saturating_sub(whole.start) as f64;
            work[driver].after = whole.end.saturating_sub(*last_end) as f64;
        }
    }

    fn assumptions(&self, scenario: &Scenario) -> Vec<String> {
        let meta = &self.build.meta;
        let slots = match scenario.jobs {
            Some(jobs) => format!("Up to {} at once", counted(jobs as usize, "job")),
            None => "Each driver keeps its limit on jobs".to_owned(),
        };
        let mut assumptions = vec![
            format!("{slots}, started in the recorded order as soon as their inputs are ready."),
            match self.cpu().is_some() {
                true => {
                    "Each job needs the CPU time and the waiting that it had here, and uses no \
                         more threads. Cores are equally fast and shared evenly."
                }
                false => {
                    "No CPU time was recorded, so each job takes as long as it did here, \
                          however many cores there are."
                }
            }
            .to_owned(),
            "Disk, network, caches and memory bandwidth are never the limit.".to_owned(),
        ];
        assumptions.push(
            match meta.file_events {
                true => {
                    "A dependency that touches no file is known only if a slot sat free for it."
                }
                false => {
                    "There are no file events, so most dependencies are unknown and the \
                      prediction may be far too low."
                }
            }
            .to_owned(),
        );
        if self.jobs.all.iter().any(|job| job.max_rss_bytes.is_some()) {
            assumptions.push("A job holds its peak memory for as long as it runs.".to_owned());
        }
        assumptions
    }
}
