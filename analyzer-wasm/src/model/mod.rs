//! The facts of one build, whichever format they came from. Nothing here is derived.

mod files;
mod groups;
mod ids;
mod parts;
mod phases;
mod processes;
mod rules;
mod stamps;
mod strings;
mod usage;

pub use buildprof_proto::NoticeKind;
pub use files::{FileEvent, FileEventId, FileEvents, FileFlags, FileOp, read_digest};
pub(crate) use groups::Groups;
pub(crate) use ids::define_id;
pub use ids::{Column, Id};
pub use parts::{Daemon, Machines, Stage};
pub use phases::{Calls, Phase, PhaseId, SAMPLED, Timing};
pub use processes::{Exec, Extras, ProcessId, Processes, SlotSettings, Status};
pub use rules::{Duty, Input, InputKind, Rule, Rulebook, Stated};
pub use stamps::{Commits, Environment, FileTime, Moment, Stamp, Watch};
pub use strings::{StrId, Strings};
pub use usage::{Usage, Usages};

/// A duration, or a time since the start of the recording.
pub type Nanos = u64;

pub fn seconds(nanos: Nanos) -> f64 {
    nanos as f64 / 1e9
}

#[derive(Clone, Debug, Default)]
pub struct Build {
    pub meta: Meta,
    pub strings: Strings,
    pub processes: Processes,
    pub files: FileEvents,
    /// Empty, unless reads were left out of `files`. Then each process's sum of their digests.
    pub omitted_reads: Column<ProcessId, u64>,
    /// In time order. A process's values hold until its next sample or its end.
    pub samples: Vec<Sample>,
    pub phases: Column<PhaseId, Phase>,
    pub calls: Vec<Calls>,
    pub connects: Vec<Connect>,
    /// Those of one tool are in time order.
    pub rulebooks: Vec<Rulebook>,
    pub stated: Option<Stated>,
    pub stamps: Vec<Stamp>,
    pub watches: Vec<Watch>,
    pub environment: Environment,
    pub commits: Commits,
    /// Empty unless it was merged. In the order of their starts.
    pub stages: Vec<Stage>,
    pub daemons: Vec<Daemon>,
    /// What the recorder could not see, as it stated it.
    pub notices: Vec<Notice>,
    /// What was wrong with the file, and what its format cannot tell.
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Debug, Default)]
pub struct Meta {
    /// The format that the build was read from, in words.
    pub format: &'static str,
    /// Whether processes are real ones, rather than units of work that a build tool logged.
    pub real_processes: bool,
    /// Empty if unknown.
    pub command: Vec<StrId>,
    /// Empty if unknown.
    pub cwd: StrId,
    /// For a pipeline, those of all its machines.
    pub cores: Option<u32>,
    pub memory_bytes: Option<u64>,
    pub architecture: Option<String>,
    pub recorder_version: Option<String>,
    pub unix_time_ns: Option<u64>,
    /// Equal for recordings of one machine.
    pub machine: Option<u64>,
    /// What the git checkout was at.
    pub commit: Option<String>,
    pub file_events: bool,
    pub fast_path: bool,
    pub compiler_traces: bool,
    /// Whether build tools were asked for their rules.
    pub declared_order: bool,
    /// Whether the times of files were recorded.
    pub stamps: bool,
    pub complete: bool,
    /// The file is a log that holds other builds, before this one.
    pub has_earlier_build: bool,
    /// No process or event is later than this.
    pub end: Nanos,
}

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub time: Nanos,
    pub process: ProcessId,
    /// The process's own CPU time so far.
    pub cpu: Nanos,
    pub rss_bytes: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Connect {
    pub time: Nanos,
    pub process: ProcessId,
    /// `1.2.3.4:80`, `[::1]:80`, `unix:/path` or `unix:@abstract`.
    pub address: StrId,
}

#[derive(Clone, Debug)]
pub struct Notice {
    pub kind: NoticeKind,
    pub process: Option<ProcessId>,
    pub detail: String,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Warning {
    pub kind: &'static str,
    pub message: String,
}
