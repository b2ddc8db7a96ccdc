//! What the history keeps of each build, however long ago. It is stored, so only add to it.

use super::shape::Shape;
use crate::analysis::Analysis;
use crate::model::seconds;
use crate::text::{age, shell_line, shortened};
use serde::{Deserialize, Serialize};
use std::time::{Duration, UNIX_EPOCH};

const MOST_COMMAND_CHARS: usize = 80;
/// Of their jobs, two builds that can be compared have this share in common.
const COMPARABLE: f64 = 0.5;
/// The same for two that should take the same time.
const ALIKE: f64 = 0.8;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row {
    pub command: Vec<String>,
    pub cwd: String,
    pub started_unix_ns: u64,
    pub commit: Option<String>,
    pub exit_code: Option<i32>,
    pub signal: Option<i32>,
    pub complete: bool,
    pub file_events: bool,
    pub wall_s: f64,
    pub cpu_s: Option<f64>,
    pub job_count: u32,
    shape: Shape,
}

impl Row {
    pub fn new(analysis: &Analysis) -> Self {
        let meta = &analysis.build().meta;
        let (exit_code, signal) = analysis.build_ending();
        Self {
            command: analysis.build_command().unwrap_or_default(),
            cwd: analysis.build().strings.text(meta.cwd).into_owned(),
            started_unix_ns: meta.unix_time_ns.unwrap_or(0),
            commit: meta.commit.clone(),
            exit_code,
            signal,
            complete: meta.complete,
            file_events: meta.file_events,
            wall_s: seconds(analysis.wall()),
            cpu_s: analysis.cpu().map(seconds),
            job_count: analysis.leaves().count() as u32,
            shape: Shape::of(analysis),
        }
    }

    pub fn has_succeeded(&self) -> bool {
        self.complete && self.exit_code == Some(0)
    }

    pub fn had_nothing_to_do(&self) -> bool {
        self.shape.had_nothing_to_do
    }

    pub fn has_same_command(&self, other: &Self) -> bool {
        self.command == other.command && self.cwd == other.cwd
    }

    /// They did much the same work, so that a full build is never set against a small one.
    pub fn is_comparable_with(&self, other: &Self) -> bool {
        self.command.first() == other.command.first() && self.shape.shares(&other.shape, COMPARABLE)
    }

    /// The same command did the same work.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.has_same_command(other) && self.shape.shares(&other.shape, ALIKE)
    }

    /// As RFC 3339 has it.
    pub fn started(&self) -> String {
        let time = UNIX_EPOCH + Duration::from_nanos(self.started_unix_ns);
        humantime::format_rfc3339_millis(time).to_string()
    }

    pub(super) fn short_command(&self) -> String {
        shortened(&shell_line(&self.command), MOST_COMMAND_CHARS).into_owned()
    }

    /// "`make -j8` of 5 min ago".
    pub fn describe(&self, now_unix_ns: u64) -> String {
        let age = age(now_unix_ns.saturating_sub(self.started_unix_ns));
        format!("`{}` of {age} ago", self.short_command())
    }
}
