//! The verdict on a build that ran to its end and did some work.

use super::VerdictKind;
use super::ledger::LedgerRow;
use super::occupancy::{ASLEEP, Occupancy};
use crate::analysis::{Analysis, Category, JobId, Order, Scenario, WaitKind};
use crate::model::{Column, Nanos, ProcessId};
use crate::text::{counted, duration, duration_s, percent};
use crate::tools::language_of;

/// The machine that the verdict compares with has so many times the cores.
const WIDER: u32 = 4;
/// If that takes over this share of the time, cores are not what the build lacks.
const NO_BETTER: f64 = 0.9;

/// In cores.
const THREADED_FROM: f64 = 1.25;

pub(super) struct Evidence<'a> {
    pub analysis: &'a Analysis,
    pub actions: &'a Column<ProcessId, Category>,
    pub occupancy: &'a Occupancy,
    pub ledger: &'a [LedgerRow],
    pub may_replay: bool,
}

/// What a replay gives.
struct Forecast {
    in_words: String,
    is_better: bool,
}

impl Evidence<'_> {
    pub fn verdict(&self) -> (VerdictKind, String) {
        let (kind, time) = self.occupancy.main_bound();
        let share = percent(time, self.analysis.wall() as f64);
        let message = match kind {
            VerdictKind::CpuBound => return self.cpu_bound(),
            VerdictKind::PathBound => format!(
                "Path-bound: for {share} of the time, cores sat idle with no job ready. {}",
                self.path_advice()
            ),
            VerdictKind::SlotBound => format!(
                "Slot-bound: for {share} of the time, jobs were ready and cores sat idle. {}",
                self.slot_advice()
            ),
            VerdictKind::Waiting => {
                let (label, time) = self.most(|job| self.waiting_time(job));
                format!(
                    "Waiting: for {share} of the time, it waited instead of working, so more \
                     cores would not help. Start with `{label}`, which waited {time}."
                )
            }
            VerdictKind::BuildSystem => self.build_system_bound(&share),
            _ => "Unknown: the build took no time.".to_owned(),
        };
        (kind, message)
    }

    fn cores(&self) -> u32 {
        self.occupancy.cores as u32
    }

    fn cpu_bound(&self) -> (VerdictKind, String) {
        let work: f64 =
            self.ledger.iter().filter(|it| it.action.is_some()).map(|it| it.core_s).sum();
        let busy = percent(work * 1e9, self.occupancy.core_time);
        let load = match (self.cores(), self.analysis.time_lost_to_others()) {
            (_, Some(_)) => {
                format!("the build got {busy} of the cores, which it shared with other programs")
            }
            (1, _) => format!("the one core was {busy} busy"),
            (2, _) => format!("both cores were {busy} busy"),
            (cores, _) => format!("all {cores} cores were {busy} busy"),
        };
        let wider = self.cores().saturating_mul(WIDER);
        let (title, time) = self.main_work();
        let most = format!("{} of the work went to {title}", percent(time, work));
        match self.forecast(wider, wider) {
            None => (VerdictKind::CpuBound, format!("CPU-bound: {load}; {most}.")),
            Some(it) if it.is_better || self.is_threaded() => {
                let more = match it.is_better {
                    true => format!("{wider} cores would take {}", it.in_words),
                    false => "More cores help only if its steps start more threads".to_owned(),
                };
                (VerdictKind::CpuBound, format!("CPU-bound: {load}. {more}; {most}."))
            }
            Some(_) => (
                VerdictKind::PathBound,
                format!(
                    "Path-bound: {load}, but more would find no job to run. {}",
                    self.path_advice()
                ),
            ),
        }
    }

    /// The largest kind of work, with its language if it is compiling, and its core seconds.
    fn main_work(&self) -> (String, f64) {
        let Some(row) = self.ledger.first() else { return (String::new(), 0.0) };
        let processes = &self.analysis.build().processes;
        let mut by_language = Vec::<(&str, f64)>::new();
        for job in self.analysis.leaves().filter(|_| row.action == Some(Category::Compile)) {
            let top = self.analysis.job(job).process;
            let named = self.analysis.identity(top).named_for;
            let Some(language) = self.analysis.source(named).and_then(language_of) else {
                continue;
            };
            let compilers = self
                .analysis
                .subtree(named)
                .iter()
                .filter(|&&it| self.actions[it] == Category::Compile);
            let cpu_s = compilers.filter_map(|&it| processes.cpu(it)).sum::<Nanos>() as f64 / 1e9;
            match by_language.iter_mut().find(|it| it.0 == language) {
                Some(known) => known.1 += cpu_s,
                None => by_language.push((language, cpu_s)),
            }
        }
        match by_language.into_iter().find(|&(_, cpu_s)| cpu_s > row.core_s / 2.0) {
            Some((language, cpu_s)) => (format!("compiling {language}"), cpu_s.min(row.core_s)),
            None => (row.title.to_owned(), row.core_s),
        }
    }

    fn waiting_time(&self, job: JobId) -> Nanos {
        match self.analysis.job(job) {
            driver if driver.is_driver() => self.analysis.idle_time(driver.process),
            _ => self.analysis.waiting_time(job),
        }
    }

    /// A step that keeps every core busy with its threads may or may not use more.
    fn is_threaded(&self) -> bool {
        let steps = self.analysis.critical_path().iter().map(|step| self.analysis.job(step.job));
        let (cpu, time) = steps
            .fold((0, 0), |sum, job| (sum.0 + job.cpu.unwrap_or(0), sum.1 + job.span.duration()));
        cpu as f64 > THREADED_FROM * time as f64
    }

    fn path_advice(&self) -> String {
        let analysis = self.analysis;
        let (label, time) =
            self.most(|job| analysis.critical_step(job).map_or(0, |it| it.duration));
        let path = duration(analysis.critical_duration());
        format!("No machine beats its chain of {path}: shorten `{label}`, which is {time} of it.")
    }

    fn slot_advice(&self) -> String {
        let (analysis, cores) = (self.analysis, self.cores());
        let queued_for = |&job: &JobId| match analysis.wait(job) {
            wait if wait.kind == WaitKind::Slot => {
                analysis.job(job).span.start.saturating_sub(wait.ready)
            }
            _ => 0,
        };
        let longest_queued = analysis.jobs().ids().max_by_key(queued_for).unwrap_or_default();
        let pool = analysis.pool_of(longest_queued);
        let flag = pool.slots.map_or("-j", |slots| slots.flag);
        let driver = pool.owner.map_or("", |it| analysis.label(analysis.job(it).process));
        // Jobs that wait need more slots than there are cores.
        let jobs = if pool.capacity < cores { cores } else { pool.capacity.saturating_mul(2) };
        match self.forecast(jobs, cores) {
            Some(it) if it.is_better => {
                format!("With `{flag}{jobs}` it would take {}.", it.in_words)
            }
            _ if pool.capacity < cores => {
                format!(
                    "`{driver}` ran {} at once: give it `{flag}{jobs}`.",
                    counted(pool.capacity as usize, "job")
                )
            }
            _ => format!(
                "Raise the limit that holds back `{}`, such as its Ninja pool.",
                analysis.label(analysis.job(longest_queued).process)
            ),
        }
    }

    fn build_system_bound(&self, share: &str) -> String {
        let analysis = self.analysis;
        let own_time = |job: &JobId| match analysis.job(*job) {
            job if job.is_driver() && !analysis.configures(job.process) => {
                self.driver_time(job.process)
            }
            job if self.actions[job.process] == Category::BuildSystem => job.span.duration(),
            _ => 0,
        };
        let costliest = analysis.jobs().ids().max_by_key(own_time).unwrap_or_default();
        let process = analysis.job(costliest).process;
        let advice = match analysis.configures(process) {
            true => "keep its results between builds",
            false => "give it less to load and check",
        };
        format!(
            "Bound by the build system: for {share} of the time nothing else ran, so more cores \
             would not help. `{}` took {}: {advice}.",
            analysis.label(process),
            duration(own_time(&costliest)),
        )
    }

    /// A client sleeps while the server that it started works, and that is no child of its own.
    fn driver_time(&self, driver: ProcessId) -> Nanos {
        let own = self.analysis.self_time(driver);
        let awake = own - self.analysis.idle_time(driver);
        let is_measured = self.analysis.build().processes.cpu(driver).is_some();
        if is_measured && (awake as f64) < ASLEEP * own as f64 { awake } else { own }
    }

    /// The label of the job with the most of some time, and that time.
    fn most(&self, time: impl Fn(JobId) -> Nanos) -> (&str, String) {
        let job = self.analysis.jobs().ids().max_by_key(|&job| time(job)).unwrap_or_default();
        (self.analysis.label(self.analysis.job(job).process), duration(time(job)))
    }

    fn forecast(&self, jobs: u32, cores: u32) -> Option<Forecast> {
        if !self.may_replay {
            return None;
        }
        let scenario = Scenario { jobs: Some(jobs), cores: Some(cores), changes: Vec::new() };
        let wall_s = self.analysis.predict_wall(&scenario);
        let in_words = match self.analysis.order() {
            Order::Guessed => format!("{} at best, as the order is guessed", duration_s(wall_s)),
            _ => duration_s(wall_s),
        };
        Some(Forecast {
            in_words,
            is_better: wall_s * 1e9 < NO_BETTER * self.analysis.wall() as f64,
        })
    }
}

pub(super) fn without_cpu_times(analysis: &Analysis) -> String {
    let (sampled, _) = crate::phases::sampled(analysis, &analysis.build().phases);
    if let Some(process) = sampled.first() {
        let function = &process.functions[0];
        return format!(
            "Samples alone do not show what bounds a build. Most are of `{}`, which spent {} of its time in `{}`.",
            process.label,
            crate::text::percent(function.self_s, process.sampled_s),
            function.name,
        );
    }
    let longest =
        analysis.leaves().map(|job| analysis.job(job)).max_by_key(|job| job.span.duration());
    let start = longest.map_or(String::new(), |job| {
        let (label, time) = (analysis.label(job.process), duration(job.span.duration()));
        format!(" Its longest step is `{label}`, at {time}.")
    });
    format!(
        "Unknown: this file has no CPU times. Record the build with buildprof to see what bounds it.{start}"
    )
}
