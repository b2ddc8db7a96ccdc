//! `buildprof [record] -- COMMAND...`

use std::{ffi::OsString, process::ExitCode};

#[derive(clap::Args)]
pub struct Args {
    /// The build to run
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("cannot record {:?}: this build has no recorder", args.command)
}
