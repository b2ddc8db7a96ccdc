//! Goes through the build from moment to moment, and says why cores were idle and what bounded it.

use super::{BUSY, VerdictKind};
use crate::analysis::{Analysis, Category, JobId, Span, WaitKind};
use crate::model::{Column, Machines, Nanos, ProcessId};
use crate::tools::Role;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Idleness {
    Dependencies,
    Slots,
    Waiting,
    BuildSystem,
    OtherPrograms,
    Queue,
}

impl Idleness {
    pub const ALL: [Self; 6] = [
        Self::Dependencies,
        Self::Slots,
        Self::Waiting,
        Self::BuildSystem,
        Self::OtherPrograms,
        Self::Queue,
    ];

    /// For JSON, and for people.
    pub fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Dependencies => ("idle_dependencies", "idle: no job was ready"),
            Self::Slots => ("idle_slots", "idle: ready jobs had no slot"),
            Self::Waiting => ("idle_waiting", "idle: running jobs waited"),
            Self::BuildSystem => ("idle_build_system", "idle: only the build system ran"),
            Self::OtherPrograms => ("idle_other_programs", "taken by other programs"),
            Self::Queue => ("idle_queue", "idle: the machine had no stage"),
        }
    }
}

/// With less of a core than this and no job, the build system waits, as for a lock.
pub(super) const ASLEEP: f64 = 0.1;

const BOUNDS: [VerdictKind; 5] = [
    VerdictKind::CpuBound,
    VerdictKind::PathBound,
    VerdictKind::SlotBound,
    VerdictKind::Waiting,
    VerdictKind::BuildSystem,
];

/// Times are nanoseconds.
pub(super) struct Occupancy {
    pub cores: f64,
    pub core_time: f64,
    /// Core time, by cause.
    pub idle: [f64; Idleness::ALL.len()],
    /// Wall time, by what bounded it.
    bounded: [f64; BOUNDS.len()],
}

/// How many jobs are in each state.
#[derive(Clone, Copy, Default)]
struct Moment {
    running: f64,
    /// Of those, each with the share of its time that it waits.
    waiting: f64,
    /// Of those too.
    of_build_system: f64,
    without_slot: f64,
    /// In a pipeline, those of the machines that have no stage.
    cores_without_stage: f64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    Queues,
    LeavesQueue,
    Starts,
    Ends,
    /// A machine with so many cores gets its only stage, or loses it if that is negative.
    MachineStarts(i16),
}

impl Occupancy {
    pub fn new(analysis: &Analysis, actions: &Column<ProcessId, Category>, cores: u32) -> Self {
        let cores = f64::from(cores);
        let core_time = cores * analysis.wall() as f64;
        let mut this = Self { cores, core_time, idle: [0.0; 6], bounded: [0.0; 5] };
        let lost = analysis.time_lost_to_others().map_or(0.0, |(time, _)| time);
        let mut busy_cores = analysis.busy_cores().reader();
        let cores_without_stage = if analysis.build().is_pipeline() { cores } else { 0.0 };
        let (mut moment, mut start) = (Moment { cores_without_stage, ..Moment::default() }, 0);
        for (time, (job, event)) in events(analysis) {
            this.add(moment, Span { start, end: time }, busy_cores.area_until(time));
            moment.apply(analysis, actions, job, event);
            start = time;
        }
        let end = analysis.wall();
        this.add(moment, Span { start, end }, busy_cores.area_until(end));

        // Whatever the samples of CPU time miss needs a row to go to.
        this.idle[Idleness::Waiting as usize] += 1.0;
        let taken = lost.min(this.idle[Idleness::Waiting as usize]);
        this.idle[Idleness::Waiting as usize] -= taken;
        this.idle[Idleness::OtherPrograms as usize] = taken;
        this
    }

