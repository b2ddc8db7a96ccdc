//! What we know of each executable, found once from its ELF file.

use super::order::MakeSymbols;
use super::paths::{as_path, file_name};
use super::search::holds_each;
use crate::record::arch::LOADER;
use crate::record::clock::unix_ns;
use crate::record::fast_path::Payoff;
use crate::record::{memory, procfs};
use foldhash::HashMap;
use nix::unistd::Pid;
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader};
use object::{Endianness, ReadCache, elf};
use rustix::fs::{AtFlags, CWD, StatVfsMountFlags, Statx, StatxFlags, StatxTimestamp};
use std::fs::File;
use std::path::Path;
use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock};

/// Builds that link and run test programs never stop making new ones.
const MAX_REMEMBERED: usize = 4096;
/// The first glibc with `dlsym` in libc and `open` nowhere else, as its loader names it.
const GLIBC_NEEDED: &[u8] = b"GLIBC_2.34\0";
const LEAK_CHECKERS: [&[u8]; 4] = [b"__asan_init", b"__lsan_init", b"libasan.so", b"liblsan.so"];

#[derive(Default)]
pub struct Program {
    /// Dynamically linked against a glibc that our library can rely on.
    pub uses_glibc: bool,
    /// Its loader must open libc before any of its own code runs.
    pub starts_with_an_open: bool,
    /// A sanitizer's runtime must come first among the libraries.
    pub is_sanitized: bool,
    pub checks_leaks: bool,
    /// The file capabilities that it asks for.
    pub capabilities: u64,
    /// On such a mount it would get neither those nor a setuid identity, even without us.
    pub is_on_nosuid_mount: bool,
    /// If it is a GNU make that exports its variables.
    pub make: Option<MakeSymbols>,
    /// What a compiler or linker says to `--version`.
    pub version: OnceLock<String>,
}

/// One content of one file. An inode is reused, and any program can set a modification time.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileVersion([u64; 6]);

#[derive(Default)]
pub struct Programs {
    known: HashMap<FileVersion, (Arc<Program>, Rc<Payoff>)>,
    pub loaders: Arc<Loaders>,
}

/// Whether each is a recent glibc's.
#[derive(Default)]
pub struct Loaders(Mutex<HashMap<FileVersion, bool>>);

impl FileVersion {
    /// Nothing for a file so new that its next change could get the same time stamp.
    pub fn of(file: &Statx) -> Option<Self> {
        const LONGEST_KERNEL_TICK_NS: u64 = 20_000_000;
        const COARSEST_FILE_SYSTEM_NS: u64 = 2_000_000_000;
        let as_ns = |time: StatxTimestamp| {
            (time.tv_sec as u64).wrapping_mul(1_000_000_000).wrapping_add(time.tv_nsec.into())
        };
        let (modified_ns, changed_ns) = (as_ns(file.stx_mtime), as_ns(file.stx_ctime));
        let is_coarse = file.stx_ctime.tv_nsec == 0;
        let step_ns = if is_coarse { COARSEST_FILE_SYSTEM_NS } else { LONGEST_KERNEL_TICK_NS };
        let (major, minor) = (file.stx_dev_major.into(), file.stx_dev_minor.into());
        let version = Self([major, minor, file.stx_ino, file.stx_size, modified_ns, changed_ns]);
        (unix_ns().abs_diff(changed_ns) > step_ns).then_some(version)
    }
}

impl Programs {
    pub fn recall(&self, version: Option<FileVersion>) -> Option<Arc<Program>> {
        Some(self.known.get(&version?)?.0.clone())
    }

    pub fn may_repay_library(&self, version: Option<FileVersion>) -> bool {
        let known = version.and_then(|version| self.known.get(&version));
        known.is_none_or(|(_, payoff)| payoff.is_likely())
    }

    /// Returns what its earlier runs have shown.
    pub fn remember(&mut self, version: Option<FileVersion>, program: &Arc<Program>) -> Rc<Payoff> {
        let Some(version) = version else { return Rc::default() };
        if self.known.len() >= MAX_REMEMBERED {
            self.known.clear();
        }
        self.known.entry(version).or_insert_with(|| (program.clone(), Rc::default())).1.clone()
    }
}

