//! One look at a file.

use crate::record::key::Key;
use buildprof_proto::Stamp;
use rustix::fs::{AtFlags, CWD, FileType, Mode, OFlags, StatxFlags, StatxTimestamp};
use rustix::io::Errno;
use std::fs::File;
use std::io::Read;
use std::path::Path;

const LARGEST_DIGESTED_BYTES: u64 = 1 << 20;

pub enum Found {
    /// Without its path. It has no time if there is no such file.
    Stamp(Stamp),
    Link,
    /// A device, or what we may not look at.
    Other,
}

#[derive(Clone, Copy)]
pub struct Looker {
    pub key: Option<Key>,
    pub start_unix_ns: u64,
}

impl Looker {
    pub fn look(self, path: &Path, flags: AtFlags) -> Found {
        let wanted = StatxFlags::TYPE | StatxFlags::SIZE | StatxFlags::MTIME | StatxFlags::BTIME;
        let file = match rustix::fs::statx(CWD, path, flags | AtFlags::NO_AUTOMOUNT, wanted) {
            Ok(file) => file,
            Err(Errno::NOENT | Errno::NOTDIR) => return Found::Stamp(Stamp::default()),
            Err(_) => return Found::Other,
        };
        let is_folder = match FileType::from_raw_mode(file.stx_mode.into()) {
            FileType::RegularFile => false,
            FileType::Directory => true,
            FileType::Symlink => return Found::Link,
            _ => return Found::Other,
        };
        Found::Stamp(Stamp {
            modified_unix_ns: Some(unix_ns(file.stx_mtime)),
            size: file.stx_size,
            is_folder,
            is_new: unix_ns(file.stx_btime) >= self.start_unix_ns as i64,
            ..Stamp::default()
        })
    }

    /// Through any links.
    pub fn stamp(self, path: &Path) -> Option<Stamp> {
        match self.look(path, AtFlags::empty()) {
            Found::Stamp(stamp) => Some(stamp),
            Found::Link | Found::Other => None,
        }
    }

    pub fn digest(self, path: &Path, stamp: &Stamp) -> Option<u64> {
        let is_small_file = stamp.modified_unix_ns.is_some()
            && !stamp.is_folder
            && stamp.size <= LARGEST_DIGESTED_BYTES;
        let key = self.key.filter(|_| is_small_file)?;
        let content = read_at_most(path, stamp.size + 1)?;
        (content.len() as u64 == stamp.size).then(|| key.digest(&content))
    }
}

/// It never waits, even if a pipe has taken the file's place.
pub fn read_at_most(path: &Path, bytes: u64) -> Option<Vec<u8>> {
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC | OFlags::NOCTTY;
    let file = File::from(rustix::fs::open(path, flags, Mode::empty()).ok()?);
    let size = file.metadata().ok().filter(|it| it.is_file())?.len();
    let mut content = Vec::with_capacity(size.min(bytes) as usize + 1);
    file.take(bytes).read_to_end(&mut content).ok()?;
    Some(content)
}

fn unix_ns(time: StatxTimestamp) -> i64 {
    time.tv_sec.saturating_mul(1_000_000_000).saturating_add(time.tv_nsec.into())
}
