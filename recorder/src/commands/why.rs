//! `buildprof why FILE`

use super::output;
use anyhow::Context;
use buildprof_analyzer::analysis::Analysis;
use buildprof_analyzer::diff;
use buildprof_analyzer::rebuild::{Steps, Why};
use buildprof_analyzer::report::JobCause;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// A recording of a rebuild
    file: PathBuf,
    /// The build before it, to compare commands, variables and contents
    #[arg(long, value_name = "EARLIER")]
    since: Option<PathBuf>,
    /// Show the chain to the job whose label, target or command has this text
    #[arg(long, value_name = "TEXT")]
    job: Option<String>,
    /// Print it as JSON
    #[arg(long)]
    json: bool,
    /// Print it as a comment for a pull request
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
}

pub fn run(Args { file, since, job, json, markdown }: Args) -> anyhow::Result<ExitCode> {
    let analysis = Analysis::new(super::load(&file)?);
    let compare = |path: PathBuf| {
        diff::since(&Analysis::new(super::load(&path)?), &analysis)
            .with_context(|| format!("cannot compare with {}", path.display()))
    };
    let earlier = since.map(compare).transpose()?;
    let steps = Steps::new(&analysis);
    let why = Why::new(&analysis, &steps, earlier.as_ref());
    match job {
        Some(text) => {
            let job =
                analysis.job_of(super::report::find_job(&analysis, &text, &file)?.job.row.process);
            output::answer(
                &JobCause::new(&analysis, &steps, why, job),
                json,
                markdown,
                JobCause::text,
            )?;
        }
        None => output::answer(&why, json, markdown, Why::text)?,
    }
    Ok(ExitCode::SUCCESS)
}
