//! The files of a process.

use super::View;
use super::common::{FileRef, Listed, ProcessRef};
use crate::model::{FileEventId, FileOp, ProcessId, StrId};
use crate::sorting::Sorting;
use foldhash::HashSet;

const MAX_RELATED: usize = 3;

question! {
    #[serde(rename_all = "snake_case")]
    pub enum Access {
        Read,
        Written,
        Deleted,
    }

    pub struct FileQuery {
        pub process: ProcessId,
        pub access: Access,
    }
}

answer! {
    /// Those of a job's descendants count as its own; those of a driver's jobs do not.
    pub struct ProcessFiles {
        pub read: usize,
        pub written: usize,
        pub deleted: usize,
        /// Those that say most about the build come first.
        pub files: Listed<UsedFile>,
    }

    pub struct UsedFile {
        pub file: FileRef,
        /// The consumers of a written file; otherwise its producer.
        pub related: Listed<ProcessRef>,
    }
}

impl View {
    fn access(&self, event: FileEventId) -> (Access, StrId) {
        let event = self.analysis.build().files.get(event);
        match event.op {
            FileOp::Read | FileOp::Exec | FileOp::Stdin => (Access::Read, event.path),
            FileOp::Write | FileOp::Stdout => (Access::Written, event.path),
            FileOp::Rename | FileOp::Link | FileOp::Symlink => (Access::Written, event.to),
            FileOp::Unlink => (Access::Deleted, event.path),
        }
    }

    pub(super) fn process_files(&self, FileQuery { process, access }: FileQuery) -> ProcessFiles {
        let own = [process];
        let users =
            if self.job_top(process).is_some() { self.analysis.subtree(process) } else { &own };
        let events = users.iter().flat_map(|&user| self.analysis.events_of_process(user));
        let mut events = Vec::from_iter(events.copied());
        events.order();
        let (mut seen, mut counts, mut rows) = (HashSet::default(), [0; 3], Vec::new());
        for &event in events.iter().rev() {
            let (kind, path) = self.access(event);
            let is_made_again =
                kind == Access::Deleted && seen.contains(&(Access::Written as usize, path));
            if !is_made_again && seen.insert((kind as usize, path)) {
                counts[kind as usize] += 1;
                rows.extend((kind == access).then_some((event, path)));
            }
        }
        let job_of = |event| self.analysis.job_of(self.analysis.build().files.process[event]);
        rows.order_by_costly_key(|&(event, path)| {
            let is_outside = self.analysis.short_path(path).starts_with('/');
            let producer = self.analysis.producer(event).map(job_of);
            // Other jobs' files, then those older than the build, then its own temporaries.
            let rank = producer.map_or(1, |job| if job == job_of(event) { 2 } else { 0 });
            (rank, is_outside, event)
        });
        let [read, written, deleted] = counts;
        let files = Listed::of(&rows, self.most_rows, |(event, path)| UsedFile {
            file: self.file_ref_at(path, event),
            related: self.process_refs(&self.related(event, access), MAX_RELATED),
        });
        ProcessFiles { read, written, deleted, files }
    }

    /// Other jobs are named by their top processes. A driver's reads are no use of a file.
    fn related(&self, event: FileEventId, access: Access) -> Vec<ProcessId> {
        let user_of = |event| self.analysis.build().files.process[event];
        let users: Vec<_> = match access {
            Access::Written => {
                let readers = self.analysis.consumers(event).map(user_of);
                readers.filter(|&reader| self.job_top(reader).is_some()).collect()
            }
            _ => self.analysis.producer(event).map(user_of).into_iter().collect(),
        };
        let (own_job, mut seen) = (self.job_top(user_of(event)), HashSet::default());
        let named = |user| self.job_top(user).filter(|&top| Some(top) != own_job).unwrap_or(user);
        users.into_iter().map(named).filter(|&user| seen.insert(user)).collect()
    }
}
