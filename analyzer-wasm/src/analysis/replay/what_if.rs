//! Predictions, with what they assume.

use super::{Change, Scenario};
use crate::analysis::{Analysis, Job, Order, Pool};
use crate::sorting::Sorting;
use crate::text::counted;
use serde::Serialize;

/// How far two runs of one build differ on a quiet machine.
const NOISE: f64 = 0.05;
const LIMITS_NAMED: usize = 2;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Prediction {
    pub jobs: Option<u32>,
    pub cores: Option<u32>,
    pub wall_s: f64,
    /// Narrow if the order is declared, and wide if jobs may have waited for unseen reasons.
    pub range_s: [f64; 2],
    /// What the same replay gives with nothing changed. Compare with this, and with the real time
    /// to see how well the model fits.
    pub baseline_wall_s: f64,
    #[cfg_attr(feature = "typescript", ts(type = "number | null"))]
    pub peak_memory_bytes: Option<u64>,
    pub assumptions: Vec<String>,
}

impl Analysis {
    pub fn predict(&self, scenario: &Scenario) -> Prediction {
        let outcome = self.replay(scenario);
        let knows_memory = self.jobs.all.iter().any(|job| job.max_rss_bytes.is_some());
        Prediction {
            jobs: scenario.jobs,
            cores: scenario.cores.or(self.build.cores_at_hand()),
            wall_s: outcome.wall / 1e9,
            range_s: self.range(scenario, outcome.wall).map(|time| time / 1e9),
            baseline_wall_s: self.baseline() / 1e9,
            peak_memory_bytes: knows_memory.then_some(outcome.peak_memory as u64),
            assumptions: self.assumptions(scenario),
        }
    }

    /// Only the time, in seconds.
    pub fn predict_wall(&self, scenario: &Scenario) -> f64 {
        self.replay(scenario).wall / 1e9
    }

    fn range(&self, scenario: &Scenario, wall: f64) -> [f64; 2] {
        let (mut low, mut high) = (wall, wall);
        if self.certainty.is_guessed.contains(&true) || self.build.is_pipeline() {
            let with = |change| {
                let changes = [&scenario.changes[..], &[change]].concat();
                self.replay(&Scenario { changes, ..*scenario }).wall
            };
            if self.edges().iter().any(|edge| edge.cause.is_guess()) {
                low = low.min(with(Change::GuessesAreFalse));
            }
            high = high.max(with(Change::NoWiderWhereGuessed));
        }
        // The replay may be as wrong about this as it is about the recorded run.
        let misfit = if self.baseline() > 0.0 { self.wall() as f64 / self.baseline() } else { 1.0 };
        [low * misfit.min(1.0 - NOISE), high * misfit.max(1.0 + NOISE)]
    }

    /// The drivers that `--jobs` does not reach, the busiest first.
    fn own_limits(&self) -> Option<String> {
        let mut pools = Vec::<&Job>::new();
        for pool in self.pools.all.iter().filter(|pool| pool.keeps_its_limit && !pool.is_script) {
            pools.extend(pool.owner.filter(|_| pool.changes.len() > 2).map(|it| self.job(it)));
        }
        pools.order_by_key(|driver| std::cmp::Reverse(driver.span.duration()));
        let named =
            pools.iter().take(LIMITS_NAMED).map(|it| format!("`{}`", self.label(it.process)));
        let more = pools.len().saturating_sub(LIMITS_NAMED);
        let names = Vec::from_iter(named.chain((more > 0).then(|| format!("{more} more"))));
        (!names.is_empty()).then(|| {
            format!("A driver that gets no jobserver keeps its own limit: {}.", names.join(", "))
        })
    }

    fn assumptions(&self, scenario: &Scenario) -> Vec<String> {
        let follows_cores = |pool: &Pool| pool.capacity_with(scenario.cores) != pool.capacity;
        let slots = match scenario.jobs {
            Some(jobs) => format!("Up to {} at once", counted(jobs as usize, "job")),
            None if self.pools.all.iter().any(follows_cores) => {
                "A driver with no limit given runs as many jobs as it does on that many cores"
                    .to_owned()
            }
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
        if self.build.is_pipeline() {
            assumptions.push("Each stage keeps its machine and its time in the queue. The cores are those of each machine.".to_owned());
        }
        assumptions.extend(scenario.jobs.and_then(|_| self.own_limits()));
        if self.order() != Order::Declared {
            assumptions.push(self.order_note());
        }
        if self.jobs.all.iter().any(|job| job.max_rss_bytes.is_some()) {
            assumptions.push("A job holds its peak memory for as long as it runs.".to_owned());
        }
        assumptions
    }
}
