//! `buildprof why [FILE]`

use super::output;
use super::past::{Chosen, Past};
use anyhow::Context;
use buildprof_analyzer::analysis::Analysis;
use buildprof_analyzer::diff;
use buildprof_analyzer::rebuild::{Earlier, Steps, Why};
use buildprof_analyzer::report::JobCause;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// A recording of a rebuild [default: this project's latest build, set against those before]
    file: Option<PathBuf>,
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
    let past = file.is_none().then(Past::here).transpose()?;
    let chosen = match &past {
        Some(past) => past.latest()?,
        None => Chosen::named(file.unwrap_or_default())?,
    };
    let earlier = match (since, &past) {
        (Some(path), _) => {
            let compared = diff::since(&Analysis::new(super::load(&path)?), &chosen.analysis);
            vec![compared.with_context(|| format!("cannot compare with {}", path.display()))?]
        }
        (None, Some(past)) => look_back(past, &chosen),
        (None, None) => Vec::new(),
    };
    let Chosen { analysis, path: file, .. } = chosen;
    let steps = Steps::new(&analysis);
    let why = Why::new(&analysis, &steps, &earlier);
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

/// Newest first: the builds that last ran one of the jobs, after the last that did anything.
fn look_back(past: &Past, later: &Chosen) -> Vec<Earlier> {
    let (mut jobs, mut found) = (Vec::from_iter(later.analysis.leaves()), Vec::new());
    let did_something = |&index: &usize| !past.builds[index].row.had_nothing_to_do();
    if !did_something(&later.index) {
        return found;
    }
    for index in (later.index + 1..past.builds.len()).filter(did_something) {
        let compared = past.load(index).map(|it| diff::since(&it.analysis, &later.analysis));
        // One that shares no file built something else in the same checkout.
        let Some(Ok(earlier)) = compared else { continue };
        let count_before = jobs.len();
        jobs.retain(|&job| !earlier.ran(job));
        if found.is_empty() || jobs.len() < count_before {
            found.push(earlier);
        }
        if jobs.is_empty() {
            break;
        }
    }
    found
}
