//! Divides the process tree into jobs: the whole subtree under each child of a driver.

use super::{Identities, Tree, lifetime};
use crate::analysis::Span;
use crate::model::{Build, Column, FileOp, Groups, Id, Nanos, ProcessId, Status, define_id};
use crate::sorting::Sorting;
use crate::tools::{Category, Role};

/// A driver's own stretch of work counts as a step from this length on.
const OWN_WORK: Nanos = 500_000_000;
/// The same for a driver that is known to work between its commands.
const HOST_OWN_WORK: Nanos = 20_000_000;
/// A shell starts all commands of a pipeline within this time.
pub(super) const PIPELINE_START: Nanos = 100_000_000;

define_id! {
    /// A driver's id is lower than those of its jobs.
    JobId
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum JobKind {
    /// A process with all its descendants, or a pipeline of such.
    Leaf,
    /// A process whose children are jobs.
    Driver,
    /// A stretch in which a driver, such as a script, did work of its own.
    OwnWork,
}

#[derive(Clone, Copy, Debug)]
pub struct Job {
    /// Its top process.
    pub process: ProcessId,
    /// The driver that ran it.
    pub parent: Option<JobId>,
    pub kind: JobKind,
    /// Empty for a daemon that the build left running.
    pub span: Span,
    /// That of all its processes, where known.
    pub cpu: Option<Nanos>,
    /// How long its threads were ready to run and had no core, where known.
    pub runnable: Option<Nanos>,
    /// How often its threads slept and were woken.
    pub(crate) wakes: u64,
    /// That of its largest process, where known.
    pub max_rss_bytes: Option<u64>,
    /// A shell started it with `&`.
    pub(crate) in_background: bool,
    /// It lasts as long as other jobs do, as `tee` does in `make | tee log`.
    pub(crate) is_companion: bool,
}

impl Job {
    pub fn is_driver(&self) -> bool {
        self.kind == JobKind::Driver
    }
}

pub(crate) struct Jobs {
    pub all: Column<JobId, Job>,
    /// The innermost job that each process is part of.
    pub of_process: Column<ProcessId, JobId>,
    /// Each driver's jobs in order of their starts, and after the last driver those that have none.
    children: Groups<JobId, JobId>,
}

impl Jobs {
    pub fn new(build: &Build, tree: &Tree, identities: &Identities) -> Self {
        let input = Input::new(build, tree, identities);
        let drivers = input.find_drivers();
        let processes = &build.processes;
        let mut all = Column::<JobId, Job>::default();
        let mut of_process = Column::filled(JobId(0), processes.count());
        let mut latest_job = Column::<ProcessId, Option<JobId>>::filled(None, processes.count());
        for &process in &tree.order {
            let parent = processes.parent[process];
            let is_daemon = identities.of[process].is_daemon;
            if let Some(parent) = parent.filter(|&parent| is_daemon || !drivers[parent]) {
                of_process[process] = of_process[parent];
                continue;
            }
            let job = input.job(process, parent.map(|parent| of_process[parent]), drivers[process]);
            let previous = parent.and_then(|parent| latest_job[parent]);
            of_process[process] = match previous.filter(|&it| input.is_piped(&all[it], &job)) {
                Some(pipeline) => {
                    all[pipeline].span.end = all[pipeline].span.end.max(job.span.end);
                    pipeline
                }
                None => all.push(job),
            };
            if let Some(parent) = parent {
                latest_job[parent] = Some(of_process[process]);
            }
        }
        for process in processes.ids() {
            let job = &mut all[of_process[process]];
            add_if_known(&mut job.cpu, processes.cpu(process));
            add_if_known(&mut job.runnable, processes.usage.get(process).runnable_ns);
            let wakes = processes.usage.get(process).voluntary_switches;
            job.wakes = job.wakes.saturating_add(wakes.unwrap_or(0));
            job.max_rss_bytes = job.max_rss_bytes.max(processes.usage.get(process).max_rss_bytes);
        }
        input.add_own_work(&mut all);

        let mut by_start: Vec<JobId> = all.ids().collect();
        by_start.order_by_key(|&job| all[job].span.start);
        let top = JobId::from_index(all.len());
        let families = by_start.iter().map(|&job| (all[job].parent.unwrap_or(top), job));
        let mut jobs = Self { children: Groups::new(all.len() + 1, families), all, of_process };
        for job in super::companions::find(build, identities, &jobs) {
            jobs.all[job].is_companion = true;
        }
        jobs
    }

    pub fn children(&self, driver: Option<JobId>) -> &[JobId] {
        &self.children[driver.unwrap_or(JobId::from_index(self.all.len()))]
    }

    /// Every driver, after `None` for the jobs that have no driver.
    pub fn families(&self) -> impl Iterator<Item = Option<JobId>> {
        [None].into_iter().chain(self.all.ids().filter(|&job| self.all[job].is_driver()).map(Some))
    }

    pub fn leaves(&self) -> impl Iterator<Item = JobId> + Clone {
        (0..self.all.len()).map(JobId::from_index).filter(|&job| !self.all[job].is_driver())
    }
}

fn add_if_known(sum: &mut Option<Nanos>, time: Option<Nanos>) {
    if let Some(time) = time {
        *sum = Some(time.saturating_add(sum.unwrap_or(0)));
    }
}

/// Where a process's standard input came from, as far as file events tell.
#[derive(Clone, Copy, PartialEq)]
enum StandardInput {
    Unknown,
    /// A shell opens this for a command that it starts in the background.
    DevNull,
    File,
}

struct Input<'a> {
    build: &'a Build,
    tree: &'a Tree,
    identities: &'a Identities,
    stdin: Column<ProcessId, StandardInput>,
}

