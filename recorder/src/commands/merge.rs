//! `buildprof merge FILE... -o OUT`

use super::output;
use crate::files;
use crate::messages::say;
use anyhow::Context;
use buildprof_analyzer::analysis::Analysis;
use buildprof_analyzer::combine::Pipeline;
use buildprof_analyzer::export::write_recording;
use buildprof_analyzer::report::Report;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// The recordings of a pipeline's stages, each named for its file, and stacks to put under their jobs
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Where to write the merged recording
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

pub fn run(Args { files, output }: Args) -> anyhow::Result<ExitCode> {
    let mut pipeline = Pipeline::default();
    for path in &files {
        let is_new = pipeline.add(&stage_name(path, &files), super::load(path)?);
        if !is_new.with_context(|| path.display().to_string())? {
            say(format_args!("{} repeats an earlier file, and counts once", path.display()));
        }
    }
    let build = pipeline.finish()?;
    let written = match output.metadata().is_ok_and(|it| !it.is_file()) {
        true => output::private_file(&output).and_then(|mut out| write_recording(&build, &mut out)),
        false => files::write_whole(&output, |out| write_recording(&build, out)),
    };
    written.with_context(|| format!("cannot write {}", output.display()))?;
    let summary = Report::summary(&Analysis::new(build), None, output::style_of(&io::stderr()));
    let _ = io::stderr().write_all(summary.as_bytes());
    say(format_args!("saved {}", output.display()));
    Ok(ExitCode::SUCCESS)
}

/// Files of one name are told apart by their folders.
fn stage_name(path: &Path, all: &[PathBuf]) -> String {
    let has_namesake =
        all.iter().any(|other| other != path && other.file_name() == path.file_name());
    let folder = path.parent().and_then(Path::file_name).filter(|_| has_namesake);
    folder.or(path.file_name()).unwrap_or_default().to_string_lossy().into_owned()
}
