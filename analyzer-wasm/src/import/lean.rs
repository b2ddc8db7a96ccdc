//! Loads a large recording in little memory, for the summary that follows a build.
//!
//! Most file events are reads of sources and system headers. They make no edge, so a digest for
//! each process can stand for them, and the analysis comes out the same.

use super::{ImportError, limits, recording, settle};
use crate::model::{Build, FileOp, Meta, read_digest};
use buildprof_proto::{FileEvent, Moment, ReadError, Record, Stamp};
use foldhash::HashSet;
use foldhash::quality::FixedState;
use std::hash::BuildHasher;
use std::io::{Read, Seek};

/// A smaller file fits in a few tens of megabytes with all its events.
pub const LEAN_FROM_BYTES: u64 = 2 << 20;

/// Reads a recording twice, and leaves out its reads of files that the build did not make.
pub fn load_lean(source: &mut (impl Read + Seek)) -> Result<Build, ImportError> {
    let changed = Changed::in_recording(source)?;
    source.rewind().map_err(ReadError::from)?;
    let meta = Meta { format: recording::IMPORTER.format, complete: true, ..Meta::default() };
    let (mut build, mut digests) = (Build { meta, ..Build::default() }, Vec::<u64>::new());
    recording::read_where(source, &mut build, |record| match record {
        Record::Start(_) => {
            digests.push(0);
            true
        }
        Record::File(event) if !changed.concerns(event) => {
            if let Some(digest) = digests.get_mut(event.process as usize) {
                *digest = digest.wrapping_add(read_digest(event.path));
            }
            false
        }
        _ => true,
    })?;
    build.omitted_reads = digests.into();
    settle(&mut build);
    limits::check_whole(&build)?;
    Ok(build)
}

/// Hashes of the paths that the build changed at any time, or that changed since the last one.
#[derive(Default)]
struct Changed {
    files: HashSet<u64>,
    /// Any of these may be a folder.
    renamed_to: HashSet<u64>,
    /// A path may then stand for any other.
    has_binds: bool,
}

impl Changed {
    fn in_recording(source: &mut dyn Read) -> Result<Self, ImportError> {
        let (mut changed, mut edits) = (Self::default(), Edits::default());
        buildprof_proto::read_with_keys(source, |_, record, _| {
            match record {
                Record::Exec(exec) => changed.has_binds |= !exec.binds.is_empty(),
                Record::File(event) if !is_read(&event) => {
                    let path = hash(event.to.unwrap_or(event.path));
                    changed.files.insert(path);
                    changed.renamed_to.extend((event.op == FileOp::Rename).then_some(path));
                }
                Record::Stamps(stamps) => stamps.iter().for_each(|stamp| edits.add(stamp)),
                _ => {}
            }
            Ok::<_, ImportError>(())
        })?;
        changed.files.extend(edits.finish());
        Ok(changed)
    }

    fn concerns(&self, event: &FileEvent) -> bool {
        let path = event.path;
        // These tell a shell's background commands from its pipelines, and where a package begins.
        let is_telling = path == b"/dev/null" || path.ends_with(b"/Cargo.toml");
        if !is_read(event) || self.has_binds || is_telling {
            return true;
        }
        let mut folders = memchr::memchr_iter(b'/', path).map(|slash| &path[..slash]);
        self.files.contains(&hash(path))
            || !self.renamed_to.is_empty() && folders.any(|it| self.renamed_to.contains(&hash(it)))
    }
}

/// The files that are newer than an output which the build replaced, and so may be why it ran.
#[derive(Default)]
struct Edits {
    oldest_output: Option<i64>,
    /// Each one's time and the hash of its path.
    files: Vec<(i64, u64)>,
}

impl Edits {
    fn add(&mut self, stamp: &Stamp) {
        let Some(time) = stamp.modified_unix_ns else { return };
        if stamp.moment() == Moment::BeforeChange {
            self.oldest_output = Some(self.oldest_output.map_or(time, |oldest| oldest.min(time)));
        } else {
            self.files.push((time, hash(&stamp.path)));
        }
    }

    fn finish(self) -> impl Iterator<Item = u64> {
        let is_newer = move |time| self.oldest_output.is_some_and(|oldest| time > oldest);
        self.files.into_iter().filter(move |&(time, _)| is_newer(time)).map(|(_, path)| path)
    }
}

fn is_read(event: &FileEvent) -> bool {
    matches!(event.op, FileOp::Read | FileOp::Exec)
}

fn hash(path: &[u8]) -> u64 {
    FixedState::default().hash_one(path)
}
