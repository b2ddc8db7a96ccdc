//! Tells a job's change from the machine's. A busy or hot machine slows every job, also in CPU time,
//! so the jobs that did the same work in both builds serve as the measure of that.

use super::flags;
use super::matching::Pair;
use crate::analysis::{Analysis, Category, JobId, JobKind};
use crate::model::{ProcessId, seconds};
use crate::sorting::median;

/// A shorter job's CPU time is mostly that of starting it.
const SHORTEST_MEASURE_S: f64 = 0.02;
const LEAST_MEASURES: usize = 5;
/// A job has changed if its time moved by this share of itself and by this many seconds.
const NOISE_SHARE: f64 = 0.1;
pub(super) const NOISE_S: f64 = 0.05;
/// The same for one that read and wrote as much as before, for which only its time speaks.
const SAME_WORK_FACTOR: f64 = 1.75;
const SAME_WORK_NOISE_S: f64 = 0.3;
/// A wait depends on disks, servers and on how soon a core was free.
const WAIT_NOISE_S: f64 = 0.3;
const LONGEST_STALL_S: f64 = 2.0;
const WAIT_NOISE_SHARE: f64 = 0.5;
/// So many times the usual distance of a job from the drift is no chance.
const DEVIATIONS: f64 = 5.0;
/// Temporary names and times make the bytes of the same work differ a little.
const SAME_BYTES_SHARE: f64 = 0.002;
const SAME_BYTES: u64 = 256;

/// Both builds' sides of one job, in seconds.
#[derive(Clone, Copy)]
pub(super) struct Measure {
    cpu: Option<[f64; 2]>,
    /// The whole duration, if the CPU time is unknown.
    waiting: [f64; 2],
    is_same_work: bool,
    /// Its command changed, or it sleeps or downloads. Any other job waits for disks and by chance.
    waits_matter: bool,
}

impl Measure {
    pub fn new(builds: [&Analysis; 2], pair: Pair) -> Option<Self> {
        let jobs = [pair.0?, pair.1?];
        let sides = [0, 1].map(|side| (builds[side], jobs[side]));
        let [before, after] = sides.map(|(analysis, job)| analysis.job(job).cpu.map(seconds));
        let cpu = before.zip(after).map(<[f64; 2]>::from);
        let waiting = sides.map(|(analysis, job)| match cpu {
            Some(_) => seconds(analysis.waiting_time(job)),
            None => seconds(analysis.job(job).span.duration()),
        });
        let [before, after] = sides.map(|(analysis, job)| bytes_moved(analysis, job));
        let is_near = |one: u64, other: u64| {
            one.abs_diff(other) <= SAME_BYTES.max((SAME_BYTES_SHARE * one as f64) as u64)
        };
        let [old_words, new_words] = sides.map(|(analysis, job)| flags::words(analysis, job));
        let is_same_work =
            old_words == new_words && is_near(before[0], after[0]) && is_near(before[1], after[1]);
        let waits_matter =
            old_words != new_words || sides.iter().any(|&(it, job)| sets_out_to_wait(it, job));
        Some(Self { cpu, waiting, is_same_work, waits_matter })
    }

    fn as_reference(&self) -> Option<[f64; 2]> {
        self.cpu.filter(|cpu| self.is_same_work && cpu[0].min(cpu[1]) >= SHORTEST_MEASURE_S)
    }
}

fn sets_out_to_wait(analysis: &Analysis, job: JobId) -> bool {
    let waits =
        |&it: &ProcessId| matches!(analysis.category(it), Category::Wait | Category::Download);
    processes_of(analysis, job).iter().any(waits)
}

/// A stretch of a driver's own work has none to itself.
fn processes_of(analysis: &Analysis, job: JobId) -> &[ProcessId] {
    let job = analysis.job(job);
    if job.kind == JobKind::Leaf { analysis.subtree(job.process) } else { &[] }
}

/// Read and written.
fn bytes_moved(analysis: &Analysis, job: JobId) -> [u64; 2] {
    let mut bytes = [0_u64; 2];
    for &process in processes_of(analysis, job) {
        let usage = analysis.build().processes.usage.get(process);
        bytes[0] = bytes[0].saturating_add(usage.read_bytes.unwrap_or(0));
        bytes[1] = bytes[1].saturating_add(usage.written_bytes.unwrap_or(0));
    }
    bytes
}

pub(super) struct Noise {
    /// How many times the CPU time the same work took in the second build, if enough jobs tell.
    pub drift: Option<f64>,
    /// The factor by which a job may differ from that by chance.
    scatter: f64,
}

impl Noise {
    pub fn new(measures: &[Option<Measure>]) -> Self {
        let references =
            Vec::from_iter(measures.iter().flatten().filter_map(Measure::as_reference));
        if references.len() < LEAST_MEASURES {
            return Self { drift: None, scatter: 1.0 + NOISE_SHARE };
        }
        let log_ratio = |cpu: &[f64; 2]| (cpu[1] / cpu[0]).ln();
        let middle = median(references.iter().map(log_ratio).collect());
        let distance = median(references.iter().map(|it| (log_ratio(it) - middle).abs()).collect());
        let scatter = (DEVIATIONS * distance).exp().max(1.0 + NOISE_SHARE);
        let mut noise = Self { drift: Some(middle.exp()), scatter };
        // The load may have lasted for only a part of a build, which sums allow for.
        let unchanged = references.iter().filter(|&&cpu| !noise.has_cpu_changed(cpu, true));
        let (before, after) =
            unchanged.fold((0.0, 0.0), |sum, cpu| (sum.0 + cpu[0], sum.1 + cpu[1]));
        noise.drift = Some(after / before);
        noise
    }

    pub fn without_drift(&self, cpu_s: f64) -> f64 {
        cpu_s / self.drift.unwrap_or(1.0)
    }

    fn has_cpu_changed(&self, [before, after]: [f64; 2], is_same_work: bool) -> bool {
        let (factor, least_s) = match is_same_work {
            true => (self.scatter.max(SAME_WORK_FACTOR), SAME_WORK_NOISE_S),
            false => (self.scatter, NOISE_S),
        };
        let after = self.without_drift(after);
        (after - before).abs() >= least_s && after.max(before) >= factor * after.min(before)
    }

    /// By how much the job itself changed, which is 0 if chance explains it.
    pub fn change_s(&self, measure: Measure) -> f64 {
        let [waited, waits] = measure.waiting;
        let Some(cpu) = measure.cpu else {
            let has_changed = (waits - waited).abs() >= NOISE_S.max(NOISE_SHARE * waited);
            return if has_changed { waits - waited } else { 0.0 };
        };
        let mut change_s = 0.0;
        if self.has_cpu_changed(cpu, measure.is_same_work) {
            change_s += self.without_drift(cpu[1]) - cpu[0];
        }
        let shorter = (cpu[0] + waited).min(cpu[1] + waits);
        let least_s = if measure.waits_matter { WAIT_NOISE_S } else { LONGEST_STALL_S };
        if (waits - waited).abs() >= least_s.max(WAIT_NOISE_SHARE * shorter) {
            change_s += waits - waited;
        }
        change_s
    }
}
