//! What a viewport shows, at the resolution of the screen.

use super::View;
use super::colours::HEADING_COLOUR;
use super::common::{Lane, TimeWindow};
use super::rows::{Bar, Content};
use crate::analysis::Span;
use crate::model::{Nanos, PhaseId, ProcessId, seconds};
use crate::tools::file_name;

const FAILED: u8 = 1;
const CRITICAL: u8 = 1 << 1;
const MARKED: u8 = 1 << 2;
/// Part of a step of the critical path.
const ON_PATH: u8 = 1 << 3;
/// Part of a job, but not its top process.
const HELPER: u8 = 1 << 4;
const FOLDABLE: u8 = 1 << 5;
const FOLDED: u8 = 1 << 6;

#[cfg(feature = "typescript")]
pub const FLAG_NAMES: [(&str, u8); 7] = [
    ("FAILED", FAILED),
    ("CRITICAL", CRITICAL),
    ("MARKED", MARKED),
    ("ON_PATH", ON_PATH),
    ("HELPER", HELPER),
    ("FOLDABLE", FOLDABLE),
    ("FOLDED", FOLDED),
];

/// Widths, in buckets, below which bars merge, have no wash beneath them and have no label.
pub(super) const MERGED_BELOW: Nanos = 4;
const WASHED_FROM: Nanos = 8;
pub(super) const LABELLED_FROM: Nanos = 24;
const MAX_WASHES_FROM_ABOVE: usize = 2000;
const MAX_WASHED_DEPTH: usize = 6;
const MAX_LABEL_CHARS: usize = 200;

question! {
    pub struct Viewport {
        pub lane: Lane,
        pub window: TimeWindow,
        pub first_row: u32,
        pub end_row: u32,
        pub labels: bool,
    }
}

