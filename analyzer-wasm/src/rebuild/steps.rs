//! A step is what a build system decides to run as one: a rule with all its lines, a crate, a
//! package. Its triggers are what makes it run again.

use super::chores::{self, is_bookkeeping};
use super::files::{Files, Old};
use super::triggers::{Linker, Trigger};
use crate::analysis::{Analysis, JobId, JobKind};
use crate::model::{Column, Groups, Id, Moment, Nanos, StrId, define_id};
use crate::sorting::Sorting;
use crate::tools::{BUILD_SCRIPT, Role, RuleSource, forces_all, go_package, runs_tests};
use foldhash::HashMap;

define_id! {
    /// The steps that ran come first, in order of their starts.
    StepId
}

/// Who decides that a step runs, and so by what.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Decider {
    Make,
    Ninja,
    /// Cargo, for one crate.
    Crate,
    BuildScript,
    /// It goes by content.
    Go,
    /// Cargo runs it every time.
    Test,
    /// So does make.
    ShellCall,
    /// A script, or a tool that we do not know.
    Other,
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    /// The first job that its driver started for it.
    pub top: JobId,
    pub start: Nanos,
    pub decider: Decider,
    /// Its rulebook and its rule, as indexes.
    pub rule: Option<(usize, u32)>,
    /// It is a rule beneath a `make -B`.
    pub is_asked_for: bool,
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Rule(usize, u32),
    GoPackage(Option<JobId>, String),
    Job(JobId),
}

/// A file that a step read, and the step that had made it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Read {
    pub path: StrId,
    pub maker: Option<StepId>,
}

pub struct Steps {
    pub(super) all: Column<StepId, Step>,
    pub(super) of_job: Column<JobId, Option<StepId>>,
    /// Its jobs that did work, in order of their starts.
    pub(super) jobs: Groups<StepId, JobId>,
    /// What it made and did not remove again.
    pub(super) outputs: Groups<StepId, StrId>,
    pub(super) reads: Groups<StepId, Read>,
    /// After those that ran come Ninja's phony rules, which only pass their triggers on.
    pub(super) triggers: Column<StepId, Box<[Trigger]>>,
    /// Each comes after those that trigger it.
    pub(super) order: Vec<StepId>,
    /// Those of its rule.
    pub(super) targets: Groups<StepId, StrId>,
    pub(crate) files: Files,
}

impl Steps {
    pub fn new(analysis: &Analysis) -> Self {
        let (all, of_job) = divide(analysis);
        let mut files = Files::new(analysis.build());
        let (outputs, reads) = follow_files(analysis, &all, &of_job, &mut files);
        let mut steps = Self {
            jobs: Groups::new(0, [].into_iter()),
            triggers: Column::default(),
            order: Vec::new(),
            targets: targets(analysis, &all, &mut files),
            all,
            of_job,
            outputs,
            reads,
            files,
        };
        steps.jobs = steps.working_jobs(analysis);
        Linker::link(analysis, &mut steps);
        steps
    }

    pub(super) fn ran(&self, step: StepId) -> bool {
        step.index() < self.all.len()
    }

    /// None for a phony rule.
    pub(super) fn jobs_of(&self, step: StepId) -> &[JobId] {
        if self.ran(step) { &self.jobs[step] } else { &[] }
    }

    /// For a step of a build within a rule, that rule's.
    pub(super) fn outer(&self, analysis: &Analysis, step: StepId) -> Option<StepId> {
        let parent = |job: &JobId| analysis.job(*job).parent;
        let mut drivers = std::iter::successors(parent(&self.all[step].top), parent);
        drivers.find_map(|driver| self.of_job[driver]).filter(|&outer| outer < step)
    }

    /// The summed durations of its jobs.
    pub(super) fn work(&self, analysis: &Analysis, step: StepId) -> Nanos {
        self.jobs_of(step).iter().map(|&job| analysis.job(job).span.duration()).sum()
    }

