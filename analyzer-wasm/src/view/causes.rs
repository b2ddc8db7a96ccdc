//! Why the jobs ran, for the Rebuild tab and for each job.

use super::View;
use super::common::{FileRef, Listed, ProcessRef};
use super::dependencies::{Arrow, MAX_ARROWS};
use crate::diff;
use crate::model::{ProcessId, Warning};
use crate::rebuild::{CauseKind, ChainLink, Steps, Why};
use crate::tools::Fix;

answer! {
    pub struct Causes {
        pub summary: String,
        pub causes: Listed<CauseRow>,
        pub warnings: Vec<Warning>,
    }

    pub struct CauseRow {
        pub index: usize,
        pub kind: CauseKind,
        pub message: String,
        pub job_count: usize,
        pub work_s: f64,
    }

    pub struct CauseDetails {
        pub cause: CauseRow,
        pub file: Option<FileRef>,
        pub notes: Vec<String>,
        pub fix: Option<Fix>,
        pub chain: Vec<ChainStep>,
        pub jobs: Listed<ProcessRef>,
    }

    pub struct ChainStep {
        pub process: ProcessRef,
        /// The file by which the job before it made it run.
        pub via: Option<FileRef>,
    }

    pub struct JobReason {
        /// The process that was asked about.
        pub process: ProcessId,
        pub cause: CauseRow,
        pub chain: Vec<ChainStep>,
    }
}

impl View {
    pub(super) fn steps(&self) -> &Steps {
        self.steps.get_or_init(|| Steps::new(&self.analysis))
    }

    /// A build that it is compared with counts as `--since` does.
    fn why(&self) -> &Why {
        self.why.get_or_init(|| {
            let compared = self.baseline.as_ref().map(|it| diff::since(it, &self.analysis));
            let earlier = compared.as_ref().and_then(|result| result.as_ref().ok());
            let mut why =
                Why::new(&self.analysis, self.steps(), earlier.map_or(&[], std::slice::from_ref));
            if let Some(Err(reason)) = compared {
                let message = format!("The recording under Compare tells nothing here: {reason}.");
                why.warnings.push(Warning { kind: "not_compared", message });
            }
            why
        })
    }

    pub(super) fn causes(&self, (): ()) -> Causes {
        let why = self.why();
        let indexes = Vec::from_iter(0..why.causes.len());
        Causes {
            summary: why.summary(),
            causes: Listed::of(&indexes, self.most_rows, |index| self.cause_row(index)),
            warnings: why.warnings.clone(),
        }
    }

    pub(super) fn cause(&self, index: usize) -> Option<CauseDetails> {
        let cause = self.why().causes.get(index)?;
        Some(CauseDetails {
            cause: self.cause_row(index),
            file: cause.path.as_deref().and_then(|path| self.file_at(path)),
            notes: cause.notes.clone(),
            fix: cause.fix.clone(),
            chain: self.chain(&cause.chain),
            jobs: self.process_refs(&cause.processes, self.most_rows),
        })
    }

    pub(super) fn cause_arrows(&self, index: usize) -> Vec<Arrow> {
        let links = self.why().links(&self.analysis, self.steps(), index).into_iter();
        links.filter_map(|(from, to)| self.arrow(from, to, to, false)).take(MAX_ARROWS).collect()
    }

    pub(super) fn cause_marks(&self, index: usize) -> Vec<ProcessId> {
        let jobs = self.why().causes.get(index).into_iter().flat_map(|cause| &cause.processes);
        jobs.flat_map(|&top| self.analysis.subtree(top)).copied().collect()
    }

    pub(super) fn job_reason(&self, process: ProcessId) -> Option<JobReason> {
        if !self.analysis.build().meta.stamps {
            return None;
        }
        let job = self.analysis.job_of(process);
        let (index, chain) = self.why().of_job(&self.analysis, self.steps(), job)?;
        Some(JobReason { process, cause: self.cause_row(index), chain: self.chain(&chain) })
    }

    fn cause_row(&self, index: usize) -> CauseRow {
        let cause = &self.why().causes[index];
        let (kind, job_count, work_s) = (cause.kind, cause.job_count, cause.work_s);
        CauseRow { index, kind, message: cause.message.clone(), job_count, work_s }
    }

    fn chain(&self, links: &[ChainLink]) -> Vec<ChainStep> {
        let step = |link: &ChainLink| ChainStep {
            process: self.process_ref(link.process),
            via: link.via.as_deref().and_then(|path| self.file_at(path)),
        };
        links.iter().map(step).collect()
    }
}
