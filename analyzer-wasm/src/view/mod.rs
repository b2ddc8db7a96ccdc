//! What the page asks about a build: layout, viewports, search and details.
//!
//! Questions and answers travel as JSON. `cargo xtask ui` turns their types into TypeScript.

/// Declares types that the page sends.
macro_rules! question {
    ($($item:item)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
        #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
        $item
    )*};
}

/// Declares types that the page receives.
macro_rules! answer {
    ($($item:item)*) => {$(
        #[derive(serde::Serialize)]
        #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
        $item
    )*};
}

mod area;
mod causes;
mod colours;
mod common;
mod comparison;
mod counters;
mod dependencies;
mod edits;
mod file;
mod files;
mod layout;
mod limits;
mod live;
mod overview;
mod packing;
mod paths;
mod phase_rows;
mod phases;
mod picking;
mod process;
mod process_set;
mod query;
mod rows;
mod search;
mod slices;
#[cfg(test)]
mod tests;
#[cfg(feature = "typescript")]
mod typescript;
mod what_if;

pub use live::LiveView;
#[cfg(feature = "typescript")]
pub use typescript::typescript;

use crate::analysis::Analysis;
use crate::findings::Finding;
use crate::model::{PhaseId, ProcessId, StrId};
use crate::phases::PhaseSummary;
use crate::rebuild::{FileCost, Steps, Why};
use crate::sorting::Sorting;
use crate::tables::Derived;
use crate::verdict::Judgement;
use common::{Item, Lane, Listed, ProcessRef, TimeWindow};
use layout::Folding;
use phase_rows::PhaseRows;
use process_set::ProcessSet;
use rows::Rows;
use serde::de::Error as _;
use std::cell::OnceCell;

/// How long a list may be, unless all of it is asked for.
const MOST_ROWS: usize = 5000;

/// A build, and the state of the page that looks at it.
pub struct View {
    analysis: Analysis,
    /// What it is compared with.
    baseline: Option<Analysis>,
    judgement: Judgement,
    /// The steps that failed the build, in order of their ids.
    failed: Vec<ProcessId>,
    findings: OnceCell<Vec<Finding>>,
    steps: OnceCell<Steps>,
    why: OnceCell<Why>,
    derived: OnceCell<Derived>,
    most_rows: usize,
    phase_rows: PhaseRows,
    folding: Folding,
    process_rows: Rows,
    critical_rows: Rows,
    observed_rows: Rows,
    critical: ProcessSet,
    marked: ProcessSet,
    matches: search::Matches,
}

impl View {
    pub fn new(analysis: Analysis) -> Self {
        let (phase_rows, folding) =
            (PhaseRows::new(analysis.build()), Folding::at_first(analysis.build()));
        let judgement = Judgement::new(&analysis, true);
        let mut failed = Vec::from_iter(judgement.failures.iter().map(|failure| failure.process));
        failed.order();
        Self {
            baseline: None,
            steps: OnceCell::new(),
            why: OnceCell::new(),
            derived: OnceCell::new(),
            most_rows: MOST_ROWS,
            judgement,
            failed,
            findings: OnceCell::new(),
            process_rows: layout::lay_out(&analysis, &phase_rows, &folding),
            critical_rows: paths::critical_row(&analysis),
            observed_rows: paths::observed_row(&analysis),
            critical: paths::critical_processes(&analysis),
            marked: ProcessSet::default(),
            matches: search::Matches::default(),
            phase_rows,
            folding,
            analysis,
        }
    }

    pub fn analysis(&self) -> &Analysis {
        &self.analysis
    }

    pub fn set_baseline(&mut self, baseline: Option<Analysis>) {
        self.baseline = baseline;
        self.why.take();
    }

    /// As `ask`, with no list cut short.
    pub fn ask_in_full(&mut self, topic: &str, question: &str) -> serde_json::Result<String> {
        self.most_rows = usize::MAX;
        let answer = self.ask(topic, question);
        self.most_rows = MOST_ROWS;
        answer
    }

