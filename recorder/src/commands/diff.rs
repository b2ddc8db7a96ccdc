//! `buildprof diff [BEFORE AFTER]` and `buildprof diff AFTER --baseline FILE...`

use super::output;
use super::past::{Chosen, Past};
use anyhow::{Context, bail};
use buildprof_analyzer::diff::{By, Diff};
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(override_usage = "buildprof diff [OPTIONS] [<BEFORE> <AFTER>]\n       \
                            buildprof diff [OPTIONS] <AFTER> --baseline <FILE>...")]
pub struct Args {
    /// The recording from before the change; with --baseline, the one from after it
    #[arg(requires = "second")]
    before: Option<PathBuf>,
    /// The recording from after it [default: this project's latest build and the last one like it]
    #[arg(group = "second")]
    after: Option<PathBuf>,
    /// Judge against the spread of these earlier builds
    #[arg(long, value_name = "FILE", num_args = 1.., group = "second", requires = "before")]
    baseline: Vec<PathBuf>,
    /// What to judge by
    #[arg(long, value_enum, default_value = "wall")]
    by: Measure,
    /// Print the whole comparison as JSON
    #[arg(long)]
    json: bool,
    /// Print it as a comment for a pull request
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    /// Exit with 1 if the time grew by more than this, or if a build failed
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    fail_over: Option<f64>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Measure {
    /// The wall time
    Wall,
    /// The CPU time, without the machine's drift
    Cpu,
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse::<f64>().ok();
    number.filter(|it| it.is_finite() && *it >= 0.0).ok_or("expected a percentage such as 10")
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (earlier, later) = match args.after {
        Some(after) => (Vec::from_iter(args.before), Some(after)),
        None => (args.baseline, args.before),
    };
    let mut baselines = Vec::new();
    for path in earlier {
        baselines.push(Chosen::named(path)?.analysis);
    }
    let after = if baselines.is_empty() {
        let past = Past::here()?;
        let latest = past.latest()?;
        baselines.push(past.comparable_with(&latest)?.analysis);
        latest
    } else {
        Chosen::named(later.unwrap_or_default())?
    };
    let by = match args.by {
        Measure::Wall => By::Wall,
        Measure::Cpu => By::Cpu,
    };
    let diff = Diff::against(&baselines, &after.analysis, by).context("no earlier build")?;
    output::answer(&diff, args.json, args.markdown, Diff::text)?;
    if let Some(objection) = args.fail_over.and_then(|limit| diff.objection(limit)) {
        bail!("{} does not pass. {objection}", after.path.display());
    }
    Ok(ExitCode::SUCCESS)
}
