//! File events in bulk, which are most of a recording.

use crate::interning::{Dictionary, Table};
use crate::{FileEvent, FileFlags, FileOp, Record};

/// A small number that always stands for the same path within one reading.
pub type PathKey = usize;

#[allow(clippy::large_enum_variant, reason = "each is visited at once, and never stored")]
pub enum Piece<'a> {
    /// With its time in nanoseconds.
    One(u64, Record<'a>),
    Run(Run<'a>),
}

/// File events that follow each other, and differ in nothing but their time and path.
pub struct Run<'a> {
    pub process: u32,
    pub op: FileOp,
    /// Each one's time, and its path's id in `strings`.
    pub(crate) events: &'a [(u64, usize)],
    pub(crate) strings: &'a Dictionary,
    pub(crate) first_key: PathKey,
}

impl<'a> Run<'a> {
    #[inline(always)]
    pub fn events(&self) -> impl Iterator<Item = (u64, PathKey)> {
        self.events.iter().map(|&(time_ns, id)| (time_ns, self.first_key + id))
    }

    #[inline(always)]
    pub fn path(&self, key: PathKey) -> &'a [u8] {
        let id = key.checked_sub(self.first_key).map(|id| id as u64);
        self.strings.get(Table::Values, id).unwrap_or_default()
    }

    #[inline(always)]
    pub fn record(&self, key: PathKey) -> Record<'a> {
        let (process, op, path) = (self.process, self.op, self.path(key));
        Record::File(FileEvent { process, op, flags: FileFlags::empty(), path, to: None })
    }
}

impl<'a> Piece<'a> {
    pub(crate) fn visit_each<E>(
        self,
        mut visit: impl FnMut(u64, Record<'a>, Option<PathKey>) -> Result<(), E>,
    ) -> Result<(), E> {
        let run = match self {
            Self::One(time_ns, record) => return visit(time_ns, record, None),
            Self::Run(run) => run,
        };
        for (time_ns, key) in run.events() {
            visit(time_ns, run.record(key), Some(key))?;
        }
        Ok(())
    }
}
