//! `buildprof report [FILE]`

use super::output;
use super::past::{Chosen, Past};
use anyhow::Context;
use buildprof_analyzer::analysis::{Analysis, Scenario};
use buildprof_analyzer::report::{CostlyJob, JobSearch, Report};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// A recording, or another tool's trace [default: this project's latest build]
    file: Option<PathBuf>,
    /// Print the whole report as JSON
    #[arg(long)]
    json: bool,
    /// Print it as a comment for a pull request
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    /// List the N costliest jobs
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    top: Option<u32>,
    /// Explain only the job whose label, target or command has this text
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["top", "jobs", "cores", "memory"])]
    job: Option<String>,
    /// Find the highest -j that fits in this much memory, such as 8G or 512M
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory: Option<u64>,
    /// Predict the build with this many jobs at once
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    jobs: Option<u32>,
    /// Predict the build on this many cores
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    cores: Option<u32>,
}

fn size(text: &str) -> Result<u64, String> {
    // A bare number would be bytes, which nobody means.
    if text.ends_with(|it: char| it.is_ascii_digit()) {
        return Err("expected a size with its unit, such as 8G".to_owned());
    }
    parse_size::parse_size(text).map_err(|_| "expected a size such as 8G".to_owned())
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Args { file, json, markdown, top, job, memory, jobs, cores } = args;
    let Chosen { analysis, path: file, .. } = Chosen::named_or(file, Past::latest)?;
    if let Some(text) = job {
        let found = find_job(&analysis, &text, &file)?;
        output::answer(&found, json, markdown, JobSearch::text)?;
        return Ok(ExitCode::SUCCESS);
    }
    let scenario = jobs.or(cores).map(|_| Scenario { jobs, cores, ..Scenario::default() });
    let mut report = Report::new(&analysis, scenario.as_ref());
    report.top = top.map(|count| CostlyJob::top(&analysis, count as usize));
    if let Some(bytes) = memory {
        let fit = analysis.fit_in_memory(bytes, cores);
        report.memory_fit =
            Some(fit.with_context(|| format!("{} has no memory figures", file.display()))?);
    }
    if json {
        report = report.with_jobs(&analysis);
    }
    output::answer(&report, json, markdown, Report::text)?;
    // Freeing a large build piece by piece takes a tenth as long as analysing it.
    std::mem::forget(analysis);
    Ok(ExitCode::SUCCESS)
}

pub fn find_job(analysis: &Analysis, text: &str, file: &Path) -> anyhow::Result<JobSearch> {
    JobSearch::new(analysis, text).with_context(|| {
        let file = file.display();
        format!("no job in {file} has {text:?} in its label, target or command; `report --top` lists jobs")
    })
}
