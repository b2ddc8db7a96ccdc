//! The command line. Each command keeps its own arguments in `commands/`.

use crate::commands;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Parser, Subcommand};
use std::process::ExitCode;

const EXAMPLES: &str = "\
Examples:
  buildprof -- ninja -C out               record a build and open it
  buildprof --no-open -o before -- make   only record it
  buildprof report before                 explain it in the terminal
  buildprof why                           tell why the last build's jobs ran
  buildprof history                       list this project's builds
  buildprof demo                          try it on a small project";

/// Records a build and explains what held it up.
#[derive(Parser)]
#[command(name = "buildprof", version, after_help = EXAMPLES, subcommand_value_name = "SUBCOMMAND")]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
#[command(arg_required_else_help = true, args_override_self = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    record: commands::record::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Record a build (the default)
    Record(commands::record::SubcommandArgs),
    /// Explore a recording in the browser
    Open(commands::open::Args),
    /// Explain what held a build up
    Report(commands::report::Args),
    /// Explain why the jobs of a build ran
    Why(commands::why::Args),
    /// Rank the sources by what an edit of each costs
    Impact(commands::impact::Args),
    /// Find the dependencies that the build's rules lack
    Audit(commands::audit::Args),
    /// Compare two builds
    Diff(commands::diff::Args),
    /// List this project's builds, and their trend
    History(commands::history::Args),
    /// Put the recordings of a pipeline's stages on one clock
    Merge(commands::merge::Args),
    /// Convert a recording for other tools
    Export(commands::export::Args),
    /// Build a small Rust project under the recorder, and explore it
    Demo(commands::record::Options),
    /// Replace private names and secrets in a recording, for sharing
    Redact(commands::redact::Args),
    /// List the built-in recordings
    Examples(commands::examples::Args),
    /// Print a shell's completion script
    Completions(commands::completions::Args),
    /// Write the manual pages
    #[command(hide = true)]
    Manual(commands::completions::ManualArgs),
}

pub fn run() -> anyhow::Result<ExitCode> {
    let cli = Cli::try_parse().unwrap_or_else(|error| with_tip(error).exit());
    let Some(command) = cli.command else { return commands::record::run(cli.record) };
    match command {
        Command::Record(args) => commands::record::run_subcommand(args),
        Command::Open(args) => commands::open::run(args),
        Command::Report(args) => commands::report::run(args),
        Command::Why(args) => commands::why::run(args),
        Command::Impact(args) => commands::impact::run(args),
        Command::Audit(args) => commands::audit::run(args),
        Command::Diff(args) => commands::diff::run(args),
        Command::History(args) => commands::history::run(args),
        Command::Merge(args) => commands::merge::run(args),
        Command::Export(args) => commands::export::run(args),
        Command::Demo(options) => commands::demo::run(options),
        Command::Redact(args) => commands::redact::run(args),
        Command::Examples(_) => commands::examples::run(),
        Command::Completions(args) => commands::completions::run(&args),
        Command::Manual(args) => commands::completions::write_manual(&args),
    }
}

/// `buildprof make` is the likeliest slip.
fn with_tip(mut error: clap::Error) -> clap::Error {
    let first = std::env::args_os().nth(1).map(|word| word.to_string_lossy().into_owned());
    if let Some(ContextValue::String(word)) = error.get(ContextKind::InvalidArg)
        && error.kind() == ErrorKind::UnknownArgument
        && first.as_ref() == Some(word)
        && !word.starts_with('-')
    {
        let tip = format!("to record it, put `--` first: buildprof -- {word}");
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}