    fn add(&mut self, moment: Moment, span: Span, cpu: f64) {
        let time = span.duration() as f64;
        if time == 0.0 {
            return;
        }
        let (busy, running) = (cpu / time, moment.running.round());
        let is_build_system = moment.of_build_system.round() >= running;
        let cores = self.cores - moment.cores_without_stage;
        let idle = (cores - busy).max(0.0);
        let unused = (cores - running).clamp(0.0, idle);
        let queued = moment.without_slot.round().min(unused);
        let otherwise =
            if is_build_system { Idleness::BuildSystem } else { Idleness::Dependencies };
        self.idle[Idleness::Waiting as usize] += (idle - unused) * time;
        self.idle[Idleness::Queue as usize] += moment.cores_without_stage * time;
        self.idle[Idleness::Slots as usize] += queued * time;
        self.idle[otherwise as usize] += (unused - queued) * time;

        // Jobs that want every core are bound by them, even if other programs have some.
        let wanted = busy.max(running - moment.waiting);
        let bound = if running == 0.0 && busy < ASLEEP {
            VerdictKind::Waiting
        } else if is_build_system {
            VerdictKind::BuildSystem
        } else if wanted >= BUSY * cores {
            VerdictKind::CpuBound
        } else if queued > 0.0 {
            VerdictKind::SlotBound
        } else if moment.waiting > running / 2.0 {
            VerdictKind::Waiting
        } else {
            VerdictKind::PathBound
        };
        self.bounded[BOUNDS.iter().position(|&it| it == bound).unwrap_or(0)] += time;
    }

    /// What bounded the build for longest, and for how long.
    pub fn main_bound(&self) -> (VerdictKind, f64) {
        let all = BOUNDS.into_iter().zip(self.bounded);
        // With too few slots, the last job to get one runs alone, though no chain is to blame.
        let weight = |it: (_, f64)| if it.0 == VerdictKind::SlotBound { 1.5 * it.1 } else { it.1 };
        all.fold(
            (VerdictKind::Unknown, 0.0),
            |most, it| if weight(it) > weight(most) { it } else { most },
        )
    }
}

impl Moment {
    fn apply(
        &mut self,
        analysis: &Analysis,
        actions: &Column<ProcessId, Category>,
        id: JobId,
        event: Event,
    ) {
        if let Event::MachineStarts(cores) = event {
            self.cores_without_stage -= f64::from(cores);
            return;
        }
        let change = if matches!(event, Event::Queues | Event::Starts) { 1.0 } else { -1.0 };
        if matches!(event, Event::Queues | Event::LeavesQueue) {
            self.without_slot += change;
            return;
        }
        let job = analysis.job(id);
        self.running += change;
        self.waiting += change * analysis.waiting_time(id) as f64 / job.span.duration() as f64;
        // Gradle and its like do the build's real work in their own process.
        let is_host = analysis.identity(job.process).role == Role::Host;
        if actions[job.process] == Category::BuildSystem && !is_host {
            self.of_build_system += change;
        }
    }
}

/// In time order.
fn events(analysis: &Analysis) -> Vec<(Nanos, (JobId, Event))> {
    let mut events = Vec::new();
    for id in analysis.jobs().ids() {
        let (job, wait) = (analysis.job(id), analysis.wait(id));
        let Span { start, end } = job.span;
        // A driver's first jobs have its wait as theirs, but did not queue themselves.
        let is_own_wait = job.parent.is_none_or(|it| wait.ready >= analysis.job(it).span.start);
        if wait.kind == WaitKind::Slot && is_own_wait && wait.ready < start {
            events.extend([(wait.ready, (id, Event::Queues)), (start, (id, Event::LeavesQueue))]);
        }
        if !job.is_driver() && !job.is_companion && start < end {
            events.extend([(start, (id, Event::Starts)), (end, (id, Event::Ends))]);
        }
    }
    for (span, cores) in machines_in_use(analysis) {
        let event = |cores| (JobId::default(), Event::MachineStarts(cores));
        events.extend([(span.start, event(cores)), (span.end, event(-cores))]);
    }
    // A large build's memory peaks here, and this sort needs none.
    events.sort_unstable();
    events
}

/// Each stretch in which a machine had a stage, and its cores.
fn machines_in_use(analysis: &Analysis) -> Vec<(Span, i16)> {
    let stages = &analysis.build().stages;
    let (machines, mut stretches) = (Machines::of(stages), Vec::new());
    let mut busy_until = vec![0; machines.cores.len()];
    for (stage, &machine) in stages.iter().zip(&machines.of_stage) {
        let Span { start, end } = analysis.lifetime(stage.process);
        let span =
            Span { start: start.max(busy_until[machine]), end: end.max(busy_until[machine]) };
        busy_until[machine] = span.end;
        stretches.push((span, machines.cores[machine].unwrap_or(0).try_into().unwrap_or(0)));
    }
    stretches
}
