//! Puts sampled stacks beneath the processes of a recording of the same run.

use crate::import::{self, COLLAPSED_STACKS, PERF_SCRIPT};
use crate::model::{Build, Nanos, Phase, ProcessId, Timing, Warning};
use crate::sorting::median;
use crate::text::counted;
use crate::tools::file_name;
use foldhash::HashMap;

/// A sample stands for the time before it, and a process's ends are estimates.
const TOLERANCE_NS: f64 = 50e6;
/// The kernel cuts a program's name to this.
const NAME_BYTES: usize = 15;

pub fn are_stacks(build: &Build) -> bool {
    [PERF_SCRIPT, COLLAPSED_STACKS].contains(&build.meta.format)
}

/// Where the stacks of one sampled process go, and how their times change on the way.
struct Placement {
    process: ProcessId,
    shift: f64,
    scale: f64,
}

/// Returns whether any process was found in the recording.
pub fn add_stacks(build: &mut Build, stacks: &Build) -> bool {
    let namesakes = namesakes(build, stacks);
    let is_timed = stacks.meta.format == PERF_SCRIPT;
    let placements = match is_timed {
        true => by_clock(build, stacks, &namesakes),
        false => by_share(build, stacks, &namesakes),
    };
    for phase in stacks.phases.iter() {
        let Some(Placement { process, shift, scale }) = placements[phase.process.0 as usize] else {
            continue;
        };
        let start = phase.start().unwrap_or(0);
        let [start, end] =
            [start, start + phase.duration].map(|it| (it as f64 * scale + shift) as Nanos);
        let [source, name] =
            [phase.source, phase.name].map(|it| build.strings.intern(stacks.strings.bytes(it)));
        let (timing, duration) = (Timing::From(start), end - start);
        build.phases.push(Phase { process, source, name, timing, duration, ..*phase });
    }
    let mut say = |message| build.warnings.push(Warning { kind: "import", message });
    if !is_timed {
        say("Collapsed stacks have no times, so they are spread over each process's CPU time."
            .to_owned());
    }
    let lost = placements.iter().filter(|placement| placement.is_none()).count();
    if lost > 0 {
        let lost = counted(lost, "sampled process");
        say(format!(
            "Left out as no part of the recorded build: {lost}. Those may be buildprof's own, or \
             threads, which `perf script -F +pid` gives to their processes."
        ));
    }
    import::settle(build);
    lost < placements.len()
}

/// For each sampled process, the recorded ones with its pid, or without a pid its name.
fn namesakes(build: &Build, stacks: &Build) -> Vec<Vec<ProcessId>> {
    let (mut by_pid, mut by_name) =
        (HashMap::<_, Vec<_>>::default(), HashMap::<_, Vec<_>>::default());
    for process in build.processes.ids() {
        by_pid.entry(build.processes.pid[process]).or_default().push(process);
        if let Some(&program) = build.processes.execs[process].last().and_then(|it| it.argv.first())
        {
            let name = file_name(&build.strings.text(program))
                .bytes()
                .take(NAME_BYTES)
                .collect::<Vec<_>>();
            by_name.entry(name).or_default().push(process);
        }
    }
    let find = |sampled| match stacks.processes.pid[sampled] {
        Some(pid) => by_pid.get(&Some(pid)),
        None => by_name.get(stacks.strings.bytes(stacks.processes.name[sampled])),
    };
    stacks.processes.ids().map(|sampled| find(sampled).cloned().unwrap_or_default()).collect()
}

/// perf's clock has another zero, which follows from each process's samples lying within its life.
fn by_clock(build: &Build, stacks: &Build, namesakes: &[Vec<ProcessId>]) -> Vec<Option<Placement>> {
    let shifts = |sampled, process| {
        let least = build.processes.start[process] as f64 - stacks.processes.start[sampled] as f64;
        (least, build.processes.end[process] as f64 - stacks.processes.end[sampled] as f64)
    };
    let pairs = || stacks.processes.ids().zip(namesakes);
    let sure = pairs().filter_map(|(sampled, all)| {
        Some(shifts(sampled, *all.first().filter(|_| all.len() == 1)?))
    });
    let middles = Vec::from_iter(sure.map(|(least, most)| least.midpoint(most)));
    let usual = if middles.is_empty() { f64::NAN } else { median(middles) };
    let place = |(sampled, all): (ProcessId, &Vec<ProcessId>)| {
        all.iter().find_map(|&process| {
            let (least, most) = shifts(sampled, process);
            let fits = least - TOLERANCE_NS <= usual && usual <= most + TOLERANCE_NS;
            fits.then_some(Placement { process, shift: usual.min(most).max(least), scale: 1.0 })
        })
    };
    pairs().map(place).collect()
}

/// Stacks that several processes of one name may have had are given to none.
fn by_share(build: &Build, stacks: &Build, namesakes: &[Vec<ProcessId>]) -> Vec<Option<Placement>> {
    let place = |(sampled, all): (ProcessId, &Vec<ProcessId>)| {
        let &[process] = &all[..] else { return None };
        let life = build.processes.duration(process);
        let time = build.processes.cpu(process).map_or(life, |cpu| cpu.min(life));
        let scale = time as f64 / stacks.processes.duration(sampled).max(1) as f64;
        Some(Placement { process, shift: build.processes.start[process] as f64, scale })
    };
    stacks.processes.ids().zip(namesakes).map(place).collect()
}
