//! Stands in for the recorder on systems other than Linux.
#![allow(dead_code)]

mod settings;

pub use settings::{OnSpool, Outcome, Settings};
use std::ffi::CStr;
use std::io;
use std::os::fd::RawFd;
use std::process::{ExitCode, ExitStatus};

pub fn record(_: &Settings, _: OnSpool) -> anyhow::Result<Outcome> {
    anyhow::bail!("recording needs Linux; here, buildprof can open and report on recordings")
}

pub fn run_apart(work: impl FnOnce()) -> Result<(), String> {
    work();
    Ok(())
}

pub fn run_detached(_: impl FnOnce()) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn leave_surroundings(_: &CStr, _: &[RawFd]) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn exit_like(status: ExitStatus) -> ExitCode {
    ExitCode::from(status.code().unwrap_or(1) as u8)
}
