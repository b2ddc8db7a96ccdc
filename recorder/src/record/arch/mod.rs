//! What differs between processors: system call numbers and registers.

#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
mod native;

pub use native::{ABIS, LOADER, TARGET};
use nix::sys::ptrace::{getregs, setregs};
use nix::unistd::Pid;

/// One table of system calls. The first of [`ABIS`] is the native one.
pub struct Abi {
    /// Its `AUDIT_ARCH_*` value.
    pub architecture: u32,
    pub word_bytes: usize,
    pub calls: &'static [(i64, Call)],
}

/// The system calls that we look at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(target_arch = "aarch64", allow(dead_code))]
pub enum Call {
    Open,
    Creat,
    OpenAt,
    OpenAt2,
    Rename,
    RenameAt,
    RenameAt2,
    Link,
    LinkAt,
    Symlink,
    SymlinkAt,
    Unlink,
    UnlinkAt,
    Connect,
    IoUringSetup,
    Ptrace,
    Clone,
    Prctl,
    /// Restricts the process, or changes what paths and clocks mean to it.
    Confine,
    /// Seen only while a thread is followed call by call.
    Read,
    /// Likewise.
    Write,
}

/// The native calls that every architecture has.
macro_rules! native_calls {
    ($($own:expr),* $(,)?) => {
        &[
            $($own,)*
            (libc::SYS_openat, Call::OpenAt),
            (libc::SYS_openat2, Call::OpenAt2),
            (libc::SYS_renameat2, Call::RenameAt2),
            (libc::SYS_linkat, Call::LinkAt),
            (libc::SYS_symlinkat, Call::SymlinkAt),
            (libc::SYS_unlinkat, Call::UnlinkAt),
            (libc::SYS_connect, Call::Connect),
            (libc::SYS_io_uring_setup, Call::IoUringSetup),
            (libc::SYS_ptrace, Call::Ptrace),
            (libc::SYS_clone, Call::Clone),
            (libc::SYS_prctl, Call::Prctl),
            (libc::SYS_seccomp, Call::Confine),
            (libc::SYS_landlock_restrict_self, Call::Confine),
            (libc::SYS_chroot, Call::Confine),
            (libc::SYS_pivot_root, Call::Confine),
            (libc::SYS_unshare, Call::Confine),
            (libc::SYS_setns, Call::Confine),
            (libc::SYS_read, Call::Read),
            (libc::SYS_write, Call::Write),
        ]
    };
}
use native_calls;

impl Abi {
    pub fn find(architecture: u32) -> Option<&'static Self> {
        ABIS.iter().find(|abi| abi.architecture == architecture)
    }

    pub fn is_native(&self) -> bool {
        self.architecture == ABIS[0].architecture
    }

    pub fn call(&self, number: u64) -> Option<Call> {
        self.calls.iter().find(|(known, _)| *known as u64 == number).map(|&(_, call)| call)
    }
}

#[derive(Clone, Copy)]
pub enum Register {
    StackPointer,
    /// One of a native system call's first three arguments.
    Argument(usize),
    Result,
}

pub fn set_register(tid: Pid, register: Register, value: u64) -> nix::Result<()> {
    let mut registers = getregs(tid)?;
    *native::select(&mut registers, register) = value;
    setregs(tid, registers)
}
