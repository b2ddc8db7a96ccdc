//! `buildprof [record] -- COMMAND...`

use super::aftermath::Aftermath;
use crate::history::{self, Project};
use crate::messages::say;
use crate::project;
use crate::record::{self, Outcome, Settings};
use crate::serve::{self, Live};
use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: Options,
    /// The build to run
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

/// After `record`, the `--` may be left out, as the original buildprof allows.
#[derive(clap::Args)]
pub struct SubcommandArgs {
    #[command(flatten)]
    options: Options,
    /// The build to run; put `--` before it if it has flags
    #[arg(required = true)]
    command: Vec<OsString>,
}

#[derive(clap::Args)]
pub struct Options {
    /// Where to save the recording
    #[arg(short, long, value_name = "FILE", default_value = "output.buildprof")]
    pub output: PathBuf,
    /// Open the page at once, and show the build as it runs
    #[arg(long)]
    live: bool,
    /// Record processes only, and install no seccomp filter
    #[arg(long)]
    no_file_events: bool,
    /// Record the phases inside clang, lld, mold and nightly rustc
    #[arg(long)]
    compiler_traces: bool,
    /// Load no library into the build's programs; slower, and make's rules are not read
    #[arg(long)]
    no_fast_path: bool,
    /// Do not read the rules of make and Ninja; the order of jobs is then guessed
    #[arg(long)]
    no_declared_order: bool,
    /// Do not keep the build in the history, as with BUILDPROF_HISTORY=off
    #[arg(long)]
    pub no_history: bool,
    /// Print only warnings and errors
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    serve: serve::Args,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    record(&args.options, args.command)
}

pub fn run_subcommand(args: SubcommandArgs) -> anyhow::Result<ExitCode> {
    record(&args.options, args.command)
}

/// Records `command`, tells the user about it and returns its status.
pub fn record(options: &Options, command: Vec<OsString>) -> anyhow::Result<ExitCode> {
    let folder = env::current_dir().unwrap_or_default();
    let settings = Settings {
        command,
        commit: project::current_commit(),
        output: options.output.clone(),
        file_events: !options.no_file_events,
        fast_path: !options.no_fast_path,
        compiler_traces: options.compiler_traces,
        declared_order: !options.no_declared_order,
    };
    let mut live = None;
    let outcome = record::record(&settings, &mut |spool| {
        live = options.live.then(|| watch(options, &settings.command, spool)).flatten();
    })?;
    if let Some(recording) = &outcome.recording {
        let is_shown = live.map(|live| live.finish(recording)).is_some();
        // Not even a crash or a lack of memory in the analysis may change the exit status.
        let present = || present(options, &folder, recording, &outcome, is_shown);
        if let Err(cause) = record::run_apart(present) {
            let output = options.output.display();
            say(format_args!("warning: saved {output}, but could not show it: {cause}"));
        }
    }
    Ok(record::exit_like(outcome.status))
}

/// A failure costs only the view.
fn watch(options: &Options, command: &[OsString], spool: &File) -> Option<Live> {
    let name = options.output.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let earlier_s = || earlier_times(command).unwrap_or_default();
    let live = Live::start(spool, name, &options.serve, earlier_s);
    live.map_err(|error| say(format_args!("warning: no live view: {error:#}"))).ok()
}

fn earlier_times(command: &[OsString]) -> anyhow::Result<Vec<f64>> {
    let words = Vec::from_iter(command.iter().map(|word| word.to_string_lossy().into_owned()));
    let folder = env::current_dir()?;
    let builds = Project::current()?.builds_of(&folder.to_string_lossy(), &words, BUILDS_CONSULTED);
    Ok(builds.iter().filter(|it| it.row.has_succeeded()).map(|it| it.row.wall_s).collect())
}

fn present(options: &Options, folder: &Path, recording: &File, outcome: &Outcome, is_shown: bool) {
    let keeps_history = !options.no_history && !history::is_turned_off();
    if let Err(error) =
        (Aftermath { folder, keeps_history, is_quiet: options.quiet }).run(recording)
    {
        return say(format_args!("{}: {error:#}", options.output.display()));
    }
    if !outcome.saved {
        return;
    }
    // Someone who interrupted the build wants the prompt back, not a browser.
    if !is_shown && outcome.status.code().is_some_and(|code| code != INTERRUPTED) {
        serve::after_recording(&options.output, &options.serve, options.quiet);
    } else if !options.quiet {
        say(format_args!("saved {}", options.output.display()));
    }
}

/// How ninja and shells report Ctrl-C.
const INTERRUPTED: i32 = 130;
/// So many earlier builds tell the time that is left.
const BUILDS_CONSULTED: usize = 20;
