//! What is to differ from the recording, and the machine that this gives.

use super::simulation::{Machine, Work};
use crate::analysis::structure::{JobId, JobKind, PoolId};
use crate::analysis::{Analysis, DependencyId};
use crate::model::{Column, Machines, Nanos};
use crate::sorting::Sorting;

/// Whatever is left out stays as it was recorded.
#[derive(Clone, Debug, Default)]
pub struct Scenario {
    /// As if given to the build's command. A driver that it does not reach keeps its own limit.
    pub jobs: Option<u32>,
    /// In a pipeline, those of each machine.
    pub cores: Option<u32>,
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug)]
pub enum Change {
    /// The job, or each job beneath a driver, is so many times as fast.
    Faster(JobId, f64),
    Slots(PoolId, u32),
    /// This script's commands wait only for the files that they read.
    Unordered(JobId),
    /// The job and the longest chain after it jump every queue.
    First(JobId),
    /// The job with the least slack gets the next slot.
    LongestChainFirst,
    /// Each of these jobs or drivers waits so much less.
    LessWaiting(Vec<(JobId, Nanos)>),
    /// Each of these jobs needs so many nanoseconds less CPU time, or more if that is negative.
    LessComputing(Vec<(JobId, f64)>),
    /// These jobs are up to date, and take no time.
    Skipped(Vec<JobId>),
    /// No job waits for these, which are in order.
    WithoutEdges(Vec<DependencyId>),
    /// No dependency that was guessed is real.
    GuessesAreFalse,
    /// Jobs whose order is guessed had reasons to run no more at once than they did.
    NoWiderWhereGuessed,
}

impl Analysis {
    pub(super) fn machine(&self, scenario: &Scenario) -> Machine {
        let recorded_cores = match self.build.is_pipeline() {
            true => Machines::of(&self.build.stages).cores,
            false => vec![self.build.meta.cores],
        };
        let cores = recorded_cores.into_iter().map(|cores| scenario.cores.or(cores));
        let mut machine = Machine {
            cores: cores.map(|it| it.map_or(f64::MAX, |cores| cores.max(1).into())).collect(),
            slots: Column::default(),
            seats: self.pools.seats.clone(),
            work: self.replay.work.get_or_init(|| self.recorded_work()).clone(),
            ignored_order: None,
            ignores_guesses: false,
            ignored_edges: Vec::new(),
            followers: Vec::new(),
        };
        for pool in self.pools.all.iter() {
            let slots = pool.capacity_with(scenario.cores);
            let asked = scenario.jobs.filter(|_| !pool.keeps_its_limit);
            machine.slots.push(asked.unwrap_or(slots).max(1));
        }
        for change in &scenario.changes {
            self.apply(change, &mut machine);
        }
        // A make with one slot does not even expand a recipe while another runs.
        for seat in machine.seats.iter_mut().filter(|seat| seat.cap.is_some()) {
            seat.needs_no_slot &= machine.slots[seat.pool] > 1;
        }
        machine
    }

    fn apply(&self, change: &Change, machine: &mut Machine) {
        match *change {
            Change::Faster(job, factor) => self.speed_up(job, factor, machine),
            Change::Slots(pool, slots) => machine.slots[pool] = slots,
            Change::Unordered(script) => machine.ignored_order = Some(script),
            Change::First(job) => self.put_first(job, machine),
            Change::LongestChainFirst => {
                for job in self.leaves() {
                    machine.work[job].priority = self.slack(job);
                }
            }
            Change::LessWaiting(ref waits) => self.shorten_waits(waits, machine),
            Change::LessComputing(ref savings) => self.lighten(savings, machine),
            Change::Skipped(ref jobs) => {
                for &job in jobs {
                    machine.work[job] =
                        Work { priority: machine.work[job].priority, ..Work::default() };
                }
            }
            Change::WithoutEdges(ref edges) => self.drop_edges(edges, machine),
            Change::GuessesAreFalse => machine.ignores_guesses = true,
            Change::NoWiderWhereGuessed => self.cap_guessed_jobs(machine),
        }
    }

