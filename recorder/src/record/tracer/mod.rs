//! The tracer process. Its first duty is to resume every stopped thread, whatever else fails.

mod arrival;
mod binds;
mod calls;
mod compilers;
mod credentials;
mod daemons;
mod errands;
mod exec;
mod exit;
mod fault;
mod io_uring;
mod journal;
mod leak_check;
mod mounts;
mod obstacles;
mod oom;
mod order;
mod paths;
mod placement;
mod plan;
mod polling;
mod program;
mod restart;
mod sampler;
mod scribe;
mod search;
mod session;
mod slots;
mod stamps;
mod stop;
mod stop_loop;
mod streams;
mod syscalls;
mod system_files;
mod tasks;
mod teardown;
mod usage;
mod waiting;

use super::control::{Control, Message};
use super::fast_path::FastPath;
use super::key::Key;
use super::output::Output;
use super::sys::reserve;
use super::{Settings, budget, limits, log};
use buildprof_proto::{Header, NoticeKind};
use daemons::Host;
use nix::sys::ptrace::{self, Options};
use nix::unistd::Pid;
use plan::Plan;
use polling::Poller;
use scribe::Front;
use session::Session;
use std::ffi::CStr;
use std::os::fd::{AsFd, AsRawFd};
use std::sync::OnceLock;
use std::{env, thread};
use stop_loop::StopLoop;

pub const TITLE: &CStr = c"bp-tracer";

/// Runs with every signal blocked, so that only SIGKILL can part a filtered process from us.
pub fn main(control: Control, output: &Output, settings: &Settings) -> i32 {
    let cwd = env::current_dir().unwrap_or_default();
    let mut keep = vec![control.as_fd().as_raw_fd(), output.spool.as_raw_fd()];
    keep.extend(log::descriptor());
    let key = Key::of_user();
    let variables = key.map_or(Vec::new(), Key::environment);
    let left = super::detach::leave_surroundings(TITLE, &keep);
    let machine = limits::machine();
    let limits = limits::of(Pid::this());
    let Some(Message::Attach { pid, filtered, too_little_cpu }) = control.receive() else {
        output.discard();
        return 1;
    };
    let root = Pid::from_raw(pid);
    if let Err(error) = seize(root, filtered) {
        control.send(&Message::Refused { errno: error as i32 });
        return 1;
    }
    let host = Host::new(filtered, key);
    // The scribe speaks only after us, or the front would take a full disk for a failed start.
    let has_answered = OnceLock::new();
    let answer = |message| {
        control.send(&message);
        has_answered.get_or_init(|| ());
    };
    thread::scope(|scope| {
        let started = left.and_then(|()| {
            if budget::is_memory_limited() {
                reserve::set_aside();
            }
            let fast_path =
                (filtered && settings.fast_path).then(FastPath::new).and_then(Result::ok);
            let plan = Plan::for_build(root, filtered, settings, output, key, limits.clone());
            let (mut session, entries) = Session::new(plan, fast_path);
            if let Some(seconds) = too_little_cpu {
                session.journal.build_notice(NoticeKind::CpuLimit, &format!("{seconds} s"));
            } else if settings.file_events && !filtered {
                session.journal.build_notice(NoticeKind::SeccompRefused, "");
            }
            let header = Header { variables, machine, ..scribe::header(settings, &cwd, &session) };
            let front = Front { control: control.try_clone()?, has_answer: &has_answered };
            let scribe = scribe::start(scope, header, &session, entries, output, front)?;
            session.start_helpers(scope)?;
            Ok((session, scribe))
        });
        match started {
            Ok((session, scribe)) => {
                let stop_loop = StopLoop::new(session, Poller::new(&limits), host);
                answer(Message::Attached);
                stop_loop.run(&control, filtered, || scribe.is_finished());
            }
            Err(error) => answer(Message::Fault(error.to_string())),
        }
    });
    0
}

fn seize(root: Pid, filtered: bool) -> nix::Result<()> {
    let mut options = Options::PTRACE_O_TRACESYSGOOD
        | Options::PTRACE_O_TRACEFORK
        | Options::PTRACE_O_TRACEVFORK
        | Options::PTRACE_O_TRACECLONE
        | Options::PTRACE_O_TRACEEXEC
        | Options::PTRACE_O_TRACEEXIT;
    if filtered {
        // Dying is better than building on with every open failing.
        options |= Options::PTRACE_O_TRACESECCOMP | Options::PTRACE_O_EXITKILL;
    }
    ptrace::seize(root, options)
}
