//! One kept build, and the name that its files have.

use buildprof_analyzer::history::Row;
use siphasher::sip::SipHasher13;
use std::fmt;
use std::path::{Path, PathBuf};

pub struct Entry {
    pub row: Row,
    recording: PathBuf,
}

impl Entry {
    pub(super) fn new(row: Row, recording: PathBuf) -> Self {
        Self { row, recording }
    }

    /// There is none once only the row is left.
    pub fn recording(&self) -> Option<&Path> {
        self.recording.is_file().then_some(&self.recording)
    }
}

/// `STARTED-PID-PROJECT-COMMAND`, so that names alone tell the order and what belongs together.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Name {
    started_unix_ns: u64,
    pid: u32,
    pub project: String,
    pub command: String,
}

impl Name {
    pub fn new(row: &Row, project: &str, pid: u32) -> Self {
        let command = command_digest(&row.cwd, &row.command);
        Self { started_unix_ns: row.started_unix_ns, pid, project: project.to_owned(), command }
    }

    pub fn parse(file_name: &str, extension: &str) -> Option<Self> {
        let stem = file_name.strip_suffix(extension)?;
        let [started, pid, project, command] = Vec::from_iter(stem.split('-')).try_into().ok()?;
        Some(Self {
            started_unix_ns: started.parse().ok()?,
            pid: pid.parse().ok()?,
            project: project.to_owned(),
            command: command.to_owned(),
        })
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}-{}-{}-{}", self.started_unix_ns, self.pid, self.project, self.command)
    }
}

pub(super) fn command_digest(cwd: &str, command: &[String]) -> String {
    digest(format!("{cwd}\0{}", command.join("\0")).as_bytes())
}

pub(super) fn digest(bytes: &[u8]) -> String {
    format!("{:016x}", SipHasher13::new().hash(bytes))
}