impl<'a> Input<'a> {
    fn new(build: &'a Build, tree: &'a Tree, identities: &'a Identities) -> Self {
        let mut stdin = Column::filled(StandardInput::Unknown, build.processes.count());
        let dev_null = build.strings.find(b"/dev/null");
        let files = &build.files;
        for event in files.op.ids() {
            let (op, process) = (files.op[event], files.process[event]);
            if op == FileOp::Read && Some(files.path[event]) == dev_null {
                stdin[process] = StandardInput::DevNull;
            } else if op == FileOp::Stdin && stdin[process] == StandardInput::Unknown {
                stdin[process] = StandardInput::File;
            }
        }
        Self { build, tree, identities, stdin }
    }

    fn role(&self, process: ProcessId) -> Role {
        self.identities.of[process].role
    }

    fn steps(&self, process: ProcessId) -> impl Iterator<Item = ProcessId> {
        let children = self.tree.children[process].iter().copied();
        children.filter(|&child| self.identities.of[child].is_step)
    }

    fn first_child(&self, process: ProcessId) -> Option<ProcessId> {
        self.tree.children[process].iter().copied().find(|&it| !self.identities.of[it].is_daemon)
    }

    fn find_drivers(&self) -> Column<ProcessId, bool> {
        let processes = &self.build.processes;
        let is_logged = !self.build.meta.real_processes;
        let mut drives = Column::filled(false, processes.count());
        for process in processes.ids().rev() {
            let children = &self.tree.children[process];
            drives[process] = match self.role(process) {
                _ if self.first_child(process).is_none() => false,
                Role::Worker | Role::Configure => false,
                Role::Scheduler => true,
                _ if children.iter().any(|&child| drives[child]) => true,
                // As one step, a span of a trace that covers most of it would hide all others.
                Role::Unknown
                    if is_logged && processes.duration(process) > self.build.meta.end / 2 =>
                {
                    true
                }
                Role::Script | Role::Unknown => self.looks_like_driver(process),
                Role::Host => {
                    self.identities.of[process].category == Category::BuildSystem
                        && self.steps(process).next().is_some()
                }
                _ => false,
            };
        }
        // What only passes the whole build on to one command leaves that command in charge.
        let are_commands = self.tree.roots.len() == 1 || self.build.is_pipeline();
        for &root in self.tree.roots.iter().filter(|_| are_commands) {
            let mut in_charge = Some(root);
            while let Some(process) = in_charge.filter(|&it| self.can_drive(it)) {
                drives[process] = true;
                let mut steps = self.steps(process);
                let only_step = steps.next().filter(|_| steps.next().is_none());
                in_charge = only_step.filter(|_| self.role(process) != Role::Scheduler);
            }
        }
        for process in processes.ids() {
            drives[process] &= processes.parent[process].is_none_or(|parent| drives[parent]);
        }
        drives
    }