impl Program {
    pub fn running_in(tid: Pid, loaders: &Loaders) -> Self {
        let exe = procfs::path(tid, "exe");
        let is_nosuid =
            |mount: rustix::fs::StatVfs| mount.f_flag.contains(StatVfsMountFlags::NOSUID);
        Self {
            capabilities: file_capabilities(&exe).unwrap_or(0),
            is_on_nosuid_mount: rustix::fs::statvfs(&exe).is_ok_and(is_nosuid),
            ..Self::from_elf(tid, &exe, loaders).unwrap_or_default()
        }
    }

    fn from_elf(tid: Pid, exe: &Path, loaders: &Loaders) -> Option<Self> {
        let file = File::open(exe).ok()?;
        let cache = &ReadCache::new(&file);
        let header = elf::FileHeader64::<Endianness>::parse(cache).ok()?;
        let endian = header.endian().ok()?;
        let segments = header.program_headers(endian, cache).ok()?;
        let loader = segments.iter().find_map(|segment| segment.interpreter(endian, cache).ok()?);
        let uses_glibc = loader.is_some_and(|loader| loaders.is_recent_glibc(tid, loader));

        let sections = header.sections(endian, cache).ok()?;
        let section = |name: &[u8]| {
            let (start, length) = sections.section_by_name(endian, name)?.1.file_range(endian)?;
            Some(start..start.checked_add(length)?)
        };
        let symbols = section(b".dynstr")?;
        let words: [&[u8]; _] =
            [b"san_init\0", b"san.so", b"shell_function_pid\0", b"\0libc.so.6\0"];
        let [calls_runtime, loads_runtime, is_make, loads_libc] =
            holds_each(&file, symbols.clone(), words);
        let has_runtime = calls_runtime || loads_runtime;
        // A runtime that is linked in may export nothing, but has to start before all else.
        let constants = section(b".preinit_array").and_then(|_| section(b".rodata"));
        let [is_linked_in, has_leak_options] =
            holds_each(&file, constants.unwrap_or_default(), [b"SAN_OPTIONS", b"LSAN_OPTIONS"]);
        Some(Self {
            uses_glibc,
            make: is_make.then(|| MakeSymbols::find(header, &sections, cache)).flatten(),
            starts_with_an_open: uses_glibc && loads_libc,
            is_sanitized: is_linked_in || has_runtime,
            checks_leaks: has_leak_options
                || has_runtime && holds_each(&file, symbols, LEAK_CHECKERS).contains(&true),
            ..Self::default()
        })
    }
}

impl Loaders {
    fn is_recent_glibc(&self, tid: Pid, loader: &[u8]) -> bool {
        if file_name(loader) != LOADER.as_bytes() {
            return false;
        }
        let path = procfs::path(tid, format_args!("root{}", as_path(loader).display()));
        let status = rustix::fs::statx(CWD, &path, AtFlags::empty(), StatxFlags::BASIC_STATS);
        let version = status.ok().as_ref().and_then(FileVersion::of);
        if let Some(known) = version.and_then(|version| self.0.lock().ok()?.get(&version).copied())
        {
            return known;
        }
        let size = status.map_or(0, |status| status.stx_size);
        let is_recent = File::open(&path)
            .is_ok_and(|file| holds_each(&file, 0..size, [GLIBC_NEEDED]) == [true]);
        if let (Some(version), Ok(mut known)) = (version, self.0.lock()) {
            known.insert(version, is_recent);
        }
        is_recent
    }
}

/// The permitted set of `struct vfs_cap_data`, whose halves are its second and fourth words.
fn file_capabilities(exe: &Path) -> Option<u64> {
    let mut attribute = [0; 24];
    rustix::fs::getxattr(exe, "security.capability", &mut attribute).ok()?;
    let words = Vec::from_iter(memory::words_in(&attribute, 4));
    Some(words[1] | words[3] << 32)
}
