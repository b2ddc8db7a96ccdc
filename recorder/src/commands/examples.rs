//! `buildprof examples`

use super::open::RecordingFlags;
use crate::examples::{ALL, Example};
use std::io::{self, Write};
use std::process::ExitCode;

/// The original buildprof takes its global flags here too, to no effect.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    _recording: RecordingFlags,
    #[arg(long, hide = true)]
    no_open: bool,
    #[arg(long, hide = true)]
    wait: Option<u64>,
}

pub fn run() -> anyhow::Result<ExitCode> {
    let list = ALL.iter().map(|Example { name, about, .. }| {
        format!("{name:<8} {about}\n{:<8} buildprof open --example {name}\n", "")
    });
    io::stdout().write_all(list.collect::<String>().as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
