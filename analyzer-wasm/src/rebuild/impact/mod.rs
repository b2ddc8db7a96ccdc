//! What an edit of each source costs, as `buildprof impact --json` gives it. Add fields; never
//! rename one.

mod clock;
mod first_time;
mod unrun;

use super::gaps::{self, warning};
use super::project::Project;
use super::reach::Reach;
use super::steps::{Decider, StepId, Steps};
use crate::analysis::{Analysis, FlagKind, Scenario};
use crate::model::{Column, Nanos, ProcessId, StrId, Warning, seconds};
use crate::sorting::{Sorting, largest_first};
use crate::text::counted;
use crate::tools::compares_files;
use clock::Clock;
use first_time::FirstTime;
use foldhash::{HashMap, HashSet};
use serde::Serialize;
use unrun::Unrun;

#[derive(Default)]
pub struct Question {
    /// Absolute. With none, it is about all of the project's sources.
    pub paths: Vec<String>,
    pub jobs: Option<u32>,
    pub cores: Option<u32>,
}

#[derive(Serialize)]
pub struct Impact {
    pub schema: u32,
    pub cwd: Option<String>,
    /// What a build with nothing to do would take. Each file's `wall_s` includes it.
    pub idle_wall_s: f64,
    /// How far back commits were counted.
    pub days: Option<u32>,
    /// Costliest first: by `weighted_s` where that is known, and then by `wall_s`.
    pub files: Vec<FileCost>,
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct FileCost {
    pub path: String,
    pub job_count: usize,
    pub work_s: f64,
    pub wall_s: f64,
    /// The time is from the longest chain and the sum of the work, and not from a replay.
    pub is_estimate: bool,
    /// Why fewer of the jobs may run, or take less.
    pub upper_bound: Option<&'static str>,
    /// It also triggers the rule for this target, which did not run here. So it may cost more.
    pub unrun_target: Option<String>,
    pub commits: Option<u32>,
    /// The wall time times the commits.
    pub weighted_s: Option<f64>,
    /// Given only for a file that was asked about.
    pub jobs: Option<Vec<StaleJob>>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct StaleJob {
    pub process: ProcessId,
    pub label: String,
    pub duration_s: f64,
}

struct Costing<'a> {
    analysis: &'a Analysis,
    steps: &'a Steps,
    reach: Reach<'a>,
    clock: Clock<'a>,
    work: Column<StepId, Nanos>,
    doubts: Column<StepId, Option<&'static str>>,
    unrun: Unrun,
    warnings: Vec<Warning>,
}

impl Impact {
    pub fn new(analysis: &Analysis, steps: &Steps, question: &Question) -> Self {
        let machine = Scenario { jobs: question.jobs, cores: question.cores, changes: Vec::new() };
        let mut reach = Reach::new(analysis, steps);
        reach.heed_outer_rules();
        let work: Column<_, _> =
            steps.triggers.ids().map(|step| steps.work(analysis, step)).collect();
        let first_time = FirstTime::find(analysis, steps, &mut reach, &work);
        let mut warnings =
            gaps::of_recording(analysis, "only the inputs that its rules name are known");
        warnings.extend(gaps::of_partial_build(
            analysis,
            steps,
            "the jobs that did not run are not counted",
        ));
        warnings.extend(first_time.warning());
        let comparers = find_comparers(analysis, steps);
        let doubt_of = |step| {
            first_time.doubt(step).or_else(|| doubt(analysis, steps, &reach, &comparers, step))
        };
        let doubts = steps.triggers.ids().map(doubt_of).collect();
        let clock = Clock::new(analysis, steps, machine, &first_time);
        let unrun = Unrun::find(analysis, steps);
        let mut costing = Costing { analysis, steps, reach, clock, work, doubts, unrun, warnings };
        let files = match &question.paths[..] {
            [] => costing.of_all_sources(),
            paths => paths.iter().map(|path| costing.of_one(path)).collect(),
        };
        let build = analysis.build();
        let cwd = analysis.known_text(build.meta.cwd).map(String::from);
        let mut impact = Self {
            schema: 1,
            cwd,
            idle_wall_s: costing.clock.idle_s,
            days: None,
            files,
            warnings: costing.warnings,
        };
        let stored: HashMap<_, _> = build
            .commits
            .counts
            .iter()
            .map(|&(path, count)| (build.strings.text(path), count))
            .collect();
        impact.weigh(build.commits.days, &mut |path| stored.get(path).copied());
        impact
    }

    /// `commits_of` gives nothing for a file outside git.
    pub fn weigh(&mut self, days: u32, commits_of: &mut dyn FnMut(&str) -> Option<u32>) {
        for file in &mut self.files {
            file.commits = commits_of(&file.path);
            file.weighted_s = file.commits.map(|commits| f64::from(commits) * file.wall_s);
        }
        self.days = self.files.iter().any(|file| file.commits.is_some()).then_some(days);
        largest_first(&mut self.files, |file| file.work_s);
        // Replays that differ by less than this differ by chance.
        largest_first(&mut self.files, |file| (file.wall_s * 1e3).round());
        largest_first(&mut self.files, |file| file.weighted_s.unwrap_or(0.0));
    }
}

impl Costing<'_> {
    fn of_all_sources(&mut self) -> Vec<FileCost> {
        let (build, steps, project) =
            (self.analysis.build(), self.steps, Project::new(self.analysis));
        let mut sources = Vec::from_iter(self.reach.triggered.keys().copied());
        sources.retain(|&path| path != StrId::EMPTY && project.has_source(steps, path));
        sources.order();
        // Files that trigger the same steps cost the same.
        let (mut groups, mut index_of) =
            (Vec::<(Vec<StepId>, Vec<StrId>)>::new(), HashMap::default());
        for path in sources {
            let first = self.reach.first_steps(Some(path), &steps.files.text(build, path));
            let index = *index_of.entry(first.clone()).or_insert(groups.len());
            if index == groups.len() {
                groups.push((first, Vec::new()));
            }
            groups[index].1.push(path);
        }
        drop(index_of);
        largest_first(&mut groups, |(first, _)| {
            first.iter().map(|&step| self.work[step] as f64).sum()
        });
        let (mut files, mut left_out) = (Vec::new(), 0);
        for (first, paths) in groups {
            if self.reach.is_spent() {
                left_out += paths.len();
                continue;
            }
            let cost = self.cost(&first, false);
            files.extend(paths.iter().map(|&it| FileCost {
                path: steps.files.text(build, it).into(),
                unrun_target: self.unrun.target_for(self.analysis, it),
                ..cost.clone()
            }));
        }
        files.retain(|file| file.job_count > 0);
        if left_out > 0 {
            let message = format!(
                "The graph is too deep to follow for every file, so {} with the cheapest first jobs \
                 are left out. `--file` follows any one.",
                counted(left_out, "file")
            );
            self.warnings.push(warning("files_left_out", message));
        }
        files
    }

