//! The pieces that many answers are made of.

use super::View;
use crate::analysis::{Dependency, Job, JobId, JobKind, Span};
use crate::model::{FileEventId, Id, Nanos, PhaseId, ProcessId, StrId, seconds};

question! {
    /// Something on the timeline that can be selected.
    #[derive(Eq, Hash, serde::Serialize)]
    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum Item {
        Process { id: ProcessId },
        Phase { id: PhaseId },
    }

    #[derive(serde::Serialize)]
    #[serde(rename_all = "snake_case")]
    pub enum Lane {
        Processes,
        CriticalPath,
        ObservedPath,
    }

    pub struct Range {
        pub start_s: f64,
        pub end_s: f64,
    }

    /// A stretch of time, and the shortest time that the screen can tell apart.
    pub struct TimeWindow {
        pub start_s: f64,
        pub end_s: f64,
        pub bucket_s: f64,
    }
}

answer! {
    pub struct ProcessRef {
        pub id: ProcessId,
        pub label: String,
        pub colour: u8,
        pub failed: bool,
        pub start_s: f64,
        pub duration_s: f64,
    }

    pub struct FileRef {
        pub id: StrId,
        pub path: String,
        /// Relative to the build's folder, if it lies within.
        pub short: String,
        /// It is the file that had this path at that event, or else the last that had it.
        pub at: Option<FileEventId>,
    }

    /// The start of a list that may be too long to send.
    pub struct Listed<T> {
        pub shown: Vec<T>,
        pub total: usize,
    }
}

impl<T> Listed<T> {
    pub fn of<Id: Copy>(all: &[Id], limit: usize, describe: impl FnMut(Id) -> T) -> Self {
        Self { shown: all.iter().copied().take(limit).map(describe).collect(), total: all.len() }
    }
}

/// Negative times become 0.
pub fn nanos(seconds: f64) -> Nanos {
    (seconds * 1e9).round() as Nanos
}

impl Range {
    pub fn span(self) -> Span {
        Span { start: nanos(self.start_s), end: nanos(self.end_s) }
    }
}

impl TimeWindow {
    pub fn span(self) -> Span {
        Span { start: nanos(self.start_s), end: nanos(self.end_s) }
    }

    pub fn bucket(self) -> Nanos {
        nanos(self.bucket_s).max(1)
    }
}

impl View {
    pub(super) fn process_ref(&self, id: ProcessId) -> ProcessRef {
        let span = self.analysis.lifetime(id);
        ProcessRef {
            id,
            label: self.analysis.label(id).to_owned(),
            colour: self.process_colour(id),
            failed: self.has_failed(id),
            start_s: seconds(span.start),
            duration_s: seconds(span.duration()),
        }
    }

    pub(super) fn process_refs(&self, all: &[ProcessId], limit: usize) -> Listed<ProcessRef> {
        Listed::of(all, limit, |id| self.process_ref(id))
    }

    pub(super) fn file_ref(&self, id: StrId) -> FileRef {
        FileRef { id, path: self.text(id), short: self.analysis.short_path(id).into(), at: None }
    }

    pub(super) fn file_ref_at(&self, id: StrId, event: FileEventId) -> FileRef {
        FileRef { at: Some(event), ..self.file_ref(id) }
    }

    /// The file behind a dependency, as it was when the job that needed it started.
    pub(super) fn file_of(&self, edge: &Dependency) -> Option<FileRef> {
        let start = self.analysis.job(edge.to).span.start;
        let earlier = self.analysis.build().files.time.partition_point(|&time| time <= start);
        Some(self.file_ref_at(edge.path()?, FileEventId::from_index(earlier.saturating_sub(1))))
    }

    pub(super) fn file_at(&self, path: &str) -> Option<FileRef> {
        Some(self.file_ref(self.analysis.build().strings.find(path.as_bytes())?))
    }

    pub(super) fn text(&self, id: StrId) -> String {
        self.analysis.build().strings.text(id).into()
    }

    pub(super) fn known_text(&self, id: StrId) -> Option<String> {
        (id != StrId::EMPTY).then(|| self.text(id))
    }

    pub(super) fn process_of(&self, item: Item) -> ProcessId {
        match item {
            Item::Process { id } => id,
            Item::Phase { id } => self.analysis.build().phases[id].process,
        }
    }

    /// The process, its parent, and so on.
    pub(super) fn lineage(&self, process: ProcessId) -> impl Iterator<Item = ProcessId> {
        std::iter::successors(Some(process), |&it| self.analysis.build().processes.parent[it])
    }

    /// The top process of the job that a process is part of. A driver is part of none.
    pub(super) fn job_top(&self, process: ProcessId) -> Option<ProcessId> {
        let job = self.analysis.job(self.analysis.job_of(process));
        (job.kind == JobKind::Leaf).then_some(job.process)
    }

    pub(super) fn job_ref(&self, job: JobId) -> ProcessRef {
        let Job { process, span, .. } = *self.analysis.job(job);
        let (start_s, duration_s) = (seconds(span.start), seconds(span.duration()));
        ProcessRef { start_s, duration_s, ..self.process_ref(process) }
    }

    /// It failed the build, which most processes that exit with an error did not.
    pub(super) fn has_failed(&self, process: ProcessId) -> bool {
        self.failed.binary_search(&process).is_ok()
    }
}
