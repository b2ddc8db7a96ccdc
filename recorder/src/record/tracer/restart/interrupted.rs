//! A call that ended early, and what is left of it.

use super::pieces::{self, socket};
use super::{EINTR, socket_call};
use crate::record::arch::{Abi, Call, Register, Returning, Transfer, Wait};
use crate::record::procfs::{cached_status, file_type};
use crate::record::sys::ptrace::syscall_info;
use nix::unistd::Pid;
use rustix::fs::FileType;
use rustix::net::{SocketType, sockopt::socket_type};

/// The kernel itself restarts a call that gives this, but `io_pgetevents` with its whole timeout.
const ERESTARTNOHAND: i64 = -514;
/// `/dev/zero`, `/dev/full`, `/dev/random` and `/dev/urandom`, whose reads only a signal cuts short.
const ENDLESS_DEVICES: [(u32, u32); 4] = [(1, 5), (1, 7), (1, 8), (1, 9)];
const IORING_ENTER_GETEVENTS: u64 = 1;
const MMSGHDR_BYTES: u64 = 64;
const IO_EVENT_BYTES: u64 = 32;

pub struct Interrupted {
    pub returning: Returning,
    pub abi: &'static Abi,
    number: u64,
    pub call: Option<Call>,
    pub args: [u64; 6],
    /// Bytes, messages or events so far.
    done: u64,
    /// How many it would have waited for, if it does not return with whatever is there.
    wanted: Option<u64>,
}

impl Interrupted {
    /// For a thread at a signal's stop. Gives nothing if the signal did its call no harm.
    pub fn read(tid: Pid) -> Option<Self> {
        let returning = Returning::read(tid)?;
        let result = returning.get(Register::Result) as i64;
        if !matches!(result, EINTR | ERESTARTNOHAND | 1..) {
            return None;
        }
        let abi = Abi::find(syscall_info(tid).ok()?.architecture)?;
        let (mut number, mut args) = (returning.number, returning.arguments(tid, abi)?);
        if abi.call(number) == Some(Call::AnySocket) {
            (number, args) = socket_call::unpack(tid, abi, args).unwrap_or((number, args));
        }
        let call = abi.call(number);
        let may_be_harmed = match result {
            EINTR => call != Some(Call::Close),
            ERESTARTNOHAND => call == Some(Call::Wait(Wait::AsyncEvents)),
            _ => matches!(
                call,
                Some(Call::Transfer(_) | Call::Wait(Wait::AsyncEvents) | Call::RingEnter)
            ),
        };
        if !may_be_harmed {
            return None;
        }
        let done = result.max(0) as u64;
        let mut interrupted = Self { returning, abi, number, call, args, done, wanted: None };
        let requested = interrupted.requested(tid).filter(|&requested| done < requested);
        interrupted.wanted = requested.filter(|_| interrupted.waits_for_all(tid));
        (done == 0 || interrupted.wanted.is_some()).then_some(interrupted)
    }

    /// What has been done counts for more than how the last part ended.
    pub fn result_or(&self, otherwise: i64) -> i64 {
        if self.done > 0 { self.done as i64 } else { otherwise }
    }

    /// Takes the result of a part, and returns whether there is more to do.
    pub fn advance(&mut self, result: i64) -> bool {
        let Some(wanted) = self.wanted.filter(|_| result > 0) else { return false };
        self.done += result as u64;
        self.call != Some(Call::RingEnter) && self.done < wanted
    }

    pub fn issue_rest(&self, tid: Pid) -> Option<()> {
        let (mut number, mut args, done) = (self.number, self.args, self.done);
        match self.call {
            _ if done == 0 => {}
            Some(Call::RingEnter) => args[1] = 0,
            Some(Call::Wait(Wait::AsyncEvents)) => {
                (args[1], args[2]) = (args[1] - done, args[2] - done);
                args[3] += done * IO_EVENT_BYTES;
            }
            Some(Call::Transfer(Transfer::SendMessages | Transfer::ReceiveMessages)) => {
                (args[1], args[2]) = (args[1] + done * MMSGHDR_BYTES, self.wanted? - done);
            }
            Some(Call::Transfer(Transfer::SendFile)) => args[3] = self.wanted? - done,
            Some(Call::Transfer(Transfer::CopyRange)) => args[4] = self.wanted? - done,
            Some(Call::Transfer(Transfer::Random)) => {
                (args[0], args[1]) = (args[0] + done, self.wanted? - done);
            }
            Some(Call::Transfer(transfer)) => {
                let (address, length) = pieces::after(tid, self.abi, transfer, args, done)?;
                let (plain, flags) = pieces::plain_form(transfer, args);
                number = self.abi.number(Call::Transfer(plain))?;
                args = [args[0], address, length.min(self.wanted? - done), flags, 0, 0];
            }
            _ => return None,
        }
        self.returning.call_again(tid, self.abi, number, args)
    }

    fn requested(&self, tid: Pid) -> Option<u64> {
        /// The most that any call moves at once.
        const MAX_BYTES: u64 = 0x7fff_f000;
        let args = self.args;
        let requested = match self.call? {
            // Its result counts what it submitted, and says nothing of the wait that follows.
            Call::RingEnter => return Some(u64::MAX),
            Call::Wait(Wait::AsyncEvents) | Call::Transfer(Transfer::Random) => args[1],
            Call::Transfer(Transfer::SendMessages | Transfer::ReceiveMessages) => {
                u64::from(args[2] as u32).min(libc::UIO_MAXIOV as u64)
            }
            Call::Transfer(Transfer::SendFile) => args[3],
            Call::Transfer(Transfer::CopyRange) => args[4],
            Call::Transfer(transfer) => pieces::total(tid, self.abi, transfer, args)?,
            _ => return None,
        };
        Some(requested.min(MAX_BYTES))
    }

    /// If not, a short count is its usual result, and going on could block or mix up messages.
    fn waits_for_all(&self, tid: Pid) -> bool {
        let args = self.args;
        let transfer = match self.call {
            Some(Call::Transfer(transfer)) => transfer,
            Some(Call::RingEnter) => return args[3] & IORING_ENTER_GETEVENTS != 0,
            _ => return true,
        };
        let file = || cached_status(tid, format_args!("fd/{}", args[0] as i32));
        let is = |kind| file().is_some_and(|file| file_type(&file) == kind);
        let flags = pieces::plain_form(transfer, args).1 as i32;
        match transfer {
            Transfer::Read | Transfer::ReadVector => file().is_some_and(|file| {
                file_type(&file) == FileType::CharacterDevice
                    && ENDLESS_DEVICES.contains(&(file.stx_rdev_major, file.stx_rdev_minor))
            }),
            Transfer::Write | Transfer::WriteVector => !is(FileType::RegularFile),
            Transfer::Send | Transfer::SendMessage => true,
            Transfer::SendMessages => pieces::is_last_message_whole(tid, self.abi, args, self.done),
            Transfer::Receive | Transfer::ReceiveMessage => {
                let kind = || socket_type(socket(tid, args[0])?).ok();
                flags & (libc::MSG_WAITALL | libc::MSG_PEEK) == libc::MSG_WAITALL
                    && kind() == Some(SocketType::STREAM)
            }
            Transfer::ReceiveMessages => args[3] as i32 & libc::MSG_WAITFORONE == 0,
            Transfer::SendFile => !is(FileType::Fifo),
            Transfer::CopyRange | Transfer::Random => true,
            Transfer::Accept => false,
        }
    }
}
