//! Three views of the load over time: running is not working, and neither is taking memory.

use crate::analysis::Span;
use crate::analysis::structure::{Tree, lifetime};
use crate::model::{Build, Groups, Nanos, ProcessId};

/// A value over time, which is 0 before the first point and holds from each point to the next.
#[derive(Clone, Debug, Default)]
pub struct Curve {
    pub times: Vec<Nanos>,
    pub values: Vec<f64>,
    /// The area under the curve up to each point.
    areas: Vec<f64>,
}

impl Curve {
    /// The sum of values that each hold for a span.
    pub(crate) fn sum_of(parts: impl Iterator<Item = (Span, f64)>) -> Self {
        let mut curve = Self::default();
        sweep(parts, |time, value| curve.push(time, value));
        curve
    }

    fn push(&mut self, time: Nanos, value: f64) {
        if self.values.last() != Some(&value) {
            let last = self.times.len().checked_sub(1);
            self.areas.push(last.map_or(0.0, |last| self.area_from(last, time)));
            self.times.push(time);
            self.values.push(value);
        }
    }

    /// `change` is not applied where the curve is 0.
    pub(crate) fn map(&self, change: impl Fn(f64) -> f64) -> Self {
        let mut curve = Self::default();
        for (&time, &value) in self.times.iter().zip(&self.values) {
            curve.push(time, if value > 0.0 { change(value) } else { 0.0 });
        }
        curve
    }

    fn point_at(&self, time: Nanos) -> Option<usize> {
        self.times.partition_point(|&it| it <= time).checked_sub(1)
    }

    fn area_from(&self, point: usize, time: Nanos) -> f64 {
        self.areas[point] + self.values[point] * (time - self.times[point]) as f64
    }

    pub fn at(&self, time: Nanos) -> f64 {
        self.point_at(time).map_or(0.0, |point| self.values[point])
    }

    /// In value times nanoseconds.
    pub fn area(&self, span: Span) -> f64 {
        let until = |time| self.point_at(time).map_or(0.0, |point| self.area_from(point, time));
        (until(span.end) - until(span.start)).max(0.0)
    }

    pub fn mean(&self, span: Span) -> f64 {
        match span.duration() {
            0 => self.at(span.start),
            duration => self.area(span) / duration as f64,
        }
    }

    pub fn peak(&self) -> f64 {
        self.values.iter().copied().fold(0.0, f64::max)
    }

    pub(crate) fn reader(&self) -> Reader<'_> {
        Reader { curve: self, passed: 0, area: 0.0 }
    }

    /// Each stretch between two points, with its value.
    pub(crate) fn stretches(&self) -> impl Iterator<Item = (Span, f64)> {
        let spans = self.times.windows(2).map(|two| Span { start: two[0], end: two[1] });
        spans.zip(self.values.iter().copied())
    }
}

/// Goes along a curve once, which is much quicker than searching it for each of many spans.
pub(crate) struct Reader<'a> {
    curve: &'a Curve,
    passed: usize,
    area: f64,
}

impl Reader<'_> {
    /// From the time of the call before.
    pub fn area_until(&mut self, time: Nanos) -> f64 {
        while self.curve.times.get(self.passed).is_some_and(|&next| next <= time) {
            self.passed += 1;
        }
        let area = self.passed.checked_sub(1).map_or(0.0, |it| self.curve.area_from(it, time));
        (area - std::mem::replace(&mut self.area, area)).max(0.0)
    }
}

/// Live processes with no live child.
pub(crate) fn concurrency(tree: &Tree) -> Curve {
    Curve::sum_of(tree.self_spans.all().iter().map(|&span| (span, 1.0)))
}

pub(crate) fn cpu_use(build: &Build) -> Groups<ProcessId, (Span, Nanos)> {
    Groups::new(build.processes.count(), cpu_pieces(build).iter().copied())
}

