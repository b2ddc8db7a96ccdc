//! Which work a build did, in few enough bytes to be kept for ever.

use crate::analysis::{Analysis, JobId, JobKind};
use crate::model::FileOp;
use crate::sorting::Sorting;
use crate::verdict::had_nothing_to_do;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use siphasher::sip::SipHasher13;

const SAMPLE_SIZE: usize = 32;
/// Two small builds are alike though one wrote a few files more.
const FEW_FILES: u64 = 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Shape {
    pub had_nothing_to_do: bool,
    /// It tells the builds apart of a tool that works in its own process.
    writes: Option<u64>,
    /// The lowest hashes of its jobs' names, in order. Any two builds sample the same jobs that way.
    jobs: Vec<u32>,
}

impl Shape {
    pub fn of(analysis: &Analysis) -> Self {
        let build = analysis.build();
        let (mut jobs, mut repeats) = (Vec::new(), HashMap::<u64, u64>::default());
        for job in analysis.leaves().filter(|&job| analysis.job(job).kind == JobKind::Leaf) {
            let hash = SipHasher13::new().hash(name(analysis, job).as_bytes());
            let repeat = repeats.entry(hash).or_default();
            *repeat += 1;
            jobs.push(SipHasher13::new_with_keys(hash, *repeat).hash(&[]) as u32);
        }
        jobs.order();
        jobs.dedup();
        jobs.truncate(SAMPLE_SIZE);
        let writes = build.files.op.iter().filter(|&&op| op == FileOp::Write).count() as u64;
        let writes = build.meta.file_events.then_some(writes);
        Self { had_nothing_to_do: had_nothing_to_do(analysis), writes, jobs }
    }

    /// Whether at least this share of the work of both is common to them.
    pub fn shares(&self, other: &Self, share: f64) -> bool {
        if self.had_nothing_to_do || other.had_nothing_to_do {
            return self.had_nothing_to_do == other.had_nothing_to_do;
        }
        let (one, another) = self.writes.zip(other.writes).unwrap_or_default();
        let (fewer, more) = (one.min(another), one.max(another));
        let writes_as_much = fewer.saturating_add(FEW_FILES) as f64 >= share * more as f64;

        let mut sample = [&self.jobs[..], &other.jobs].concat();
        sample.order();
        sample.dedup();
        sample.truncate(SAMPLE_SIZE);
        let is_common = |job: &&u32| self.jobs.contains(job) && other.jobs.contains(job);
        let common = sample.iter().filter(is_common).count();
        writes_as_much && common as f64 >= share * sample.len() as f64
    }
}

/// What stays the same when its flags or its other arguments change.
fn name(analysis: &Analysis, job: JobId) -> String {
    if let Some(target) = analysis.target(job) {
        return analysis.build().strings.text(target).into_owned();
    }
    let process = analysis.identity(analysis.job(job).process).named_for;
    format!("{} {}", analysis.tool(process), analysis.source(process).unwrap_or_default())
}
