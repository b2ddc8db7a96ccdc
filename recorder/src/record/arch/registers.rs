//! Reads and changes a stopped thread's registers.

use super::{Abi, native};
use nix::sys::ptrace::{getregs, setregs};
use nix::unistd::Pid;

#[derive(Clone, Copy)]
pub enum Register {
    StackPointer,
    /// Of a native system call.
    Argument(usize),
    Result,
}

pub fn set_register(tid: Pid, register: Register, value: u64) -> nix::Result<()> {
    let mut registers = getregs(tid)?;
    *native::select(&mut registers, register) = value;
    setregs(tid, registers)
}

/// The registers of a thread that a signal has stopped on its way back from a system call.
#[derive(Clone, Copy)]
pub struct Returning {
    registers: libc::user_regs_struct,
    pub number: u64,
}

impl Returning {
    pub fn read(tid: Pid) -> Option<Self> {
        let registers = getregs(tid).ok()?;
        Some(Self { registers, number: native::call_number(&registers)? })
    }

    pub fn get(mut self, register: Register) -> u64 {
        *native::select(&mut self.registers, register)
    }

    pub fn arguments(&self, tid: Pid, abi: &Abi) -> Option<[u64; 6]> {
        native::call_arguments(tid, abi, self.registers)
    }

    /// Has the thread make a call in place of returning.
    pub fn call_again(mut self, tid: Pid, abi: &Abi, number: u64, args: [u64; 6]) -> Option<()> {
        native::rewind(&mut self.registers, abi, number, args);
        setregs(tid, self.registers).ok()
    }

    /// Has the thread return from the first call, whatever it did since.
    pub fn finish(mut self, tid: Pid, result: i64) -> Option<()> {
        *native::select(&mut self.registers, Register::Result) = result as u64;
        setregs(tid, self.registers).ok()
    }
}
