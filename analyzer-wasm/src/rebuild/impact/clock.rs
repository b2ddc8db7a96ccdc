//! How long a build would take in which only some steps are out of date.

use super::first_time::FirstTime;
use crate::analysis::{Analysis, Change, JobId, Scenario};
use crate::model::{Column, Nanos, seconds};
use crate::rebuild::reach::Reach;
use crate::rebuild::steps::{Decider, StepId, Steps};
use crate::sorting::Sorting;

/// So many jobs are replayed for all files together, and each file after that gets an estimate.
const MOST_JOBS_REPLAYED: usize = 600_000;
const LEAST_REPLAYS: usize = 3;

pub(super) struct Clock<'a> {
    analysis: &'a Analysis,
    steps: &'a Steps,
    machine: Scenario,
    /// The jobs that a build with nothing to do leaves out.
    optional: Vec<(JobId, StepId)>,
    /// What such a build takes.
    pub idle_s: f64,
    slots: Option<u32>,
    replays_left: usize,
    position: Column<StepId, usize>,
    chain: Column<StepId, Nanos>,
}

impl<'a> Clock<'a> {
    pub fn new(
        analysis: &'a Analysis,
        steps: &'a Steps,
        machine: Scenario,
        first_time: &FirstTime,
    ) -> Self {
        let mut optional = Vec::new();
        for job in analysis.jobs().ids() {
            let Some(step) = steps.of_job[job] else { continue };
            let own = steps.all[step];
            let is_chore = own.decider == Decider::ShellCall
                || own.rule.is_none() && steps.jobs[step].is_empty();
            // What follows a forced step is up to date, if that leaves its files alone.
            let is_forced = steps.is_forced(analysis, step) && !first_time.has(step);
            optional.extend((!is_chore && !is_forced).then_some((job, step)));
        }
        let mut position = Column::filled(0, steps.order.len());
        for (index, &step) in steps.order.iter().enumerate() {
            position[step] = index;
        }
        let replays_left = (MOST_JOBS_REPLAYED / analysis.jobs().len().max(1)).max(LEAST_REPLAYS);
        let slots = analysis.recorded_slots();
        let chain = Column::filled(0, position.len());
        let mut clock = Self {
            analysis,
            steps,
            machine,
            optional,
            idle_s: 0.0,
            slots,
            replays_left,
            position,
            chain,
        };
        clock.idle_s = clock.replay(|_| false);
        clock
    }

    /// `stale` are the steps that the last search reached. Also says whether it is a mere estimate.
    pub fn wall_s(&mut self, reach: &Reach, stale: &mut [StepId]) -> (f64, bool) {
        if self.replays_left == 0 {
            return (self.estimate(reach, stale), true);
        }
        self.replays_left -= 1;
        (self.replay(|step| reach.has_reached(step)), false)
    }

    fn replay(&self, is_stale: impl Fn(StepId) -> bool) -> f64 {
        let skipped = self.optional.iter().filter(|&&(_, step)| !is_stale(step)).map(|it| it.0);
        self.analysis.predict_wall(&Scenario {
            changes: vec![Change::Skipped(skipped.collect())],
            ..self.machine
        })
    }

    /// The longest chain, or the work spread over all slots if that takes longer.
    fn estimate(&mut self, reach: &Reach, stale: &mut [StepId]) -> f64 {
        let analysis = self.analysis;
        stale.order_by_key(|&step| self.position[step]);
        let (mut longest, mut work) = (0, 0);
        for &step in stale.iter() {
            let own: Nanos =
                self.steps.jobs_of(step).iter().map(|&job| analysis.unhindered_time(job)).sum();
            let end = std::mem::take(&mut self.chain[step]) + own;
            for &follower in reach.followers(step) {
                self.chain[follower] = self.chain[follower].max(end);
            }
            (longest, work) = (end.max(longest), work + own);
        }
        let cores = self.machine.cores.or(analysis.build().cores_at_hand());
        let limits = [self.machine.jobs.or(self.slots), cores].into_iter().flatten();
        self.idle_s
            + seconds(longest.max(work / u64::from(limits.min().unwrap_or(u32::MAX).max(1))))
    }
}