    fn cap_guessed_jobs(&self, machine: &mut Machine) {
        let mut caps = Column::<PoolId, Option<PoolId>>::filled(None, self.pools.all.len());
        for job in self
            .leaves()
            .filter(|&job| self.certainty.is_guessed[job] && !self.job(job).is_companion)
        {
            let seat = &mut machine.seats[job];
            let peak = self.pools.all[seat.pool].peak.max(1);
            let cap = *caps[seat.pool].get_or_insert_with(|| machine.slots.push(peak));
            seat.cap.get_or_insert(cap);
        }
    }

    fn speed_up(&self, faster: JobId, factor: f64, machine: &mut Machine) {
        const SLOWEST: f64 = 1e-6;
        if factor.is_nan() || factor <= 0.0 {
            return;
        }
        let mut pending = vec![faster];
        while let Some(job) = pending.pop() {
            machine.work[job].waiting /= factor.max(SLOWEST);
            machine.work[job].computing /= factor.max(SLOWEST);
            pending.extend(self.jobs_of(job));
        }
    }

    /// A job that waits for another has no edge of its own from its tool's parsing and preliminary
    /// rules. Without that wait, it may still start no sooner than the first job of its stage.
    fn drop_edges(&self, edges: &[DependencyId], machine: &mut Machine) {
        machine.ignored_edges = edges.to_vec();
        let stage = |job| {
            let (book, duty) = self.duty(job).filter(|(_, duty)| duty.rule.is_some())?;
            Some((std::ptr::from_ref(book), duty.is_preliminary))
        };
        let mut firsts = foldhash::HashMap::default();
        for job in edges.iter().map(|&edge| self.edges()[edge].to) {
            let first = *firsts.entry(stage(job)).or_insert_with(|| {
                let siblings = self.jobs.children(self.job(job).parent);
                siblings.iter().copied().find(|&it| stage(it) == stage(job)).unwrap_or(job)
            });
            machine.followers.extend((first != job).then_some((first, job)));
        }
        machine.followers.order();
    }

    fn lighten(&self, savings: &[(JobId, f64)], machine: &mut Machine) {
        let mut saved = Column::<JobId, f64>::filled(0.0, self.jobs.all.len());
        for &(job, cpu) in savings {
            saved[job] += cpu;
        }
        for id in self.leaves() {
            let job = self.job(id);
            let owner = job.parent.filter(|_| job.kind == JobKind::OwnWork).unwrap_or(id);
            let whole = self.job(owner).cpu.unwrap_or(self.job(owner).span.duration());
            let share_left = (1.0 - saved[owner] / whole.max(1) as f64).max(0.0);
            machine.work[id].computing *= share_left;
            // With no CPU time known, all of a job counts as waiting.
            if job.cpu.is_none() {
                machine.work[id].waiting *= share_left;
            }
        }
    }

    fn put_first(&self, job: JobId, machine: &mut Machine) {
        let mut next = Some(job);
        while let Some(job) = next {
            machine.work[job].priority = 0;
            let followers = self.edges_out(job).map(|edge| edge.to);
            next = followers.min_by_key(|&it| self.slack(it));
            next.take_if(|it| machine.work[*it].priority == 0);
        }
    }

    fn shorten_waits(&self, waits: &[(JobId, Nanos)], machine: &mut Machine) {
        let mut left = Column::<JobId, f64>::filled(0.0, self.jobs.all.len());
        for &(job, time) in waits {
            left[job] += time as f64;
        }
        let mut take = |from: JobId, time: &mut f64| {
            let taken = time.min(left[from]);
            *time -= taken;
            left[from] -= taken;
        };
        for id in self.jobs.all.ids() {
            let (job, work) = (self.job(id), &mut machine.work[id]);
            match job.parent {
                Some(driver) if job.kind == JobKind::OwnWork => take(driver, &mut work.waiting),
                _ => take(id, &mut work.waiting),
            }
            if job.is_driver() {
                take(id, &mut work.before);
                take(id, &mut work.after);
            } else if let Some(driver) = job.parent {
                take(driver, &mut work.before);
            }
        }
    }
}
