//! What is written to a recording and read back from it.

use crate::{
    Commits, Connect, Cost, Daemon, Exec, Exit, Header, Imported, Notice, Rules, Sample, Stage,
    Stamp, Start, Watch,
};

/// One fact. Records are not in time order, but a process's `Start` precedes all else about it.
#[derive(Clone, Debug, PartialEq)]
pub enum Record<'a> {
    /// Always first. `Writer::new` writes it, and `Writer::write` passes over it.
    Header(Header),
    Start(Start),
    Exec(Exec),
    Exit(Exit),
    File(FileEvent<'a>),
    Samples(Vec<Sample>),
    Connect(Connect),
    Notice(Notice),
    Phase(Phase<'a>),
    /// A large one reads back in several parts.
    Rules(Rules),
    /// Many read back in several parts.
    Stamps(Vec<Stamp>),
    Watch(Watch),
    Commits(Commits),
    Stage(Stage),
    Daemon(Daemon),
    Imported(Imported),
    Cost(Cost),
    End,
}

/// A file call that succeeded. Paths are absolute, with symbolic links resolved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FileEvent<'a> {
    pub process: u32,
    pub op: FileOp,
    pub flags: FileFlags,
    /// For a symbolic link, what it points to.
    pub path: &'a [u8],
    /// The new name that a rename, link or symlink made.
    pub to: Option<&'a [u8]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum FileOp {
    Read,
    /// An open that can write.
    Write,
    Exec,
    Rename,
    Link,
    Symlink,
    Unlink,
    /// A regular file found on standard input at exec.
    Stdin,
    /// A regular file found on standard output or standard error at exec.
    Stdout,
}

impl FileOp {
    pub const ALL: [Self; 9] = [
        Self::Read,
        Self::Write,
        Self::Exec,
        Self::Rename,
        Self::Link,
        Self::Symlink,
        Self::Unlink,
        Self::Stdin,
        Self::Stdout,
    ];

    /// It uses a file's content, and changes nothing.
    pub fn is_read(self) -> bool {
        matches!(self, Self::Read | Self::Exec | Self::Stdin)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Exec => "exec",
            Self::Rename => "rename",
            Self::Link => "link",
            Self::Symlink => "symlink",
            Self::Unlink => "unlink",
            Self::Stdin => "stdin",
            Self::Stdout => "stdout",
        }
    }
}

bitflags::bitflags! {
    /// How a file was opened or moved, in the same bits on every architecture. Reads have none.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct FileFlags: u8 {
        /// Opened for reading as well as writing.
        const READ_WRITE = 1;
        const CREATE = 1 << 1;
        const EXCLUSIVE = 1 << 2;
        const TRUNCATE = 1 << 3;
        const APPEND = 1 << 4;
        /// A device, pipe or anything else that is no regular file.
        const SPECIAL = 1 << 5;
        /// A rename that swapped its two names.
        const EXCHANGE = 1 << 6;
        /// A `Stdout` event for a file that was on standard error only.
        const STDERR = 1 << 7;
    }
}

/// A phase inside a compiler or linker, which starts at the record's time.
///
/// Write one thread's phases together, by start and then longest first, for the fewest tracks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Phase<'a> {
    pub process: u32,
    /// `clang`, `lld`, `mold` or `rustc`.
    pub source: &'a str,
    pub name: &'a [u8],
    /// The file, function or pass concerned; may be empty.
    pub detail: &'a [u8],
    pub thread: Option<u64>,
    pub duration_ns: u64,
    /// For a total without a start time, its depth in the tool's table, whose order is kept.
    pub total_depth: Option<u32>,
}
