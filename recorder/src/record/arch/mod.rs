//! What differs between processors: system call numbers and registers.

#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
mod native;
mod registers;

pub use native::{ABIS, HANDLER_RETURN, LOADER, TARGET, handler_may_pass_for_call};
pub use registers::{Register, Returning, set_register};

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
    RingSetup,
    RingEnter,
    Ptrace,
    Clone,
    Prctl,
    /// Restricts the process, or changes what paths and clocks mean to it.
    Confine,
    Mount,
    /// Names a kind of file system, for a mount in several steps.
    FsOpen,
    /// Changes the mounts, without starting a file system.
    Remount,
    /// Lets the process hold up others' page faults or opens.
    Intercept,
    /// Stops only if it has a timeout, so that we know when that began.
    Wait(Wait),
    /// Never stops. It is seen when a signal cuts it short, or while a thread is followed.
    Transfer(Transfer),
    /// Likewise. Its first argument says which socket call it is.
    AnySocket,
    /// Likewise. It has had its effect even if it gives `EINTR`.
    Close,
}

/// The calls that an ignored signal would end with `EINTR`, and that have their own timeout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(target_arch = "aarch64", allow(dead_code))]
pub enum Wait {
    EpollMilliseconds,
    Epoll,
    Signal,
    /// Its `timespec` has 32-bit fields.
    SignalNarrow,
    Semaphore,
    AsyncEvents,
}

impl Wait {
    pub fn timeout_argument(self) -> usize {
        match self {
            Self::Signal | Self::SignalNarrow => 2,
            Self::EpollMilliseconds | Self::Epoll | Self::Semaphore => 3,
            Self::AsyncEvents => 4,
        }
    }
}

/// The calls that move data, or wait on a socket.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    Read,
    ReadVector,
    Write,
    WriteVector,
    Send,
    SendMessage,
    SendMessages,
    Receive,
    ReceiveMessage,
    ReceiveMessages,
    Accept,
    SendFile,
    CopyRange,
    Random,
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
            (libc::SYS_io_uring_setup, Call::RingSetup),
            (libc::SYS_io_uring_enter, Call::RingEnter),
            (libc::SYS_ptrace, Call::Ptrace),
            (libc::SYS_clone, Call::Clone),
            (libc::SYS_prctl, Call::Prctl),
            (libc::SYS_seccomp, Call::Confine),
            (libc::SYS_landlock_restrict_self, Call::Confine),
            (libc::SYS_chroot, Call::Confine),
            (libc::SYS_pivot_root, Call::Confine),
            (libc::SYS_unshare, Call::Confine),
            (libc::SYS_setns, Call::Confine),
            (libc::SYS_mount, Call::Mount),
            (libc::SYS_fsopen, Call::FsOpen),
            (libc::SYS_move_mount, Call::Remount),
            (libc::SYS_umount2, Call::Remount),
            (libc::SYS_userfaultfd, Call::Intercept),
            (libc::SYS_fanotify_init, Call::Intercept),
            (libc::SYS_epoll_pwait, Call::Wait(Wait::EpollMilliseconds)),
            (libc::SYS_epoll_pwait2, Call::Wait(Wait::Epoll)),
            (libc::SYS_rt_sigtimedwait, Call::Wait(Wait::Signal)),
            (libc::SYS_semtimedop, Call::Wait(Wait::Semaphore)),
            (libc::SYS_io_getevents, Call::Wait(Wait::AsyncEvents)),
            (libc::SYS_read, Call::Transfer(Transfer::Read)),
            (libc::SYS_pread64, Call::Transfer(Transfer::Read)),
            (libc::SYS_readv, Call::Transfer(Transfer::ReadVector)),
            (libc::SYS_preadv, Call::Transfer(Transfer::ReadVector)),
            (libc::SYS_preadv2, Call::Transfer(Transfer::ReadVector)),
            (libc::SYS_write, Call::Transfer(Transfer::Write)),
            (libc::SYS_writev, Call::Transfer(Transfer::WriteVector)),
            (libc::SYS_pwritev2, Call::Transfer(Transfer::WriteVector)),
            (libc::SYS_sendto, Call::Transfer(Transfer::Send)),
            (libc::SYS_sendmsg, Call::Transfer(Transfer::SendMessage)),
            (libc::SYS_sendmmsg, Call::Transfer(Transfer::SendMessages)),
            (libc::SYS_recvfrom, Call::Transfer(Transfer::Receive)),
            (libc::SYS_recvmsg, Call::Transfer(Transfer::ReceiveMessage)),
            (libc::SYS_recvmmsg, Call::Transfer(Transfer::ReceiveMessages)),
            (libc::SYS_accept, Call::Transfer(Transfer::Accept)),
            (libc::SYS_accept4, Call::Transfer(Transfer::Accept)),
            (libc::SYS_copy_file_range, Call::Transfer(Transfer::CopyRange)),
            (libc::SYS_getrandom, Call::Transfer(Transfer::Random)),
            (libc::SYS_close, Call::Close),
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

    /// The first and plainest of the calls of this kind.
    pub fn number(&self, call: Call) -> Option<u64> {
        self.calls.iter().find(|(_, known)| *known == call).map(|&(number, _)| number as u64)
    }

    /// The upper half of a 32-bit program's registers means nothing.
    pub fn narrow(&self, args: [u64; 6]) -> [u64; 6] {
        if self.word_bytes == 4 { args.map(|arg| arg as u32 as u64) } else { args }
    }
}
