//! What a file is just before a call changes it. This alone cannot wait until the call has run.

use super::look::{Found, Looker};
use crate::record::arch::Call;
use crate::record::memory;
use crate::record::tracer::calls;
use crate::record::tracer::paths::Name;
use buildprof_analyzer::tools::is_source_text;
use buildprof_proto::Stamp;
use nix::unistd::Pid;
use rustix::fs::AtFlags;

/// Hashing so much takes about as long as a few stops.
const LARGEST_DIGESTED_BYTES: u64 = 256 << 10;

/// For the call's first name and its second, without their paths.
pub type Before = [Option<Stamp>; 2];

pub fn of_call(looker: Looker, tid: Pid, call: Call, args: [u64; 6]) -> Before {
    let look = |folder: Option<usize>, text: usize, flags| {
        let folder = folder.map_or(libc::AT_FDCWD, |index| args[index] as i32);
        of_name(looker, tid, &Name { folder, text: memory::read_path(tid, args[text])? }, flags)
    };
    let itself = AtFlags::SYMLINK_NOFOLLOW;
    match call {
        Call::Open | Call::Creat if may_replace(tid, call, args) => {
            [look(None, 0, AtFlags::empty()), None]
        }
        Call::OpenAt | Call::OpenAt2 if may_replace(tid, call, args) => {
            [look(Some(0), 1, AtFlags::empty()), None]
        }
        Call::Unlink => [look(None, 0, itself), None],
        Call::UnlinkAt => [look(Some(0), 1, itself), None],
        Call::Rename => [look(None, 0, itself), look(None, 1, itself)],
        Call::RenameAt | Call::RenameAt2 => [look(Some(0), 1, itself), look(Some(2), 3, itself)],
        _ => [None, None],
    }
}

fn may_replace(tid: Pid, call: Call, args: [u64; 6]) -> bool {
    calls::open_flags(tid, call, args).is_ok_and(|flags| {
        flags & libc::O_ACCMODE != libc::O_RDONLY && flags & (libc::O_EXCL | libc::O_DIRECTORY) == 0
    })
}

fn of_name(looker: Looker, tid: Pid, name: &Name, flags: AtFlags) -> Option<Stamp> {
    if name.text == b"/dev/null" {
        return None;
    }
    let path = name.reach(tid);
    let mut stamp = match looker.look(&path, flags) {
        Found::Stamp(stamp) => stamp,
        // Build tools go by the time of what it points to.
        Found::Link => return looker.stamp(&path),
        Found::Other => return None,
    };
    let may_be_generated = !stamp.is_new
        && stamp.size <= LARGEST_DIGESTED_BYTES
        && is_source_text(&String::from_utf8_lossy(&name.text));
    if may_be_generated {
        stamp.digest = looker.digest(&path, &stamp);
    }
    Some(stamp)
}
