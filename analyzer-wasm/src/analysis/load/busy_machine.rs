//! The warning for a build whose cores went to other programs.

use super::curves::sweep;
use crate::analysis::Analysis;
use crate::model::{Machines, Nanos, Warning};
use crate::text::duration;

const LEAST_LOST: f64 = 1e9;
/// Of the time that its jobs wanted a core.
const LEAST_SHARE: f64 = 0.25;

impl Analysis {
    /// How long other programs kept jobs from a core, and what share of their demand that is.
    /// There is none if it was little.
    pub(crate) fn time_lost_to_others(&self) -> Option<(f64, f64)> {
        *self.load.lost_to_others.get_or_init(|| self.find_time_lost())
    }

    fn find_time_lost(&self) -> Option<(f64, f64)> {
        // In a pipeline, one machine's idle cores would seem to be another's stolen ones.
        let is_one_machine = Machines::of(&self.build.stages).cores.len() <= 1;
        let cores = f64::from(self.build.meta.cores.filter(|_| is_one_machine)?.max(1));
        let (mut demands, mut demand, mut runnable) = (Vec::new(), 0.0, 0.0);
        for job in self.leaves().map(|job| self.job(job)) {
            let (Some(cpu), Some(own_runnable)) = (job.cpu, job.runnable) else { continue };
            let own_demand = cpu as f64 + own_runnable as f64;
            demands.push((job.span, own_demand / job.span.duration().max(1) as f64));
            demand += own_demand;
            runnable += own_runnable as f64;
        }
        let is_much = |lost: f64| lost >= LEAST_LOST.max(LEAST_SHARE * demand);
        if !is_much(runnable) {
            return None;
        }
        // The build's own jobs keep one another waiting while they want more cores than there are.
        let (mut lost, mut since, mut wanted) = (runnable, 0, 0.0);
        sweep(demands.into_iter(), |time, wanted_now| {
            lost -= f64::max(wanted - cores, 0.0) * (time - since) as f64;
            (since, wanted) = (time, wanted_now);
        });
        is_much(lost).then_some((lost, lost / demand))
    }

    pub(crate) fn busy_machine_warning(&self) -> Option<Warning> {
        let (lost, share) = self.time_lost_to_others()?;
        let message = format!(
            "The machine was busy: jobs lacked a core for {} in all, {:.0}% of the time that they \
             wanted one, and the build's own jobs do not explain that. The critical path and \
             predictions are for an idle machine.",
            duration(lost as Nanos),
            100.0 * share,
        );
        Some(Warning { kind: "busy_machine", message })
    }
}