    fn rows(&self, lane: Lane) -> &Rows {
        match lane {
            Lane::Processes => &self.process_rows,
            Lane::CriticalPath => &self.critical_rows,
            Lane::ObservedPath => &self.observed_rows,
        }
    }
}

/// Each topic is the method of the view that has its name.
macro_rules! protocol {
    ($protocol:ident of $view:ty; $($topic:ident($question:ty) -> $answer:ty;)*) => {
        impl $view {
            /// Ids in the question must come from earlier answers, or be below the overview's counts.
            pub fn ask(&mut self, topic: &str, question: &str) -> serde_json::Result<String> {
                match topic {
                    $(stringify!($topic) => {
                        let question: $question = serde_json::from_str(question)?;
                        serde_json::to_string::<$answer>(&self.$topic(question))
                    })*
                    _ => Err(serde_json::Error::custom(format!("no such topic: {topic}"))),
                }
            }
        }

        #[cfg(feature = "typescript")]
        #[derive(ts_rs::TS)]
        #[expect(dead_code, reason = "only its TypeScript declaration is used")]
        struct $protocol {
            $($topic: ($question, $answer),)*
        }
    };
}

protocol! {
    Protocol of View;
    overview(()) -> overview::Overview;
    findings(()) -> Vec<Finding>;
    evidence(usize) -> Listed<ProcessRef>;
    ledger_processes(usize) -> Listed<ProcessRef>;
    slices(slices::Viewport) -> slices::Slices;
    fold(layout::Fold) -> u32;
    hit(picking::Spot) -> Option<picking::Hit>;
    places(Item) -> picking::Places;
    neighbour(picking::Move) -> Option<Item>;
    counter(counters::CounterWindow) -> counters::Points;
    counter_at(counters::CounterTime) -> f64;
    minimap(u16) -> Vec<(f32, u8)>;
    instant(f64) -> counters::Instant;
    search(String) -> search::SearchResults;
    search_hit(usize) -> Option<search::SearchHit>;
    mark(search::Mark) -> bool;
    mark_times(TimeWindow) -> Vec<f64>;
    process(ProcessId) -> process::ProcessDetails;
    dependencies(ProcessId) -> dependencies::Dependencies;
    arrows(ProcessId) -> dependencies::Arrows;
    process_files(files::FileQuery) -> files::ProcessFiles;
    file(file::FileVersion) -> file::FileDetails;
    path(Lane) -> Vec<paths::PathRow>;
    area(area::AreaQuery) -> area::Area;
    phase(PhaseId) -> phases::PhaseDetails;
    process_phases(ProcessId) -> phases::ProcessPhases;
    build_phases(()) -> Option<PhaseSummary>;
    what_if(what_if::WhatIf) -> what_if::Forecast;
    scaling(Option<what_if::FasterJob>) -> Vec<(u32, f64)>;
    causes(()) -> causes::Causes;
    cause(usize) -> Option<causes::CauseDetails>;
    cause_arrows(usize) -> Vec<dependencies::Arrow>;
    job_reason(ProcessId) -> Option<causes::JobReason>;
    edit_costs(()) -> edits::EditCosts;
    edit_cost(StrId) -> Option<FileCost>;
    audit(()) -> edits::AuditList;
    comparison(bool) -> Option<comparison::Compared>;
    tables(()) -> Vec<query::TableSchema>;
    table_batch(query::Batch) -> Option<String>;
}

protocol! {
    LiveProtocol of LiveView;
    overview(()) -> overview::Overview;
    slices(slices::Viewport) -> slices::Slices;
    hit(picking::Spot) -> Option<picking::Hit>;
    places(Item) -> picking::Places;
    fold(layout::Fold) -> u32;
    progress(Vec<f64>) -> live::Progress;
    live_process(ProcessId) -> Option<live::LiveProcess>;
}
