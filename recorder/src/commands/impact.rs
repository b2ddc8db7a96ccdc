//! `buildprof impact [FILE]`

use super::git::History;
use super::output;
use super::past::{Chosen, Past};
use crate::files;
use anyhow::Context;
use buildprof_analyzer::export::write_recording;
use buildprof_analyzer::model::{Build, Commits};
use buildprof_analyzer::rebuild::{Impact, ImpactQuestion, Steps};
use buildprof_analyzer::tools::join_path;
use clap::value_parser;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const USUAL_DAYS: u32 = 90;
/// Git reads no date before 1970.
const MOST_DAYS: i64 = 18_000;

#[derive(clap::Args)]
pub struct Args {
    /// A recording of a full build [default: this project's latest]
    #[arg(value_name = "FILE")]
    recording: Option<PathBuf>,
    /// List the jobs that an edit of this file runs; may be repeated
    #[arg(long, value_name = "PATH")]
    file: Vec<PathBuf>,
    /// Count the commits of the last N days [default: 90]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MOST_DAYS))]
    days: Option<u32>,
    /// Predict with this many jobs at once
    #[arg(short, long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    jobs: Option<u32>,
    /// Predict on this many cores
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    cores: Option<u32>,
    /// Save a copy of the recording with the counts of commits, for the page
    #[arg(short, long, value_name = "OUT", conflicts_with = "file")]
    output: Option<PathBuf>,
    /// Print it as JSON
    #[arg(long)]
    json: bool,
    /// Print it as a comment for a pull request
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let analysis = Chosen::named_or(args.recording, Past::latest_full)?.analysis;
    let paths = args.file.iter().map(|path| as_recorded(analysis.build(), path)).collect();
    let question = ImpactQuestion { paths, jobs: args.jobs, cores: args.cores };
    let mut impact = Impact::new(&analysis, &Steps::new(&analysis), &question);
    let has_stored_counts = impact.days.is_some();
    if !has_stored_counts || args.days.is_some() {
        let days = args.days.unwrap_or(USUAL_DAYS);
        let mut history = History::of_last(days);
        impact.weigh(days, &mut |path| history.commits_of(path));
        impact.warnings.extend(history.warnings);
    }
    if let Some(path) = &args.output {
        save(analysis.into_build(), &impact, path)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    output::answer(&impact, args.json, args.markdown, Impact::text)?;
    Ok(ExitCode::SUCCESS)
}

/// A relative path is from here, or else from the build's folder, which may be on another machine.
fn as_recorded(build: &Build, path: &Path) -> String {
    let from_here = path.canonicalize().ok().map(|path| path.to_string_lossy().into_owned());
    let from_build = join_path(&build.strings.text(build.meta.cwd), &path.to_string_lossy());
    let is_known = |path: &String| build.strings.find(path.as_bytes()).is_some();
    match from_here {
        Some(path) if is_known(&path) || !is_known(&from_build) => path,
        _ => from_build,
    }
}

/// It may replace the recording itself, so it appears whole or not at all.
fn save(mut build: Build, impact: &Impact, path: &Path) -> anyhow::Result<()> {
    let days =
        impact.days.context("no source is in a git checkout, so there are no commits to add")?;
    build.commits = Commits { days, counts: Vec::new() };
    for file in &impact.files {
        let path = build.strings.intern(file.path.as_bytes());
        build.commits.counts.extend(file.commits.map(|count| (path, count)));
    }
    Ok(files::write_whole(path, |out| write_recording(&build, out))?)
}
