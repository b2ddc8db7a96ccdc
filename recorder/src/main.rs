//! The `buildprof` command.

mod cli;
mod commands;

use std::process::ExitCode;

fn main() -> ExitCode {
    cli::run().unwrap_or_else(|error| {
        commands::say(format_args!("{error:#}"));
        ExitCode::FAILURE
    })
}
