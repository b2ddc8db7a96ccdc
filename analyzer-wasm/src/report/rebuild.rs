//! `why`, `impact` and `audit` for people.

use super::Align::{Left, Path, Right};
use super::{Layout, Page};
use crate::analysis::{Analysis, JobId};
use crate::model::{ProcessId, Warning};
use crate::rebuild::{
    Audit, CauseKind, ChainLink, FileCost, Impact, Problem, ProblemKind, RootCause, Steps, Why,
};
use crate::sorting::Sorting;
use crate::text::{counted, duration_s, listed};
use crate::tools::{Fix, file_name, relative_path};
use foldhash::HashMap;
use serde::Serialize;

const MOST_CAUSES: usize = 12;
const MOST_LINKS: usize = 6;
const MOST_FILES: usize = 20;
const MOST_JOBS: usize = 40;
const MOST_PROBLEMS: usize = 30;
const OTHER_READERS_NAMED: usize = 3;

/// For the summary of a rebuild.
pub(super) fn top_cause(causes: &[RootCause]) -> Option<String> {
    let cause = causes.first().filter(|cause| cause.kind != CauseKind::Unknown)?;
    let more = match causes.len() {
        1 => String::new(),
        count => format!(" (`buildprof why` has {})", counted(count - 1, "more cause")),
    };
    Some(format!("Why: {}{more}", with_cost(cause)))
}

fn with_cost(cause: &RootCause) -> String {
    format!("{}: {}, {}", cause.message, counted(cause.job_count, "job"), duration_s(cause.work_s))
}

fn write_warnings(page: &mut dyn Page, warnings: &[Warning]) {
    warnings.iter().for_each(|warning| page.warning(&warning.message));
}

fn write_fix(page: &mut dyn Page, fix: &Fix) {
    page.paragraph("    > ", &fix.text);
    fix.snippet.iter().for_each(|lines| page.code("        ", lines));
}

fn write_chain(page: &mut dyn Page, chain: &[ChainLink], most: usize) {
    let mut parts = Vec::from_iter(chain.iter().map(|link| match &link.via {
        Some(path) => format!("{} → `{}`", file_name(path), link.label),
        None => format!("`{}`", link.label),
    }));
    if parts.len() > most {
        let skipped = counted(parts.len() - most + 1, "more job");
        parts.splice(most - 2..parts.len() - 1, [skipped]);
    }
    page.aside("    ", &parts.join(" → "));
}

fn write_cause(page: &mut dyn Page, cause: &RootCause, chain: &[ChainLink], most_links: usize) {
    page.paragraph("  ", &with_cost(cause));
    write_chain(page, chain, most_links);
    cause.notes.iter().for_each(|note| page.aside("    - ", note));
    cause.fix.iter().for_each(|fix| write_fix(page, fix));
}

impl Why {
    pub fn summary(&self) -> String {
        let (jobs, work) = (counted(self.job_count, "job"), duration_s(self.work_s));
        match &self.causes[..] {
            [] => "No job ran: the build had nothing to do.".to_owned(),
            [only] if only.kind == CauseKind::Unknown => format!("{jobs} ran, for {work} in all."),
            all => format!("{jobs} ran, for {work} in all, from {}.", counted(all.len(), "cause")),
        }
    }

    pub fn text(&self, layout: Layout) -> String {
        layout.write(|page| {
            page.lead(&self.summary(), false);
            write_warnings(page, &self.warnings);
            for cause in self.causes.iter().take(MOST_CAUSES) {
                write_cause(page, cause, &cause.chain, MOST_LINKS);
            }
            if let Some(rest) = self.causes.get(MOST_CAUSES..).filter(|rest| !rest.is_empty()) {
                let work = duration_s(rest.iter().map(|cause| cause.work_s).sum());
                page.aside(
                    "  ",
                    &format!(
                        "and {}, for {work}; `--json` has all",
                        counted(rest.len(), "more cause")
                    ),
                );
            }
        })
    }
}

/// Why one job ran, as `buildprof why --job TEXT --json` gives it.
#[derive(Serialize)]
pub struct JobCause {
    pub schema: u32,
    pub process: ProcessId,
    pub label: String,
    /// There is none for a driver and for bookkeeping.
    pub cause: Option<RootCause>,
    /// From the cause to the job.
    pub chain: Vec<ChainLink>,
    pub warnings: Vec<Warning>,
}

