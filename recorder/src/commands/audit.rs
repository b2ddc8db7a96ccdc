//! `buildprof audit [FILE]`

use super::output;
use super::past::{Chosen, Past};
use buildprof_analyzer::rebuild::{Audit, Steps};
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// A recording of a full build with make or Ninja [default: this project's latest]
    file: Option<PathBuf>,
    /// Exit with 1 if there is a problem, or if nothing could be checked
    #[arg(long)]
    strict: bool,
    /// Print it as JSON
    #[arg(long)]
    json: bool,
    /// Print it as a comment for a pull request
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
}

pub fn run(Args { file, strict, json, markdown }: Args) -> anyhow::Result<ExitCode> {
    let analysis = Chosen::named_or(file, Past::latest_full)?.analysis;
    let audit = Audit::new(&analysis, &Steps::new(&analysis));
    output::answer(&audit, json, markdown, Audit::text)?;
    let is_sound = audit.checked && audit.problems.is_empty();
    Ok(if strict && !is_sound { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
