//! What held the build up and what a fix would gain. Each kind of finding is one file.

mod always_runs;
mod build_code;
mod build_system;
mod cache;
mod compiled_twice;
mod configure;
mod context;
mod debug_info;
mod heavy_header;
mod late_start;
mod needless_order;
mod ran_alone;
mod repeated_command;
mod serial_driver;
mod too_many_jobs;
mod waiting;
mod wrapper_overhead;

use crate::analysis::{Analysis, Scenario};
use crate::model::{Nanos, ProcessId};
use crate::rebuild::{RootCause, Why};
use crate::sorting::largest_first;
use crate::text::counted;
use crate::tools::Fix;
use context::Context;
use serde::Serialize;

const FINDERS: &[fn(&Context) -> Vec<Finding>] = &[
    always_runs::find,
    build_code::find,
    build_system::find,
    cache::find,
    compiled_twice::find,
    configure::find,
    debug_info::find,
    heavy_header::find,
    late_start::find,
    needless_order::find,
    ran_alone::find,
    repeated_command::find,
    serial_driver::find,
    too_many_jobs::find,
    waiting::find,
    wrapper_overhead::find,
];

/// A second is always worth having, and in a short build so is a tenth of it, down to a floor.
const LEAST_SAVING: f64 = 1e9;
const LEAST_SHARE_OF_SHORT: f64 = 0.1;
const LEAST_SAVING_IN_SHORT: f64 = 0.25e9;
const LEAST_SHARE_OF_WALL: f64 = 0.05;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Finding {
    pub kind: &'static str,
    /// What happened and what to do about it: `summary`, `next_step` and any `caveat`.
    pub message: String,
    pub summary: String,
    pub evidence: Vec<String>,
    /// The same as `fix.text`.
    pub next_step: String,
    pub fix: Fix,
    /// Given if the saving rests on a guess or an estimate.
    pub caveat: Option<&'static str>,
    /// The most important come first.
    pub processes: Vec<ProcessId>,
    /// The wall time that the fix would gain. The savings of two findings may overlap.
    pub saving_s: f64,
    /// When its processes ran.
    pub start_s: f64,
    pub end_s: f64,
}

/// The least saving that is worth a finding, in nanoseconds.
pub fn threshold(wall: Nanos) -> f64 {
    let wall = wall as f64;
    let least = (LEAST_SHARE_OF_SHORT * wall).clamp(LEAST_SAVING_IN_SHORT, LEAST_SAVING);
    least.max(LEAST_SHARE_OF_WALL * wall)
}

/// Largest saving first.
pub fn find(analysis: &Analysis) -> Vec<Finding> {
    find_given(analysis, &Why::causes_of_rebuild(analysis))
}

/// For a caller that has the causes already.
pub(crate) fn find_given(analysis: &Analysis, causes: &[RootCause]) -> Vec<Finding> {
    let threshold = threshold(analysis.wall());
    if (analysis.wall() as f64) < threshold {
        return Vec::new();
    }
    let context = Context { analysis, causes, threshold };
    let mut findings: Vec<Finding> = FINDERS.iter().flat_map(|find| find(&context)).collect();
    largest_first(&mut findings, |finding| finding.saving_s);
    findings
}

/// An order that costs nothing while all cores are busy may hold a larger machine up.
pub fn add_for_machine(
    findings: &mut Vec<Finding>,
    analysis: &Analysis,
    machine: &Scenario,
    wall_s: f64,
) {
    const PREDICTED: &str = "The gain is for the predicted machine.";
    if findings.iter().all(|finding| finding.kind != "needless_order") {
        let threshold = threshold((wall_s * 1e9) as Nanos);
        let context = Context { analysis, causes: &[], threshold };
        findings.extend(
            needless_order::on_machine(&context, machine).map(|it| it.with_caveat(PREDICTED)),
        );
        largest_first(findings, |finding| finding.saving_s);
    }
}

/// Lets the last of the findings of one kind say how many more like it there may be.
fn mention_rest(findings: &mut [Finding], count: usize, noun: &str) {
    if let Some(last) = findings.last_mut().filter(|_| count > 0) {
        last.evidence.push(format!("The same may hold for {}.", counted(count, noun)));
    }
}

struct Draft {
    kind: &'static str,
    summary: String,
    evidence: Vec<String>,
    fix: Fix,
    processes: Vec<ProcessId>,
}

/// CPU time that a fix takes from a process, in nanoseconds, or adds to it if negative.
type Relief = (ProcessId, f64);

impl Finding {
    fn with_caveat(self, caveat: &'static str) -> Self {
        Self { message: format!("{} {caveat}", self.message), caveat: Some(caveat), ..self }
    }
}
