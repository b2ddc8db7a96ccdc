//! One version of a file: where it came from, and who changed and read it.

use super::View;
use super::common::{FileRef, Listed, ProcessRef};
use crate::analysis::{Life, Origin, OriginKind};
use crate::model::{FileEventId, FileOp, ProcessId, StrId, seconds};
use crate::sorting::Sorting;
use foldhash::HashSet;

const MAX_HISTORY: usize = 256;

question! {
    pub struct FileVersion {
        pub id: StrId,
        pub at: Option<FileEventId>,
    }
}

answer! {
    pub struct FileDetails {
        pub file: FileRef,
        /// The files that have had its path, the oldest first, and which of them it is.
        pub versions: Listed<VersionRow>,
        pub version: usize,
        /// Where its last content came from, newest step first.
        pub history: Listed<FileStep>,
        pub changes: Listed<FileUse>,
        /// For a symbolic link these are its target's, since a read is recorded under that name.
        pub reads: Listed<FileUse>,
        pub is_symbolic_link: bool,
    }

    pub struct VersionRow {
        pub file: FileRef,
        /// There is none for a file that was there before the build.
        pub maker: Option<ProcessRef>,
        pub time_s: Option<f64>,
    }

    pub struct FileStep {
        pub kind: OriginKind,
        pub process: ProcessRef,
        pub from: Option<FileRef>,
    }

    pub struct FileUse {
        pub process: ProcessRef,
        /// The job that the process is part of, if it is not that job's top.
        pub job: Option<ProcessRef>,
        pub op: &'static str,
        /// The other name that the event used or gave.
        pub other_name: Option<FileRef>,
        pub time_s: f64,
    }
}

impl View {
    pub(super) fn file(&self, FileVersion { id: path, at }: FileVersion) -> FileDetails {
        let files = &self.analysis.build().files;
        let lives = self.analysis.lives_of(path);
        let had_begun = |life: &Life| at.is_none() || life.birth <= at;
        let version = lives.iter().rposition(had_begun).unwrap_or(0);
        let unnamed = Life { birth: None, events: Vec::new() };
        let life = lives.get(version).unwrap_or(&unnamed);
        let link = life.birth.filter(|&event| files.op[event] == FileOp::Symlink);
        let reads = link.map_or_else(|| self.reads_of(life), |link| self.reads_behind(link));
        let listed = |mut events: Vec<FileEventId>| {
            let mut seen = HashSet::default();
            events.retain(|&event| seen.insert((files.process[event], files.op[event])));
            Listed::of(&events, self.most_rows, |event| self.file_use(event, path))
        };
        FileDetails {
            file: FileRef { at, ..self.file_ref(path) },
            versions: Listed::of(&Vec::from_iter(&lives), self.most_rows, |life| VersionRow {
                file: self.file_ref_at(path, life.events[0]),
                maker: life.birth.map(|event| self.named_by_job(files.process[event])),
                time_s: life.birth.map(|event| seconds(files.time[event])),
            }),
            version,
            history: Listed::of(&self.history_of(life, path), MAX_HISTORY, |it| self.file_step(it)),
            changes: listed(self.changes_of(life)),
            reads: listed(reads),
            is_symbolic_link: link.is_some(),
        }
    }

    fn history_of(&self, life: &Life, path: StrId) -> Vec<Origin> {
        let files = &self.analysis.build().files;
        let shows_content = |&event: &FileEventId| {
            let is_write = self.analysis.producer(event) == Some(event);
            is_write || files.to[event] == path || files.op[event].is_read()
        };
        let last = life.events.iter().copied().rfind(shows_content);
        last.map_or(Vec::new(), |event| self.analysis.provenance(event))
    }

    /// A removal that only made way for a write is left out.
    fn changes_of(&self, life: &Life) -> Vec<FileEventId> {
        let ops = &self.analysis.build().files.op;
        let renamed_folder = life.birth.filter(|birth| life.events.first() != Some(birth));
        let mut changes = Vec::from_iter(renamed_folder);
        changes.extend(life.events.iter().filter(|&&event| !ops[event].is_read()));
        let last = changes.last().copied();
        changes.retain(|&event| ops[event] != FileOp::Unlink || Some(event) == last);
        changes
    }

    /// Under this name, and under those that it got later.
    fn reads_of(&self, life: &Life) -> Vec<FileEventId> {
        let ops = &self.analysis.build().files.op;
        let mut reads = Vec::from_iter(life.events.iter().copied().filter(|&it| ops[it].is_read()));
        let mut writes = HashSet::default();
        for write in life.events.iter().filter_map(|&event| self.analysis.producer(event)) {
            if writes.insert(write) {
                reads.extend(self.analysis.consumers(write).filter(|&it| Some(it) > life.birth));
            }
        }
        reads.order();
        reads.dedup();
        reads
    }

    /// Those of the file that a symbolic link leads to in the end, since the link was made.
    fn reads_behind(&self, link: FileEventId) -> Vec<FileEventId> {
        let steps = self.analysis.provenance(link);
        let last_link = steps.iter().take_while(|step| step.kind == OriginKind::Symlinked).last();
        let Some(target) = last_link.and_then(|step| step.from) else { return Vec::new() };
        let events = self.analysis.events_of_path(target).iter().copied();
        events.filter(|&it| it > link && self.analysis.build().files.op[it].is_read()).collect()
    }

    fn named_by_job(&self, process: ProcessId) -> ProcessRef {
        self.process_ref(self.job_top(process).unwrap_or(process))
    }

    fn file_step(&self, origin: Origin) -> FileStep {
        let source = |from| match origin.kind {
            OriginKind::Symlinked => self.file_ref(from),
            _ => self.file_ref_at(from, origin.event),
        };
        let process = self.named_by_job(origin.process);
        FileStep { kind: origin.kind, process, from: origin.from.map(source) }
    }

    fn file_use(&self, id: FileEventId, path: StrId) -> FileUse {
        let event = self.analysis.build().files.get(id);
        let job = self.job_top(event.process).filter(|&top| top != event.process);
        let other_name = match event.op {
            FileOp::Symlink => None,
            _ if event.path != path => Some(event.path),
            _ => Some(event.to).filter(|&to| to != StrId::EMPTY),
        };
        FileUse {
            process: self.process_ref(event.process),
            job: job.map(|top| self.process_ref(top)),
            op: event.op.name(),
            other_name: other_name.map(|name| self.file_ref_at(name, id)),
            time_s: seconds(event.time),
        }
    }
}