/// When each process used its CPU time, as far as samples tell, and evenly where they do not.
fn cpu_pieces(build: &Build) -> Vec<(ProcessId, (Span, Nanos))> {
    let processes = &build.processes;
    let mut seen: Vec<(Nanos, Nanos)> = processes.start.iter().map(|&start| (start, 0)).collect();
    let mut pieces = Vec::with_capacity(build.samples.len() + processes.count());
    let mut account = |process: ProcessId, time: Nanos, cpu: Nanos, previous_look: Nanos| {
        let (since, used) = &mut seen[process.0 as usize];
        let end = time.clamp(*since, processes.end[process]);
        if cpu > *used {
            // A process is sampled only if it changed, so it was idle until the look before.
            let start = previous_look.min(end.saturating_sub(cpu - *used)).max(*since);
            pieces.push((process, (Span { start, end }, cpu - *used)));
        }
        (*since, *used) = (end, cpu.max(*used));
    };
    let mut previous_look = 0;
    for look in build.samples.chunk_by(|one, other| one.time == other.time) {
        for sample in look {
            let cpu = sample.cpu.min(processes.cpu(sample.process).unwrap_or(Nanos::MAX));
            account(sample.process, sample.time, cpu, previous_look);
        }
        previous_look = look[0].time;
    }
    for process in processes.ids() {
        account(process, processes.end[process], processes.cpu(process).unwrap_or(0), 0);
    }
    pieces
}

pub(crate) fn busy_cores(build: &Build) -> Curve {
    let pieces = cpu_pieces(build).into_iter();
    let rates = pieces.map(|(_, (span, cpu))| (span, cpu as f64 / span.duration() as f64));
    // Spreading short processes evenly can pile up more than the machine has.
    let cores = build.meta.cores.map_or(f64::MAX, f64::from);
    let mut curve = Curve::default();
    sweep(rates, |time, busy| curve.push(time, busy.min(cores)));
    curve
}

/// Resident bytes. A process too short to be sampled counts with its peak.
pub(crate) fn memory(build: &Build) -> Curve {
    Curve::sum_of(resident(build))
}

pub(crate) fn peak_memory(build: &Build) -> Option<u64> {
    let mut peak = None;
    sweep(resident(build), |_, bytes| peak = peak.max(Some(bytes as u64)));
    peak
}

fn resident(build: &Build) -> impl Iterator<Item = (Span, f64)> {
    let processes = &build.processes;
    let mut until = processes.end.clone();
    let mut sampled = Vec::with_capacity(build.samples.len());
    for sample in build.samples.iter().rev() {
        let span = Span { start: sample.time, end: until[sample.process] };
        sampled.push((span, sample.rss_bytes as f64));
        until[sample.process] = span.start.min(span.end);
    }
    let unsampled =
        processes.ids().filter(move |&process| until[process] == processes.end[process]);
    let peak = |process| processes.usage.get(process).max_rss_bytes.unwrap_or(0) as f64;
    sampled
        .into_iter()
        .chain(unsampled.map(move |process| (lifetime(processes, process), peak(process))))
}

/// Visits each change in the sum of values that each hold for a span.
pub(super) fn sweep(parts: impl Iterator<Item = (Span, f64)>, mut visit: impl FnMut(Nanos, f64)) {
    let mut changes = Vec::new();
    for (span, value) in parts.filter(|(span, value)| span.duration() > 0 && *value > 0.0) {
        changes.extend([(span.start, value), (span.end, -value)]);
    }
    sort_by_time(&mut changes);
    let (mut total, mut open) = (0.0, 0i64);
    for changes in changes.chunk_by(|one, other| one.0 == other.0) {
        for &(_, change) in changes {
            total += change;
            open += change.signum() as i64;
        }
        // Rounding errors must not add up to a load where nothing runs.
        total = if open == 0 { 0.0 } else { f64::max(total, 0.0) };
        visit(changes[0].0, total);
    }
}

/// The page's shared sort would be a twentieth of the time that a large build takes to load.
fn sort_by_time(changes: &mut [(Nanos, f64)]) {
    changes.sort_by_key(|&(time, _)| time);
}
