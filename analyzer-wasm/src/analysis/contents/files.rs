//! Questions about files: who made one, who used it, and where its content came from.

use super::versions::{UNWRITTEN, VersionId};
use crate::analysis::structure::{JobId, JobKind};
use crate::analysis::{Analysis, Groups};
use crate::model::{FileEventId, FileOp, Id, ProcessId, StrId};
use crate::tools::{FileHabit, file_name, folder_of, join_path};
use foldhash::HashSet;
use std::sync::OnceLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum OriginKind {
    Written,
    Edited,
    Copied,
    Renamed,
    Linked,
    Symlinked,
}

/// One step in the history of a file's content.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Origin {
    pub kind: OriginKind,
    pub event: FileEventId,
    pub process: ProcessId,
    /// The name that this step gave the content.
    pub path: StrId,
    /// The name that it had before, for a copy, rename or link.
    pub from: Option<StrId>,
}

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

    /// The history of what a path held at the end, newest step first.
    pub fn provenance_of_path(&self, path: StrId) -> Vec<Origin> {
        let last = self.last_naming(path, FileEventId(u32::MAX));
        last.map_or(Vec::new(), |event| self.provenance(event))
    }

    /// Follows the content which an event met back through copies, renames and links to the step
    /// that made it. The newest step comes first.
    pub fn provenance(&self, event: FileEventId) -> Vec<Origin> {
        let files = &self.build.files;
        let mut history = Vec::new();
        let mut next = match files.op[event] {
            FileOp::Rename | FileOp::Link | FileOp::Symlink => Some(event),
            _ => self.placing(event, files.path[event]),
        };
        // Symbolic links can form a loop.
        let mut seen = HashSet::default();
        while let Some(event) = next.filter(|&event| seen.insert(event)) {
            let it = files.get(event);
            let (kind, from);
            (kind, from, next) = match it.op {
                FileOp::Rename => {
                    (OriginKind::Renamed, Some(it.path), self.placing(event, it.path))
                }
                FileOp::Link => (OriginKind::Linked, Some(it.path), self.placing(event, it.path)),
                FileOp::Symlink => (OriginKind::Symlinked, Some(it.path), self.link_target(event)),
                _ => self.behind_write(event),
            };
            let path = if it.to == StrId::EMPTY { it.path } else { it.to };
            history.push(Origin { kind, event, process: it.process, path, from });
        }
        history
    }

    /// The rename, link or write that put the content which `event` met at `path`.
    fn placing(&self, event: FileEventId, path: StrId) -> Option<FileEventId> {
        let content = self.versions.of_event[event];
        let placed = self.last_naming(path, event).filter(|&placed| {
            self.build.files.to[placed] == path && self.versions.of_event[placed] == content
        });
        placed.or(self.producer(event))
    }

    /// The last event before `limit` that gave `path` its content.
    fn last_naming(&self, path: StrId, limit: FileEventId) -> Option<FileEventId> {
        let (files, events) = (&self.build.files, self.events_of_path(path));
        // A file that came with a renamed folder shows only in what later reads met.
        going_back(events, limit)
            .find(|&event| files.to[event] == path || self.producer(event) == Some(event))
            .or_else(|| going_back(events, limit).find_map(|event| self.producer(event)))
    }

    fn link_target(&self, link: FileEventId) -> Option<FileEventId> {
        let (files, strings) = (&self.build.files, &self.build.strings);
        let name = strings.text(files.to[link]);
        let target = join_path(folder_of(&name), &strings.text(files.path[link]));
        self.last_naming(strings.find(target.as_bytes())?, FileEventId(u32::MAX))
    }

    /// What kind of write this was, what it copied, and the step before it.
    fn behind_write(&self, write: FileEventId) -> (OriginKind, Option<StrId>, Option<FileEventId>) {
        let (files, strings) = (&self.build.files, &self.build.strings);
        let process = files.process[write];
        let has_same_name = |&read: &FileEventId| {
            file_name(&strings.text(files.path[read]))
                == file_name(&strings.text(files.path[write]))
        };
        let source = match self.identities.of[process].tool.files {
            FileHabit::Copies => self.last_read_before(write),
            FileHabit::Edits => self.read_of_same_path_before(write),
            _ => self.last_read_before(write).filter(has_same_name),
        };
        let extended = self.versions.all[self.versions.of_event[write]].extends;
        match source.map(|read| (files.path[read], self.placing(read, files.path[read]))) {
            Some((path, before)) if path != files.path[write] => {
                (OriginKind::Copied, Some(path), before)
            }
            Some((_, before)) => (OriginKind::Edited, None, before),
            None if extended != UNWRITTEN => {
                (OriginKind::Edited, None, Some(self.versions.all[extended].event))
            }
            None => (OriginKind::Written, None, None),
        }
    }

    /// The writer's last read, unless that already went into an earlier write of the same path.
    fn last_read_before(&self, write: FileEventId) -> Option<FileEventId> {
        let files = &self.build.files;
        for event in going_back(self.events_of_process(files.process[write]), write) {
            if files.op[event] == FileOp::Read {
                return Some(event);
            }
            if files.path[event] == files.path[write] && self.producer(event) == Some(event) {
                break;
            }
        }
        None
    }

    /// The writer's last read of the path that it writes, unless another has changed that since.
    fn read_of_same_path_before(&self, write: FileEventId) -> Option<FileEventId> {
        let files = &self.build.files;
        for event in going_back(self.events_of_path(files.path[write]), write) {
            let is_own = files.process[event] == files.process[write];
            if is_own && files.op[event] == FileOp::Read {
                return Some(event);
            }
            if !is_own && self.producer(event) == Some(event) {
                break;
            }
        }
        None
    }
}

/// The events before `limit`, the latest first.
fn going_back(events: &[FileEventId], limit: FileEventId) -> impl Iterator<Item = FileEventId> {
    events[..events.partition_point(|&event| event < limit)].iter().copied().rev()
}
