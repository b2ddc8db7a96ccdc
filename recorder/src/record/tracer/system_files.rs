//! Spares a read of a system file its second stop, by looking at the file ourselves.
//!
//! The loader and libc open libraries and locales without calling the preloaded library, and those
//! opens are most of what a compile still stops for.

use super::journal::FileCall;
use super::paths::{as_path, canonical};
use crate::record::memory;
use buildprof_proto::FileOp;
use foldhash::HashMap;
use nix::unistd::Pid;
use std::io::ErrorKind;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Arc;

/// Builds leave these alone, so what we find there is still so when the call runs.
const PREFIXES: &[&[u8]] = &[
    b"/lib/",
    b"/lib64/",
    b"/usr/lib/",
    b"/usr/lib64/",
    b"/usr/libexec/",
    b"/usr/bin/",
    b"/usr/include/",
    b"/usr/share/",
    // Links in the others lead through here, so a change to it must count as one to them.
    b"/etc/alternatives/",
    b"/etc/ld.so.",
    b"/etc/locale.",
];
/// With any other flag, an open could write, or fail on a readable file.
const PLAIN_FLAGS: i32 = libc::O_CLOEXEC | libc::O_NOCTTY;
/// A longer one takes the usual two stops.
const LONGEST_PATH_BYTES: usize = 192;
/// How long a change from outside the build can go unnoticed.
const MEMORY_NS: u64 = 1_000_000_000;

#[derive(Clone)]
pub enum Foreseen {
    /// It fails, or is no part of the build.
    Nothing,
    /// The path, with links resolved.
    Read(Arc<[u8]>),
}

pub struct SystemFiles {
    /// Of the fast path's library.
    library_path: Option<Vec<u8>>,
    known: HashMap<Vec<u8>, Option<Foreseen>>,
    known_since_ns: u64,
}

impl SystemFiles {
    pub fn new(library_path: Option<&str>) -> Self {
        let library_path = library_path.map(Into::into);
        Self { library_path, known: HashMap::default(), known_since_ns: 0 }
    }

    /// What an `openat` that is about to run will do, if we can tell.
    pub fn foresee(&mut self, tid: Pid, args: [u64; 6], now_ns: u64) -> Option<Foreseen> {
        let [_, path, flags, ..] = args;
        if flags as i32 & !PLAIN_FLAGS != 0 {
            return None;
        }
        let mut buffer = [0; LONGEST_PATH_BYTES];
        let path = memory::read_text(tid, path, &mut buffer)?;
        if !is_system_path(path) {
            return (self.library_path.as_deref() == Some(path)).then_some(Foreseen::Nothing);
        }
        if now_ns > self.known_since_ns + MEMORY_NS {
            self.known.clear();
            self.known_since_ns = now_ns;
        }
        if let Some(known) = self.known.get(path) {
            return known.clone();
        }
        self.known.entry(path.to_vec()).or_insert(look_at(as_path(path))).clone()
    }
}

fn look_at(path: &Path) -> Option<Foreseen> {
    const READABLE_BY_ALL: u32 = 0o444;
    let file = match path.metadata() {
        Ok(file) => file,
        Err(error) => {
            let stays_missing = error.kind() == ErrorKind::NotFound && is_in_system_folder(path);
            return stays_missing.then_some(Foreseen::Nothing);
        }
    };
    let resolved = canonical(path)?.into_os_string().into_vec();
    let is_plain =
        (file.is_file() || file.is_dir()) && file.mode() & READABLE_BY_ALL == READABLE_BY_ALL;
    (is_plain && is_system_path(&resolved)).then_some(Foreseen::Read(resolved.into()))
}

/// By way of `..` or a link, a missing file may be one that the build is about to make.
fn is_in_system_folder(missing: &Path) -> bool {
    let nearest = missing.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok());
    let Some(folder) = nearest.and_then(canonical) else { return false };
    is_system_path(folder.join("").as_os_str().as_bytes())
}

/// After such a call, as in `make install`, nothing more may be foreseen.
pub fn are_changed_by(call: &FileCall) -> bool {
    // The source of a link stays as it is.
    let from = Some(&call.path).filter(|_| !matches!(call.op, FileOp::Link | FileOp::Symlink));
    call.op != FileOp::Read && from.into_iter().chain(&call.to).any(|path| is_system_path(path))
}

fn is_system_path(path: &[u8]) -> bool {
    PREFIXES.iter().any(|prefix| path.starts_with(prefix))
}
