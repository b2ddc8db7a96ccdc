//! The tracer's side of the fast path: which programs get the preloaded library, and their rings.

mod payoff;
pub mod records;

use super::ring_layout::{self, DATA_BYTES, RING_VARIABLE, Ring};
use super::startup::Startup;
use super::sys::shared;
use super::{budget, procfs};
use nix::sys::memfd::{MFdFlags, memfd_create};
use nix::unistd::Pid;
pub use payoff::Payoff;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::IntoRawFd;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/preload.so"));
/// Programs beyond this many at once use the backstop. Only touched pages take memory.
const RING_COUNT: usize = 512;
/// Under `ulimit -v`, untouched pages count too.
const FRUGAL_RING_COUNT: usize = 64;
/// How the kernel names our two memfds. Opening them is no part of the build.
pub const OWN_FILES: &[u8] = b"/memfd:buildprof-";
/// With these the loader prints, audits or profiles what it loads, or binds symbols differently.
const WATCHFUL_LOADER_VARIABLES: [&[u8]; 8] = [
    b"LD_AUDIT=",
    b"LD_DEBUG=",
    b"LD_DYNAMIC_WEAK=",
    b"LD_PROFILE=",
    b"LD_SHOW_AUXV=",
    b"LD_TRACE_",
    b"LD_VERBOSE=",
    b"LD_WARN=",
];

pub struct FastPath {
    library_path: String,
    library_identity: Option<(u64, u64)>,
    rings_path: String,
    rings: &'static [Ring],
    /// The last is the one most recently used, whose pages exist already.
    free: Vec<usize>,
}

/// A ring, lent to one program.
pub struct Lease {
    number: usize,
    ring: &'static Ring,
    /// Our own copy: the program can write anything to the ring.
    tail: u32,
}

impl FastPath {
    pub fn new() -> io::Result<Self> {
        if LIBRARY.is_empty() {
            return Err(io::ErrorKind::Unsupported.into());
        }
        let flags = MFdFlags::MFD_CLOEXEC | MFdFlags::MFD_ALLOW_SEALING;
        let mut library = File::from(memfd_create("buildprof-library", flags)?);
        library.write_all(LIBRARY)?;
        shared::check_executable(&library)?;
        let rings_file = File::from(memfd_create("buildprof-rings", flags)?);
        let ring_count = if budget::is_memory_limited() { FRUGAL_RING_COUNT } else { RING_COUNT };
        let rings = shared::map_rings(&rings_file, ring_count)?;
        // Never closed: a loader may still be on its way to them when the recording ends.
        let publish = |file: File| format!("/proc/{}/fd/{}", Pid::this(), file.into_raw_fd());
        let library_path = publish(library);
        Ok(Self {
            library_identity: Some(procfs::identity(&library_path).ok_or(io::ErrorKind::NotFound)?),
            library_path,
            rings_path: publish(rings_file),
            rings,
            free: (0..ring_count).rev().collect(),
        })
    }

    pub fn library_path(&self) -> &str {
        &self.library_path
    }

    /// For a process that may have another `/proc` than we have.
    pub fn is_reached_by(&self, tid: Pid) -> bool {
        let as_it_sees = procfs::path(tid, format_args!("root{}", self.library_path));
        procfs::identity(as_it_sees) == self.library_identity
    }

    /// Adds the library to a program that is about to start, unless its loader might complain.
    /// The caller has checked the program, and that the process can open the library.
    pub fn inject(&mut self, startup: &mut Startup) -> Option<Lease> {
        let is_watchful = |variable: &[u8]| {
            WATCHFUL_LOADER_VARIABLES.iter().any(|name| variable.starts_with(name))
        };
        if startup.variables().any(is_watchful) {
            return None;
        }
        let number = self.free.pop()?;
        let ring = &self.rings[number];
        for counter in [&ring.head, &ring.tail, &ring.attempts, &ring.disabled, &ring.has_children]
        {
            counter.store(0, Release);
        }
        // The loader obeys the last LD_PRELOAD. The build's own libraries stay ahead of ours.
        let theirs = startup.variables().filter_map(|v| v.strip_prefix(b"LD_PRELOAD=")).last();
        let preload = [b"LD_PRELOAD=", theirs.unwrap_or(b""), b":", self.library_path.as_bytes()];
        startup.append_variable(preload.concat());
        let setting = format!("{number}:{}", self.rings_path);
        startup.append_variable([RING_VARIABLE, setting.as_bytes()].concat());
        Some(Lease { number, ring, tail: 0 })
    }

    /// Returns how many opens the library made.
    pub fn take_back(&mut self, lease: Lease) -> u32 {
        self.free.push(lease.number);
        lease.ring.attempts.load(Relaxed)
    }
}

impl Lease {
    /// Takes what was logged since the last call, for [`records::parse`].
    pub fn drain(&mut self) -> Vec<u8> {
        let head = self.ring.head.load(Acquire) % DATA_BYTES;
        let (data, from, to) = (&self.ring.data, self.tail as usize, head as usize);
        let parts = if from <= to { [&data[from..to], &[]] } else { [&data[from..], &data[..to]] };
        let mut bytes = Vec::with_capacity(parts[0].len() + parts[1].len());
        for part in parts {
            bytes.extend(part.iter().map(|byte| byte.load(Relaxed)));
        }
        self.tail = head;
        self.ring.tail.store(head, Release);
        bytes
    }

    pub fn note_child(&self) {
        self.ring.has_children.store(1, Release);
    }

    pub fn disable(&self) {
        self.ring.disabled.store(1, Release);
    }
}
