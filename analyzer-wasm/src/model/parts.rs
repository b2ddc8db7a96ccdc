//! What a build that was put together from several recordings consists of.

use super::{Build, Column, Nanos, ProcessId, StrId};

/// One recording of a merged pipeline.
#[derive(Clone, Copy, Debug)]
pub struct Stage {
    /// Its command, which has no parent.
    pub process: ProcessId,
    pub name: StrId,
    /// Stages that have the same ran on one machine.
    pub machine: Option<u64>,
    pub cores: Option<u32>,
    pub cwd: StrId,
    /// When its recording stopped.
    pub end: Nanos,
    pub is_complete: bool,
}

/// A process that was there before the build, for the time that it served these clients.
#[derive(Clone, Debug)]
pub struct Daemon {
    pub process: ProcessId,
    /// There are none for a daemon's helper.
    pub clients: Vec<ProcessId>,
    /// Its children, whose parents in the build are the clients that asked for them.
    pub started: Vec<ProcessId>,
}

/// The machines of a pipeline, numbered from 0 in the order of their first stages.
#[derive(Default)]
pub struct Machines {
    pub of_stage: Vec<usize>,
    /// The most that any of its stages had.
    pub cores: Vec<Option<u32>>,
}

impl Machines {
    pub fn of(stages: &[Stage]) -> Self {
        let (mut machines, mut numbers) = (Self::default(), foldhash::HashMap::default());
        for stage in stages {
            let next = machines.cores.len();
            let number = stage.machine.map_or(next, |id| *numbers.entry(id).or_insert(next));
            if number == next {
                machines.cores.push(None);
            }
            machines.cores[number] = machines.cores[number].max(stage.cores);
            machines.of_stage.push(number);
        }
        machines
    }

    pub fn total_cores(&self) -> Option<u32> {
        self.cores.iter().try_fold(0, |sum: u32, &cores| Some(sum.saturating_add(cores?)))
    }
}

impl Build {
    pub fn is_pipeline(&self) -> bool {
        !self.stages.is_empty()
    }

    /// Each process's index among the stages. It is empty unless the build is a pipeline.
    pub fn stage_of_each(&self) -> Column<ProcessId, usize> {
        if !self.is_pipeline() {
            return Column::default();
        }
        let mut stages = Column::filled(0, self.processes.count());
        for (index, stage) in self.stages.iter().enumerate() {
            stages[stage.process] = index;
        }
        for process in self.processes.ids() {
            if let Some(parent) = self.processes.parent[process] {
                stages[process] = stages[parent];
            }
        }
        stages
    }

    /// The cores that one job can have: in a pipeline, those of its largest machine.
    pub fn cores_at_hand(&self) -> Option<u32> {
        self.stages.iter().filter_map(|stage| stage.cores).max().or(self.meta.cores)
    }
}
