//! The `buildprof` command.

mod cli;
mod commands;
mod examples;
mod files;
mod history;
mod messages;
mod parquet;
mod project;
#[cfg_attr(not(target_os = "linux"), path = "record/elsewhere.rs")]
mod record;
mod redact;
#[cfg(target_os = "linux")]
mod self_profile;
mod serve;
mod state;

use std::process::ExitCode;

fn main() -> ExitCode {
    cli::run().unwrap_or_else(|error| {
        messages::say(format_args!("{error:#}"));
        ExitCode::FAILURE
    })
}
