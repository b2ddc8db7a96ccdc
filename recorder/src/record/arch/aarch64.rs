//! 64-bit Arm. The file calls of 32-bit programs pass unrecorded, with a notice.

use super::{Abi, Call, Register, native_calls};

pub const TARGET: seccompiler::TargetArch = seccompiler::TargetArch::aarch64;
pub const LOADER: &str = "ld-linux-aarch64.so.1";

const SYS_RENAMEAT: i64 = 38;

pub const ABIS: &[Abi] = &[Abi {
    architecture: 0xc000_00b7,
    word_bytes: 8,
    calls: native_calls![(SYS_RENAMEAT, Call::RenameAt)],
}];

pub fn select(registers: &mut libc::user_regs_struct, register: Register) -> &mut u64 {
    match register {
        Register::StackPointer => &mut registers.sp,
        Register::Argument(index) => &mut registers.regs[index],
        Register::Result => &mut registers.regs[0],
    }
}
