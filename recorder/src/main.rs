//! The `buildprof` command.

mod cli;
mod commands;
mod examples;
#[cfg(target_os = "linux")]
mod record;
mod redact;
#[cfg(target_os = "linux")]
mod self_profile;
mod serve;

use std::process::ExitCode;

fn main() -> ExitCode {
    cli::run().unwrap_or_else(|error| {
        commands::say(format_args!("{error:#}"));
        ExitCode::FAILURE
    })
}
