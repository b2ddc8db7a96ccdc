//! What each file was before the build, and what became of it.

use super::steps::StepId;
use crate::analysis::Analysis;
use crate::model::{
    Build, FileEvent, FileFlags, FileOp, FileTime, Id, Moment, Nanos, Stamp, StrId, Strings,
};
use crate::tools::join_path;
use foldhash::HashMap;
use std::borrow::Cow;

/// What a file was like before a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Old {
    Missing,
    From(FileTime),
    Unknown,
}

/// A call gave a name new content, or took it away.
#[derive(Clone, Copy)]
pub(super) struct Edit {
    pub time: Nanos,
    /// There is none if a driver did it.
    pub by: Option<StepId>,
    pub removes: bool,
    /// The call shows that the name was free.
    creates: bool,
    /// It left what the file held, as `touch` does.
    pub keeps_content: bool,
}

#[derive(Default)]
pub(crate) struct Files {
    /// The paths that only rules name. Their ids follow those of the build's own strings.
    named: Strings,
    /// For each moment, as indexes.
    stamps: HashMap<StrId, [Option<u32>; 3]>,
    real_paths: HashMap<StrId, StrId>,
    /// In time order.
    edits: HashMap<StrId, Vec<Edit>>,
}

impl Files {
    pub fn new(build: &Build) -> Self {
        let mut files = Self::default();
        for (index, stamp) in (0..).zip(&build.stamps) {
            let known = &mut files.stamps.entry(stamp.path).or_default()[stamp.moment as usize];
            if known.is_none() || stamp.digest.is_some() || stamp.moment == Moment::Afterwards {
                *known = Some(index);
            }
            if stamp.declared_as != StrId::EMPTY {
                files.real_paths.insert(stamp.declared_as, stamp.path);
            }
        }
        files
    }

    /// Returns the paths that it changed, each with whether it removed that.
    pub(super) fn note(
        &mut self,
        event: FileEvent,
        by: Option<StepId>,
    ) -> [Option<(StrId, bool)>; 2] {
        let mut add = |path, removes, creates| {
            let edits = self.edits.entry(path).or_default();
            edits.reserve_exact(usize::from(edits.is_empty()));
            let keeps_content =
                event.op == FileOp::Write && !event.flags.contains(FileFlags::TRUNCATE);
            edits.push(Edit { time: event.time, by, removes, creates, keeps_content });
            Some((path, removes))
        };
        let has = |flag| event.flags.contains(flag);
        match event.op {
            FileOp::Write if has(FileFlags::SPECIAL) => [None, None],
            FileOp::Write => [add(event.path, false, has(FileFlags::EXCLUSIVE)), None],
            FileOp::Unlink => [add(event.path, true, false), None],
            FileOp::Link | FileOp::Symlink => [add(event.to, false, true), None],
            FileOp::Rename => {
                [add(event.path, !has(FileFlags::EXCHANGE), false), add(event.to, false, false)]
            }
            FileOp::Read | FileOp::Exec | FileOp::Stdin | FileOp::Stdout => [None, None],
        }
    }

    /// The path that a name in a rule or on a command line spells.
    pub(super) fn spelled(&mut self, build: &Build, folder: StrId, name: &str) -> StrId {
        let path = join_path(&build.strings.text(folder), name);
        build.strings.find(path.as_bytes()).unwrap_or_else(|| {
            StrId::from_index(build.strings.count() + self.named.intern(path.as_bytes()).index())
        })
    }

    pub(super) fn find(&self, build: &Build, path: &str) -> Option<StrId> {
        let named = || {
            Some(StrId::from_index(
                build.strings.count() + self.named.find(path.as_bytes())?.index(),
            ))
        };
        build.strings.find(path.as_bytes()).or_else(named).map(|path| self.real(path))
    }

    /// Where its symbolic links lead.
    pub(super) fn real(&self, path: StrId) -> StrId {
        *self.real_paths.get(&path).unwrap_or(&path)
    }

    pub fn text<'a>(&'a self, build: &'a Build, path: StrId) -> Cow<'a, str> {
        match path.index().checked_sub(build.strings.count()) {
            Some(index) => self.named.text(StrId::from_index(index)),
            None => build.strings.text(path),
        }
    }

    pub fn stamp<'a>(&self, build: &'a Build, path: StrId, moment: Moment) -> Option<&'a Stamp> {
        Some(&build.stamps[self.stamps.get(&path)?[moment as usize]? as usize])
    }

    /// As the build found it.
    pub fn first_stamp<'a>(&self, build: &'a Build, path: StrId) -> Option<&'a Stamp> {
        let at = |moment| self.stamp(build, path, moment);
        at(Moment::BeforeChange).or_else(|| at(Moment::FirstUse))
    }

    pub(super) fn edits(&self, path: StrId) -> &[Edit] {
        self.edits.get(&path).map_or(&[], Vec::as_slice)
    }

    pub(super) fn last_edit(&self, path: StrId, until: Nanos) -> Option<&Edit> {
        let edits = self.edits(path);
        edits[..edits.partition_point(|edit| edit.time <= until)].last()
    }

    /// What an output was for a step that began at `start`.
    pub(super) fn old(&self, analysis: &Analysis, path: StrId, start: Nanos) -> Old {
        let build = analysis.build();
        let of = |stamp: &Stamp| stamp.modified.map_or(Old::Missing, Old::From);
        // A driver removes an output only because it is about to have it made again.
        if self.last_edit(path, start).is_some_and(|edit| edit.removes && edit.by.is_some()) {
            return Old::Missing;
        }
        if let Some(stamp) = self.stamp(build, path, Moment::BeforeChange) {
            return of(stamp);
        }
        if let Some(first) = self.edits(path).first() {
            return if first.creates { Old::Missing } else { Old::Unknown };
        }
        match self.stamp(build, path, Moment::FirstUse) {
            Some(stamp) if stamp.is_new => Old::Missing,
            Some(stamp) if stamp.modified < calendar_time(build, 0) => of(stamp),
            _ => Old::Unknown,
        }
    }

    /// Whether the build gave it the very content that it had.
    pub(super) fn was_rewritten_unchanged(&self, build: &Build, path: StrId) -> bool {
        let digest = |moment| self.stamp(build, path, moment)?.digest;
        digest(Moment::BeforeChange).is_some_and(|old| digest(Moment::Afterwards) == Some(old))
    }
}

pub(crate) fn calendar_time(build: &Build, time: Nanos) -> Option<FileTime> {
    build.meta.unix_time_ns?.saturating_add(time).try_into().ok()
}
