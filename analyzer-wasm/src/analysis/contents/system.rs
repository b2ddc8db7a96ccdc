//! Which system wrote a driver's rules. Its targets and the files that it read give that away.

use crate::analysis::{Analysis, JobId};
use crate::tools::fixes::System;

const EXAMINED: usize = 100;

impl Analysis {
    /// Where the user wrote the rule for a job.
    pub(crate) fn system(&self, job: JobId) -> System {
        let Some(driver) = self.job(job).parent else { return System::Other };
        let name_of = |&job: &JobId| match self.target(job) {
            Some(target) => Some(self.build.strings.text(target)),
            None => {
                let command = self.command(self.identity(self.job(job).process).named_for)?;
                Some(command.after("-o")?.to_owned().into())
            }
        };
        let jobs = [&job].into_iter().chain(self.jobs_of(driver).iter().take(EXAMINED));
        let process = self.job(driver).process;
        let events = self.events_of_process(process).iter().take(EXAMINED);
        let rule_files = events.map(|&event| self.build.strings.text(self.build.files.path[event]));
        System::of(self.tool(process), jobs.filter_map(name_of).chain(rule_files))
    }
}
