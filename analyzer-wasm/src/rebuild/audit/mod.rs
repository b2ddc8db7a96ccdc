//! Where the declared graph lacks what the files show, as `buildprof audit --json` gives it. Add
//! fields; never rename one. A false alarm is worse than a miss, so any doubt drops a report.

mod inputs;
mod order;

use super::gaps::{self, warning};
use super::project::Project;
use super::steps::{Decider, Steps};
use crate::analysis::{Analysis, Category, JobId};
use crate::model::{ProcessId, StrId, Warning};
use crate::text::counted;
use crate::tools::fixes::rebuilds::{Lack, declare};
use crate::tools::{Fix, join_path, relative_path};
use serde::Serialize;

#[derive(Serialize)]
pub struct Audit {
    pub schema: u32,
    /// If not, the list is empty because nothing could be checked.
    pub checked: bool,
    /// The jobs that ran for a rule, and those that did not and so were left out.
    pub checked_job_count: usize,
    pub unchecked_job_count: usize,
    pub problems: Vec<Problem>,
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum ProblemKind {
    MissingOrder,
    MissingInput,
}

#[derive(Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Problem {
    pub kind: ProblemKind,
    pub path: String,
    /// The job that read it.
    pub process: ProcessId,
    pub label: String,
    /// The job that made it.
    pub maker: Option<ProcessId>,
    pub message: String,
    pub fix: Fix,
}

impl Audit {
    pub fn new(analysis: &Analysis, steps: &Steps) -> Self {
        let has_rule = |step| matches!(steps.all[step].decider, Decider::Make | Decider::Ninja);
        let count = |wanted| {
            steps
                .all
                .ids()
                .filter(|&it| has_rule(it) == wanted)
                .map(|it| steps.jobs[it].len())
                .sum()
        };
        let has_files = analysis.build().meta.file_events;
        let (with_rule, without_rule): (usize, usize) = (count(true), count(false));
        let checked = has_files && with_rule > 0;
        let mut warnings = gaps::of_recording(analysis, "nothing could be checked");
        let mut problems = Vec::new();
        if checked {
            let project = Project::new(analysis);
            problems = order::find(analysis, steps, &project);
            problems.extend(inputs::find(analysis, steps, &project, &mut warnings));
            warnings.extend(gaps::of_partial_build(
                analysis,
                steps,
                "the jobs that did not run were not checked",
            ));
        }
        if has_files && !checked {
            warnings.push(warning("nothing_checked", nothing_checked(analysis, without_rule)));
        } else if checked && without_rule > 0 {
            let jobs = counted(without_rule, "job");
            warnings.push(warning(
                "no_rules",
                format!("No rule of make or Ninja is known for {jobs}, which went unchecked."),
            ));
        }
        let checked_job_count = if checked { with_rule } else { 0 };
        let unchecked_job_count = with_rule + without_rule - checked_job_count;
        Self { schema: 1, checked, checked_job_count, unchecked_job_count, problems, warnings }
    }
}

fn nothing_checked(analysis: &Analysis, job_count: usize) -> &'static str {
    if job_count == 0 {
        "The build had nothing to do, so nothing could be checked. Record a build from clean."
    } else if analysis.build().meta.declared_order {
        "No job ran for a rule of make or Ninja, so there is no declared graph and nothing could be checked."
    } else {
        "This recording has no declared graph, so nothing could be checked. Record the build with \
         this version of buildprof, and without `--no-declared-order`."
    }
}

/// The line that gives the rule of `ruled` this input. `reader` is that job, or one beneath it.
fn line_to_add(analysis: &Analysis, ruled: JobId, reader: JobId, input: Input) -> Fix {
    let strings = &analysis.build().strings;
    let Some((book, number)) = analysis.rule_of(ruled) else { return Fix::new("Declare it.") };
    let book = &analysis.build().rulebooks[book];
    let (rule, folder) = (book.rule(number), strings.text(book.folder));
    let named_for = analysis.identity(analysis.job(reader).process).named_for;
    let path = strings.text(input.path);
    let name = input
        .declared_as
        .map_or_else(|| relative_path(&folder, &path), |it| strings.text(it).into());
    let lack = Lack {
        system: analysis.system(reader),
        target: &strings.text(book.target(number)),
        input: &name,
        path: &path,
        source: analysis.source(named_for),
        links: analysis.category(named_for) == Category::Link,
        place: match rule.written_in.map(|file| strings.text(book.name(file))) {
            Some(file) => {
                format!("at `{}:{}`", analysis.relative(&join_path(&folder, &file)), rule.line)
            }
            None => format!("in the rules of `{}`", analysis.relative(&folder)),
        },
    };
    declare(&lack, input.is_generated)
}

struct Input {
    path: StrId,
    is_generated: bool,
    /// The target that brings it about, if that is another name.
    declared_as: Option<StrId>,
}
