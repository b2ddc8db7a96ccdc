//! Puts the recordings of a pipeline's stages on one clock.

use super::graft::{Graft, clock_shift};
use super::stacks::{add_stacks, are_stacks};
use crate::import::{self, ImportError, limits};
use crate::model::{Build, Daemon, Id, Machines, Meta, ProcessId, Stage, Warning};
use crate::sorting::Sorting;
use foldhash::HashSet;

#[derive(Debug, thiserror::Error)]
pub enum MergeError {
    #[error("this file ({0}) does not say when it began, so it has no place on a common clock")]
    NoClock(&'static str),
    #[error("this file ({0}) is not the recording of one command")]
    NoCommand(&'static str),
    #[error("no process in the stacks is in a recording beside them: are they of the same run?")]
    StrayStacks,
    #[error("the recordings cannot be merged: the result {0}")]
    TooLarge(#[from] ImportError),
}

#[derive(Default)]
pub struct Pipeline {
    builds: Vec<Build>,
    stages: Vec<Entry>,
    stacks: Vec<Build>,
    /// Each stage's start and end on the calendar, and its pid.
    seen: HashSet<(u64, u64, Option<u32>)>,
}

struct Entry {
    build: usize,
    /// The calendar time at which that build's clock starts.
    zero: u64,
    /// Its index among that build's stages.
    index: usize,
    stage: Stage,
}

impl Pipeline {
    /// A build that was merged before brings its own stages. Returns whether any stage is new.
    pub fn add(&mut self, name: &str, mut build: Build) -> Result<bool, MergeError> {
        if are_stacks(&build) {
            self.stacks.push(build);
            return Ok(true);
        }
        let zero = build.meta.unix_time_ns.ok_or(MergeError::NoClock(build.meta.format))?;
        let stages = match build.is_pipeline() {
            true => build.stages.clone(),
            false => vec![only_stage(name, &mut build)?],
        };
        let count_before = self.stages.len();
        for (index, stage) in stages.into_iter().enumerate() {
            let (processes, root) = (&build.processes, stage.process);
            let [start, end] =
                [processes.start[root], processes.end[root]].map(|it| zero.saturating_add(it));
            if self.seen.insert((start, end, processes.pid[root])) {
                self.stages.push(Entry { build: self.builds.len(), zero, index, stage });
            }
        }
        limits::check_stages(self.stages.len())?;
        let has_news = self.stages.len() > count_before;
        self.builds.extend(has_news.then_some(build));
        Ok(has_news)
    }

    /// One recording with its stacks is still that build, and no pipeline.
    pub fn finish(mut self) -> Result<Build, MergeError> {
        let all_stacks = std::mem::take(&mut self.stacks);
        let only = self.builds.len() == 1 && !all_stacks.is_empty();
        let mut build = if only { self.builds.remove(0) } else { self.join_stages()? };
        for stacks in &all_stacks {
            if !add_stacks(&mut build, stacks) {
                return Err(MergeError::StrayStacks);
            }
        }
        limits::check_whole(&build)?;
        Ok(build)
    }

    fn join_stages(self) -> Result<Build, MergeError> {
        let Self { builds, mut stages, .. } = self;
        let start_of = |entry: &Entry| {
            entry.zero.saturating_add(builds[entry.build].processes.start[entry.stage.process])
        };
        stages.order_by_key(start_of);
        let zero = stages.first().map_or(0, start_of);
        let mut merged = Build { meta: shared_meta(&builds, zero), ..Build::default() };
        for entry in &stages {
            limits::check_time(start_of(entry) - zero)?;
            let shift = clock_shift(zero, entry.zero);
            add_stage(Graft::new(&builds[entry.build], &mut merged, shift), entry);
            limits::check_size(&merged)?;
        }
        merged.meta.cwd = merged.stages.first().map(|stage| stage.cwd).unwrap_or_default();
        merged.meta.cores = Machines::of(&merged.stages).total_cores();
        for warning in builds.iter().flat_map(|build| &build.warnings) {
            add_caveat(&mut merged, warning);
        }
        import::settle(&mut merged);
        limits::check_time(merged.meta.end)?;
        Ok(merged)
    }
}

fn only_stage(file_name: &str, build: &mut Build) -> Result<Stage, MergeError> {
    let roots = build.processes.parent.iter().filter(|parent| parent.is_none());
    if roots.count() != 1 || !build.meta.real_processes {
        return Err(MergeError::NoCommand(build.meta.format));
    }
    let name = file_name.trim_end_matches(".zip").trim_end_matches(".buildprof");
    Ok(Stage {
        process: ProcessId(0),
        name: build.strings.intern(if name.is_empty() { file_name } else { name }.as_bytes()),
        machine: build.meta.machine,
        cores: build.meta.cores,
        cwd: build.meta.cwd,
        end: build.meta.end,
        is_complete: build.meta.complete,
    })
}

/// The times of files are left out: those of one machine say nothing of another's.
fn shared_meta(builds: &[Build], zero: u64) -> Meta {
    let metas = || builds.iter().map(|build| &build.meta);
    let agreed = |field: fn(&Meta) -> &Option<String>| {
        let first = field(metas().next()?);
        first.clone().filter(|_| metas().all(|meta| field(meta) == first))
    };
    Meta {
        format: import::MERGED,
        real_processes: true,
        memory_bytes: metas().filter_map(|meta| meta.memory_bytes).min(),
        architecture: agreed(|meta| &meta.architecture),
        recorder_version: agreed(|meta| &meta.recorder_version),
        commit: agreed(|meta| &meta.commit),
        unix_time_ns: Some(zero),
        file_events: metas().any(|meta| meta.file_events),
        fast_path: metas().all(|meta| meta.fast_path),
        compiler_traces: metas().any(|meta| meta.compiler_traces),
        declared_order: metas().all(|meta| meta.declared_order),
        complete: true,
        ..Meta::default()
    }
}

fn add_stage(mut graft: Graft, entry: &Entry) {
    let (from, stage) = (graft.from, entry.stage);
    let stage_of = from.stage_of_each();
    for process in from.processes.ids() {
        if stage_of.get(process.index()).is_none_or(|&index| index == entry.index) {
            let parent = from.processes.parent[process].and_then(|parent| graft.copies[parent]);
            graft.process(process, parent);
        }
    }
    graft.facts();
    for daemon in &from.daemons {
        let copies = |all: &[ProcessId]| all.iter().filter_map(|&it| graft.copies[it]).collect();
        let (clients, started) = (copies(&daemon.clients), copies(&daemon.started));
        let copy = graft.copies[daemon.process].map(|process| Daemon { process, clients, started });
        graft.into.daemons.extend(copy);
    }
    let Some(process) = graft.copies[stage.process] else { return };
    let (name, cwd) = (graft.text(stage.name), graft.text(stage.cwd));
    let end = graft.time(stage.end);
    graft.into.meta.end = graft.into.meta.end.max(end);
    graft.into.stages.push(Stage { process, name, cwd, end, ..stage });
    if !from.meta.file_events {
        let message = "Some stages have no file events, so what they took from others is not seen.";
        add_caveat(graft.into, &Warning { kind: "import", message: message.to_owned() });
    }
}

fn add_caveat(merged: &mut Build, warning: &Warning) {
    if warning.kind == "import" && !merged.warnings.contains(warning) {
        merged.warnings.push(warning.clone());
    }
}
