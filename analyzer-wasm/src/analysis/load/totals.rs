//! Totals by tool, directory and kind of action.

use crate::analysis::{Analysis, Span};
use crate::model::{Column, Nanos, ProcessId, seconds};
use crate::sorting::Sorting;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Grouping {
    Tool,
    Directory,
    Action,
}

/// The processes to count. Their times are clipped to the range.
#[derive(Clone, Copy, Default)]
pub struct Scope<'a> {
    pub range: Option<Span>,
    pub processes: Option<&'a [ProcessId]>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Total {
    pub name: String,
    pub count: u32,
    /// Their durations, leaving out each that ran within another of the same group.
    pub total_s: f64,
    /// The time that they ran with no child.
    pub self_s: f64,
    /// Self time, with each moment divided among all then running. It sums to the wall time.
    pub weighted_s: f64,
    pub cpu_s: Option<f64>,
    pub p50_s: f64,
    pub p95_s: f64,
    pub max_s: f64,
    /// That of the largest one.
    #[cfg_attr(feature = "typescript", ts(type = "number | null"))]
    pub max_rss_bytes: Option<u64>,
    /// The longest one.
    pub slowest: ProcessId,
}

/// The processes whose duration is from `from_s` up to, but not including, `to_s`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Bucket {
    pub from_s: f64,
    pub to_s: f64,
    pub count: u32,
}

#[derive(Default)]
struct Sum {
    durations: Vec<(Nanos, ProcessId)>,
    total: f64,
    self_time: f64,
    weighted: f64,
    cpu: Option<f64>,
    max_rss_bytes: Option<u64>,
    /// The member, in depth-first order, that all later members so far ran within.
    outermost: Option<ProcessId>,
}

impl Analysis {
    /// Largest weighted time first.
    pub fn totals(&self, grouping: Grouping, scope: Scope) -> Vec<Total> {
        let range = scope.range.unwrap_or(Span { start: 0, end: Nanos::MAX });
        let mut sums = HashMap::<Cow<str>, Sum>::default();
        for (process, span) in self.in_scope(scope) {
            let sum = sums.entry(self.group_of(grouping, process)).or_default();
            sum.durations.push((span.duration(), process));
            match sum.outermost.filter(|&outer| self.is_within(process, outer)) {
                Some(outer) => {
                    let outlives = Span { start: self.lifetime(outer).end, end: Nanos::MAX };
                    sum.total += span.clipped(outlives).duration() as f64;
                }
                None => {
                    sum.total += span.duration() as f64;
                    sum.outermost = Some(process);
                }
            }
            for own in self.self_spans(process).iter().map(|own| own.clipped(range)) {
                sum.self_time += own.duration() as f64;
            }
            sum.weighted += self.weighted_within(process, range);
            if let Some(cpu) = self.cpu_within(process, scope.range) {
                *sum.cpu.get_or_insert_default() += cpu;
            }
            let peak = self.build.processes.usage.get(process).max_rss_bytes;
            sum.max_rss_bytes = sum.max_rss_bytes.max(peak);
        }
        let mut totals: Vec<Total> = sums.into_iter().map(|(name, sum)| sum.finish(name)).collect();
        totals.order_by(|a, b| b.weighted_s.total_cmp(&a.weighted_s).then(a.name.cmp(&b.name)));
        totals
    }

