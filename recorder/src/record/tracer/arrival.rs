//! What can be found out about a process that has loaded a program, before its first instruction.

use super::journal::FileCall;
use super::paths::Name;
use super::program::{FileVersion, Loaders, Program, Programs};
use super::streams::Streams;
use crate::record::arch::Abi;
use crate::record::procfs;
use crate::record::startup::Startup;
use crate::record::sys::ptrace::syscall_info;
use buildprof_analyzer::tools::response_file_names;
use buildprof_proto::{Exec, FileFlags, FileOp, NoticeKind, ResponseFile};
use nix::errno::Errno;
use nix::unistd::Pid;
use rustix::fs::{Statx, makedev};
use std::fs::{self, Metadata};
use std::sync::Arc;

/// For one program, all its files together; it keeps a record within the format's limit.
const MAX_RESPONSE_MEBIBYTES: u64 = 8;
/// `#!` lines nest at most four deep, with two words each.
const MAX_INTERPRETER_WORDS: usize = 10;

pub struct Arrival {
    pub pid: Pid,
    pub time_ns: u64,
    pub abi: Option<&'static Abi>,
    stack_pointer: u64,
    pub startup: Option<Startup>,
    pub exec: Exec,
    pub exe: Option<Statx>,
    pub version: Option<FileVersion>,
    pub program: Option<Arc<Program>>,
    pub script: Option<Vec<u8>>,
    pub has_unread_response_file: bool,
    /// What could not be found out, with each notice's detail.
    pub gaps: Vec<(NoticeKind, String)>,
}

impl Arrival {
    /// Finds out which program it is, and no more. Asks no file system.
    pub fn glance(pid: Pid, process: u32, time_ns: u64, programs: &Programs) -> Option<Self> {
        let info = syscall_info(pid).ok()?;
        let exe = procfs::cached_status(pid, "exe");
        let version = exe.as_ref().and_then(FileVersion::of);
        Some(Self {
            pid,
            time_ns,
            abi: Abi::find(info.architecture),
            stack_pointer: info.stack_pointer,
            startup: None,
            exec: Exec { process, ..Exec::default() },
            exe,
            version,
            program: programs.recall(version),
            script: None,
            has_unread_response_file: false,
            gaps: Vec::new(),
        })
    }

    /// Asks no file system either.
    pub fn read_command(&mut self) {
        let read = |abi: &Abi| Startup::read(self.pid, self.stack_pointer, abi.word_bytes);
        self.startup = self.abi.and_then(read);
        self.exec.argv = match &self.startup {
            Some(startup) => startup.arguments().map(<[u8]>::to_vec).collect(),
            None => procfs::command_line(self.pid),
        };
        self.exec.exe = self.link("exe").unwrap_or_default();
        self.exec.cwd = self.link("cwd").unwrap_or_default();
    }

    /// Whether [`Self::look_at_files`] has anything to do.
    pub fn needs_files(&self) -> bool {
        (self.exe.is_some() && self.program.is_none())
            || self.interpreter_words().is_some()
            || !response_file_names(&self.exec.argv, &self.exec.exe).is_empty()
    }

    pub fn look_at_files(&mut self, loaders: &Loaders) {
        if self.exe.is_some() && self.program.is_none() {
            self.program = Some(Arc::new(Program::running_in(self.pid, loaders)));
        }
        self.script = self.split_off_interpreter();
        self.read_response_files();
    }

    /// The program, its script, and the regular files on its standard streams.
    pub fn file_calls(&mut self, streams: &Streams) -> Vec<FileCall> {
        let process = self.exec.process;
        let exe = Some(self.exec.exe.clone()).filter(|exe| !exe.is_empty());
        let programs = exe.into_iter().chain(self.script.take());
        let mut calls =
            Vec::from_iter(programs.map(|path| FileCall::plain(process, FileOp::Exec, path)));
        for (stream, op, flags) in [
            (0, FileOp::Stdin, FileFlags::empty()),
            (1, FileOp::Stdout, FileFlags::empty()),
            (2, FileOp::Stdout, FileFlags::STDERR),
        ] {
            if streams.is_file(self.pid, stream)
                && let Some(path) = self.link(&format!("fd/{stream}"))
                && !calls.iter().any(|call| call.op == op && call.path == path)
            {
                calls.push(FileCall { flags, ..FileCall::plain(process, op, path) });
            }
        }
        calls
    }

    fn link(&mut self, entry: &str) -> Option<Vec<u8>> {
        let kind = match procfs::link(self.pid, entry) {
            Ok(path) => return Some(path),
            Err(Errno::ENAMETOOLONG) => NoticeKind::PathTooLong,
            Err(Errno::EACCES | Errno::EPERM) => NoticeKind::Unreadable,
            Err(_) => return None,
        };
        self.gaps.push((kind, String::new()));
        None
    }

    /// How many words the kernel has put before `argv`, if this is a `#!` script.
    fn interpreter_words(&self) -> Option<usize> {
        let executed = self.startup.as_ref()?.executed_path()?;
        let mut candidates = self.exec.argv.iter().take(MAX_INTERPRETER_WORDS + 1).skip(1);
        Some(candidates.position(|word| word == executed)? + 1)
    }

    /// For a `#!` script, takes the kernel's additions off `argv` and returns the script's path.
    fn split_off_interpreter(&mut self) -> Option<Vec<u8>> {
        let (words, exe) = (self.interpreter_words()?, self.exe?);
        let script = Name::in_cwd(self.exec.argv[words].clone());
        let exe_identity = (makedev(exe.stx_dev_major, exe.stx_dev_minor), exe.stx_ino);
        if procfs::identity(script.reach(self.pid))? == exe_identity {
            return None;
        }
        self.exec.interpreter = self.exec.argv.drain(..words).collect();
        script.resolve_fully(self.pid).ok()
    }

    /// Build tools delete these as soon as the program ends.
    fn read_response_files(&mut self) {
        // A script is not the tool that its interpreter is.
        let exe = self.script.as_ref().unwrap_or(&self.exec.exe);
        let mut room = MAX_RESPONSE_MEBIBYTES << 20;
        for (argument, name) in response_file_names(&self.exec.argv, exe) {
            let path = Name::in_cwd(name).reach(self.pid);
            // If there is no such file, a tool takes the word as it is.
            let Ok(file) = path.metadata() else { continue };
            // Reading a pipe would take what the program is about to.
            let size = Some(&file).filter(|file| file.is_file()).map(Metadata::len);
            if size.is_some_and(|size| size > room) {
                let detail = format!("over {MAX_RESPONSE_MEBIBYTES} MiB");
                self.gaps.push((NoticeKind::ResponseFileTooLarge, detail));
            }
            let content = size.filter(|&size| size <= room).and_then(|_| fs::read(path).ok());
            match content.filter(|content| content.len() as u64 <= room) {
                Some(content) => {
                    room -= content.len() as u64;
                    self.exec.response_files.push(ResponseFile { argument, content });
                }
                None => self.has_unread_response_file = true,
            }
        }
    }
}
