//! The phases that one run of a compiler or linker reported about itself.

use crate::model::{Build, Nanos, Phase, ProcessId, StrId, Strings, Timing};
use crate::sorting::Sorting;
use std::cmp::Reverse;

#[derive(Debug, Default)]
pub struct Profile {
    /// `clang`, `lld`, `mold` or `rustc`.
    pub source: &'static str,
    /// The calendar time from which starts are counted, if the tool gave one.
    pub origin_unix_ns: Option<u64>,
    /// Whether the tool's file stopped short.
    pub(crate) cut: bool,
    /// How many of its events had no usable time.
    pub(crate) unusable: usize,
    strings: Strings,
    rows: Vec<Row>,
}

#[derive(Debug)]
struct Row {
    name: StrId,
    detail: StrId,
    thread: Option<u64>,
    start: Nanos,
    duration: Nanos,
    total_depth: Option<u32>,
}

impl Profile {
    pub fn new(source: &'static str) -> Self {
        Self { source, ..Self::default() }
    }

    /// Adds phases in the order that they ended: of two equal ones, the later holds the earlier.
    pub fn add(&mut self, name: &str, detail: &str, thread: u64, start: Nanos, duration: Nanos) {
        let [name, detail] = [name, detail].map(|text| self.strings.intern(text.as_bytes()));
        let thread = Some(thread);
        self.rows.push(Row { name, detail, thread, start, duration, total_depth: None });
    }

    /// Adds the next row of a table of totals.
    pub(crate) fn add_total(&mut self, name: &str, depth: u32, duration: Nanos) {
        let (name, detail) = (self.strings.intern(name.as_bytes()), StrId::EMPTY);
        let total_depth = Some(depth);
        self.rows.push(Row { name, detail, thread: None, start: 0, duration, total_depth });
    }

    /// Orders what [`Self::add`] gave by thread, start and then longest first.
    pub fn sorted(mut self) -> Self {
        self.rows.reverse();
        self.rows.order_by_key(|row| (row.thread, row.start, Reverse(row.duration)));
        self
    }

    pub(crate) fn count(&self) -> usize {
        self.rows.len()
    }

    /// From the origin to the end of the last phase.
    pub fn duration(&self) -> Nanos {
        self.rows.iter().map(|row| row.start.saturating_add(row.duration)).max().unwrap_or(0)
    }

    /// Each phase as a recording stores it, with its start counted from the origin (0 for totals).
    pub fn phases(
        &self,
        process: u32,
    ) -> impl Iterator<Item = (Nanos, buildprof_proto::Phase<'_>)> {
        self.rows.iter().map(move |row| {
            let phase = buildprof_proto::Phase {
                process,
                source: self.source,
                name: self.strings.bytes(row.name),
                detail: self.strings.bytes(row.detail),
                thread: row.thread,
                duration_ns: row.duration,
                total_depth: row.total_depth,
            };
            (row.start, phase)
        })
    }

    /// Puts the phases beneath a process that started at the origin.
    pub(crate) fn add_to(&self, build: &mut Build, process: ProcessId) {
        let source = build.strings.intern(self.source.as_bytes());
        let origin = build.processes.start[process];
        for row in &self.rows {
            let [name, detail] =
                [row.name, row.detail].map(|id| build.strings.intern(self.strings.bytes(id)));
            let timed = Timing::From(origin + row.start);
            let timing = row.total_depth.map_or(timed, |depth| Timing::Total { depth });
            let Row { thread, duration, .. } = *row;
            build.phases.push(Phase { process, source, name, detail, thread, duration, timing });
        }
    }
}