    fn can_drive(&self, process: ProcessId) -> bool {
        let Some(first) = self.first_child(process) else { return false };
        let named_for = self.identities.exec(self.build, process);
        let forked_as_shell =
            named_for.is_some_and(|exec| self.build.processes.start[first] < exec.start);
        self.role(process) != Role::Worker || forked_as_shell
    }

    /// It runs several steps, or two side by side. A shell's pair may be a pipeline, and a script
    /// that strings unknown programs together is more likely one recipe than a build of its own.
    fn looks_like_driver(&self, process: ProcessId) -> bool {
        let processes = &self.build.processes;
        let counts = |&step: &ProcessId| {
            self.role(process) != Role::Script
                || !matches!(self.identities.of[step].category, Category::Other | Category::Archive)
        };
        let steps: Vec<ProcessId> = self.steps(process).filter(counts).collect();
        let overlap = steps.windows(2).any(|two| processes.start[two[1]] < processes.end[two[0]]);
        let several = steps.len() >= 3 && self.build.meta.real_processes;
        several || overlap && self.role(process) == Role::Unknown
    }

    fn is_daemon(&self, process: ProcessId) -> bool {
        let is_left_running = self.build.processes.status[process] == Status::Running
            && self.build.meta.complete
            && self.build.meta.real_processes;
        is_left_running || self.identities.of[process].is_daemon
    }

    fn job(&self, process: ProcessId, parent: Option<JobId>, drives: bool) -> Job {
        let mut span = lifetime(&self.build.processes, process);
        if self.is_daemon(process) && parent.is_some() && !drives {
            span.end = span.start;
        }
        Job {
            process,
            parent,
            kind: if drives { JobKind::Driver } else { JobKind::Leaf },
            span,
            cpu: None,
            runnable: None,
            wakes: 0,
            max_rss_bytes: None,
            in_background: self.stdin[process] == StandardInput::DevNull,
            is_companion: false,
        }
    }

    /// A shell waits for a foreground command, unless the next one is part of its pipeline.
    fn is_piped(&self, earlier: &Job, later: &Job) -> bool {
        let parent = self.build.processes.parent[later.process];
        let (one, other) =
            (&self.identities.of[earlier.process], &self.identities.of[later.process]);
        // Where a loop's own input is a pipe, bash gives its background commands no `/dev/null`.
        let is_loop = one.is_step && one.tool_name == other.tool_name && one.role != Role::Script;
        self.build.meta.file_events
            && !is_loop
            && parent.is_some_and(|it| matches!(self.role(it), Role::Script | Role::Recipe))
            && !earlier.is_driver()
            && !later.is_driver()
            && !earlier.in_background
            && self.stdin[later.process] == StandardInput::Unknown
            && later.span.start < earlier.span.end.min(earlier.span.start + PIPELINE_START)
    }

    fn add_own_work(&self, all: &mut Column<JobId, Job>) {
        for id in all.ids() {
            let driver = all[id];
            let shortest = match self.role(driver.process) {
                _ if !driver.is_driver() => continue,
                Role::Scheduler => continue,
                Role::Host => HOST_OWN_WORK,
                _ => OWN_WORK,
            };
            let children = self.tree.children[driver.process].iter().copied();
            let awaited = children.filter(|&child| !self.is_daemon(child));
            let spans: Vec<Span> = driver
                .span
                .gaps(awaited.map(|child| lifetime(&self.build.processes, child)))
                .collect();
            let self_time: Nanos = spans.iter().map(|span| span.duration()).sum();
            for &span in spans.iter().filter(|span| span.duration() >= shortest) {
                let share = span.duration() as f64 / self_time as f64;
                all.push(Job {
                    parent: Some(id),
                    kind: JobKind::OwnWork,
                    span,
                    cpu: driver.cpu.map(|cpu| (cpu as f64 * share) as Nanos),
                    runnable: driver.runnable.map(|time| (time as f64 * share) as Nanos),
                    wakes: (driver.wakes as f64 * share) as u64,
                    max_rss_bytes: None,
                    in_background: false,
                    ..driver
                });
            }
        }
    }
}
