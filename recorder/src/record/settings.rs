//! What the recorder is asked to do, and what comes of it.

use std::ffi::OsString;
use std::fs::File;
use std::path::PathBuf;
use std::process::ExitStatus;

pub struct Settings {
    /// Never empty.
    pub command: Vec<OsString>,
    pub commit: Option<String>,
    pub output: PathBuf,
    pub file_events: bool,
    pub fast_path: bool,
    pub compiler_traces: bool,
    pub declared_order: bool,
}

/// Is called before the build starts, with the file that the recording grows in.
pub type OnSpool<'a> = &'a mut dyn FnMut(&File);

pub struct Outcome {
    pub status: ExitStatus,
    /// The recording itself, whatever has become of the output since.
    pub recording: Option<File>,
    /// Whether the output is now a recording that can be read back.
    pub saved: bool,
}
