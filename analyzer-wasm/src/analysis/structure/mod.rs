//! What are the jobs, who drives them, and with how many slots?

mod companions;
mod daemons;
mod duties;
mod identity;
mod jobs;
pub(super) mod labels;
mod limit;
mod pools;
mod processes;
mod tree;

pub use jobs::{Job, JobId, JobKind};
pub use pools::PoolId;

pub(crate) use duties::{Duties, job_with};
pub(crate) use identity::{Identities, Identity, Impression};
pub(crate) use jobs::Jobs;
pub(crate) use pools::{Occupancy, Pool, Pools, Seat, UNLIMITED};
pub(crate) use tree::{Tree, lifetime};

use super::{Analysis, Span};
use crate::model::{Build, Column, Duty, Nanos, ProcessId, Rulebook, StrId};

/// What the later layers start from.
#[derive(Clone, Copy)]
pub(crate) struct Structure<'a> {
    pub build: &'a Build,
    pub identities: &'a Identities,
    pub jobs: &'a Jobs,
    pub duties: &'a Duties,
    pub pools: &'a Pools,
}

impl<'a> Structure<'a> {
    pub fn span(self, job: JobId) -> Span {
        self.jobs.all[job].span
    }

    /// That of the job's top process.
    pub fn identity(self, job: JobId) -> &'a Identity {
        &self.identities.of[self.jobs.all[job].process]
    }
}

impl Analysis {
    /// From the start of the recording to the end of its last process.
    pub fn wall(&self) -> Nanos {
        self.wall
    }

    pub fn build_command(&self) -> Option<Vec<String>> {
        let words = self.words(&self.build.meta.command);
        (!words.is_empty()).then(|| words.into_iter().map(String::from).collect())
    }

    /// The exit code of the build's command, and the signal that ended it. A pipeline has those of
    /// its first stage that failed.
    pub fn build_ending(&self) -> (Option<i32>, Option<i32>) {
        match self.roots() {
            &[root] => self.ending(root),
            roots if self.build.is_pipeline() => {
                let mut endings = roots.iter().map(|&root| self.ending(root));
                endings.find(|ending| ending.0 != Some(0)).unwrap_or((Some(0), None))
            }
            _ => (None, None),
        }
    }

    /// Every job that is no driver.
    pub fn leaves(&self) -> impl Iterator<Item = JobId> {
        self.jobs.leaves()
    }

    pub fn jobs(&self) -> &Column<JobId, Job> {
        &self.jobs.all
    }

    pub fn job(&self, job: JobId) -> &Job {
        &self.jobs.all[job]
    }

    /// The innermost job that a process is part of. A driver's is its own.
    pub fn job_of(&self, process: ProcessId) -> JobId {
        self.jobs.of_process[process]
    }

    /// A driver's jobs, in order of their starts.
    pub fn jobs_of(&self, driver: JobId) -> &[JobId] {
        self.jobs.children(Some(driver))
    }

    /// The most jobs that the build's main driver allowed at once, if it had a limit.
    pub fn recorded_slots(&self) -> Option<u32> {
        self.slots_with(None)
    }

    /// The same on another number of cores, which a driver with no limit given goes by.
    pub fn slots_with(&self, cores: Option<u32>) -> Option<u32> {
        let pools = self.pools.all.iter().filter(|pool| !pool.is_script && !pool.keeps_its_limit);
        let main = pools.max_by_key(|pool| pool.changes.len())?;
        (main.capacity != UNLIMITED && main.changes.len() > 2).then(|| main.capacity_with(cores))
    }

    /// The rule for which make or Ninja started the job.
    pub(crate) fn duty(&self, job: JobId) -> Option<(&Rulebook, &Duty)> {
        self.duties.of(&self.build, job)
    }

    /// The first target of that rule.
    pub(crate) fn target(&self, job: JobId) -> Option<StrId> {
        let (book, duty) = self.duty(job)?;
        Some(book.target(duty.rule?))
    }

    /// Its rulebook and its rule, as indexes.
    pub(crate) fn rule_of(&self, job: JobId) -> Option<(usize, u32)> {
        self.duties.book_of(job).zip(self.duty(job)?.1.rule)
    }

    pub(crate) fn pools(&self) -> &Column<PoolId, Pool> {
        &self.pools.all
    }

    pub(crate) fn pool_of(&self, job: JobId) -> &Pool {
        self.pools.of(job)
    }
}
