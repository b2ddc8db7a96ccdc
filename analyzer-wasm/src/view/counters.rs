//! The curves over time, the minimap, and what was going on at one moment.

use super::View;
use super::common::{Listed, ProcessRef, TimeWindow, nanos};
use crate::analysis::{Category, Curve, Span};
use crate::model::{Nanos, seconds};

question! {
    #[derive(serde::Serialize)]
    #[serde(rename_all = "snake_case")]
    pub enum Counter {
        Concurrency,
        Cores,
        Memory,
    }

    pub struct CounterWindow {
        pub counter: Counter,
        pub window: TimeWindow,
    }

    pub struct CounterTime {
        pub counter: Counter,
        pub time_s: f64,
    }
}

answer! {
    pub struct CounterInfo {
        pub counter: Counter,
        /// The value at the top of its track.
        pub top: f64,
    }

    /// Each value holds from its time until the next, so there is one time more than values.
    #[derive(Default)]
    pub struct Points {
        pub time_s: Vec<f64>,
        pub value: Vec<f32>,
    }

    pub struct Instant {
        pub running: Listed<ProcessRef>,
        pub busy_cores: Option<f64>,
        pub memory_bytes: Option<f64>,
    }
}

impl View {
    fn curve(&self, counter: Counter) -> &Curve {
        match counter {
            Counter::Concurrency => self.analysis.concurrency(),
            Counter::Cores => self.analysis.busy_cores(),
            Counter::Memory => self.analysis.memory(),
        }
    }

    /// Those that the recording has data for. Busy cores are drawn against all the machine's.
    pub(super) fn counters(&self) -> Vec<CounterInfo> {
        let known = [Counter::Concurrency, Counter::Cores, Counter::Memory]
            .into_iter()
            .filter(|&counter| !self.curve(counter).times.is_empty());
        let info = |counter| {
            let cores = self.analysis.build().meta.cores.filter(|_| counter == Counter::Cores);
            CounterInfo {
                counter,
                top: cores.map_or_else(|| self.curve(counter).peak(), f64::from),
            }
        };
        known.map(info).collect()
    }

    /// The mean over each bucket.
    pub(super) fn counter(&self, CounterWindow { counter, window }: CounterWindow) -> Points {
        let (curve, bucket) = (self.curve(counter), window.bucket() * 2);
        let Span { mut start, end } = window.span();
        let mut points = Points::default();
        while start < end {
            // Where the curve is flat, one point does for many buckets.
            let next_change = curve.times.get(curve.times.partition_point(|&time| time <= start));
            let until = next_change.map_or(end, |&time| time.min(end)).max(start + bucket);
            points.time_s.push(seconds(start));
            points.value.push(curve.mean(Span { start, end: until }) as f32);
            start = until;
        }
        points.time_s.push(seconds(start));
        points
    }

    pub(super) fn counter_at(&self, CounterTime { counter, time_s }: CounterTime) -> f64 {
        self.curve(counter).at(nanos(time_s))
    }

    /// For each column: how much ran, as a fraction of the most, and the colour of most of it.
    pub(super) fn minimap(&self, columns: u16) -> Vec<(f32, u8)> {
        let columns = usize::from(columns.max(1));
        let width = self.analysis.wall().div_ceil(columns as Nanos).max(1);
        let mut sums = vec![[0; Category::ALL.len()]; columns];
        for process in self.analysis.build().processes.ids() {
            let colour = usize::from(self.process_colour(process));
            for span in self.analysis.self_spans(process) {
                for column in span.start / width..span.end.div_ceil(width) {
                    let within =
                        span.clipped(Span { start: column * width, end: (column + 1) * width });
                    sums[column as usize][colour] += within.duration();
                }
            }
        }
        let total = |sum: &[Nanos]| sum.iter().sum::<Nanos>();
        let most = sums.iter().map(|sum| total(sum)).fold(1, Nanos::max);
        let bars = sums.iter().map(|sum| {
            let colour = (0..sum.len()).max_by_key(|&colour| sum[colour]).unwrap_or(0);
            (total(sum) as f32 / most as f32, colour as u8)
        });
        bars.collect()
    }

    pub(super) fn instant(&self, time_s: f64) -> Instant {
        let time = nanos(time_s);
        let running: Vec<_> = self.analysis.running_at(time).collect();
        let known = |curve: &Curve| (!curve.times.is_empty()).then(|| curve.at(time));
        Instant {
            running: self.process_refs(&running, self.most_rows),
            busy_cores: known(self.analysis.busy_cores()),
            memory_bytes: known(self.analysis.memory()),
        }
    }
}
