//! What the page shows of a build that still runs: its jobs in rows, and the time that is left.

mod board;
mod time_left;

use super::common::{Item, Lane, Listed, ProcessRef, nanos};
use super::layout::Fold;
use super::overview::Overview;
use super::picking::{Hit, Place, Places, Spot};
use super::process::ending_in_words;
use super::slices::{LABELLED_FROM, Look, MERGED_BELOW, Slices, Viewport};
use super::{MOST_ROWS, View, colours};
use crate::analysis::{Analysis, Span};
use crate::import::{Growing, ImportError};
use crate::model::{Build, Nanos, ProcessId, seconds};
use crate::text::shell_line;
use board::{Bar, BarId, Board};

answer! {
    pub struct Progress {
        pub elapsed_s: f64,
        pub rows: u32,
        pub process_count: usize,
        pub finished_jobs: usize,
        /// The oldest first.
        pub running: Listed<ProcessRef>,
        /// In a sentence, if there were earlier builds.
        pub time_left: Option<String>,
    }

    pub struct LiveProcess {
        pub process: ProcessRef,
        pub command: Option<String>,
        pub cwd: String,
        /// There is none while it runs.
        pub ending: Option<String>,
    }
}

#[derive(Default)]
pub struct LiveView {
    recording: Growing,
    board: Board,
}

impl LiveView {
    /// Takes the next bytes of the recording, which may end anywhere.
    pub fn extend(&mut self, bytes: &[u8]) -> Result<(), ImportError> {
        self.recording.extend(bytes, &mut |build, event| self.board.apply(build, event))
    }

    /// That of a build in which nothing has happened yet.
    pub(super) fn overview(&self, (): ()) -> Overview {
        let build = &self.recording.build;
        let start =
            Build { meta: build.meta.clone(), strings: build.strings.clone(), ..Build::default() };
        let overview = View::new(Analysis::new(start)).overview(());
        Overview { warnings: Vec::new(), limits: Vec::new(), ..overview }
    }

    /// It is given how long the earlier builds of this command took.
    pub(super) fn progress(&self, earlier_s: Vec<f64>) -> Progress {
        let (build, board) = (&self.recording.build, &self.board);
        let running = board.running.iter().map(|&bar| &board.bars[bar]);
        let running = Vec::from_iter(running.filter(|bar| !bar.is_driver));
        Progress {
            elapsed_s: seconds(build.meta.end),
            rows: board.rows.len() as u32,
            process_count: build.processes.count(),
            finished_jobs: board.finished_jobs,
            running: Listed::of(&running, MOST_ROWS, |bar| self.process_ref(bar)),
            time_left: time_left::in_words(seconds(build.meta.end), earlier_s),
        }
    }

    pub(super) fn live_process(&self, process: ProcessId) -> Option<LiveProcess> {
        let (build, bar) = (&self.recording.build, self.board.bar_of(process)?);
        let words = build.processes.execs[bar.named_for].last().map(|exec| &exec.argv);
        let words = words.map(|it| Vec::from_iter(it.iter().map(|&word| build.strings.text(word))));
        Some(LiveProcess {
            process: self.process_ref(bar),
            command: words.map(|words| shell_line(&words)),
            cwd: build.strings.text(build.processes.cwd[bar.named_for]).into(),
            ending: ending_in_words(build.processes.status[bar.process]),
        })
    }

    pub(super) fn slices(&self, viewport: Viewport) -> Slices {
        let (window, bucket) = (viewport.window.span(), viewport.window.bucket());
        let mut slices = Slices::default();
        for row in viewport.first_row..viewport.end_row.min(self.board.rows.len() as u32) {
            let mut left = self.touching(row, window);
            while let Some(&first) = left.first() {
                // Bars that are too thin to see are passed over unread, a cell at a time.
                let bar = &self.board.bars[first];
                let cell_end = bar.start + MERGED_BELOW * bucket;
                let merged = left.partition_point(|&it| self.span(it).end <= cell_end).max(1);
                let span = Span { start: bar.start, end: self.span(left[merged - 1]).end };
                let look = Look { colour: colours::of_category(bar.category), flags: 0 };
                let index = slices.push(row, span, look);
                if viewport.labels && span.duration() >= LABELLED_FROM * bucket {
                    slices.labels.push((index, bar.label.clone()));
                }
                left = &left[merged..];
            }
        }
        slices
    }

    pub(super) fn hit(&self, Spot { row, time_s, tolerance_s, .. }: Spot) -> Option<Hit> {
        let near = Span { start: nanos(time_s - tolerance_s), end: nanos(time_s + tolerance_s) };
        let distance = |&bar: &BarId| {
            let (time, span) = (nanos(time_s), self.span(bar));
            time.abs_diff(time.clamp(span.start, span.end))
        };
        let bar =
            &self.board.bars[self.touching(row, near).iter().copied().min_by_key(distance)?];
        Some(Hit {
            item: Item::Process { id: bar.process },
            place: self.place(bar),
            label: bar.label.clone(),
            duration_s: seconds(self.end_of(bar) - bar.start),
            notes: Vec::from_iter(bar.end.is_none().then(|| "Still running".to_owned())),
            fold: None,
        })
    }

    pub(super) fn places(&self, item: Item) -> Places {
        let bar = match item {
            Item::Process { id } => self.board.bar_of(id),
            Item::Phase { .. } => None,
        };
        Places { item, places: Vec::from_iter(bar.map(|bar| self.place(bar))) }
    }

    /// Nothing here folds, so the rows stay as many.
    pub(super) fn fold(&self, _: Fold) -> u32 {
        self.board.rows.len() as u32
    }

    fn touching(&self, row: u32, span: Span) -> &[BarId] {
        let bars = self.board.rows.get(row as usize).map_or(&[][..], Vec::as_slice);
        let from = bars.partition_point(|&bar| self.span(bar).end < span.start);
        let to = bars.partition_point(|&bar| self.span(bar).start <= span.end);
        &bars[from..to.max(from)]
    }

    fn end_of(&self, bar: &Bar) -> Nanos {
        bar.end.unwrap_or(self.recording.build.meta.end).max(bar.start)
    }

    fn span(&self, bar: BarId) -> Span {
        let bar = &self.board.bars[bar];
        Span { start: bar.start, end: self.end_of(bar) }
    }

    fn place(&self, bar: &Bar) -> Place {
        let (start_s, end_s) = (seconds(bar.start), seconds(self.end_of(bar)));
        Place { lane: Lane::Processes, row: bar.row, start_s, end_s }
    }

    fn process_ref(&self, bar: &Bar) -> ProcessRef {
        ProcessRef {
            id: bar.process,
            label: bar.label.clone(),
            colour: colours::of_category(bar.category),
            failed: false,
            start_s: seconds(bar.start),
            duration_s: seconds(self.end_of(bar) - bar.start),
        }
    }
}
