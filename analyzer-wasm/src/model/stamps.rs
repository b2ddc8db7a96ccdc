//! What files were like around the build, and the other facts that tell why it ran.

use super::{ProcessId, StrId};
pub use buildprof_proto::Moment;

/// A file's calendar time, in nanoseconds since 1970.
pub type FileTime = i64;

/// What one look at a file showed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stamp {
    pub path: StrId,
    /// The name by which a rule leads here through symbolic links. Empty if there is none.
    pub declared_as: StrId,
    pub moment: Moment,
    /// There is none if there was no such file.
    pub modified: Option<FileTime>,
    pub size: u64,
    pub is_folder: bool,
    /// It was created since the recording began.
    pub is_new: bool,
    pub digest: Option<u64>,
}

/// What a build script told Cargo to watch.
#[derive(Clone, Debug, Default)]
pub struct Watch {
    pub process: ProcessId,
    /// Cargo compares times with this file's.
    pub log: StrId,
    /// Files and folders.
    pub paths: Vec<StrId>,
    pub variables: Vec<StrId>,
    /// The newest files in those folders.
    pub newest: Vec<StrId>,
}

#[derive(Clone, Debug, Default)]
pub struct Environment {
    /// Digests, those of files too, can be compared only if this is the same.
    pub key_id: Option<u64>,
    /// Each name, with a digest of its value.
    pub variables: Vec<(StrId, u64)>,
}

/// How often files were changed, by the project's git history.
#[derive(Clone, Debug, Default)]
pub struct Commits {
    pub days: u32,
    pub counts: Vec<(StrId, u32)>,
}