answer! {
    /// Columns with one value for each slice. A slice is a bar, or a run of bars too thin to see.
    #[derive(Default)]
    pub struct Slices {
        pub row: Vec<u32>,
        pub start_s: Vec<f64>,
        pub end_s: Vec<f64>,
        pub colour: Vec<u8>,
        pub flags: Vec<u8>,
        /// The index of each slice that is wide enough for a label, and the label.
        pub labels: Vec<(usize, String)>,
        /// The index of each slice with rows beneath it, and how many rows it takes in all.
        pub subtrees: Vec<(usize, u32)>,
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Look {
    pub colour: u8,
    pub flags: u8,
}

impl Look {
    /// Which of two bars in one pixel is shown.
    fn rank(self) -> [u8; 3] {
        [self.flags & MARKED, self.flags & FAILED, self.flags & (CRITICAL | ON_PATH)]
    }
}

impl Slices {
    pub(super) fn push(&mut self, row: u32, span: Span, look: Look) -> usize {
        self.row.push(row);
        self.start_s.push(seconds(span.start));
        self.end_s.push(seconds(span.end));
        self.colour.push(look.colour);
        self.flags.push(look.flags);
        self.row.len() - 1
    }
}

impl View {
    pub(super) fn slices(&self, viewport: Viewport) -> Slices {
        let (rows, window) = (self.rows(viewport.lane), viewport.window.span());
        let mut slices = Slices::default();
        let reaches_in = |bar: &&Bar| {
            bar.row + bar.height > viewport.first_row
                && bar.span.clipped(window).duration() >= WASHED_FROM * viewport.window.bucket()
        };
        let above = rows.all().iter().take_while(|bar| bar.row < viewport.first_row);
        for bar in above.filter(reaches_in).take(MAX_WASHES_FROM_ABOVE) {
            self.add_bar(bar, Viewport { labels: false, ..viewport }, &mut slices);
        }
        for row in viewport.first_row..viewport.end_row.min(rows.count()) {
            self.add_row(rows.touching(row, window), viewport, &mut slices);
        }
        slices
    }

    fn add_row(&self, bars: &[Bar], viewport: Viewport, slices: &mut Slices) {
        let bucket = viewport.window.bucket();
        let cell = MERGED_BELOW * bucket;
        let is_thin = |bar: &Bar| bar.span.duration() < cell;
        let are_close = |a: &Bar, b: &Bar| b.span.start.saturating_sub(a.span.end) < cell;
        for group in bars.chunk_by(|a, b| is_thin(a) && is_thin(b) && are_close(a, b)) {
            let first = &group[0];
            if !is_thin(first) {
                self.add_bar(first, viewport, slices);
                continue;
            }
            let (mut run, mut look) = (first.span, self.look(first, viewport.lane));
            for bar in &group[1..] {
                let next = self.look(bar, viewport.lane);
                if next != look && bar.span.start >= run.start + cell {
                    slices.push(first.row, run, look);
                    (run, look) = (bar.span, next);
                } else if (next.rank(), bar.span.duration()) > (look.rank(), run.duration()) {
                    look = next;
                }
                run.end = bar.span.end;
            }
            slices.push(first.row, run, look);
        }
    }

    fn add_bar(&self, bar: &Bar, viewport: Viewport, slices: &mut Slices) {
        let index = slices.push(bar.row, bar.span, self.look(bar, viewport.lane));
        let width = bar.span.duration() / viewport.window.bucket();
        if viewport.labels && width >= LABELLED_FROM {
            let label = self.label(bar.content).chars().take(MAX_LABEL_CHARS).collect();
            slices.labels.push((index, label));
        }
        if bar.height > 1 && width >= WASHED_FROM && self.is_washed(bar.content) {
            slices.subtrees.push((index, bar.height));
        }
    }

    /// The one root needs no wash to tell what is beneath it, and many washes would add up.
    fn is_washed(&self, content: Content) -> bool {
        let Content::Process(process) = content else { return true };
        self.analysis.roots() != [process] && self.lineage(process).nth(MAX_WASHED_DEPTH).is_none()
    }

    pub(super) fn label(&self, content: Content) -> String {
        let phase = |id: PhaseId| self.analysis.build().phases[id];
        match content {
            Content::Process(process) => {
                let label = self.analysis.label(process);
                match self.judgement.stages.iter().find(|stage| stage.process == process) {
                    Some(stage) => format!("{} on machine {}: {label}", stage.name, stage.machine),
                    None => label.to_owned(),
                }
            }
            Content::Summary(id) => self.text(phase(id).name),
            Content::Phase(id) => {
                let detail = self.text(phase(id).detail);
                let is_path = !detail.contains([' ', '<', '(']);
                let detail = if is_path { file_name(&detail) } else { &detail };
                format!("{} {detail}", self.text(phase(id).name)).trim_end().to_owned()
            }
            Content::Thread(id) => match phase(id).thread {
                Some(thread) => format!("{} thread {thread}", self.text(phase(id).source)),
                None => self.text(phase(id).source),
            },
            Content::Totals(id) => format!("{}: totals only", self.text(phase(id).source)),
        }
    }

    fn look(&self, bar: &Bar, lane: Lane) -> Look {
        let of_phase = |id: PhaseId, colour, flags| {
            let process = self.analysis.build().phases[id].process;
            Look { colour, flags: flags | self.process_flags(process) & (ON_PATH | MARKED) }
        };
        match bar.content {
            Content::Process(process) => {
                let flags = self.process_flags(process);
                let flags = match lane {
                    Lane::Processes => flags,
                    Lane::CriticalPath => flags & !(FOLDABLE | FOLDED) | CRITICAL | ON_PATH,
                    Lane::ObservedPath => flags & !(FOLDABLE | FOLDED),
                };
                Look { colour: self.process_colour(process), flags }
            }
            Content::Phase(id) => of_phase(id, self.phase_colour(id), 0),
            Content::Summary(id) => of_phase(id, self.phase_colour(id), FOLDABLE | FOLDED),
            Content::Thread(id) => of_phase(id, HEADING_COLOUR, FOLDABLE),
            Content::Totals(id) => of_phase(id, HEADING_COLOUR, 0),
        }
    }

    fn process_flags(&self, process: ProcessId) -> u8 {
        let is_folded = self.folding.collapsed.contains(&process);
        let (critical, marked) = (self.critical.of(process), self.marked.of(process));
        let is_critical = critical.is_member || is_folded && critical.holds_member;
        let flags = [
            (FAILED, self.has_failed(process)),
            (CRITICAL, is_critical),
            (
                ON_PATH,
                is_critical || self.analysis.critical_step(self.analysis.job_of(process)).is_some(),
            ),
            (MARKED, marked.is_member || is_folded && marked.holds_member),
            (HELPER, self.job_top(process).is_some_and(|job| job != process)),
            (FOLDABLE, self.is_foldable(process)),
            (FOLDED, is_folded),
        ];
        flags.into_iter().fold(0, |all, (flag, is_set)| if is_set { all | flag } else { all })
    }
}
