//! Reads what `/proc` says of a thread. Each read fails once the thread has gone.

use memchr::memmem;
use nix::unistd::Pid;
use rustix::fs::{AtFlags, CWD, FileType, Statx, StatxFlags};
use rustix::process::{PidfdFlags, PidfdGetfdFlags, pidfd_getfd, pidfd_open};
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::string::FromUtf8Error;

pub fn path(tid: Pid, entry: impl Display) -> PathBuf {
    format!("/proc/{tid}/{entry}").into()
}

pub fn link(tid: Pid, entry: impl Display) -> nix::Result<Vec<u8>> {
    Ok(nix::fcntl::readlink(&path(tid, entry))?.into_vec())
}

/// A file's device and inode.
pub fn identity(path: impl AsRef<Path>) -> Option<(u64, u64)> {
    fs::metadata(path).ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

/// Of the file behind a link such as `exe` or `fd/1`, from what the kernel has cached. Its file
/// system is not asked, since the server of that may be a thread that waits for us.
pub fn cached_status(tid: Pid, entry: impl Display) -> Option<Statx> {
    rustix::fs::statx(CWD, path(tid, entry), AtFlags::STATX_DONT_SYNC, StatxFlags::BASIC_STATS).ok()
}

/// The first use of an entry is several times slower than the next, since the kernel has to make it.
pub fn look_up_ahead(tid: Pid, entry: &str) {
    let _ = path(tid, entry).symlink_metadata();
}

pub fn file_type(status: &Statx) -> FileType {
    FileType::from_raw_mode(status.stx_mode.into())
}

/// What each of a process's descriptors leads to.
pub fn open_files(pid: Pid) -> Vec<Vec<u8>> {
    let descriptors = numbers_in(&path(pid, "fd"));
    descriptors.into_iter().filter_map(|it| link(pid, format_args!("fd/{it}")).ok()).collect()
}

pub fn numbers_in(folder: &Path) -> Vec<Pid> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok().map(Pid::from_raw))
        .collect()
}

/// Readable even when the process's memory is not.
pub fn command_line(pid: Pid) -> Vec<Vec<u8>> {
    let line = fs::read(path(pid, "cmdline")).unwrap_or_default();
    let words = line.strip_suffix(b"\0").map(|line| line.split(|&byte| byte == 0));
    words.into_iter().flatten().map(<[u8]>::to_vec).collect()
}

/// Our own descriptor for one of a process's. It needs Linux 5.6.
pub fn borrow_descriptor(pid: Pid, descriptor: i32) -> Option<OwnedFd> {
    let process = pidfd_open(rustix::process::Pid::from_raw(pid.as_raw())?, PidfdFlags::empty());
    pidfd_getfd(process.ok()?, descriptor, PidfdGetfdFlags::empty()).ok()
}

/// A short text file, most often of `Name: value` lines.
pub struct Text(String);

impl Text {
    pub fn read(tid: Pid, entry: impl Display) -> io::Result<Self> {
        Self::read_open(&File::open(path(tid, entry))?)
    }

    pub fn read_open(mut file: &File) -> io::Result<Self> {
        // One read gives all that fits, and each call counts while a process waits for us.
        let mut bytes = vec![0; 4096];
        let length = file.read(&mut bytes)?;
        if length == bytes.len() {
            file.read_to_end(&mut bytes)?;
        } else {
            bytes.truncate(length);
        }
        let lossy = |error: FromUtf8Error| String::from_utf8_lossy(error.as_bytes()).into_owned();
        Ok(Self(String::from_utf8(bytes).unwrap_or_else(lossy)))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Of `stat`, as proc(5) numbers them, from the third on.
    pub fn field<T: FromStr>(&self, number: usize) -> Option<T> {
        let after_name = self.0.rsplit_once(')')?.1;
        after_name.split_ascii_whitespace().nth(number - 3)?.parse().ok()
    }

    pub fn line(&self, name: &str) -> Option<&str> {
        let starts_line = |at: &usize| *at == 0 || self.0.as_bytes()[at - 1] == b'\n';
        let mut starts = memmem::find_iter(self.0.as_bytes(), name).filter(starts_line);
        starts.find_map(|at| self.0[at + name.len()..].strip_prefix(':')?.lines().next())
    }

    /// The first word after `name`.
    pub fn number<T: FromStr>(&self, name: &str) -> Option<T> {
        self.line(name)?.split_whitespace().next()?.parse().ok()
    }

    /// A set of signals or capabilities.
    pub fn bits(&self, name: &str) -> Option<u64> {
        u64::from_str_radix(self.line(name)?.trim(), 16).ok()
    }
}

/// Gives a helper process its own name and command line, out of the way of `pkill buildprof`.
pub fn retitle(title: &std::ffi::CStr) -> Option<()> {
    const ARG_START: usize = 48;
    nix::sys::prctl::set_name(title).ok()?;
    let stat = Text::read(Pid::this(), "stat").ok()?;
    let (start, end): (u64, u64) = (stat.field(ARG_START)?, stat.field(ARG_START + 1)?);
    let mut line = title.to_bytes().to_vec();
    line.resize(end.checked_sub(start + 1)? as usize, 0);
    File::options().write(true).open("/proc/self/mem").ok()?.write_all_at(&line, start).ok()
}
