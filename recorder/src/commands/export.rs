//! `buildprof export FILE... --format FORMAT [-o OUT]`

use crate::messages::say;
use crate::parquet;
use anyhow::{Context, bail, ensure};
use buildprof_analyzer::analysis::Analysis;
use buildprof_analyzer::export::{self, Format};
use buildprof_analyzer::model::Build;
use buildprof_analyzer::tables::{Derived, Tables};
use buildprof_analyzer::text::counted;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::fs;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// A recording, or another tool's trace; for parquet, any number
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The format to write
    #[arg(long, value_parser = format_parser())]
    format: Target,
    /// Write to this file instead of standard output (`-`); for parquet, add to this folder
    #[arg(short, long, value_name = "OUT", required_if_eq("format", PARQUET))]
    output: Option<PathBuf>,
}

const PARQUET: &str = "parquet";

#[derive(Clone, Copy)]
enum Target {
    File(Format),
    Tables,
}

fn format_parser() -> impl TypedValueParser<Value = Target> {
    let names = Format::NAMED.iter().map(|&(name, _)| name).chain([PARQUET]);
    PossibleValuesParser::new(names).map(|chosen| {
        let found = Format::NAMED.iter().find(|(name, _)| *name == chosen);
        found.map_or(Target::Tables, |&(_, format)| Target::File(format))
    })
}

pub fn run(Args { files, format, output }: Args) -> anyhow::Result<ExitCode> {
    let output = output.filter(|path| path != Path::new("-"));
    match (format, &files[..]) {
        (Target::Tables, _) => {
            let folder = output.context("--format parquet needs a folder, not standard output")?;
            to_tables(&files, &folder)?;
        }
        (Target::File(format), [file]) => to_file(file, format, output)?,
        (Target::File(_), _) => bail!("only --format parquet takes several files"),
    }
    Ok(ExitCode::SUCCESS)
}

/// Few of the formats have a place to say that a build is not all there.
fn load(file: &Path) -> anyhow::Result<Build> {
    let build = super::load(file)?;
    for warning in build.warnings.iter().filter(|warning| warning.kind == "incomplete") {
        say(format_args!("warning: {}: {}", file.display(), warning.message));
    }
    Ok(build)
}

/// One build is in memory at a time.
fn to_tables(files: &[PathBuf], folder: &Path) -> anyhow::Result<()> {
    let mut unread = 0;
    for file in files {
        match load(file) {
            Ok(build) => {
                let analysis = Analysis::new(build);
                parquet::append(&Tables::new(&analysis, &Derived::new(&analysis)), folder)?;
            }
            Err(error) => {
                say(format_args!("{error:#}"));
                unread += 1;
            }
        }
    }
    let exported =
        format!("exported {} to {}", counted(files.len() - unread, "file"), folder.display());
    ensure!(unread == 0, "{exported}, and left out {unread}");
    say(exported);
    Ok(())
}

fn to_file(file: &Path, format: Format, output: Option<PathBuf>) -> anyhow::Result<()> {
    let analysis = Analysis::new(load(file)?);
    let write = |out: &mut dyn Write| export::write(&analysis, format, out);
    match output {
        None => super::output::to_stdout(write)?,
        Some(path) => {
            let name = path.display();
            ensure!(!is_same_file(&path, file), "{name} is the file being exported");
            let written =
                super::output::private_file(&path).map(BufWriter::new).and_then(|mut out| {
                    write(&mut out)?;
                    out.flush()
                });
            written.with_context(|| format!("cannot write {name}"))?;
        }
    }
    Ok(())
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    fs::canonicalize(one).is_ok_and(|one| fs::canonicalize(other).is_ok_and(|other| one == other))
}
