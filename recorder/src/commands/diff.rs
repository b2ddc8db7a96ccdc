//! `buildprof diff BEFORE AFTER [--json] [--fail-over PERCENT]`

use super::output;
use buildprof_analyzer::analysis::Analysis;
use buildprof_analyzer::diff::Diff;
use buildprof_analyzer::text::duration_s;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// The recording from before the change
    before: PathBuf,
    /// The recording from after it
    after: PathBuf,
    /// Print the whole comparison as JSON
    #[arg(long)]
    json: bool,
    /// Exit with 1 if the wall time grew by more than this
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    fail_over: Option<f64>,
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse::<f64>().ok();
    number.filter(|it| it.is_finite() && *it >= 0.0).ok_or("expected a percentage such as 10")
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let before = Analysis::new(super::load(&args.before)?);
    let after = Analysis::new(super::load(&args.after)?);
    let diff = Diff::new(&before, &after);
    if args.json {
        output::json_to_stdout(&diff)?;
    } else {
        let text = diff.text(output::style_of(&io::stdout()));
        output::to_stdout(|out| out.write_all(text.as_bytes()))?;
    }
    if let Some(limit) = args.fail_over {
        let name = args.after.display();
        anyhow::ensure!(
            !diff.is_slower_by(limit),
            "{name} took {}, over {limit}% more than the {} of {}",
            duration_s(diff.after.wall_s),
            duration_s(diff.before.wall_s),
            args.before.display(),
        );
        anyhow::ensure!(diff.after.complete, "{name} is incomplete, so its time is unknown");
    }
    Ok(ExitCode::SUCCESS)
}