impl JobCause {
    pub fn new(analysis: &Analysis, steps: &Steps, mut why: Why, job: JobId) -> Self {
        let process = analysis.job(job).process;
        let (index, chain) = why.of_job(analysis, steps, job).unzip();
        Self {
            schema: 1,
            process,
            label: analysis.label(process).to_owned(),
            cause: index.map(|index| why.causes.swap_remove(index)),
            chain: chain.unwrap_or_default(),
            warnings: why.warnings,
        }
    }

    pub fn text(&self, layout: Layout) -> String {
        layout.write(|page| {
            let what = if self.cause.is_some() {
                "ran for this:"
            } else {
                "is the build system's own doing, and has no cause."
            };
            page.lead(&format!("`{}` {what}", self.label), false);
            self.cause.iter().for_each(|cause| write_cause(page, cause, &self.chain, usize::MAX));
            write_warnings(page, &self.warnings);
        })
    }
}

impl Impact {
    pub fn text(&self, layout: Layout) -> String {
        layout.write(|page| {
            if self.files.is_empty() {
                page.lead("No source of the project is known to make a job run.", false);
            } else if self.files.iter().all(|file| file.jobs.is_none()) {
                self.write_ranking(page);
            }
            self.files.iter().for_each(|file| self.write_jobs(page, file));
            write_warnings(page, &self.warnings);
        })
    }

    fn short_path(&self, path: &str) -> String {
        relative_path(self.cwd.as_deref().unwrap_or_default(), path)
    }

    fn write_ranking(&self, page: &mut dyn Page) {
        let order = self.days.map_or(String::new(), |days| {
            format!(
                ", by their time in all the commits of the last {}",
                counted(days as usize, "day")
            )
        });
        page.lead(
            &format!("What an edit costs, for {}{order}.", counted(self.files.len(), "source")),
            false,
        );
        let shown = &self.files[..self.files.len().min(MOST_FILES)];
        let row = |file: &FileCost| {
            let sign = match (file.upper_bound, &file.unrun_target) {
                (None, None) => "",
                (Some(_), None) => "≤ ",
                (None, Some(_)) => "≥ ",
                (Some(_), Some(_)) => "? ",
            };
            vec![
                file.weighted_s.map(duration_s).unwrap_or_default(),
                file.commits.map(|it| it.to_string()).unwrap_or_default(),
                format!("{sign}{}", duration_s(file.wall_s)),
                duration_s(file.work_s),
                file.job_count.to_string(),
                self.short_path(&file.path),
            ]
        };
        let columns = [
            ("In all", Right),
            ("Commits", Right),
            ("Wall", Right),
            ("Work", Right),
            ("Jobs", Right),
            ("File", Path),
        ];
        page.table(&columns, &Vec::from_iter(shown.iter().map(row)));
        if self.files.len() > shown.len() {
            page.aside(
                "  ",
                &format!(
                    "and {} more; `--json` has all, and `--file` lists the jobs of one",
                    self.files.len() - shown.len()
                ),
            );
        }
        page.aside(
            "  ",
            &format!(
                "Wall: the predicted build, of which {} is spent with nothing to do too.",
                duration_s(self.idle_wall_s)
            ),
        );
        let mut doubts = Vec::from_iter(shown.iter().filter_map(|file| file.upper_bound));
        doubts.order();
        doubts.dedup();
        for doubt in doubts {
            page.aside("  ", &format!("≤: an upper bound, as {doubt}."));
        }
        if let Some(target) = shown.iter().find_map(|file| file.unrun_target.as_ref()) {
            let text = format!(
                "≥: a lower bound, as it also starts a rule that did not run here, such as that \
                 for `{target}`."
            );
            page.aside("  ", &text);
        }
        if shown.iter().any(|file| file.upper_bound.is_some() && file.unrun_target.is_some()) {
            page.aside("  ", "?: both hold, so it may cost more or less.");
        }
    }