    /// The name of the total that a process counts towards.
    pub fn group_of(&self, grouping: Grouping, process: ProcessId) -> Cow<'_, str> {
        match grouping {
            Grouping::Tool => self.tool(process).into(),
            Grouping::Directory => self.directory(process),
            Grouping::Action => self.category(process).name().into(),
        }
    }

    /// Buckets of 1, 2, 5, 10 ms and so on, from the shortest process to the longest.
    pub fn histogram(&self, scope: Scope) -> Vec<Bucket> {
        let decades = (6..17).map(|power| 10u64.pow(power));
        let bounds = decades.flat_map(|decade| [decade, 2 * decade, 5 * decade]);
        let bounds: Vec<Nanos> = [0].into_iter().chain(bounds).collect();
        let bucket =
            |two: &[Nanos]| Bucket { from_s: seconds(two[0]), to_s: seconds(two[1]), count: 0 };
        let mut buckets: Vec<Bucket> = bounds.windows(2).map(bucket).collect();
        for (_, span) in self.in_scope(scope) {
            let above = bounds.partition_point(|&bound| bound <= span.duration());
            buckets[above.min(bounds.len() - 1) - 1].count += 1;
        }
        buckets.truncate(buckets.iter().rposition(|it| it.count > 0).map_or(0, |last| last + 1));
        buckets.into_iter().skip_while(|bucket| bucket.count == 0).collect()
    }

    /// The processes that overlap the range, depth first, each with the part that does.
    pub fn in_scope(&self, scope: Scope) -> impl Iterator<Item = (ProcessId, Span)> {
        let chosen = scope.processes.map(|processes| {
            let mut chosen = Column::<ProcessId, bool>::filled(false, self.tree.order.len());
            processes.iter().for_each(|&process| chosen[process] = true);
            chosen
        });
        let range = scope.range;
        self.tree.order.iter().filter_map(move |&process| {
            let whole = self.lifetime(process);
            let span = range.map_or(whole, |range| whole.clipped(range));
            let is_instant_within = |range: Span| (range.start..range.end).contains(&whole.start);
            let overlaps = span.duration() > 0 || range.is_none_or(is_instant_within);
            (overlaps && chosen.as_ref().is_none_or(|it| it[process])).then_some((process, span))
        })
    }

    /// Its share of the wall time.
    pub fn weighted_time(&self, process: ProcessId) -> Nanos {
        self.weighted_within(process, self.lifetime(process)) as Nanos
    }

    fn weighted_within(&self, process: ProcessId, range: Span) -> f64 {
        let whole = self.load.weights.get_or_init(|| {
            let shares = self.concurrency().map(f64::recip);
            let spans = |it| self.self_spans(it).iter().map(|&own| shares.area(own)).sum();
            let weights = self.build.processes.ids().map(spans).collect();
            (shares, weights)
        });
        let lifetime = self.lifetime(process);
        if lifetime.clipped(range) == lifetime {
            return whole.1[process];
        }
        self.self_spans(process).iter().map(|own| whole.0.area(own.clipped(range))).sum()
    }

    pub(crate) fn cpu_within(&self, process: ProcessId, range: Option<Span>) -> Option<f64> {
        let lifetime = self.lifetime(process);
        let range = range.unwrap_or(lifetime);
        let at_exit = self.build.processes.cpu(process);
        if let Some(cpu) = at_exit.filter(|_| lifetime.clipped(range) == lifetime) {
            return Some(cpu as f64);
        }
        let pieces = &self.cpu_use()[process];
        let part = |&(span, cpu): &(Span, Nanos)| {
            cpu as f64 * span.clipped(range).duration() as f64 / span.duration().max(1) as f64
        };
        (at_exit.is_some() || !pieces.is_empty()).then(|| pieces.iter().map(part).sum())
    }
}

impl Sum {
    fn finish(mut self, name: Cow<str>) -> Total {
        self.durations.order();
        let count = self.durations.len();
        let percentile = |percent: usize| self.durations[(count * percent).div_ceil(100) - 1];
        Total {
            name: name.into_owned(),
            count: count as u32,
            total_s: self.total / 1e9,
            self_s: self.self_time / 1e9,
            weighted_s: self.weighted / 1e9,
            cpu_s: self.cpu.map(|cpu| cpu / 1e9),
            p50_s: seconds(percentile(50).0),
            p95_s: seconds(percentile(95).0),
            max_s: seconds(percentile(100).0),
            max_rss_bytes: self.max_rss_bytes,
            slowest: percentile(100).1,
        }
    }
}