    fn of_one(&mut self, path: &str) -> FileCost {
        let (analysis, steps) = (self.analysis, self.steps);
        let id = steps.files.find(analysis.build(), path);
        let mut first = self.reach.first_steps(id, path);
        let is_made = id.is_some_and(|id| !steps.files.edits(id).is_empty());
        if is_made {
            let uses = |step: &StepId| steps.triggers[*step].iter().any(|it| Some(it.path) == id);
            first = steps.triggers.ids().filter(uses).collect();
        }
        let unrun_target = id.and_then(|id| self.unrun.target_for(analysis, id));
        let cost = FileCost { path: path.to_owned(), unrun_target, ..self.cost(&first, true) };
        let name = analysis.relative(path);
        let readers = analysis
            .build()
            .strings
            .find(path.as_bytes())
            .map_or(&[][..], |it| analysis.events_of_path(it));
        let is_read_by_job = readers.iter().any(|&it| {
            let job = analysis.job_of(analysis.build().files.process[it]);
            !analysis.job(job).is_driver()
        });
        let message = match (cost.job_count, readers.is_empty()) {
            (1.., _) => return cost,
            _ if cost.unrun_target.is_some() => return cost,
            (0, true) => format!("No job or rule of this build uses `{name}`."),
            (0, false) if is_read_by_job => {
                format!(
                    "Jobs read `{name}`, but their build system would not notice an edit of it."
                )
            }
            (0, false) => format!(
                "Only the build system reads `{name}`, so what an edit runs depends on the edit."
            ),
        };
        self.warnings.push(warning("file_unused", message));
        cost
    }

    fn cost(&mut self, first: &[StepId], lists_jobs: bool) -> FileCost {
        let (analysis, steps) = (self.analysis, self.steps);
        let mut stale = self.reach.all_from(first);
        let (wall_s, is_estimate) = self.clock.wall_s(&self.reach, &mut stale);
        let jobs = || stale.iter().flat_map(|&step| steps.jobs_of(step));
        let listed = lists_jobs.then(|| {
            let mut listed = Vec::from_iter(jobs().map(|&job| {
                let (process, duration_s) =
                    (analysis.job(job).process, seconds(analysis.job(job).span.duration()));
                StaleJob { process, label: analysis.label(process).to_owned(), duration_s }
            }));
            largest_first(&mut listed, |job| job.duration_s);
            listed
        });
        FileCost {
            path: String::new(),
            job_count: jobs().count(),
            work_s: seconds(stale.iter().map(|&step| self.work[step]).sum()),
            wall_s,
            is_estimate,
            upper_bound: stale.iter().find_map(|&step| self.doubts[step]),
            unrun_target: None,
            commits: None,
            weighted_s: None,
            jobs: listed,
        }
    }
}

/// Why the step, or those after it, may cost less after an edit than they did here.
fn doubt(
    analysis: &Analysis,
    steps: &Steps,
    reach: &Reach,
    comparers: &HashSet<StepId>,
    step: StepId,
) -> Option<&'static str> {
    let own = steps.ran(step).then(|| steps.all[step])?;
    let has_followers = !reach.followers(step).is_empty();
    match (own.decider, own.rule) {
        (Decider::Ninja, Some((book, rule))) if has_followers => {
            let restat = analysis.build().rulebooks[book].rule(rule).restat;
            restat.then_some("a `restat` rule stops the rest if its output stays the same")
        }
        (Decider::Make, _) if has_followers && comparers.contains(&step) => {
            Some("a rule that compares its output with the old one may leave that alone")
        }
        (Decider::Crate, _) => {
            let flags = analysis.notable_flags(analysis.job(own.top).process);
            let is_incremental = flags.iter().any(|flag| flag.kind == FlagKind::Incremental);
            is_incremental
                .then_some("rustc is incremental here, and redoes only a part of each crate")
        }
        (Decider::Go, _) if has_followers => {
            Some("Go stops at a package whose compiled form stays the same")
        }
        (Decider::Other, _) => Some(
            "these jobs have no rules, and are taken to run again when a file that they read changes",
        ),
        _ => None,
    }
}

/// As with `cmp -s new old || mv new old`, which may well be a recipe's line of its own.
fn find_comparers(analysis: &Analysis, steps: &Steps) -> HashSet<StepId> {
    let processes = analysis.build().processes.ids();
    let compares = |&it: &ProcessId| compares_files(analysis.tool(it), || analysis.command(it));
    processes.filter(compares).filter_map(|it| steps.of_job[analysis.job_of(it)]).collect()
}
