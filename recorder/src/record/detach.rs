//! Lets a process of ours outlive the command unnoticed.

use super::procfs;
use super::sys::process;
use nix::unistd;
use std::ffi::CStr;
use std::fs::{self, File};
use std::os::fd::RawFd;
use std::{env, io};

/// Runs `work` in a process that is no child of ours, so that we can end without it. No other
/// thread may exist.
pub fn run_detached(work: impl FnOnce()) -> io::Result<()> {
    let work = || {
        work();
        0
    };
    let go_between = process::fork(|| i32::from(process::fork(work).is_err()))?;
    // With SIGCHLD ignored there is nobody to wait for.
    match process::wait(Some(go_between), 0) {
        Ok(Some(ended)) if !ended.status.success() => Err(io::Error::other("cannot fork")),
        _ => Ok(()),
    }
}

/// Holds on to nothing that the user or the build could notice: terminal, pipes or folder.
pub fn leave_surroundings(title: &CStr, keep: &[RawFd]) -> io::Result<()> {
    unistd::setsid()?;
    env::set_current_dir("/")?;
    procfs::retitle(title);
    let null = File::options().read(true).write(true).open("/dev/null")?;
    unistd::dup2_stdin(&null).and(unistd::dup2_stdout(&null)).and(unistd::dup2_stderr(&null))?;
    drop(null);
    let open = fs::read_dir("/proc/self/fd")
        .map_err(|error| io::Error::other(format!("/proc is not mounted ({error})")))?;
    let open: Vec<RawFd> =
        open.filter_map(|fd| fd.ok()?.file_name().to_str()?.parse().ok()).collect();
    for fd in open.into_iter().filter(|fd| *fd > 2 && !keep.contains(fd)) {
        let _ = unistd::close(fd);
    }
    Ok(())
}
