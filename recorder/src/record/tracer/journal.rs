//! Hands records to the scribe in batches, so that stopped threads never wait for compression.

use super::stamps::{BuildScript, before::Before};
use super::tasks::Process;
use crate::record::clock::Clock;
use buildprof_proto::{Cost, FileFlags, FileOp, Notice, NoticeKind, Phase, Record};
use nix::unistd::Pid;
use std::mem;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, SyncSender, sync_channel};

/// Together these bound our memory. If the scribe falls that far behind, the build waits for it.
const BATCH_BYTES: usize = 256 << 10;
const BATCHES_IN_FLIGHT: usize = 64;

pub type Entries = Receiver<Vec<Entry>>;

pub enum Entry {
    Record(u64, Record<'static>),
    File(u64, FileCall),
    /// A process's read of a path that many read.
    SystemRead(u64, u32, Arc<[u8]>),
    /// Bytes drained from a process's ring.
    Reads(u32, Vec<u8>),
    /// A phase, whose name and detail are held beside it.
    Phase(u64, Phase<'static>, [Vec<u8>; 2]),
    /// Asks for a sample of these processes: their ids, pids and starts.
    Sample(Vec<(u32, Pid, u64)>),
    BuildScript(BuildScript),
    Fault(String),
    /// Asks that all so far be made readable, with a last sample. The sender is dropped once it is.
    Flush(Vec<(u32, Pid, u64)>, Sender<()>),
    /// The build ended at this time, and all of it was seen.
    Whole(u64, Cost),
}

pub struct FileCall {
    pub process: u32,
    pub op: FileOp,
    pub flags: FileFlags,
    pub path: Vec<u8>,
    pub to: Option<Vec<u8>>,
    pub before: Option<Box<Before>>,
}

impl FileCall {
    pub fn plain(process: u32, op: FileOp, path: Vec<u8>) -> Self {
        Self { process, op, flags: FileFlags::empty(), path, to: None, before: None }
    }
}

pub struct Journal {
    pub clock: Clock,
    sender: SyncSender<Vec<Entry>>,
    batch: Vec<Entry>,
    batch_bytes: usize,
    closed: bool,
}

impl Journal {
    pub fn new(clock: Clock) -> (Self, Entries) {
        let (sender, entries) = sync_channel(BATCHES_IN_FLIGHT);
        (Self { clock, sender, batch: Vec::new(), batch_bytes: 0, closed: false }, entries)
    }

    /// A journal for another thread. The scribe finishes once all are dropped.
    pub fn sibling(&self) -> Self {
        Self { sender: self.sender.clone(), batch: Vec::new(), batch_bytes: 0, ..*self }
    }

    pub fn push(&mut self, entry: Entry) {
        self.batch_bytes += size_of::<Entry>() + heap_bytes(&entry);
        self.batch.push(entry);
        if self.batch_bytes >= BATCH_BYTES {
            self.send();
        }
    }

    pub fn send(&mut self) {
        self.batch_bytes = 0;
        let next = Vec::with_capacity(self.batch.len());
        self.closed |= self.sender.send(mem::replace(&mut self.batch, next)).is_err();
    }

    /// Whether the scribe has given up.
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    pub fn record(&mut self, time_ns: u64, record: Record<'static>) {
        self.push(Entry::Record(time_ns, record));
    }

    pub fn drain(&mut self, process: &mut Process) {
        let reads = process.image.lease.as_mut().map(|lease| lease.drain());
        if let Some(reads) = reads.filter(|reads| !reads.is_empty()) {
            self.push(Entry::Reads(process.id, reads));
        }
    }

    pub fn notice(&mut self, process: &mut Process, kind: NoticeKind, detail: &str) {
        if !process.noticed.contains(&kind) {
            process.noticed.push(kind);
            self.record(self.clock.now_ns(), notice(kind, Some(process.id), detail));
        }
    }

    pub fn build_notice(&mut self, kind: NoticeKind, detail: &str) {
        self.record(self.clock.now_ns(), notice(kind, None, detail));
    }
}

pub fn notice(kind: NoticeKind, process: Option<u32>, detail: &str) -> Record<'static> {
    Record::Notice(Notice { kind: kind.into(), process, detail: detail.to_owned() })
}

fn heap_bytes(entry: &Entry) -> usize {
    match entry {
        Entry::Record(_, Record::Exec(exec)) => {
            let response_files = exec.response_files.iter().map(|file| &file.content);
            exec.argv.iter().chain(response_files).map(|text| text.len() + size_of_val(text)).sum()
        }
        Entry::Record(_, Record::Rules(part)) => {
            let names = part.names.iter().map(|name| name.len() + size_of_val(name));
            let rules = part.rules.iter().map(|it| size_of_val(it) + size_of_val(&it.inputs[..]));
            names.chain(rules).sum()
        }
        Entry::File(_, call) => call.path.len() + call.to.as_ref().map_or(0, Vec::len),
        Entry::Reads(_, bytes) => bytes.len(),
        Entry::Phase(_, _, [name, detail]) => name.len() + detail.len(),
        Entry::Sample(live) | Entry::Flush(live, _) => size_of_val(live.as_slice()),
        Entry::Record(..) | Entry::SystemRead(..) | Entry::BuildScript(_) => 0,
        Entry::Fault(_) | Entry::Whole(..) => 0,
    }
}
