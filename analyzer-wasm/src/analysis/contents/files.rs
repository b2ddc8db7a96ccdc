//! Questions about files: who made one, and who used it.

use super::versions::{UNWRITTEN, VersionId};
use crate::analysis::Analysis;
use crate::analysis::structure::{JobId, JobKind};
use crate::model::{FileEventId, FileOp, Groups, Id, ProcessId, StrId};
use std::sync::OnceLock;

/// Each part is made only once it is asked for.
#[derive(Default)]
pub(crate) struct FileIndex {
    by_process: OnceLock<Groups<ProcessId, FileEventId>>,
    by_path: OnceLock<Groups<StrId, FileEventId>>,
    by_version: OnceLock<Groups<VersionId, FileEventId>>,
}

impl Analysis {
    fn event_ids(&self) -> impl Iterator<Item = FileEventId> + Clone {
        (0..self.build.files.count()).map(FileEventId::from_index)
    }

    /// In time order.
    pub fn events_of_process(&self, process: ProcessId) -> &[FileEventId] {
        &self.file_index.by_process.get_or_init(|| {
            let events = self.event_ids().map(|id| (self.build.files.process[id], id));
            Groups::new(self.tree.order.len(), events)
        })[process]
    }

    /// The events that name the path, also as the target of a rename or link, in time order.
    pub fn events_of_path(&self, path: StrId) -> &[FileEventId] {
        &self.file_index.by_path.get_or_init(|| {
            let files = &self.build.files;
            let paths = self.event_ids().flat_map(|id| [(files.path[id], id), (files.to[id], id)]);
            Groups::new(self.build.strings.count(), paths.filter(|it| it.0 != StrId::EMPTY))
        })[path]
    }

    fn events_of_version(&self, version: VersionId) -> &[FileEventId] {
        &self.file_index.by_version.get_or_init(|| {
            let contents = self.event_ids().map(|id| (self.versions.of_event[id], id));
            Groups::new(self.versions.all.len(), contents.filter(|it| it.0 != UNWRITTEN))
        })[version]
    }

    /// The write that made the content which an event met, under whatever name. For a write that
    /// is itself, and for a file older than the recording there is none.
    pub fn producer(&self, event: FileEventId) -> Option<FileEventId> {
        let version = self.versions.of_event[event];
        (version != UNWRITTEN).then(|| self.versions.all[version].event)
    }

    /// The reads and runs of the content which an event met, under whatever name.
    pub fn consumers(&self, event: FileEventId) -> impl Iterator<Item = FileEventId> {
        let events = self.events_of_version(self.versions.of_event[event]).iter().copied();
        events.filter(|&event| self.build.files.op[event].is_read())
    }

    /// The last name that a job gave to content of its own.
    pub(crate) fn last_output(&self, job: JobId) -> Option<StrId> {
        let (files, job) = (&self.build.files, self.job(job));
        let processes = if job.kind == JobKind::Leaf { self.subtree(job.process) } else { &[] };
        let events = processes.iter().flat_map(|&process| self.events_of_process(process));
        let makes = |&event: &FileEventId| {
            self.producer(event) == Some(event) || files.op[event] == FileOp::Rename
        };
        let last = files.get(events.copied().filter(makes).max()?);
        Some(if last.op == FileOp::Rename { last.to } else { last.path })
    }
}
