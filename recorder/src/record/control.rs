//! The tracer's conversations: with the front process, and with the tracer of a later build, its
//! guest. Either side may die at any point.

use serde::{Deserialize, Serialize};
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;

#[derive(Debug, Serialize, Deserialize)]
pub enum Message {
    /// Front: the build's process is waiting to be traced.
    Attach {
        pid: i32,
        filtered: bool,
        /// The limit, in seconds, that is the reason for having no filter.
        too_little_cpu: Option<u64>,
    },
    /// Tracer: it may run.
    Attached,
    /// Tracer: ptrace failed.
    Refused { errno: i32 },
    /// Tracer: the recording has ended early, or could not begin.
    Fault(String),
    /// Tracer: what was to be added to the recording cannot be.
    AdditionsLost(String),
    /// Tracer: nothing more will be written to the spool.
    Finished,
    /// Front: the spool has been dealt with.
    Published,
    /// Guest: record your daemons for me. The answer is `Attached` or `Fault`.
    Join(Wishes),
    /// Guest: my build is over.
    Leave,
    /// Tracer: so many bytes of a recording follow.
    Part { length: u64, is_shared: bool },
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Wishes {
    pub fast_path: bool,
    pub declared_order: bool,
}

pub struct Control(pub UnixStream);

impl Control {
    pub fn pair() -> io::Result<(Self, Self)> {
        UnixStream::pair().map(|(one, other)| (Self(one), Self(other)))
    }

    pub fn try_clone(&self) -> io::Result<Self> {
        self.0.try_clone().map(Self)
    }

    /// If the other side is gone, the next `receive` says so.
    pub fn send(&self, message: &Message) {
        let mut line = serde_json::to_vec(message).unwrap_or_default();
        line.push(b'\n');
        let _ = (&self.0).write_all(&line);
    }

    /// Blocks for the next message. Nothing means that the other side is gone.
    pub fn receive(&self) -> Option<Message> {
        // Unbuffered, so that polling the socket tells whether a message waits.
        let mut line = Vec::new();
        loop {
            let mut byte = [0];
            (&self.0).read_exact(&mut byte).ok()?;
            if byte == *b"\n" {
                return serde_json::from_slice(&line).ok();
            }
            line.extend(byte);
        }
    }

    /// Whether `receive` would return at once.
    pub fn is_ready(&self) -> bool {
        has_input(self)
    }
}

/// Whether a read or an accept would return at once.
pub fn has_input(socket: &impl AsFd) -> bool {
    use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
    poll(&mut [PollFd::new(socket.as_fd(), PollFlags::POLLIN)], PollTimeout::ZERO) == Ok(1)
}

impl AsFd for Control {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
