//! x86-64, and the 32-bit programs that it runs.

use super::{Abi, Call, Register, Transfer, Wait, native_calls};
use libc::user_regs_struct as Registers;
use nix::unistd::Pid;

pub const TARGET: seccompiler::TargetArch = seccompiler::TargetArch::x86_64;
pub const LOADER: &str = "ld-linux-x86-64.so.2";
/// No handler is followed to it.
pub const HANDLER_RETURN: Option<u64> = None;
pub const ABIS: &[Abi] = &[X86_64, I386];

const SYS_IO_PGETEVENTS: i64 = 333;

const X86_64: Abi = Abi {
    architecture: 0xc000_003e,
    word_bytes: 8,
    calls: native_calls![
        (libc::SYS_open, Call::Open),
        (libc::SYS_creat, Call::Creat),
        (libc::SYS_rename, Call::Rename),
        (libc::SYS_renameat, Call::RenameAt),
        (libc::SYS_link, Call::Link),
        (libc::SYS_symlink, Call::Symlink),
        (libc::SYS_unlink, Call::Unlink),
        (libc::SYS_epoll_wait, Call::Wait(Wait::EpollMilliseconds)),
        (libc::SYS_sendfile, Call::Transfer(Transfer::SendFile)),
        (SYS_IO_PGETEVENTS, Call::Wait(Wait::AsyncEvents)),
    ],
};

const I386: Abi = Abi {
    architecture: 0x4000_0003,
    word_bytes: 4,
    calls: &[
        (3, Call::Transfer(Transfer::Read)),
        (4, Call::Transfer(Transfer::Write)),
        (5, Call::Open),
        (6, Call::Close),
        (8, Call::Creat),
        (9, Call::Link),
        (10, Call::Unlink),
        (21, Call::Mount),
        (22, Call::Remount),
        (26, Call::Ptrace),
        (38, Call::Rename),
        (52, Call::Remount),
        (61, Call::Confine),
        (83, Call::Symlink),
        (102, Call::AnySocket),
        (145, Call::Transfer(Transfer::ReadVector)),
        (146, Call::Transfer(Transfer::WriteVector)),
        (172, Call::Prctl),
        (177, Call::Wait(Wait::SignalNarrow)),
        (187, Call::Transfer(Transfer::SendFile)),
        (217, Call::Confine),
        (239, Call::Transfer(Transfer::SendFile)),
        (256, Call::Wait(Wait::EpollMilliseconds)),
        (295, Call::OpenAt),
        (301, Call::UnlinkAt),
        (302, Call::RenameAt),
        (303, Call::LinkAt),
        (304, Call::SymlinkAt),
        (310, Call::Confine),
        (319, Call::Wait(Wait::EpollMilliseconds)),
        (338, Call::Intercept),
        (346, Call::Confine),
        (353, Call::RenameAt2),
        (354, Call::Confine),
        (355, Call::Transfer(Transfer::Random)),
        (362, Call::Connect),
        (364, Call::Transfer(Transfer::Accept)),
        (369, Call::Transfer(Transfer::Send)),
        (370, Call::Transfer(Transfer::SendMessage)),
        (371, Call::Transfer(Transfer::Receive)),
        (372, Call::Transfer(Transfer::ReceiveMessage)),
        (374, Call::Intercept),
        (377, Call::Transfer(Transfer::CopyRange)),
        (420, Call::Wait(Wait::Semaphore)),
        (421, Call::Wait(Wait::Signal)),
        (425, Call::RingSetup),
        (426, Call::RingEnter),
        (429, Call::Remount),
        (430, Call::FsOpen),
        (437, Call::OpenAt2),
        (441, Call::Wait(Wait::Epoll)),
        (446, Call::Confine),
    ],
};

/// Of `syscall`, and of `int 0x80`, to which the other 32-bit ways into the kernel also return.
const CALL_INSTRUCTION_BYTES: u64 = 2;

pub fn select(registers: &mut Registers, register: Register) -> &mut u64 {
    match register {
        Register::StackPointer => &mut registers.rsp,
        Register::Argument(index) => argument(registers, &X86_64, index),
        Register::Result => &mut registers.rax,
    }
}

fn argument<'a>(registers: &'a mut Registers, abi: &Abi, index: usize) -> &'a mut u64 {
    let Registers { rdi, rsi, rdx, r10, r8, r9, rbx, rcx, rbp, .. } = registers;
    let in_order =
        if abi.is_native() { [rdi, rsi, rdx, r10, r8, r9] } else { [rbx, rcx, rdx, rsi, rdi, rbp] };
    in_order.into_iter().nth(index).expect("a call has six arguments")
}

/// The number of the call that a thread is returning from, if it is.
pub fn call_number(registers: &Registers) -> Option<u64> {
    (registers.orig_rax as i64 >= 0).then_some(registers.orig_rax)
}

/// Never, since the return from a handler clears the call's number.
pub fn handler_may_pass_for_call(_: Pid) -> bool {
    false
}

pub fn call_arguments(_: Pid, abi: &Abi, mut registers: Registers) -> Option<[u64; 6]> {
    Some(abi.narrow(std::array::from_fn(|index| *argument(&mut registers, abi, index))))
}

/// Sends a thread that is returning from a call back into the kernel, for this one.
pub fn rewind(registers: &mut Registers, abi: &Abi, number: u64, args: [u64; 6]) {
    registers.rip -= CALL_INSTRUCTION_BYTES;
    (registers.rax, registers.orig_rax) = (number, u64::MAX);
    for (index, value) in args.into_iter().enumerate() {
        *argument(registers, abi, index) = value;
    }
}
