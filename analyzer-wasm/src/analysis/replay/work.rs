//! What the replay has to do for each job: its own needs, and its driver's time around it.

use super::simulation::Work;
use crate::analysis::load::Need;
use crate::analysis::structure::JobId;
use crate::analysis::{Analysis, Span};
use crate::model::{Column, Machines, Nanos};
use crate::sorting::Sorting;

/// While other jobs run, a longer gap before a job is a hidden wait rather than the driver's work.
const LONGEST_DISPATCH: Nanos = 20_000_000;

impl Analysis {
    pub(super) fn recorded_work(&self) -> Column<JobId, Work> {
        let mut work = Column::default();
        for &Need { waiting, computing, threads } in self.needs.iter() {
            work.push(Work { waiting, computing, threads, ..Work::default() });
        }
        for driver in self.jobs.families() {
            match driver {
                None if self.build.is_pipeline() => self.add_stages(&mut work),
                _ => self.add_dispatch_times(driver, &mut work),
            }
        }
        work
    }

    /// Each stage keeps its machine, and its time in the queue.
    fn add_stages(&self, work: &mut Column<JobId, Work>) {
        let (stage_of, machines) = (self.build.stage_of_each(), Machines::of(&self.build.stages));
        for job in self.jobs.all.ids() {
            work[job].host = machines.of_stage[stage_of[self.job(job).process]] as u32;
        }
        for &stage in self.jobs.children(None) {
            work[stage].before +=
                self.job(stage).span.start.saturating_sub(self.waits[stage].ready) as f64;
        }
    }

    /// The driver's own time: before its first job, before each later one, and after its last.
    fn add_dispatch_times(&self, driver: Option<JobId>, work: &mut Column<JobId, Work>) {
        let (all, family) = (&self.jobs.all, self.jobs.children(driver));
        let whole = driver.map_or(Span { start: 0, end: self.wall() }, |driver| all[driver].span);
        let mut ends: Vec<Nanos> = family.iter().map(|&job| all[job].span.end).collect();
        ends.order();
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
}
