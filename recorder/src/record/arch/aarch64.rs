//! 64-bit Arm. The file calls of 32-bit programs pass unrecorded, with a notice.

use super::{Abi, Call, Register, Transfer, Wait, native_calls};
use crate::record::sys::ptrace::{Stage, syscall_info};
use libc::user_regs_struct as Registers;
use nix::sys::ptrace;
use nix::unistd::Pid;

pub const TARGET: seccompiler::TargetArch = seccompiler::TargetArch::aarch64;
pub const LOADER: &str = "ld-linux-aarch64.so.1";
pub const HANDLER_RETURN: Option<u64> = Some(libc::SYS_rt_sigreturn as u64);

const SYS_RENAMEAT: i64 = 38;
const SYS_SENDFILE: i64 = 71;
const SYS_IO_PGETEVENTS: i64 = 292;

pub const ABIS: &[Abi] = &[Abi {
    architecture: 0xc000_00b7,
    word_bytes: 8,
    calls: native_calls![
        (SYS_RENAMEAT, Call::RenameAt),
        (SYS_SENDFILE, Call::Transfer(Transfer::SendFile)),
        (SYS_IO_PGETEVENTS, Call::Wait(Wait::AsyncEvents)),
    ],
}];

/// `svc 0`.
const CALL_INSTRUCTION: u32 = 0xd400_0001;
const INSTRUCTION_BYTES: u64 = 4;
const NUMBER_REGISTER: usize = 8;
const SECCOMP_STOP: i32 = libc::SIGTRAP | libc::PTRACE_EVENT_SECCOMP << 8;

pub fn select(registers: &mut Registers, register: Register) -> &mut u64 {
    match register {
        Register::StackPointer => &mut registers.sp,
        Register::Argument(index) => &mut registers.regs[index],
        Register::Result => &mut registers.regs[0],
    }
}

/// The number of the call that a thread is returning from, if [`call_arguments`] finds that it is.
pub fn call_number(registers: &Registers) -> Option<u64> {
    Some(registers.regs[NUMBER_REGISTER])
}

/// The result has taken the first argument's register. The kernel keeps a copy, but shows it only
/// at a call's entry, and it tells an entry by the stop's signal information, which we may change.
/// Setting the call's number would show it too, but newer kernels then overwrite their copy.
pub fn call_arguments(tid: Pid, _: &Abi, registers: Registers) -> Option<[u64; 6]> {
    if !is_call_at(tid, registers.pc.wrapping_sub(INSTRUCTION_BYTES)) {
        return None;
    }
    let real = ptrace::getsiginfo(tid).ok()?;
    let mut as_entry = real;
    (as_entry.si_signo, as_entry.si_code) = (libc::SIGTRAP, SECCOMP_STOP);
    ptrace::setsiginfo(tid, &as_entry).ok()?;
    let call = syscall_info(tid);
    ptrace::setsiginfo(tid, &real).ok()?;
    match call.ok()?.stage {
        Stage::Entering { args, .. } => Some(args),
        _ => None,
    }
}

/// Whether a handler that starts now may return to the end of a call. By a signal's stop, the kernel
/// has set a thread back to the start of a call that it might restart.
pub fn handler_may_pass_for_call(tid: Pid) -> bool {
    let Ok(Registers { pc, .. }) = ptrace::getregs(tid) else { return false };
    is_call_at(tid, pc) || is_call_at(tid, pc.wrapping_sub(INSTRUCTION_BYTES))
}

fn is_call_at(tid: Pid, address: u64) -> bool {
    ptrace::read(tid, address as _).is_ok_and(|word| word as u32 == CALL_INSTRUCTION)
}

/// Sends a thread that is returning from a call back into the kernel, for this one.
pub fn rewind(registers: &mut Registers, _: &Abi, number: u64, args: [u64; 6]) {
    registers.pc -= INSTRUCTION_BYTES;
    registers.regs[NUMBER_REGISTER] = number;
    registers.regs[..args.len()].copy_from_slice(&args);
}
