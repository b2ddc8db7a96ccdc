//! A daemon and the helpers that it had before the build, and what they used while they served it.

use super::clients::Spell;
use crate::combine::graft::Graft;
use crate::model::{Build, Column, Exec, Nanos, ProcessId, Sample, Status, Usage};
use foldhash::HashMap;

/// Half the time between two samples: one that much later still shows the moment.
const SAMPLE_REACH: Nanos = 25_000_000;

pub(super) struct Residents {
    pub daemon: ProcessId,
    pub all: Vec<ProcessId>,
    pub includes: Column<ProcessId, bool>,
    samples: HashMap<ProcessId, Vec<Sample>>,
}

impl Residents {
    /// A process that was running when the recording began starts at 0.
    pub fn of(part: &Build, daemon_pid: u32) -> Option<Self> {
        let processes = &part.processes;
        let daemon = processes.ids().rfind(|&it| processes.pid[it] == Some(daemon_pid))?;
        let mut includes = Column::filled(false, processes.count());
        for process in processes.ids() {
            let is_helper = processes.start[process] == 0
                && processes.parent[process].is_some_and(|parent| includes[parent]);
            includes[process] = process == daemon || is_helper;
        }
        let mut samples = HashMap::<ProcessId, Vec<Sample>>::default();
        for sample in part.samples.iter().filter(|sample| includes[sample.process]) {
            samples.entry(sample.process).or_default().push(*sample);
        }
        let all = processes.ids().filter(|&process| includes[process]).collect();
        Some(Self { daemon, all, includes, samples })
    }

    fn samples_of(&self, resident: ProcessId) -> &[Sample] {
        self.samples.get(&resident).map_or(&[], Vec::as_slice)
    }

    /// How many of its samples show this time of the build, or an earlier one.
    fn samples_until(&self, graft: &Graft, resident: ProcessId, time: Nanos) -> usize {
        self.samples_of(resident).partition_point(|it| graft.time(it.time) <= time + SAMPLE_REACH)
    }

    pub fn cpu_at(&self, graft: &Graft, resident: ProcessId, time: Nanos) -> Option<Nanos> {
        let last = self.samples_until(graft, resident, time).saturating_sub(1);
        Some(self.samples_of(resident).get(last)?.cpu)
    }

    /// Adds a process that is the resident for the time of one spell.
    pub fn add_stint(&self, graft: &mut Graft, resident: ProcessId, spell: &Spell) -> ProcessId {
        let from = &graft.from.processes;
        let stint = graft.into.processes.push(Some(spell.parent), from.pid[resident], spell.start);
        if let Some(exec) = from.execs[resident].last() {
            let exec = Exec { start: spell.start, ..graft.exec(exec) };
            graft.into.processes.add_exec(stint, exec);
        }
        graft.into.processes.finish(stint, spell.end, Status::Unknown);

        let [first, end] =
            [spell.start, spell.end].map(|it| self.samples_until(graft, resident, it));
        let Some(samples) = self.samples_of(resident).get(first.saturating_sub(1)..end) else {
            return stint;
        };
        let Some((before, after)) = samples.first().zip(samples.last()) else { return stint };
        for sample in samples {
            let time = graft.time(sample.time).clamp(spell.start, spell.end);
            let cpu = sample.cpu.saturating_sub(before.cpu);
            graft.into.samples.push(Sample { time, process: stint, cpu, ..*sample });
        }
        // Samples do not tell the kernel's share.
        let usage = Usage {
            user_ns: Some(after.cpu.saturating_sub(before.cpu)),
            system_ns: Some(0),
            max_rss_bytes: samples.iter().map(|sample| sample.rss_bytes).max(),
            ..Usage::default()
        };
        graft.into.processes.usage.set(stint, usage);
        stint
    }
}
