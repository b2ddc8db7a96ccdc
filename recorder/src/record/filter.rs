//! The seccomp filter: which system calls stop for the tracer.

use super::arch::{ABIS, Abi, Call, TARGET, Wait};
use super::ring_layout::LOGGED_COOKIE;
use seccompiler::SeccompCmpArgLen::{Dword, Qword};
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCondition, SeccompFilter, SeccompRule,
    sock_filter,
};
use std::collections::BTreeMap;

/// seccompiler starts each program with a load, a test and a kill for other architectures.
const PROLOGUE_LENGTH: usize = 3;
const ARCHITECTURE_OFFSET: u32 = 4;

/// One section for each known table of calls. Any other architecture is let through.
pub fn compile() -> Result<BpfProgram, BackendError> {
    let instruction = |code: u32, jt, k| sock_filter { code: code as u16, jt, jf: 0, k };
    let mut program =
        vec![instruction(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, ARCHITECTURE_OFFSET)];
    for abi in ABIS {
        let section = section(abi)?;
        program.push(instruction(libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K, 1, abi.architecture));
        program.push(instruction(libc::BPF_JMP | libc::BPF_JA, 0, section.len() as u32));
        program.extend(section);
    }
    program.push(instruction(libc::BPF_RET | libc::BPF_K, 0, libc::SECCOMP_RET_ALLOW));
    Ok(program)
}

/// Calls are tried one after another, so the fast path's, which are nearly all, come first.
fn section(abi: &Abi) -> Result<BpfProgram, BackendError> {
    let is_frequent = |&(_, call): &(i64, Call)| matches!(call, Call::OpenAt | Call::OpenAt2);
    let (frequent, others) = abi.calls.iter().copied().partition(is_frequent);
    let mut section = tests_for(frequent)?;
    // Without its last instruction, any other call goes on to the next tests.
    section.pop();
    section.extend(tests_for(others)?);
    Ok(section)
}

/// The last instruction lets a call through that is none of these.
fn tests_for(calls: Vec<(i64, Call)>) -> Result<BpfProgram, BackendError> {
    let mut rules = BTreeMap::new();
    for (number, call) in calls {
        if !matches!(call, Call::Transfer(_) | Call::AnySocket | Call::Close) {
            let conditions = conditions(call)?;
            let rule = (!conditions.is_empty()).then(|| SeccompRule::new(conditions));
            rules.insert(number, rule.into_iter().collect::<Result<_, _>>()?);
        }
    }
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, SeccompAction::Trace(0), TARGET)?;
    Ok(BpfProgram::try_from(filter)?.split_off(PROLOGUE_LENGTH))
}

/// The call stops if all of these hold.
fn conditions(call: Call) -> Result<Vec<SeccompCondition>, BackendError> {
    let bit = |argument, bit: i32, set: bool| {
        let mask = u64::from(bit as u32);
        SeccompCondition::new(argument, Dword, MaskedEq(mask), if set { mask } else { 0 })
    };
    let is_not_logged = || SeccompCondition::new(5, Qword, Ne, LOGGED_COOKIE);
    Ok(match call {
        Call::Open => vec![bit(1, libc::O_PATH, false)?],
        Call::OpenAt => {
            vec![is_not_logged()?, bit(2, libc::O_PATH, false)?]
        }
        Call::OpenAt2 => vec![is_not_logged()?],
        Call::UnlinkAt => vec![bit(2, libc::AT_REMOVEDIR, false)?],
        Call::Clone => vec![bit(0, libc::CLONE_UNTRACED, true)?],
        Call::Prctl => vec![SeccompCondition::new(0, Dword, Eq, libc::PR_SET_SECCOMP as u64)?],
        Call::Wait(wait @ Wait::EpollMilliseconds) => {
            let timeout = wait.timeout_argument() as u8;
            vec![SeccompCondition::new(timeout, Dword, Ne, 0)?, bit(timeout, i32::MIN, false)?]
        }
        Call::Wait(wait) => {
            vec![SeccompCondition::new(wait.timeout_argument() as u8, Qword, Ne, 0)?]
        }
        _ => Vec::new(),
    })
}
