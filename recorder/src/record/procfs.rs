//! Reads what `/proc` says of a thread. Each read fails once the thread has gone.

use nix::unistd::Pid;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::str::FromStr;

pub fn path(tid: Pid, entry: impl Display) -> PathBuf {
    format!("/proc/{tid}/{entry}").into()
}

pub fn link(tid: Pid, entry: impl Display) -> io::Result<Vec<u8>> {
    Ok(nix::fcntl::readlink(&path(tid, entry))?.into_vec())
}

/// A file's device and inode.
pub fn identity(path: impl AsRef<Path>) -> Option<(u64, u64)> {
    fs::metadata(path).ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

/// A short text file, most often of `Name: value` lines.
pub struct Text(String);

impl Text {
    pub fn read(tid: Pid, entry: impl Display) -> io::Result<Self> {
        // One read gives all of such a file, and each call counts while a process waits for us.
        let mut buffer = [0; 8192];
        let length = File::open(path(tid, entry))?.read(&mut buffer)?;
        Ok(Self(String::from_utf8_lossy(&buffer[..length]).into_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn line(&self, name: &str) -> Option<&str> {
        self.0.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))
    }

    /// The first word after `name`.
    pub fn number<T: FromStr>(&self, name: &str) -> Option<T> {
        self.line(name)?.split_whitespace().next()?.parse().ok()
    }
}

/// Gives a helper process its own name and command line, out of the way of `pkill buildprof`.
pub fn retitle(title: &std::ffi::CStr) -> Option<()> {
    const ARG_START_AFTER_NAME: usize = 45;
    nix::sys::prctl::set_name(title).ok()?;
    let stat = Text::read(Pid::this(), "stat").ok()?;
    let fields = stat.as_str().rsplit_once(')')?.1.split_whitespace();
    let mut bounds = fields.skip(ARG_START_AFTER_NAME).map(str::parse::<u64>);
    let (start, end) = (bounds.next()?.ok()?, bounds.next()?.ok()?);
    let mut line = title.to_bytes().to_vec();
    line.resize(end.checked_sub(start + 1)? as usize, 0);
    File::options().write(true).open("/proc/self/mem").ok()?.write_all_at(&line, start).ok()
}
