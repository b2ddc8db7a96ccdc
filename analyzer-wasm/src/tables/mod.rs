//! A build as tables for SQL, defined once for every format that holds them. Add columns; never
//! rename one.

mod columns;

pub use columns::TABLES;

use crate::analysis::{Analysis, Dependency, JobId, JobKind};
use crate::findings::{self, Finding};
use crate::model::Build;
use crate::rebuild::{RootCause, Steps, Why};
use crate::report::JobRow;
use crate::verdict::Judgement;
use foldhash::HashMap;
use siphasher::sip128::{Hasher128, SipHasher13};
use std::borrow::Cow;
use std::hash::Hasher;

pub struct Table {
    pub name: &'static str,
    pub row_count: fn(&Tables) -> usize,
    pub columns: &'static [(&'static str, Cells)],
}

type Text<'a> = Cow<'a, str>;

/// A column's type, and its value in each row. An unknown value is null.
#[derive(Clone, Copy)]
pub enum Cells {
    Integer(fn(&Tables, usize) -> Option<i64>),
    Real(fn(&Tables, usize) -> Option<f64>),
    Flag(fn(&Tables, usize) -> Option<bool>),
    /// In microseconds since 1970.
    Time(fn(&Tables, usize) -> Option<i64>),
    Text(for<'a> fn(&'a Tables, usize) -> Option<Text<'a>>),
    Words(for<'a> fn(&'a Tables, usize) -> Vec<Text<'a>>),
}

/// What the rows of one build are taken from.
pub struct Tables<'a> {
    analysis: &'a Analysis,
    derived: &'a Derived,
}

impl<'a> Tables<'a> {
    pub fn new(analysis: &'a Analysis, derived: &'a Derived) -> Self {
        Self { analysis, derived }
    }

    pub fn build_id(&self) -> &str {
        &self.derived.build_id
    }
}

/// The part that takes time to work out.
pub struct Derived {
    build_id: String,
    judgement: Judgement,
    findings: Vec<Finding>,
    /// Each with the index of its rebuild's cause.
    jobs: Vec<(JobId, JobRow, Option<usize>)>,
    causes: Vec<RootCause>,
    edges: Vec<Dependency>,
}

impl Derived {
    pub fn new(analysis: &Analysis) -> Self {
        let causes = Why::new(analysis, &Steps::new(analysis), &[]).causes;
        let mut cause_of = HashMap::default();
        for (index, cause) in causes.iter().enumerate() {
            cause_of.extend(cause.processes.iter().map(|&process| (process, index)));
        }
        let job = |job| {
            let row = JobRow { rebuilt_inputs: Vec::new(), ..JobRow::new(analysis, job) };
            let cause = cause_of.get(&row.process).copied();
            (job, row, cause)
        };
        // As in the export, a driver's own work has no process and so no edges.
        let has_process = |job| analysis.job(job).kind != JobKind::OwnWork;
        let edges = analysis.edges().iter().filter(|it| has_process(it.from) && has_process(it.to));
        Self {
            build_id: build_id(analysis.build()),
            judgement: Judgement::new(analysis, true),
            findings: findings::find(analysis),
            jobs: analysis.leaves().map(job).collect(),
            causes,
            edges: edges.copied().collect(),
        }
    }
}

/// Made of times alone, so that a copy that was renamed, packed or redacted has the same.
fn build_id(build: &Build) -> String {
    let mut hasher = SipHasher13::new();
    hasher.write(&build.meta.unix_time_ns.unwrap_or(0).to_le_bytes());
    for time in build.processes.start.iter().chain(build.processes.end.iter()) {
        hasher.write(&time.to_le_bytes());
    }
    // Without a date, two small logs may well have the same times.
    for &name in build.processes.name.iter().filter(|_| build.meta.unix_time_ns.is_none()) {
        hasher.write(build.strings.bytes(name));
    }
    format!("{:032x}", hasher.finish128().as_u128())
}
