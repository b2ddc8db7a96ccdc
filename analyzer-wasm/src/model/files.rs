//! File events.

use super::{Column, Groups, Id, Nanos, ProcessId, StrId, define_id};
pub use buildprof_proto::{FileFlags, FileOp};
use std::hash::BuildHasher;

define_id! {
    /// In a loaded build these follow time.
    FileEventId
}

define_id! {
    /// One of the equal spans of time into which events are dealt for sorting.
    SpanId
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FileEvent {
    pub time: Nanos,
    pub process: ProcessId,
    pub op: FileOp,
    pub flags: FileFlags,
    /// For a symbolic link, what it points to.
    pub path: StrId,
    /// The new name that a rename, link or symlink made; empty for the other operations.
    pub to: StrId,
}

#[derive(Clone, Debug, Default)]
pub struct FileEvents {
    pub time: Column<FileEventId, Nanos>,
    pub process: Column<FileEventId, ProcessId>,
    pub op: Column<FileEventId, FileOp>,
    pub flags: Column<FileEventId, FileFlags>,
    pub path: Column<FileEventId, StrId>,
    pub to: Column<FileEventId, StrId>,
}

impl FileEvents {
    pub fn push(&mut self, event: FileEvent) {
        self.time.push(event.time);
        self.process.push(event.process);
        self.op.push(event.op);
        self.flags.push(event.flags);
        self.path.push(event.path);
        self.to.push(event.to);
    }

    /// Adds events that have nothing but a time and a path of their own.
    #[inline(always)]
    pub(crate) fn push_alike(
        &mut self,
        process: ProcessId,
        op: FileOp,
        events: impl Iterator<Item = (Nanos, StrId)>,
    ) {
        for (time, path) in events {
            self.time.push(time);
            self.path.push(path);
        }
        let count = self.count();
        self.process.fill_up(process, count);
        self.op.fill_up(op, count);
        self.flags.fill_up(FileFlags::empty(), count);
        self.to.fill_up(StrId::EMPTY, count);
    }

    /// Spares the columns being copied as they grow, which in WebAssembly is most of their cost.
    pub(crate) fn reserve(&mut self, count: usize) {
        self.time.reserve(count);
        self.process.reserve(count);
        self.op.reserve(count);
        self.flags.reserve(count);
        self.path.reserve(count);
        self.to.reserve(count);
    }

    pub fn count(&self) -> usize {
        self.time.len()
    }

    #[inline(always)]
    pub fn get(&self, id: FileEventId) -> FileEvent {
        FileEvent {
            time: self.time[id],
            process: self.process[id],
            op: self.op[id],
            flags: self.flags[id],
            path: self.path[id],
            to: self.to[id],
        }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = FileEvent> + ExactSizeIterator {
        self.time.ids().map(|id| self.get(id))
    }

    /// Keeps the order of events that have the same time.
    pub(crate) fn sort_by_time(&mut self) {
        fn permute<T: Copy>(column: &mut Column<FileEventId, T>, order: &[FileEventId]) {
            *column = order.iter().map(|&id| column[id]).collect();
        }
        if self.time.is_sorted() {
            return;
        }
        let order = self.order_in_time();
        permute(&mut self.time, &order);
        permute(&mut self.process, &order);
        permute(&mut self.op, &order);
        permute(&mut self.flags, &order);
        permute(&mut self.path, &order);
        permute(&mut self.to, &order);
    }

    /// Deals the events into short spans of time, which leaves little to sort in each.
    fn order_in_time(&self) -> Vec<FileEventId> {
        const EVENTS_IN_SPAN: usize = 4;
        let last = self.time.iter().copied().max().unwrap_or(0);
        let shift = (last / (self.count() / EVENTS_IN_SPAN + 1) as u64).max(1).ilog2() + 1;
        let span_of = |time: Nanos| SpanId(time.unbounded_shr(shift) as u32);
        let pairs = self.time.ids().map(|id| (span_of(self.time[id]), id));
        let mut spans = Groups::new(span_of(last).index() + 1, pairs);
        spans.sort_each_by_key(|&id| self.time[id]);
        spans.into_all()
    }
}

/// Stands for a read of a file that the build did not make. What `/proc` holds is no input.
pub fn read_digest(path: &[u8]) -> u64 {
    if path.starts_with(b"/proc/") {
        0
    } else {
        foldhash::quality::FixedState::default().hash_one(path)
    }
}
