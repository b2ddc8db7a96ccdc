//! x86-64, and the 32-bit programs that it runs.

use super::{Abi, Call, Register, native_calls};

pub const TARGET: seccompiler::TargetArch = seccompiler::TargetArch::x86_64;
pub const LOADER: &str = "ld-linux-x86-64.so.2";
pub const ABIS: &[Abi] = &[X86_64, I386];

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
    ],
};

const I386: Abi = Abi {
    architecture: 0x4000_0003,
    word_bytes: 4,
    calls: &[
        (5, Call::Open),
        (8, Call::Creat),
        (9, Call::Link),
        (10, Call::Unlink),
        (26, Call::Ptrace),
        (38, Call::Rename),
        (61, Call::Confine),
        (83, Call::Symlink),
        (172, Call::Prctl),
        (217, Call::Confine),
        (295, Call::OpenAt),
        (301, Call::UnlinkAt),
        (302, Call::RenameAt),
        (303, Call::LinkAt),
        (304, Call::SymlinkAt),
        (310, Call::Confine),
        (346, Call::Confine),
        (353, Call::RenameAt2),
        (354, Call::Confine),
        (362, Call::Connect),
        (425, Call::IoUringSetup),
        (437, Call::OpenAt2),
        (446, Call::Confine),
    ],
};

pub fn select(registers: &mut libc::user_regs_struct, register: Register) -> &mut u64 {
    match register {
        Register::StackPointer => &mut registers.rsp,
        Register::Argument(0) => &mut registers.rdi,
        Register::Argument(1) => &mut registers.rsi,
        Register::Argument(_) => &mut registers.rdx,
        Register::Result => &mut registers.rax,
    }
}
