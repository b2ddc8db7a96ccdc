//! The `buildprof` command.

mod cli;
mod commands;
mod examples;
#[cfg(target_os = "linux")]
#[allow(dead_code)]
mod self_profile;
mod serve;

use std::process::ExitCode;

fn main() -> ExitCode {
    cli::run().unwrap_or_else(|error| {
        commands::say(format_args!("{error:#}"));
        ExitCode::FAILURE
    })
}
