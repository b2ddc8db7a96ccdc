//! The recording format: a Perfetto trace that states facts about one build.
//!
//! This crate is internal to buildprof and its API may change. The format, described in
//! `docs/format.md`, is what stays readable.
//!
//! ```
//! use buildprof_proto::{Header, Record, Start, Writer};
//!
//! let mut writer = Writer::new(Vec::new(), Header::default())?;
//! writer.write(0, Record::Start(Start { process: 0, parent: None, pid: Some(41) }))?;
//! writer.write(1_000, Record::End)?;
//! let bytes = writer.finish()?;
//!
//! let mut times = Vec::new();
//! let ending = buildprof_proto::read(&bytes, |time_ns, _| {
//!     times.push(time_ns);
//!     Ok::<(), buildprof_proto::ReadError>(())
//! })?;
//! assert_eq!(times, [0, 0, 1_000]);
//! assert_eq!(ending, buildprof_proto::Ending::Whole);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod chunks;
mod interning;
mod lanes;
mod overlay;
mod pattern;
mod plain;
mod reader;
mod record;
mod rules;
mod run;
mod shortcut;
mod wire;
mod writer;

#[allow(clippy::large_enum_variant)]
mod buildprof {
    include!(concat!(env!("OUT_DIR"), "/buildprof.rs"));
}
mod perfetto {
    include!(concat!(env!("OUT_DIR"), "/perfetto.rs"));
}

pub use buildprof::imported::Kind as Imported;
pub use buildprof::notice::Kind as NoticeKind;
pub use buildprof::stamp::Moment;
pub use buildprof::{
    Bind, Calls, Commits, Connect, Cost, Daemon, Duty, Exec, Exit, Header, Label, Limits, Notice,
    Origin, ResponseFile, Rule, Rules, Sample, SlotSettings, Stage, Stamp, Start, Stated, Usage,
    Variable, Watch,
};
pub use overlay::{Overlay, Slice, Track, TrackKind};
pub use reader::{Ending, Follower, ReadError, is_recording, read, read_pieces, read_with_keys};
pub use record::{FileEvent, FileFlags, FileOp, Phase, Record};
pub use rules::{Input, InputKind};
pub use run::{PathKey, Piece, Run};
pub use writer::{PATHS_IN_PART, Writer};

/// The format that this release writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 1;
