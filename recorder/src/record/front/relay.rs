//! Makes the front process behave, toward signals and job control, as the build itself would.

use super::Recording;
use crate::record::log::log;
use crate::record::procfs;
use crate::record::sys::{inherited, process};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::signal::{SigSet, Signal};
use nix::sys::signalfd::{SfdFlags, SignalFd};
use nix::unistd::{Pid, getpgid};
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

const STOP_SIGNALS: [i32; 3] = [libc::SIGTSTP, libc::SIGTTIN, libc::SIGTTOU];

pub struct Relay {
    signals: SignalFd,
    witness: Witness,
}

impl Relay {
    /// Blocks every signal, here and in the processes forked from now on.
    pub fn start() -> io::Result<Self> {
        SigSet::all().thread_set_mask()?;
        // While SIGCHLD is ignored, the kernel throws children's statuses away.
        inherited::set_ignored(Signal::SIGCHLD, false);
        Ok(Self { witness: Witness::start()?, signals: all_signals()? })
    }

    pub fn wait_for(&mut self, build: Pid, recording: &mut Recording<'_>) -> ExitStatus {
        let mut stop_request = None;
        let mut build_stopped = false;
        loop {
            while let Some(signal) = next_signal(&self.signals) {
                self.pass_on(signal, build);
                if STOP_SIGNALS.contains(&signal) || signal == libc::SIGCONT {
                    stop_request = Some(signal).filter(|&signal| signal != libc::SIGCONT);
                }
            }
            // Any child: as a container's first process we inherit orphans too.
            let changes = libc::WNOHANG | libc::WUNTRACED | libc::WCONTINUED;
            while let Ok(Some(child)) = process::wait(None, changes) {
                if child.pid == self.witness.pid {
                    self.witness.alive &= !has_ended(child.status);
                } else if child.pid == build && has_ended(child.status) {
                    self.witness.dismiss();
                    return child.status;
                } else if child.pid == build {
                    build_stopped = !child.status.continued();
                }
            }
            // The shell must see the job stop, but only when the build agrees to.
            match stop_request.take_if(|_| build_stopped) {
                Some(signal) => process::raise_default(signal),
                None => self.sleep(recording),
            }
        }
    }

    /// Drops the signals that came too late for the build.
    pub fn finish(self) {
        while next_signal(&self.signals).is_some() {}
    }

    fn sleep(&self, recording: &mut Recording<'_>) {
        let sources = [self.signals.as_fd(), recording.control.as_fd()];
        let mut sources = sources.map(|source| PollFd::new(source, PollFlags::POLLIN));
        let _ = poll(&mut sources[..1 + usize::from(recording.open)], PollTimeout::NONE);
        if recording.open && recording.control.is_ready() {
            recording.hear();
        }
    }

    fn pass_on(&mut self, signal: i32, build: Pid) {
        if signal == libc::SIGCHLD {
            return;
        }
        let build_has_it = self.witness.also_got(signal) && getpgid(Some(build)) == getpgid(None);
        log!("front: got signal {signal}; so did the build: {build_has_it}");
        if !build_has_it {
            process::send_signal(build, signal);
        }
    }
}

fn has_ended(status: ExitStatus) -> bool {
    status.code().is_some() || status.signal().is_some()
}

fn all_signals() -> io::Result<SignalFd> {
    Ok(SignalFd::with_flags(&SigSet::all(), SfdFlags::SFD_CLOEXEC | SfdFlags::SFD_NONBLOCK)?)
}

fn next_signal(signals: &SignalFd) -> Option<i32> {
    loop {
        let signal = signals.read_signal().ok()??;
        // Our own writes raise SIGPIPE, which is no business of the build's.
        if signal.ssi_pid != std::process::id() {
            return Some(signal.ssi_signo as i32);
        }
    }
}

/// An idle process in our process group. Nothing in a signal says whether it was sent to us or to
/// the group, build included, and many tools take a second Ctrl-C as an order not to clean up.
/// The kernel signals a group's newest members first, so the witness knows before we ask.
struct Witness {
    pid: Pid,
    alive: bool,
    channel: UnixStream,
}

impl Witness {
    fn start() -> io::Result<Self> {
        let (channel, mut far_end) = UnixStream::pair()?;
        let near_end = channel.as_raw_fd();
        let pid = process::fork(move || {
            let _ = nix::unistd::close(near_end);
            procfs::retitle(c"bp-witness");
            let Ok(signals) = all_signals() else { return 1 };
            let (mut seen, mut asked) = (Vec::new(), [0]);
            while far_end.read_exact(&mut asked).is_ok() {
                seen.extend(std::iter::from_fn(|| next_signal(&signals)));
                let found = seen.iter().position(|&signal| signal == i32::from(asked[0]));
                let _ = far_end.write_all(&[found.map(|at| seen.remove(at)).is_some().into()]);
            }
            0
        })?;
        Ok(Self { pid, alive: true, channel })
    }

    fn also_got(&mut self, signal: i32) -> bool {
        // SIGSTOP to the group and SIGCONT to us alone would leave it unable to answer.
        let patience = std::time::Duration::from_secs(2);
        let mut answer = [0];
        let asked = (self.channel.set_read_timeout(Some(patience)))
            .and_then(|()| self.channel.write_all(&[signal as u8]))
            .and_then(|()| self.channel.read_exact(&mut answer));
        if asked.is_err() {
            let _ = self.channel.shutdown(std::net::Shutdown::Both);
        }
        answer == [1]
    }

    /// Does not wait for it to die.
    fn dismiss(&self) {
        if self.alive {
            process::send_signal(self.pid, libc::SIGKILL);
        }
    }
}

impl Drop for Witness {
    fn drop(&mut self) {
        self.dismiss();
        if self.alive {
            let _ = process::wait(Some(self.pid), 0);
        }
    }
}
