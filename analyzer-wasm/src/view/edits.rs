//! What an edit of each file costs, and what the rules lack.

use super::View;
use super::common::{FileRef, Listed, ProcessRef};
use crate::model::{StrId, Warning};
use crate::rebuild::{Audit, FileCost, Impact, ImpactQuestion, Problem, ProblemKind};
use crate::tools::Fix;

answer! {
    pub struct EditCosts {
        /// How far back commits were counted, if the recording has them.
        pub days: Option<u32>,
        pub files: Listed<EditCost>,
        pub warnings: Vec<Warning>,
    }

    pub struct EditCost {
        /// There is none for a file that only a rule names.
        pub file: Option<FileRef>,
        pub cost: FileCost,
    }

    pub struct AuditList {
        pub summary: String,
        pub problems: Listed<ProblemRow>,
        pub warnings: Vec<Warning>,
    }

    pub struct ProblemRow {
        pub kind: ProblemKind,
        pub file: Option<FileRef>,
        pub reader: ProcessRef,
        pub maker: Option<ProcessRef>,
        pub fix: Fix,
    }
}

impl View {
    pub(super) fn edit_costs(&self, (): ()) -> EditCosts {
        let impact = Impact::new(&self.analysis, self.steps(), &ImpactQuestion::default());
        let files = Listed::of(&Vec::from_iter(&impact.files), self.most_rows, |cost| EditCost {
            file: self.file_at(&cost.path),
            cost: cost.clone(),
        });
        EditCosts { days: impact.days, files, warnings: impact.warnings }
    }

    /// There is none for a file that is no source of the project.
    pub(super) fn edit_cost(&self, path: StrId) -> Option<FileCost> {
        if !self.steps().is_source(&self.analysis, path) {
            return None;
        }
        let question = ImpactQuestion { paths: vec![self.text(path)], ..ImpactQuestion::default() };
        let mut cost = Impact::new(&self.analysis, self.steps(), &question).files.pop()?;
        cost.jobs.iter_mut().for_each(|jobs| jobs.truncate(self.most_rows));
        (cost.job_count > 0).then_some(cost)
    }

    pub(super) fn audit(&self, (): ()) -> AuditList {
        let audit = Audit::new(&self.analysis, self.steps());
        let row = |problem: &Problem| ProblemRow {
            kind: problem.kind,
            file: self.file_at(&problem.path),
            reader: self.process_ref(problem.process),
            maker: problem.maker.map(|maker| self.process_ref(maker)),
            fix: problem.fix.clone(),
        };
        let problems = Listed::of(&Vec::from_iter(&audit.problems), self.most_rows, row);
        AuditList { summary: audit.summary(), problems, warnings: audit.warnings }
    }
}