    /// The longest of its jobs, which stands for it.
    pub(super) fn main_job(&self, analysis: &Analysis, step: StepId) -> JobId {
        let jobs = self.jobs[step].iter().copied();
        jobs.max_by_key(|&job| analysis.job(job).span.duration()).unwrap_or(self.all[step].top)
    }

    fn working_jobs(&self, analysis: &Analysis) -> Groups<StepId, JobId> {
        let is_work = chores::find_work(analysis);
        let mut working = Vec::new();
        let mut last_lines = Column::<StepId, Option<JobId>>::filled(None, self.all.len());
        for job in analysis.jobs().ids() {
            let Some(step) = self.of_job[job] else { continue };
            if analysis.job(job).kind != JobKind::Leaf {
                continue;
            }
            if is_work[job] && self.all[step].decider != Decider::ShellCall {
                working.push((step, job));
            } else if self.all[step].rule.is_some() && analysis.duty(job).is_some() {
                last_lines[step] = Some(job);
            }
        }
        for &(step, _) in &working {
            last_lines[step] = None;
        }
        for step in self.all.ids().filter(|&step| self.is_more_than_talk(analysis, step)) {
            working.extend(last_lines[step].map(|job| (step, job)));
        }
        Groups::new(self.all.len(), working.iter().copied())
    }

    /// For a rule whose lines changed no file that we saw, as `mkdir` and `cmake -E touch` do not.
    fn is_more_than_talk(&self, analysis: &Analysis, step: StepId) -> bool {
        let (build, own) = (analysis.build(), self.all[step]);
        let Some((book, rule)) = own.rule else { return false };
        let is_renewed = |&target: &StrId| {
            let now = self.files.stamp(build, target, Moment::Afterwards);
            now.and_then(|it| it.modified)
                .is_some_and(|time| self.files.old(analysis, target, own.start) != Old::From(time))
        };
        let is_phony = build.rulebooks[book].rule(rule).is_phony;
        own.decider == Decider::Ninja
            || !is_phony && (!build.meta.file_events || self.targets[step].iter().any(is_renewed))
    }
}

/// The jobs of a script that a rule runs are all that rule's.
fn divide(analysis: &Analysis) -> (Column<StepId, Step>, Column<JobId, Option<StepId>>) {
    let jobs = analysis.jobs();
    let is_scheduler = |job: JobId| analysis.identity(jobs[job].process).role == Role::Scheduler;
    let mut tops = Column::<JobId, Option<JobId>>::default();
    let mut is_forced = Column::<JobId, bool>::default();
    for id in jobs.ids() {
        let forces = || analysis.command(jobs[id].process).is_some_and(|it| forces_all(&it));
        is_forced.push(
            jobs[id].parent.is_some_and(|it| is_forced[it]) || jobs[id].is_driver() && forces(),
        );
        let alone = (jobs[id].kind == JobKind::Leaf).then_some(id);
        tops.push(match jobs[id].parent {
            Some(driver) if is_scheduler(driver) => Some(id),
            Some(driver) => tops[driver].or(alone),
            None => alone,
        });
    }
    let mut by_start = Vec::from_iter(jobs.ids());
    by_start.order_by_key(|&job| jobs[job].span.start);
    let (mut all, mut of_job) = (Column::default(), Column::filled(None, jobs.len()));
    let mut known = HashMap::default();
    for job in by_start {
        let Some(top) = tops[job] else { continue };
        if jobs[job].is_driver() && is_scheduler(job) && top != job {
            continue;
        }
        let (decider, rule) = (decider_of(analysis, top), analysis.rule_of(top));
        let command = || analysis.command(jobs[top].process);
        let package = (decider == Decider::Go).then(|| go_package(&command()?).map(str::to_owned));
        let key = match (rule, package.flatten()) {
            (Some((book, rule)), _) => Key::Rule(book, rule),
            (None, Some(package)) => Key::GoPackage(jobs[top].parent, package),
            (None, None) => Key::Job(top),
        };
        let is_asked_for = decider == Decider::Make && is_forced[top];
        let new =
            || all.push(Step { top, start: jobs[top].span.start, decider, rule, is_asked_for });
        of_job[job] = Some(*known.entry(key).or_insert_with(new));
    }
    (all, of_job)
}

