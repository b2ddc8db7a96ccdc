//! The arguments that changed between paired jobs.

use super::matching::steady;
use crate::analysis::{Analysis, JobId};
use crate::sorting::largest_first;
use crate::tools::is_hash_flag;
use foldhash::HashMap;
use serde::Serialize;

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct FlagChange {
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub job_count: usize,
    /// In these jobs' work together, without the machine's drift.
    pub change_s: f64,
}

/// The command that the job is named for, without what differs by chance.
pub(super) fn words(analysis: &Analysis, job: JobId) -> Vec<String> {
    let process = analysis.identity(analysis.job(job).process).named_for;
    let words = analysis.expanded_argv(process).into_iter().filter(|word| !is_hash_flag(word));
    let mut joined = Vec::<String>::new();
    for word in words.map(|word| steady(analysis, &word)) {
        // Go's is a hash of all the job's inputs.
        if word.starts_with("-buildid=") || joined.pop_if(|last| last == "-buildid").is_some() {
            continue;
        }
        // These say nothing without their value.
        match joined
            .last_mut()
            .filter(|it| matches!(it.as_str(), "-C" | "--cfg" | "-include" | "-isystem"))
        {
            Some(flag) => *flag = format!("{flag} {word}"),
            None => joined.push(word),
        }
    }
    joined
}

#[derive(Default)]
pub(super) struct FlagChanges {
    all: Vec<FlagChange>,
    index_of: HashMap<[Vec<String>; 2], usize>,
}

impl FlagChanges {
    /// Returns whether any argument changed.
    pub fn add(&mut self, before: &[String], after: &[String], change_s: f64) -> bool {
        let (added, removed) = (only_in(after, before), only_in(before, after));
        if added.is_empty() && removed.is_empty() {
            return false;
        }
        let index =
            *self.index_of.entry([added.clone(), removed.clone()]).or_insert(self.all.len());
        if index == self.all.len() {
            self.all.push(FlagChange { added, removed, job_count: 0, change_s: 0.0 });
        }
        self.all[index].job_count += 1;
        self.all[index].change_s += change_s;
        true
    }

    /// Those of the most jobs first.
    pub fn finish(mut self) -> Vec<FlagChange> {
        largest_first(&mut self.all, |change| change.change_s.abs());
        largest_first(&mut self.all, |change| change.job_count as f64);
        self.all
    }
}

/// A word that is given twice counts twice.
pub(super) fn only_in(words: &[String], others: &[String]) -> Vec<String> {
    let mut unmatched = HashMap::<&str, usize>::default();
    others.iter().for_each(|word| *unmatched.entry(word).or_default() += 1);
    let mut extra = Vec::new();
    for word in words {
        match unmatched.get_mut(word.as_str()).filter(|count| **count > 0) {
            Some(count) => *count -= 1,
            None => extra.push(word.clone()),
        }
    }
    extra
}
