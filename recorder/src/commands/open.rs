//! `buildprof open [FILE | --example NAME]`

use crate::examples;
use crate::serve::{self, Announce, Offer};
use anyhow::Context;
use buildprof_analyzer::import;
use clap::builder::PossibleValuesParser;
use std::{path::PathBuf, process::ExitCode};

const DEV_SERVER: &str = "http://localhost:10000";

#[derive(clap::Args)]
pub struct Args {
    /// A recording, or another tool's trace [default: this project's latest build, with its history]
    #[arg(conflicts_with = "example")]
    file: Option<PathBuf>,
    /// Open a built-in recording instead
    #[arg(long, value_name = "NAME")]
    #[arg(value_parser = PossibleValuesParser::new(examples::ALL.iter().map(|it| it.name)))]
    example: Option<String>,
    #[command(flatten)]
    serve: serve::Args,
    /// The same as `--url http://localhost:10000`
    #[arg(long, hide = true, conflicts_with = "url")]
    dev_server: bool,
    #[command(flatten)]
    _recording: RecordingFlags,
}

/// The original buildprof takes these after any command, where they have no effect.
#[derive(clap::Args)]
pub struct RecordingFlags {
    #[arg(short, long, hide = true)]
    output: Option<PathBuf>,
    #[arg(long, hide = true)]
    no_file_events: bool,
    #[arg(long, hide = true)]
    compiler_traces: bool,
}

pub fn run(mut args: Args) -> anyhow::Result<ExitCode> {
    if args.dev_server {
        args.serve.url = DEV_SERVER.parse().ok();
    }
    let example = examples::ALL.iter().find(|it| Some(it.name) == args.example.as_deref());
    let (name, bytes) = match (example, args.file) {
        (Some(example), _) => (example.file_name(), example.recording.to_vec()),
        (None, None) => {
            super::history::show_latest(&args.serve, None)?;
            return Ok(ExitCode::SUCCESS);
        }
        (None, Some(path)) => {
            let bytes = super::read(&path)?;
            // A wrong file is refused here, before a browser opens for nothing.
            import::load(&bytes).with_context(|| path.display().to_string())?;
            (path.file_name().unwrap_or_default().to_string_lossy().into_owned(), bytes)
        }
    };
    serve::show(Offer::Recording { name, bytes }, &args.serve, Announce::OnStdout)?;
    Ok(ExitCode::SUCCESS)
}
