//! What we know of each executable, found once from its ELF file.

use super::paths::{as_path, file_name};
use crate::record::arch::LOADER;
use crate::record::fast_path::Payoff;
use crate::record::procfs;
use foldhash::HashMap;
use memchr::memmem;
use nix::unistd::Pid;
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader};
use object::{Endianness, ReadCache, elf};
use std::cell::OnceCell;
use std::fs::{self, File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::rc::Rc;

/// Builds that link and run test programs never stop making new ones.
const MAX_REMEMBERED: usize = 4096;
/// The first glibc with `dlsym` in libc and `open` nowhere else, as its loader names it.
const GLIBC_NEEDED: &[u8] = b"GLIBC_2.34\0";
const LEAK_CHECKERS: [&[u8]; 4] = [b"__asan_init", b"__lsan_init", b"libasan.so", b"liblsan.so"];

#[derive(Default)]
pub struct Program {
    /// Dynamically linked against a glibc that our library can rely on.
    pub uses_glibc: bool,
    /// A sanitizer's runtime must come first among the libraries.
    pub is_sanitized: bool,
    pub checks_leaks: bool,
    pub payoff: Payoff,
    /// What a compiler or linker says to `--version`.
    pub version: OnceCell<String>,
}

#[derive(Default)]
pub struct Programs {
    known: HashMap<[u64; 4], Rc<Program>>,
    loaders: HashMap<(u64, u64), bool>,
}

impl Programs {
    pub fn running_in(&mut self, tid: Pid, exe: &Metadata) -> Rc<Program> {
        let key = [exe.dev(), exe.ino(), exe.mtime() as u64, exe.mtime_nsec() as u64];
        if let Some(program) = self.known.get(&key) {
            return program.clone();
        }
        if self.known.len() >= MAX_REMEMBERED {
            self.known.clear();
        }
        let program = Rc::new(self.inspect(tid).unwrap_or_default());
        self.known.insert(key, program.clone());
        program
    }

    fn inspect(&mut self, tid: Pid) -> Option<Program> {
        let file = &ReadCache::new(File::open(procfs::path(tid, "exe")).ok()?);
        let header = elf::FileHeader64::<Endianness>::parse(file).ok()?;
        let endian = header.endian().ok()?;
        let segments = header.program_headers(endian, file).ok()?;
        let loader = segments.iter().find_map(|segment| segment.interpreter(endian, file).ok()?);

        let sections = header.sections(endian, file).ok()?;
        let section =
            |name: &[u8]| sections.section_by_name(endian, name)?.1.data(endian, file).ok();
        let holds =
            |bytes: Option<&[u8]>, text| bytes.and_then(|b| memmem::find(b, text)).is_some();
        let symbols = section(b".dynstr")?;
        // A runtime that is linked in may export nothing, but has to start before all else.
        let constants = section(b".preinit_array").and_then(|_| section(b".rodata"));
        let is_linked_in = holds(constants, b"SAN_OPTIONS");
        Some(Program {
            uses_glibc: loader.is_some_and(|loader| self.is_recent_glibc(tid, loader)),
            is_sanitized: is_linked_in
                || holds(Some(symbols), b"san_init\0")
                || holds(Some(symbols), b"san.so"),
            checks_leaks: holds(constants, b"LSAN_OPTIONS")
                || LEAK_CHECKERS.iter().any(|name| holds(Some(symbols), name)),
            ..Program::default()
        })
    }

    fn is_recent_glibc(&mut self, tid: Pid, loader: &[u8]) -> bool {
        let path = procfs::path(tid, format_args!("root{}", as_path(loader).display()));
        let is_recent =
            || fs::read(&path).is_ok_and(|code| memmem::find(&code, GLIBC_NEEDED).is_some());
        file_name(loader) == LOADER.as_bytes()
            && procfs::identity(&path)
                .is_some_and(|identity| *self.loaders.entry(identity).or_insert_with(is_recent))
    }
}
