//! Totals of a stretch of time, or of the whole build.

use super::View;
use super::common::{Listed, ProcessRef, Range};
use crate::analysis::{Bucket, Curve, Grouping, Scope, Span, Total};
use crate::model::seconds;
use crate::sorting::Sorting;
use std::cmp::Reverse;

question! {
    pub struct AreaQuery {
        /// None for the whole build.
        pub range: Option<Range>,
        pub grouping: Grouping,
    }
}

answer! {
    pub struct Area {
        pub duration_s: f64,
        pub process_count: usize,
        pub mean_concurrency: Option<f64>,
        pub mean_busy_cores: Option<f64>,
        /// Each with its slowest process.
        pub totals: Vec<(Total, ProcessRef)>,
        /// The longest first, with their starts and durations clipped to the range.
        pub jobs: Listed<ProcessRef>,
        pub histogram: Vec<Bucket>,
    }
}

impl View {
    pub(super) fn area(&self, AreaQuery { range, grouping }: AreaQuery) -> Area {
        let analysis = &self.analysis;
        let scope = Scope { range: range.map(Range::span), processes: None };
        let span = scope.range.unwrap_or(Span { start: 0, end: analysis.wall() });
        let mean = |curve: &Curve| (!curve.times.is_empty()).then(|| curve.mean(span));
        let mut jobs: Vec<_> = analysis.in_scope(scope).collect();
        let process_count = jobs.len();
        jobs.retain(|&(process, _)| self.job_top(process) == Some(process));
        jobs.order_by_key(|(_, span)| Reverse(span.duration()));
        let with_slowest = |total: Total| {
            let slowest = self.process_ref(total.slowest);
            (total, slowest)
        };
        Area {
            duration_s: seconds(span.duration()),
            process_count,
            mean_concurrency: mean(analysis.concurrency()),
            mean_busy_cores: mean(analysis.busy_cores()),
            totals: analysis.totals(grouping, scope).into_iter().map(with_slowest).collect(),
            jobs: Listed::of(&jobs, self.most_rows, |(process, span)| ProcessRef {
                start_s: seconds(span.start),
                duration_s: seconds(span.duration()),
                ..self.process_ref(process)
            }),
            histogram: analysis.histogram(scope),
        }
    }
}
