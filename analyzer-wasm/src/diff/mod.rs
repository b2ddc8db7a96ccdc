//! How two builds differ, as `buildprof diff --json` gives it. Add fields; never rename one.

mod causes;
mod flags;
mod gate;
mod matching;
mod noise;
mod since;
mod text;

pub use since::{Mismatch, since};

pub use causes::ChangeCause;
pub use flags::FlagChange;
pub use gate::{By, Spread};

use crate::analysis::{Analysis, Change, Grouping, JobId, Scenario, Scope};
use crate::model::{ProcessId, Warning, seconds};
use crate::sorting::largest_first;
use crate::warnings;
use flags::FlagChanges;
use noise::{Measure, Noise};
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Diff {
    pub schema: u32,
    /// The outcome in a sentence.
    pub verdict: String,
    /// It is not if a build failed or is incomplete.
    pub is_comparable: bool,
    pub by: By,
    pub before: DiffSide,
    pub after: DiffSide,
    pub wall_change_s: f64,
    /// Unknown if the first build took no time.
    pub wall_change_percent: Option<f64>,
    /// Without the machine's drift.
    pub cpu_change_s: Option<f64>,
    pub cpu_change_percent: Option<f64>,
    /// How much more CPU time the jobs that did the same work took, if enough of them tell.
    pub drift_percent: Option<f64>,
    /// Given if there were several earlier builds.
    pub spread: Option<Spread>,
    pub causes: Vec<ChangeCause>,
    pub flags: Vec<FlagChange>,
    /// In each list the largest change comes first.
    pub slower: Vec<JobChange>,
    pub faster: Vec<JobChange>,
    pub appeared: Vec<JobChange>,
    pub vanished: Vec<JobChange>,
    pub unchanged_count: u32,
    pub critical_path: PathChange,
    pub tools: Vec<ToolChange>,
    /// On the comparison. Each side has its own too.
    pub warnings: Vec<Warning>,
    #[serde(skip)]
    order_change_s: f64,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct DiffSide {
    pub command: Option<Vec<String>>,
    pub exit_code: Option<i32>,
    pub signal: Option<i32>,
    pub complete: bool,
    pub wall_s: f64,
    pub cpu_s: Option<f64>,
    pub cores: Option<u32>,
    /// The most jobs that its driver allowed at once.
    pub slots: Option<u32>,
    #[cfg_attr(feature = "typescript", ts(type = "number | null"))]
    pub peak_memory_bytes: Option<u64>,
    pub critical_path_s: f64,
    pub process_count: u32,
    pub job_count: u32,
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct JobChange {
    pub label: String,
    pub before_process: Option<ProcessId>,
    pub after_process: Option<ProcessId>,
    pub before_s: Option<f64>,
    pub after_s: Option<f64>,
    pub change_s: f64,
    /// What it is judged by: the change in its CPU time without the machine's drift, and in its
    /// waits. A wait for a core is no part of it.
    pub work_change_s: f64,
    pub has_other_flags: bool,
    /// The last of its inputs that the second build made anew, which is often why it ran.
    pub rebuilt_input: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PathChange {
    pub change_s: f64,
    /// The jobs that are on the critical path only in the second build, and only in the first.
    pub joined: Vec<JobChange>,
    pub left: Vec<JobChange>,
}

/// The self time of a tool's processes.
#[derive(Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ToolChange {
    pub name: String,
    pub before_count: u32,
    pub after_count: u32,
    pub before_s: f64,
    pub after_s: f64,
    pub change_s: f64,
}

impl Diff {
    pub fn new(before: &Analysis, after: &Analysis) -> Self {
        Self::by(before, after, By::Wall)
    }

    fn by(before: &Analysis, after: &Analysis, by: By) -> Self {
        let pairs = matching::pairs(before, after);
        let measures =
            Vec::from_iter(pairs.iter().map(|&pair| Measure::new([before, after], pair)));
        let noise = Noise::new(&measures);
        let mut diff = Self::of_totals(before, after, &noise, by);
        let mut flags = FlagChanges::default();
        let work_s = |analysis: &Analysis, job: Option<JobId>, is_second: bool| {
            let Some(job) = job else { return 0.0 };
            let cpu_s = seconds(analysis.job(job).cpu.unwrap_or(0));
            seconds(analysis.waiting_time(job))
                + if is_second { noise.without_drift(cpu_s) } else { cpu_s }
        };
        let mut as_before = Vec::new();
        for ((old, new), measure) in pairs.into_iter().zip(measures) {
            let mut change = JobChange::new((before, old), (after, new));
            let whole_change_s = work_s(after, new, true) - work_s(before, old, false);
            change.work_change_s = measure.map_or(whole_change_s, |it| noise.change_s(it));
            if let (Some(old), Some(new)) = (old, new) {
                let (old_words, new_words) = (flags::words(before, old), flags::words(after, new));
                change.has_other_flags = flags.add(&old_words, &new_words, whole_change_s);
                as_before.push(Change::Faster(
                    new,
                    after.unhindered_time(new) as f64 / before.unhindered_time(old).max(1) as f64,
                ));
            } else if let Some(new) = new {
                as_before.push(Change::Faster(new, f64::INFINITY));
            }
            let was_critical = old.is_some_and(|job| before.critical_step(job).is_some());
            let is_critical = new.is_some_and(|job| after.critical_step(job).is_some());
            diff.add(change, was_critical, is_critical);
        }
        diff.flags = flags.finish();
        // The second build is replayed with the first one's times. That cannot bring jobs back, so
        // it ending sooner says something only beyond their work.
        let vanished_s: f64 = diff.vanished.iter().map(|job| -job.work_change_s).sum();
        let replayed_change_s = after
            .predict_wall(&Scenario { changes: as_before, ..Scenario::default() })
            - before.predict_wall(&Scenario::default());
        diff.order_change_s = replayed_change_s.max((replayed_change_s + vanished_s).min(0.0));
        diff.sort();
        diff.explain();
        diff
    }

    fn of_totals(before: &Analysis, after: &Analysis, noise: &Noise, by: By) -> Self {
        let (old, new) = (DiffSide::new(before), DiffSide::new(after));
        let percent = |change: f64, whole: f64| (whole > 0.0).then(|| 100.0 * change / whole);
        let wall_change_s = new.wall_s - old.wall_s;
        let cpu_change_s =
            old.cpu_s.zip(new.cpu_s).map(|(old, new)| noise.without_drift(new) - old);
        let change_s = new.critical_path_s - old.critical_path_s;
        Self {
            schema: 1,
            verdict: String::new(),
            is_comparable: old.flaw().is_none() && new.flaw().is_none(),
            by,
            wall_change_s,
            wall_change_percent: percent(wall_change_s, old.wall_s),
            cpu_change_s,
            cpu_change_percent: cpu_change_s.zip(old.cpu_s).and_then(|it| percent(it.0, it.1)),
            drift_percent: noise.drift.map(|drift| 100.0 * (drift - 1.0)),
            before: old,
            after: new,
            spread: None,
            causes: Vec::new(),
            flags: Vec::new(),
            slower: Vec::new(),
            faster: Vec::new(),
            appeared: Vec::new(),
            vanished: Vec::new(),
            unchanged_count: 0,
            critical_path: PathChange { change_s, joined: Vec::new(), left: Vec::new() },
            tools: tool_changes(before, after),
            warnings: Vec::new(),
            order_change_s: 0.0,
        }
    }

    fn add(&mut self, change: JobChange, was_critical: bool, is_critical: bool) {
        if was_critical != is_critical {
            let path = &mut self.critical_path;
            if is_critical { &mut path.joined } else { &mut path.left }.push(change.clone());
        }
        match (change.before_s, change.after_s) {
            (None, _) => self.appeared.push(change),
            (_, None) => self.vanished.push(change),
            _ if change.work_change_s > 0.0 => self.slower.push(change),
            _ if change.work_change_s < 0.0 => self.faster.push(change),
            _ => self.unchanged_count += 1,
        }
    }

    fn sort(&mut self) {
        for list in [&mut self.slower, &mut self.faster, &mut self.appeared, &mut self.vanished] {
            largest_first(list, |job| job.work_change_s.abs());
        }
        for list in [&mut self.critical_path.joined, &mut self.critical_path.left] {
            largest_first(list, |job| job.after_s.unwrap_or(0.0).max(job.before_s.unwrap_or(0.0)));
        }
    }

    fn explain(&mut self) {
        if self.is_comparable {
            self.causes = causes::find(self, self.order_change_s);
        }
        (self.verdict, self.warnings) = (self.verdict_in_words(), self.caveats());
    }
}

impl DiffSide {
    fn new(analysis: &Analysis) -> Self {
        let build = analysis.build();
        Self {
            command: analysis.build_command(),
            exit_code: analysis.build_ending().0,
            signal: analysis.build_ending().1,
            complete: build.meta.complete,
            wall_s: seconds(analysis.wall()),
            cpu_s: analysis.cpu().map(seconds),
            cores: build.meta.cores,
            slots: analysis.recorded_slots(),
            peak_memory_bytes: analysis.peak_memory(),
            critical_path_s: seconds(analysis.critical_duration()),
            process_count: build.processes.count() as u32,
            job_count: analysis.leaves().count() as u32,
            warnings: warnings::collect(analysis),
        }
    }
}

type Side<'a> = (&'a Analysis, Option<JobId>);

impl JobChange {
    fn new(before: Side, after: Side) -> Self {
        let process = |(analysis, job): Side| job.map(|job| analysis.job(job).process);
        let time = |(analysis, job): Side| job.map(|it| seconds(analysis.job(it).span.duration()));
        let label = |side: Side| process(side).map(|process| side.0.label(process).to_owned());
        let inputs = after.1.into_iter().flat_map(|job| after.0.edges_in(job));
        let last_input = inputs.filter_map(|edge| Some((edge.ready, edge.path()?))).max();
        Self {
            label: label(after).or(label(before)).unwrap_or_default(),
            before_process: process(before),
            after_process: process(after),
            before_s: time(before),
            after_s: time(after),
            change_s: time(after).unwrap_or(0.0) - time(before).unwrap_or(0.0),
            work_change_s: 0.0,
            has_other_flags: false,
            rebuilt_input: last_input.map(|(_, path)| after.0.short_path(path).into_owned()),
        }
    }
}

fn tool_changes(before: &Analysis, after: &Analysis) -> Vec<ToolChange> {
    let mut tools = BTreeMap::<String, ToolChange>::new();
    for total in before.totals(Grouping::Tool, Scope::default()) {
        let tool = tools.entry(total.name).or_default();
        (tool.before_count, tool.before_s) = (total.count, total.self_s);
    }
    for total in after.totals(Grouping::Tool, Scope::default()) {
        let tool = tools.entry(total.name).or_default();
        (tool.after_count, tool.after_s) = (total.count, total.self_s);
    }
    let named = |(name, tool): (String, ToolChange)| ToolChange {
        name,
        change_s: tool.after_s - tool.before_s,
        ..tool
    };
    let mut tools: Vec<ToolChange> = tools.into_iter().map(named).collect();
    largest_first(&mut tools, |tool| tool.change_s.abs());
    tools
}
