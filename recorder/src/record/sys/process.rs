//! Forking, waiting and signalling, with signals as plain numbers: `nix` has no real-time ones.

use nix::errno::Errno;
use nix::unistd::{ForkResult, Pid};
use seccompiler::sock_filter;
use std::os::unix::process::ExitStatusExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitStatus;
use std::time::Duration;
use std::{io, mem, ptr};

/// Runs `child` in a new process, which exits with its result. No other thread may exist.
pub fn fork(child: impl FnOnce() -> i32) -> io::Result<Pid> {
    // SAFETY: we record before any thread starts, so the child holds no other thread's lock.
    match unsafe { nix::unistd::fork() }? {
        ForkResult::Parent { child } => Ok(child),
        ForkResult::Child => exit_at_once(catch_unwind(AssertUnwindSafe(child)).unwrap_or(101)),
    }
}

/// Runs no destructor and flushes nothing: those belong to the process that we were forked from.
fn exit_at_once(code: i32) -> ! {
    // SAFETY: takes no pointer.
    unsafe { libc::_exit(code) }
}

pub struct Waited {
    pub pid: Pid,
    pub status: ExitStatus,
    pub usage: libc::rusage,
}

/// Waits for `pid`, or for any child or tracee. Gives nothing only under `WNOHANG`.
pub fn wait(pid: Option<Pid>, flags: i32) -> Result<Option<Waited>, Errno> {
    let mut status = 0;
    // SAFETY: zeroes are a valid `rusage`.
    let mut usage = unsafe { mem::zeroed() };
    // SAFETY: both pointers are to locals of the right type.
    let pid = unsafe { libc::wait4(pid.map_or(-1, Pid::as_raw), &mut status, flags, &mut usage) };
    let status = ExitStatus::from_raw(status);
    Ok((Errno::result(pid)? > 0).then_some(Waited { pid: Pid::from_raw(pid), status, usage }))
}

pub fn send_signal(pid: Pid, signal: i32) {
    // SAFETY: takes no pointer.
    unsafe { libc::kill(pid.as_raw(), signal) };
}

/// Suffers the signal's default action, even if it is blocked or ignored.
pub fn raise_default(signal: i32) {
    // SAFETY: the sets are locals that `sigemptyset` or the kernel fills; no handler is installed.
    unsafe {
        let (mut only, mut before) = mem::zeroed();
        libc::sigemptyset(&mut only);
        libc::sigaddset(&mut only, signal);
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &only, &mut before);
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, ptr::null_mut());
    }
}

pub fn is_thread_of(process: Pid, thread: Pid) -> bool {
    // SAFETY: signal 0 only asks.
    let result = unsafe { libc::syscall(libc::SYS_tgkill, process.as_raw(), thread.as_raw(), 0) };
    Errno::result(result) != Err(Errno::ESRCH)
}

/// Whether two processes have the same open file under this descriptor. No if we may not ask.
pub fn share_descriptor(one: Pid, other: Pid, descriptor: usize) -> bool {
    const KCMP_FILE: i32 = 0;
    let (one, other) = (one.as_raw(), other.as_raw());
    // SAFETY: takes no pointer.
    unsafe { libc::syscall(libc::SYS_kcmp, one, other, KCMP_FILE, descriptor, descriptor) == 0 }
}

/// Makes this thread's blocking calls fail with `EINTR` at each period, or stops that for zero.
/// Other threads must block SIGALRM.
pub fn interrupt_every(period: Duration) {
    extern "C" fn do_nothing(_: i32) {}
    // SAFETY: the handler does nothing, and zeroes are a valid `sigaction`.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = do_nothing as *const () as usize;
        libc::sigaction(libc::SIGALRM, &action, ptr::null_mut());
    }
    super::raw::set_alarm_period(period);
}

/// Keeps this thread's policy and priority. Kernels before 6.12 ignore the request.
pub fn ask_for_time_slice(slice: Duration) -> Result<(), Errno> {
    // SAFETY: zeroes are a valid `sched_attr`, and the kernel writes no more than its size.
    unsafe {
        let mut attributes: libc::sched_attr = mem::zeroed();
        let size = size_of_val(&attributes);
        Errno::result(libc::syscall(libc::SYS_sched_getattr, 0, &raw mut attributes, size, 0))?;
        attributes.sched_runtime = slice.as_nanos() as u64;
        Errno::result(libc::syscall(libc::SYS_sched_setattr, 0, &raw const attributes, 0)).map(drop)
    }
}

/// Lets `tracer` attach under Yama, which otherwise allows only ancestors.
pub fn allow_tracer(tracer: Pid) {
    // SAFETY: takes no pointer. It fails harmlessly without Yama.
    unsafe { libc::prctl(libc::PR_SET_PTRACER, tracer.as_raw() as libc::c_ulong, 0, 0, 0) };
}

/// Sets `no_new_privs` only if the kernel insists, since that disables setuid programs.
pub fn install_filter(filter: &[sock_filter]) -> Result<(), Errno> {
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_ptr() as *mut _ };
    let install = || {
        // Without `SPEC_ALLOW`, older kernels turn on costly mitigations for filtered processes.
        let (mode, flags) = (libc::SECCOMP_SET_MODE_FILTER, libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW);
        // SAFETY: `program` describes `filter`, which the kernel only copies.
        Errno::result(unsafe { libc::syscall(libc::SYS_seccomp, mode, flags, &program) }).map(drop)
    };
    match install() {
        Err(Errno::EACCES) => nix::sys::prctl::set_no_new_privs().and_then(|()| install()),
        result => result,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rustix::process::{getpriority_process, setpriority_process};

    #[test]
    fn a_time_slice_leaves_a_lowered_priority_as_it_is() {
        const LOWEST: i32 = 19;
        let in_own_thread = || {
            setpriority_process(None, LOWEST).unwrap();
            ask_for_time_slice(Duration::from_micros(100)).unwrap();
            getpriority_process(None).unwrap()
        };
        assert_eq!(std::thread::spawn(in_own_thread).join().unwrap(), LOWEST);
    }
}
