//! The rule for which its driver started each job.

use super::{JobId, Jobs};
use crate::model::{Build, Column, Duty, ProcessId, Rulebook};

/// Each job's rulebook and its duty in that, as indexes.
pub(crate) struct Duties(Column<JobId, Option<(u32, u32)>>);

impl Duties {
    pub fn new(build: &Build, jobs: &Jobs) -> Self {
        let mut of_job = Column::filled(None, jobs.all.len());
        for (book_index, book) in (0..).zip(&build.rulebooks) {
            for (index, duty) in (0..).zip(&book.duties) {
                if let Some(job) = job_with(duty, book, jobs) {
                    of_job[job] = Some((book_index, index));
                }
            }
        }
        Self(of_job)
    }

    pub fn book_of(&self, job: JobId) -> Option<usize> {
        self.0[job].map(|(book, _)| book as usize)
    }

    pub fn of<'a>(&self, build: &'a Build, job: JobId) -> Option<(&'a Rulebook, &'a Duty)> {
        let (book, duty) = self.0[job]?;
        let book = &build.rulebooks[book as usize];
        Some((book, &book.duties[duty as usize]))
    }
}

/// There is none if the tool is no driver, as the make that GCC runs for LTO is not.
pub(crate) fn job_with(duty: &Duty, book: &Rulebook, jobs: &Jobs) -> Option<JobId> {
    let process = ProcessId(duty.process);
    let job = jobs.of_process[process];
    let driver = jobs.all[job].parent?;
    (jobs.all[job].process == process && jobs.all[driver].process == book.process).then_some(job)
}