    fn write_jobs(&self, page: &mut dyn Page, file: &FileCost) {
        let Some(jobs) = &file.jobs else { return };
        let name = self.short_path(&file.path);
        let commits = file.commits.zip(self.days).map_or(String::new(), |(count, days)| {
            format!(
                " It had {} in the last {}.",
                counted(count as usize, "commit"),
                counted(days as usize, "day")
            )
        });
        let unrun = file.unrun_target.as_ref().map_or(String::new(), |target| {
            format!(
                " It also starts the rule for `{target}`, which did not run here, so it may cost \
                 much more."
            )
        });
        if jobs.is_empty() {
            let lead = format!("An edit of `{name}` runs no job that this recording shows.");
            return page.lead(&format!("{lead}{unrun}{commits}"), false);
        }
        let (count, work, wall) =
            (counted(jobs.len(), "job"), duration_s(file.work_s), duration_s(file.wall_s));
        page.lead(
            &format!(
                "An edit of `{name}` runs {count}: {work} of work, in about {wall}.{unrun}{commits}"
            ),
            false,
        );
        if let Some(doubt) = file.upper_bound {
            let claim = if unrun.is_empty() { "That is an upper bound" } else { "Or less" };
            page.aside("  ", &format!("{claim}, as {doubt}."));
        }
        let rows = jobs
            .iter()
            .take(MOST_JOBS)
            .map(|job| vec![duration_s(job.duration_s), job.label.clone()]);
        page.table(&[("Time", Right), ("Job", Left)], &Vec::from_iter(rows));
        if jobs.len() > MOST_JOBS {
            page.aside(
                "  ",
                &format!(
                    "and {}; `--json` has all",
                    counted(jobs.len() - MOST_JOBS, "shorter job")
                ),
            );
        }
    }
}

impl Audit {
    /// One sentence on the outcome.
    pub fn summary(&self) -> String {
        let (jobs, races) =
            (counted(self.checked_job_count, "job"), self.count(ProblemKind::MissingOrder));
        match self.problems.len() {
            _ if !self.checked => "Nothing could be checked.".to_owned(),
            0 => format!("The rules of {jobs} were checked, and lack nothing that the files show."),
            all => {
                let counts = [(races, "missing order"), (all - races, "missing input")].into_iter();
                let found = Vec::from_iter(
                    counts.filter(|it| it.0 > 0).map(|(count, noun)| counted(count, noun)),
                );
                format!("The rules of {jobs} have {}.", found.join(" and "))
            }
        }
    }

    fn count(&self, kind: ProblemKind) -> usize {
        self.problems.iter().filter(|problem| problem.kind == kind).count()
    }

    pub fn text(&self, layout: Layout) -> String {
        layout.write(|page| {
            page.lead(&self.summary(), !self.problems.is_empty());
            write_warnings(page, &self.warnings);
            self.write_kind(
                page,
                ProblemKind::MissingOrder,
                "Missing order: races that can fail a parallel build",
            );
            self.write_kind(
                page,
                ProblemKind::MissingInput,
                "Missing inputs: an edit leaves a stale output",
            );
        })
    }

    /// Those of one file stand together.
    fn write_kind(&self, page: &mut dyn Page, kind: ProblemKind, title: &str) {
        let (mut files, mut index_of) = (Vec::<Vec<&Problem>>::new(), HashMap::default());
        for problem in self.problems.iter().filter(|problem| problem.kind == kind) {
            let index = *index_of.entry(&problem.path).or_insert(files.len());
            files.resize(files.len().max(index + 1), Vec::new());
            files[index].push(problem);
        }
        if !files.is_empty() {
            page.heading(title);
        }
        for problems in files.iter().take(MOST_PROBLEMS) {
            page.paragraph("  ", &problems[0].message);
            if problems.len() > 1 {
                let others =
                    Vec::from_iter(problems[1..].iter().map(|it| format!("`{}`", it.label)));
                page.aside(
                    "    - ",
                    &format!("The same holds for {}.", listed(&others, OTHER_READERS_NAMED)),
                );
            }
            write_fix(page, &problems[0].fix);
        }
        if files.len() > MOST_PROBLEMS {
            page.aside(
                "  ",
                &format!(
                    "and {}; `--json` has all",
                    counted(files.len() - MOST_PROBLEMS, "more file")
                ),
            );
        }
    }
}
