//! Where a file's content came from, back through copies, renames and links.

use super::versions::UNWRITTEN;
use crate::analysis::Analysis;
use crate::model::{FileEventId, FileOp, ProcessId, StrId};
use crate::tools::{FileHabit, copies_files, file_name, folder_of, join_path};
use foldhash::HashSet;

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

/// An event, and the name that it gave to some content. The rename of a folder gives many.
#[derive(Clone, Copy)]
pub(super) struct Placing {
    pub event: FileEventId,
    path: StrId,
    /// An event that met the content.
    witness: FileEventId,
}

/// The kind of a step, the name that it took the content from, and the step before it.
type Behind = (OriginKind, Option<StrId>, Option<Placing>);

impl Analysis {
    /// The history of what a path held at the end, newest step first.
    pub fn provenance_of_path(&self, path: StrId) -> Vec<Origin> {
        self.follow_back(self.last_placing(path))
    }

    /// Follows the content which an event met back to the step that made it. The newest step
    /// comes first.
    pub fn provenance(&self, event: FileEventId) -> Vec<Origin> {
        let it = self.build.files.get(event);
        self.follow_back(match it.op {
            FileOp::Rename | FileOp::Link | FileOp::Symlink => Some(self.placed_by(event)),
            _ => self.placing(event, it.path, event),
        })
    }

    fn follow_back(&self, mut next: Option<Placing>) -> Vec<Origin> {
        let mut history = Vec::new();
        // Symbolic links can form a loop.
        let mut seen = HashSet::default();
        while let Some(placing) = next.filter(|placing| seen.insert(placing.event)) {
            let Placing { event, path, .. } = placing;
            let it = self.build.files.get(event);
            let (kind, from);
            (kind, from, next) = match it.op {
                FileOp::Rename if it.to != path => self.behind_folder_rename(placing),
                FileOp::Rename => {
                    (OriginKind::Renamed, Some(it.path), self.placing(event, it.path, event))
                }
                FileOp::Link => {
                    (OriginKind::Linked, Some(it.path), self.placing(event, it.path, event))
                }
                FileOp::Symlink => {
                    let target = self.link_target(event);
                    let before = target.and_then(|target| self.last_placing(target));
                    (OriginKind::Symlinked, target.or(Some(it.path)), before)
                }
                _ => self.behind_write(event),
            };
            history.push(Origin { kind, event, process: it.process, path, from });
        }
        history
    }

    fn placed_by(&self, event: FileEventId) -> Placing {
        let it = self.build.files.get(event);
        Placing { event, path: if it.to == StrId::EMPTY { it.path } else { it.to }, witness: event }
    }

    /// What put the content that `witness` met at `path`, before `limit`.
    pub(super) fn placing(
        &self,
        witness: FileEventId,
        path: StrId,
        limit: FileEventId,
    ) -> Option<Placing> {
        let (files, contents) = (&self.build.files, &self.versions.of_event);
        let producer = self.producer(witness);
        let renamed = self
            .last_naming(path, limit)
            .filter(|&placed| files.to[placed] == path && contents[placed] == contents[witness]);
        if let Some(event) = renamed.or(producer.filter(|&write| files.path[write] == path)) {
            return Some(self.placed_by(event));
        }
        let moved = self.folder_rename(path, limit).filter(|&event| Some(event) > producer);
        let moved = moved.map(|event| Placing { event, path, witness });
        moved.or(producer.map(|write| self.placed_by(write)))
    }

    fn last_placing(&self, path: StrId) -> Option<Placing> {
        let end = FileEventId(u32::MAX);
        if let Some(event) = self.last_naming(path, end) {
            return Some(self.placed_by(event));
        }
        // A file that came with a renamed folder shows only in what later reads met.
        let is_read = |&event: &FileEventId| self.build.files.op[event].is_read();
        let read = going_back(self.events_of_path(path), end).find(is_read)?;
        self.placing(read, path, read)
    }

    /// The last event before `limit` that names `path` and gave it its content.
    fn last_naming(&self, path: StrId, limit: FileEventId) -> Option<FileEventId> {
        going_back(self.events_of_path(path), limit).find(|&event| {
            self.build.files.to[event] == path || self.producer(event) == Some(event)
        })
    }

    /// The last rename before `limit` that gave a folder above `path` its name.
    fn folder_rename(&self, path: StrId, limit: FileEventId) -> Option<FileEventId> {
        let (files, bytes) = (&self.build.files, self.build.strings.bytes(path));
        let mut latest = None;
        for slash in memchr::memchr_iter(b'/', bytes).filter(|&slash| slash > 0) {
            let Some(folder) = self.build.strings.find(&bytes[..slash]) else { continue };
            let mut events = going_back(self.events_of_path(folder), limit);
            let is_rename =
                |&it: &FileEventId| files.op[it] == FileOp::Rename && files.to[it] == folder;
            latest = latest.max(events.find(is_rename));
        }
        latest
    }

    fn behind_folder_rename(&self, placing: Placing) -> Behind {
        let (rename, strings) = (self.build.files.get(placing.event), &self.build.strings);
        let within = &strings.bytes(placing.path)[strings.bytes(rename.to).len()..];
        let old_name = strings.find(&[strings.bytes(rename.path), within].concat());
        let before = match old_name {
            Some(old_name) => self.placing(placing.witness, old_name, placing.event),
            None => self.producer(placing.witness).map(|write| self.placed_by(write)),
        };
        (OriginKind::Renamed, old_name, before)
    }

    /// What a symbolic link points to, if the recording knows that path.
    pub fn link_target(&self, link: FileEventId) -> Option<StrId> {
        let (files, strings) = (&self.build.files, &self.build.strings);
        let name = strings.text(files.to[link]);
        let target = join_path(folder_of(&name), &strings.text(files.path[link]));
        strings.find(target.as_bytes())
    }

    fn behind_write(&self, write: FileEventId) -> Behind {
        let (files, strings) = (&self.build.files, &self.build.strings);
        let process = files.process[write];
        let has_same_name = |&read: &FileEventId| {
            file_name(&strings.text(files.path[read]))
                == file_name(&strings.text(files.path[write]))
        };
        let source = match self.identities.of[process].tool.files {
            FileHabit::Copies => self.last_read_before(write),
            _ if self.command(process).is_some_and(|it| copies_files(&it)) => {
                self.last_read_before(write)
            }
            FileHabit::Edits => self.read_of_same_path_before(write),
            _ => self.last_read_before(write).filter(has_same_name),
        };
        let extended = self.versions.all[self.versions.of_event[write]].extends;
        match source.map(|read| (files.path[read], self.placing(read, files.path[read], read))) {
            Some((path, before)) if path != files.path[write] => {
                (OriginKind::Copied, Some(path), before)
            }
            Some((_, before)) => (OriginKind::Edited, None, before),
            None if extended != UNWRITTEN => {
                (OriginKind::Edited, None, Some(self.placed_by(self.versions.all[extended].event)))
            }
            None => (OriginKind::Written, None, None),
        }
    }

    /// The writer's last read, unless that already went into an earlier write of the same path.
    fn last_read_before(&self, write: FileEventId) -> Option<FileEventId> {
        let files = &self.build.files;
        // `cmake -E copy` writes once to see whether it can, and removes that.
        let mut was_removed = false;
        for event in going_back(self.events_of_process(files.process[write]), write) {
            if files.op[event] == FileOp::Read {
                return Some(event);
            }
            if files.path[event] != files.path[write] {
                continue;
            }
            if self.producer(event) == Some(event) && !was_removed {
                break;
            }
            was_removed = files.op[event] == FileOp::Unlink;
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
