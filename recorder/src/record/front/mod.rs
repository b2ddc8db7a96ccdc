//! The front process: starts the build and the tracer, waits, and saves the recording.

mod apart;
mod launch;
mod refusal;
mod relay;

use super::additions::Additions;
use super::control::{Control, Message};
use super::output::Output;
use super::sys::{inherited, process};
use super::{budget, log, log::log, tracer};
use crate::messages::say;
use crate::record::{OnSpool, Outcome, Settings};
use anyhow::{Context, bail};
pub use apart::run_apart;
use launch::Suspended;
use nix::errno::Errno;
use nix::sys::resource::{Resource, setrlimit};
use nix::sys::signal::Signal;
use relay::Relay;
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitCode, ExitStatus};

/// An error means that the build was not started.
pub fn record(settings: &Settings, on_spool: OnSpool) -> anyhow::Result<Outcome> {
    log::open();
    let output = Output::prepare(&settings.output)?;
    on_spool(&output.spool);
    let outcome = record_to(&output, settings);
    if outcome.is_err() {
        output.discard();
    }
    inherited::restore_signal_mask();
    outcome
}

fn record_to(output: &Output, settings: &Settings) -> anyhow::Result<Outcome> {
    let mut relay = Relay::start().context("cannot set up signals")?;
    let (control, tracer_end) = Control::pair()?;
    let tracer = process::fork(move || tracer::main(tracer_end, output, settings))
        .context("cannot start the tracer")?;
    let cpu_limit = budget::lift(tracer).filter(|_| settings.file_events);
    let too_little_cpu = cpu_limit.filter(|&seconds| seconds < budget::SECONDS_FOR_A_FILTER);
    if let Some(seconds) = too_little_cpu {
        say(format_args!(
            "warning: the CPU time limit of {seconds} s (ulimit -t) could end the tracer, and the \
             build with it; recording processes only"
        ));
    }
    let wants_filter = settings.file_events && too_little_cpu.is_none();
    let build = Suspended::start(&settings.command, tracer, wants_filter)
        .context("cannot start the build")?;
    let (pid, filtered) = (build.pid, build.filtered);

    log!("front: the tracer is {tracer}, the build is {pid}, filtered: {filtered}");
    control.send(&Message::Attach { pid: pid.as_raw(), filtered, too_little_cpu });
    match control.receive() {
        Some(Message::Attached) => {}
        Some(Message::Refused { errno }) => {
            let Some(holder) = refusal::other_tracer(pid) else {
                bail!(refusal::explain(Errno::from_raw(errno)));
            };
            say(refusal::explain_nesting(&holder, &settings.command));
            drop((build, relay));
            output.discard();
            let _ = process::wait(Some(tracer), 0);
            return Ok(not_started(launch::exec(&settings.command), settings));
        }
        Some(Message::Fault(cause)) => bail!("cannot record: {cause}"),
        _ => bail!("the tracer died before the build started"),
    }

    let launched = build.release();
    let mut recording = Recording { control: &control, filtered, open: true, is_intact: true };
    let status = relay.wait_for(pid, &mut recording);
    log!("front: the build ended with {status}; waiting for the recording");
    while recording.open {
        recording.hear();
    }
    relay.finish();
    log!("front: saving");
    let outcome = match launched {
        Ok(()) => save(complete(output).as_ref().unwrap_or(output), status, recording.is_intact),
        Err(error) => {
            output.discard();
            not_started(error, settings)
        }
    };
    control.send(&Message::Published);
    Ok(outcome)
}

/// The front's view of the tracer's progress.
struct Recording<'a> {
    control: &'a Control,
    filtered: bool,
    /// Whether the spool may still grow.
    open: bool,
    /// Whether the tracer has met no fault, and has not died.
    is_intact: bool,
}

impl Recording<'_> {
    fn hear(&mut self) {
        match self.control.receive() {
            Some(Message::Fault(cause)) => {
                self.is_intact = false;
                say(format_args!(
                    "warning: the recording ends here, but the build goes on: {cause}"
                ));
            }
            Some(Message::AdditionsLost(cause)) => warn_of_lost_additions(cause),
            Some(_) => self.open = false,
            None => {
                (self.open, self.is_intact) = (false, false);
                say(if self.filtered {
                    "the tracer was killed, and the build with it: it cannot open files untraced"
                } else {
                    "warning: the tracer was killed, so the recording ends here"
                });
            }
        }
    }
}

/// Whatever goes wrong here costs only what was to be added.
fn complete(output: &Output) -> Option<Output> {
    if !Additions::exist_for(output) {
        return None;
    }
    let warn = warn_of_lost_additions;
    let add = || Additions::add_to(output).unwrap_or_else(|error| warn(format!("{error:#}")));
    run_apart(add).unwrap_or_else(warn);
    output.with_completed()
}

fn warn_of_lost_additions(cause: String) {
    say(format_args!("warning: the work of the build's daemon is missing: {cause}"));
}

fn save(output: &Output, status: ExitStatus, is_intact: bool) -> Outcome {
    // A file size limit must be an error that we report, not the end of us.
    inherited::set_ignored(Signal::SIGXFSZ, true);
    let special = output.is_special();
    if special {
        // A pipe may never get a reader, and Ctrl-C must work meanwhile.
        inherited::restore_signal_mask();
    }
    let published = if is_intact { output.publish() } else { output.publish_unless_empty() };
    let is_published = published.map_err(say).is_ok();
    let recording = output.spool.try_clone().ok().filter(|_| is_published);
    Outcome { status, recording, saved: is_published && !special }
}

/// The status is that of a shell.
fn not_started(error: Errno, settings: &Settings) -> Outcome {
    let program = settings.command[0].display();
    let (code, cause) = match error {
        Errno::ENOENT => (127, "command not found"),
        _ => (126, error.desc()),
    };
    say(format_args!("cannot run {program}: {cause}"));
    Outcome { status: ExitStatus::from_raw(code << 8), recording: None, saved: false }
}

/// Dies of the signal that killed the build, so that a calling script stops on Ctrl-C too.
pub fn exit_like(status: ExitStatus) -> ExitCode {
    let Some(signal) = status.signal() else {
        return ExitCode::from(status.code().unwrap_or(1) as u8);
    };
    // Our core dump must not replace the build's.
    let _ = setrlimit(Resource::RLIMIT_CORE, 0, 0);
    let _ = nix::sys::prctl::set_dumpable(false);
    process::raise_default(signal);
    ExitCode::from(128 + signal as u8)
}
