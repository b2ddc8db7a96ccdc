//! Loads a large recording in little memory, for the summary that follows a build.
//!
//! Most file events are reads of sources and system headers. They make no edge, so they can go.

use super::{ImportError, limits, recording, settle};
use crate::model::{Build, FileOp, Meta};
use buildprof_proto::Record;
use foldhash::HashSet;
use foldhash::quality::FixedState;
use std::hash::BuildHasher;

/// A smaller file fits in a few tens of megabytes with all its events.
const LEAN_FROM_BYTES: usize = 2 << 20;

/// As [`super::load`], but a large recording loses its reads of files that the build did not make.
pub fn load_lean(bytes: &[u8]) -> Result<Build, ImportError> {
    if bytes.len() < LEAN_FROM_BYTES || !buildprof_proto::is_recording(bytes) {
        return super::load(bytes);
    }
    let meta = Meta { format: recording::IMPORTER.format, complete: true, ..Meta::default() };
    let (mut build, mut made) = (Build { meta, ..Build::default() }, Made::default());
    recording::read_where(bytes, &mut build, |record| made.concerns(record))?;
    settle(&mut build);
    limits::check_whole(&build)?;
    Ok(build)
}

/// Hashes of paths. The recorder logs a write or rename before any read that could depend on it.
#[derive(Default)]
struct Made {
    files: HashSet<u64>,
    /// Any of these may be a folder.
    renamed_to: HashSet<u64>,
}

impl Made {
    fn concerns(&mut self, record: &Record) -> bool {
        let Record::File(event) = record else { return true };
        let hash = |path: &[u8]| FixedState::default().hash_one(path);
        let path = event.to.unwrap_or(event.path);
        match event.op {
            // Reading this tells a shell's background commands from its pipelines.
            FileOp::Read if path == b"/dev/null" => {}
            FileOp::Read | FileOp::Exec => {
                let mut folders = memchr::memchr_iter(b'/', path).map(|slash| &path[..slash]);
                return self.files.contains(&hash(path))
                    || !self.renamed_to.is_empty()
                        && folders.any(|folder| self.renamed_to.contains(&hash(folder)));
            }
            op => {
                self.files.insert(hash(path));
                self.renamed_to.extend((op == FileOp::Rename).then(|| hash(path)));
            }
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::FileFlags;
    use buildprof_proto::FileEvent;

    #[test]
    fn only_reads_that_can_make_no_edge_are_dropped() {
        let mut made = Made::default();
        let mut keeps = |op, path: &str, to: Option<&str>| {
            let (path, to) = (path.as_bytes(), to.map(str::as_bytes));
            let event = FileEvent { process: 0, op, flags: FileFlags::empty(), path, to };
            made.concerns(&Record::File(event))
        };
        assert!(keeps(FileOp::Write, "/t/a", None) && keeps(FileOp::Rename, "/t", Some("/out")));
        assert!(keeps(FileOp::Read, "/t/a", None) && keeps(FileOp::Exec, "/out/a", None));
        assert!(!keeps(FileOp::Read, "/usr/include/stdio.h", None));
        assert!(!keeps(FileOp::Read, "/output", None));
    }
}
