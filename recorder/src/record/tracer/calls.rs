//! The effect of a call that has succeeded. `EFAULT` stands for any argument that we cannot read.

use super::journal::FileCall;
use super::paths::{Name, as_path};
use crate::record::arch::Call;
use crate::record::memory;
use crate::record::procfs;
use buildprof_proto::{FileFlags, FileOp};
use nix::errno::Errno;
use nix::unistd::Pid;
use rustix::fs::FileType;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::os::unix::ffi::OsStringExt;

/// For a rename, link, symlink or unlink.
pub fn changed(tid: Pid, process: u32, call: Call, args: [u64; 6]) -> nix::Result<FileCall> {
    let text = |index: usize| memory::read_path(tid, args[index]).ok_or(Errno::EFAULT);
    let plain = |index| text(index).map(Name::in_cwd);
    let at = |index: usize| text(index + 1).map(|text| Name { folder: args[index] as i32, text });
    let has_flag = |flag: u32| args[4] as u32 & flag != 0;
    let (op, from, to) = match call {
        Call::Rename => (FileOp::Rename, plain(0)?, Some(plain(1)?)),
        Call::RenameAt | Call::RenameAt2 => (FileOp::Rename, at(0)?, Some(at(2)?)),
        Call::Link => (FileOp::Link, plain(0)?, Some(plain(1)?)),
        Call::LinkAt => (FileOp::Link, at(0)?, Some(at(2)?)),
        Call::Symlink | Call::SymlinkAt => {
            let link = if call == Call::Symlink { plain(1)? } else { at(1)? };
            (FileOp::Symlink, beside(&link, &text(0)?), Some(link))
        }
        Call::Unlink => (FileOp::Unlink, plain(0)?, None),
        Call::UnlinkAt => (FileOp::Unlink, at(0)?, None),
        _ => return Err(Errno::ENOSYS),
    };
    let follows_link = call == Call::LinkAt && has_flag(libc::AT_SYMLINK_FOLLOW as u32);
    let path = if follows_link { from.resolve_fully(tid)? } else { from.resolve(tid)? };
    let mut flags = FileFlags::empty();
    flags.set(FileFlags::EXCHANGE, call == Call::RenameAt2 && has_flag(libc::RENAME_EXCHANGE));
    let to = to.map(|to| to.resolve(tid)).transpose()?;
    Ok(FileCall { flags, to, ..FileCall::plain(process, op, path) })
}

/// What a symbolic link's target means.
fn beside(link: &Name, target: &[u8]) -> Name {
    let path = as_path(&link.text).with_file_name(as_path(target));
    Name { folder: link.folder, text: path.into_os_string().into_vec() }
}

pub fn open_flags(tid: Pid, call: Call, args: [u64; 6]) -> nix::Result<i32> {
    Ok(match call {
        Call::Open => args[1] as i32,
        Call::Creat => libc::O_WRONLY | libc::O_CREAT | libc::O_TRUNC,
        Call::OpenAt2 => {
            u64::from_ne_bytes(memory::read_exact(tid, args[2]).ok_or(Errno::EFAULT)?) as i32
        }
        _ => args[2] as i32,
    })
}

/// The path comes from the new descriptor, and no file system is asked.
pub fn opened(tid: Pid, process: u32, descriptor: u64, open_flags: i32) -> nix::Result<FileCall> {
    let entry = format!("fd/{descriptor}");
    let path = procfs::link(tid, &entry)?;
    if open_flags & libc::O_ACCMODE == libc::O_RDONLY {
        return Ok(FileCall::plain(process, FileOp::Read, path));
    }
    let mut flags = FileFlags::empty();
    for (bit, flag) in [
        (libc::O_RDWR, FileFlags::READ_WRITE),
        (libc::O_CREAT, FileFlags::CREATE),
        (libc::O_EXCL, FileFlags::EXCLUSIVE),
        (libc::O_TRUNC, FileFlags::TRUNCATE),
        (libc::O_APPEND, FileFlags::APPEND),
        (libc::O_TMPFILE, FileFlags::CREATE | FileFlags::EXCLUSIVE),
    ] {
        if open_flags & bit == bit {
            flags |= flag;
        }
    }
    let kind = procfs::cached_status(tid, &entry).as_ref().map(procfs::file_type);
    flags.set(FileFlags::SPECIAL, kind.is_some_and(|kind| kind != FileType::RegularFile));
    Ok(FileCall { flags, ..FileCall::plain(process, FileOp::Write, path) })
}

pub fn socket_address(tid: Pid, address: u64, length: u64) -> Option<Vec<u8>> {
    let length = (length as u32 as usize).min(size_of::<libc::sockaddr_storage>());
    let bytes = memory::read(tid, address, length)?;
    let (family, rest) = bytes.split_first_chunk()?;
    let with_port = |host: std::net::IpAddr| {
        let port = u16::from_be_bytes(*rest.first_chunk()?);
        Some(SocketAddr::new(host, port).to_string().into_bytes())
    };
    match i32::from(u16::from_ne_bytes(*family)) {
        libc::AF_INET => with_port(Ipv4Addr::from(*rest.get(2..)?.first_chunk::<4>()?).into()),
        libc::AF_INET6 => with_port(Ipv6Addr::from(*rest.get(6..)?.first_chunk::<16>()?).into()),
        libc::AF_UNIX => {
            let mut pieces = rest.split(|&byte| byte == 0);
            Some(match pieces.next()? {
                [] => [b"unix:@", pieces.next()?].concat(),
                path => [b"unix:".to_vec(), Name::in_cwd(path).resolve(tid).ok()?].concat(),
            })
        }
        _ => None,
    }
}
