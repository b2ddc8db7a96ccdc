//! Runs what follows the build in a process of its own, whose failure is not ours.

use super::exit_like;
use crate::record::sys::{inherited, process, reserve};
use nix::sys::prctl;
use nix::sys::signal::{SigSet, Signal};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

/// How people ask a command to end.
const REQUESTS: [Signal; 4] = [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP, Signal::SIGQUIT];

/// An error says how `work` ended, if not by returning.
pub fn run_apart(work: impl FnOnce()) -> Result<(), String> {
    let ending = run_in_child(work);
    inherited::restore_signal_mask();
    match ending.map_err(|error| error.to_string())? {
        status if status.success() => Ok(()),
        status => Err(format!("the analysis ended with {status}")),
    }
}

fn run_in_child(work: impl FnOnce()) -> std::io::Result<ExitStatus> {
    let heard = SigSet::from_iter(REQUESTS) | Signal::SIGCHLD;
    heard.thread_block()?;
    let child = process::fork(|| {
        let _ = prctl::set_pdeathsig(Signal::SIGKILL);
        // A core dump would be litter in the build's folder.
        let _ = prctl::set_dumpable(false);
        inherited::restore_signal_mask();
        reserve::give_back_large_blocks();
        work();
        0
    })?;
    let mut requested = None;
    loop {
        if let Some(ended) = process::wait(Some(child), libc::WNOHANG)? {
            if requested.is_some() && ended.status.signal() == requested {
                exit_like(ended.status);
            }
            return Ok(ended.status);
        }
        let signal = heard.wait()?;
        if signal != Signal::SIGCHLD {
            requested = Some(signal as i32);
            process::send_signal(child, signal as i32);
        }
    }
}