fn decider_of(analysis: &Analysis, job: JobId) -> Decider {
    let process = analysis.job(job).process;
    let Some(driver) = analysis.job(job).parent.map(|driver| analysis.job(driver).process) else {
        return Decider::Other;
    };
    if let Some((_, duty)) = analysis.duty(job) {
        let is_ninja = analysis.identity(driver).tool.rules == Some(RuleSource::NinjaManifest);
        // CMake's check of its own files is in a phony rule, and decides for itself.
        let command = analysis.command(analysis.identity(process).named_for);
        let checks_itself = command.is_some_and(|it| it.has("--check-build-system"));
        return match duty.rule {
            None => Decider::ShellCall,
            Some(_) if is_ninja => Decider::Ninja,
            Some(_) if checks_itself => Decider::Other,
            Some(_) => Decider::Make,
        };
    }
    match analysis.tool(driver) {
        "go" => Decider::Go,
        "cargo" if analysis.tool(process) == BUILD_SCRIPT => Decider::BuildScript,
        "cargo" if analysis.command(process).is_some_and(|it| runs_tests(&it)) => Decider::Test,
        "cargo" => Decider::Crate,
        _ => Decider::Other,
    }
}

fn follow_files(
    analysis: &Analysis,
    all: &Column<StepId, Step>,
    of_job: &Column<JobId, Option<StepId>>,
    files: &mut Files,
) -> (Groups<StepId, StrId>, Groups<StepId, Read>) {
    let events = &analysis.build().files;
    let step_of = |process| {
        let job = analysis.job_of(process);
        let is_scheduler = analysis.identity(process).role == Role::Scheduler;
        of_job[job].filter(|_| !(is_scheduler && analysis.job(job).is_driver()))
    };
    let (mut written, mut reads) = (HashMap::default(), Vec::new());
    for id in events.time.ids() {
        let event = events.get(id);
        let step = step_of(event.process);
        let habit = analysis.identity(event.process).tool.files;
        if habit.keeps(analysis.build().strings.bytes(event.path)) {
            continue;
        }
        if !event.op.is_read() {
            for (path, removes) in files.note(event, step).into_iter().flatten() {
                written.extend(step.map(|step| ((step, path), !removes)));
            }
            continue;
        }
        // What CMake reads to print a recipe's progress line is no input of the recipe.
        let is_chore = analysis.identity(event.process).role == Role::Utility
            && is_bookkeeping(analysis, event.process);
        let Some(step) = step.filter(|_| !is_chore) else { continue };
        let placer = files.edits(event.path).last().map(|edit| edit.by);
        let writer = analysis.producer(id).map(|write| step_of(events.process[write]));
        match placer.flatten().or(writer.flatten()) {
            Some(maker) if maker < step => {
                reads.push((step, Read { path: event.path, maker: Some(maker) }))
            }
            None if placer.is_none() => reads.push((step, Read { path: event.path, maker: None })),
            // It is the step's own file or its driver's, or came too late to be a reason.
            _ => {}
        }
    }
    written.retain(|_, is_left| *is_left);
    let mut written = Vec::from_iter(written.into_keys());
    written.order();
    let mut reads = Groups::new(all.len(), reads.iter().copied());
    reads.make_each_a_set();
    (Groups::new(all.len(), written.iter().copied()), reads)
}

fn targets(
    analysis: &Analysis,
    all: &Column<StepId, Step>,
    files: &mut Files,
) -> Groups<StepId, StrId> {
    let (build, mut targets) = (analysis.build(), Vec::new());
    for step in all.ids() {
        let Some((book, rule)) = all[step].rule else { continue };
        let book = &build.rulebooks[book];
        for &name in &book.rule(rule).targets {
            let spelled = files.spelled(build, book.folder, &build.strings.text(book.name(name)));
            let is_itself_a_link = !files.edits(spelled).is_empty();
            targets.push((step, if is_itself_a_link { spelled } else { files.real(spelled) }));
        }
    }
    Groups::new(all.len(), targets.iter().copied())
}
