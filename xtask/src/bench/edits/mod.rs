//! Edits the sources of real projects one at a time. The truth is what each rebuild then does.

pub mod audit;
mod projects;

use super::Bench;
use super::advice::{NEEDS, script};
use super::measure::{self, Rounds};
use crate::{setup, shell};
use anyhow::{Context, Result};
use projects::Project;
use serde_json::Value;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

const EDITS: usize = 10;
const SOURCE_ENDINGS: [&str; 5] = [".c", ".h", ".cpp", ".cc", ".rs"];

/// A project that was built once.
struct Checkout<'a> {
    bench: &'a Bench<'a>,
    project: &'a Project,
    folder: PathBuf,
    full_build: PathBuf,
}

impl<'a> Checkout<'a> {
    fn build(bench: &'a Bench, project: &'a Project) -> Result<Self> {
        let top = bench.folder.canonicalize()?.join("edited");
        let (folder, full_build) = (top.join("out"), top.join("full.buildprof"));
        shell::recreate(&top)?;
        shell::copy(&(project.source)()?, &top.join("source"))?;
        shell::recreate(&folder)?;
        measure::time(&mut script(&folder, project.configure))?;
        bench.record(&folder, &[], project.build, &full_build)?;
        Ok(Self { bench, project, folder, full_build })
    }

    fn rebuild(&self) -> Result<PathBuf> {
        let recording = self.full_build.with_file_name("again.buildprof");
        self.bench.record(&self.folder, &[], self.project.build, &recording)?;
        Ok(recording)
    }
}

fn chosen<'a>(bench: &Bench, projects: &'a [Project]) -> Vec<&'a Project> {
    let only = bench.args.only.as_deref().unwrap_or_default();
    projects.iter().filter(|project| project.title.contains(only)).collect()
}

pub fn run(bench: &Bench) -> Result<()> {
    setup::install_packages(NEEDS)?;
    let columns = "Project|`why` names the file|`impact` has the exact jobs|Marked as a bound|Rebuild|\
        Error of the predicted time|Its size";
    measure::print_heading("Edits", &Vec::from_iter(columns.split('|')));
    for project in chosen(bench, projects::EDITED) {
        let checkout = Checkout::build(bench, project)?;
        // Some builds settle only in their second run.
        checkout.rebuild()?;
        let in_every_build = jobs_that_ran(bench, &checkout.rebuild()?)?;
        let outcomes =
            pick_sources(&checkout)?.into_iter().map(|it| edit(&checkout, &it, &in_every_build));
        let outcomes = outcomes.collect::<Result<Vec<_>>>()?;
        let count = |holds: fn(&&Outcome) -> bool| {
            format!("{} of {}", outcomes.iter().filter(holds).count(), outcomes.len())
        };
        let errors = || outcomes.iter().map(|it| it.predicted_s / it.wall_s - 1.0);
        measure::print_row(&[
            project.title.to_owned(),
            count(|it| it.is_named),
            count(|it| it.has_exact_jobs),
            count(|it| it.is_bound),
            Rounds::from_iter(outcomes.iter().map(|it| it.wall_s)).seconds(),
            Rounds::from_iter(errors()).change(),
            format!("{:.0}%", 100.0 * Rounds::from_iter(errors().map(f64::abs)).median()),
        ]);
    }
    Ok(())
}

struct Outcome {
    is_named: bool,
    has_exact_jobs: bool,
    is_bound: bool,
    predicted_s: f64,
    wall_s: f64,
}

/// Evenly spaced along the ranking, from the costliest to the cheapest.
fn pick_sources(checkout: &Checkout) -> Result<Vec<String>> {
    let impact = checkout.bench.json(&[&"impact", &checkout.full_build])?;
    let mut paths = Vec::from_iter(list(&impact["files"]).filter_map(|file| file["path"].as_str()));
    paths.retain(|path| SOURCE_ENDINGS.iter().any(|ending| path.ends_with(ending)));
    let last = paths.len().checked_sub(1).context("`impact` knows no source")?;
    Ok((0..EDITS).map(|turn| paths[turn * last / (EDITS - 1)].to_owned()).collect())
}

fn edit(checkout: &Checkout, path: &str, in_every_build: &BTreeSet<Job>) -> Result<Outcome> {
    let bench = checkout.bench;
    let impact = bench.json(&[&"impact", &checkout.full_build, &"--file", &path])?;
    let cost = &impact["files"][0];
    let predicted =
        jobs_named(bench, &checkout.full_build, list(&cost["jobs"]).map(|job| &job["process"]))?;
    writeln!(File::options().append(true).open(path)?, "\n/* An edit. */")?;
    let rebuild = checkout.rebuild()?;
    let ran = jobs_that_ran(bench, &rebuild)?;
    let why = bench.json(&[&"why", &rebuild])?;
    let changed = list(&why["causes"]).filter(|cause| cause["kind"] != "always_runs");
    let is_named = Vec::from_iter(changed.map(|cause| &cause["path"])) == [path];
    let wrong = Vec::from_iter(
        predicted.symmetric_difference(&ran).filter(|&job| !in_every_build.contains(job)),
    );
    if !is_named || !wrong.is_empty() {
        let (foreseen, real) = (predicted.len(), ran.len());
        eprintln!(
            "{path}: named: {is_named}; {foreseen} jobs foreseen, {real} ran, {} differ",
            wrong.len()
        );
    }
    let number = |value: &Value| value.as_f64().context("a time is missing");
    Ok(Outcome {
        is_named,
        has_exact_jobs: wrong.is_empty(),
        is_bound: !cost["upper_bound"].is_null() || !cost["unrun_target"].is_null(),
        predicted_s: number(&cost["wall_s"])?,
        wall_s: number(&bench.json(&[&"report", &rebuild])?["wall_s"])?,
    })
}

/// Its folder and its command line.
type Job = (String, String);

fn jobs_that_ran(bench: &Bench, recording: &Path) -> Result<BTreeSet<Job>> {
    let why = bench.json(&[&"why", &recording])?;
    jobs_named(bench, recording, list(&why["causes"]).flat_map(|cause| list(&cause["processes"])))
}

fn jobs_named<'a>(
    bench: &Bench,
    recording: &Path,
    ids: impl Iterator<Item = &'a Value>,
) -> Result<BTreeSet<Job>> {
    let mut export = shell::command(&bench.buildprof);
    let rows = shell::read(export.arg("export").arg(recording).args(["--format", "jsonl"]))?;
    let (ids, mut jobs) = (BTreeSet::from_iter(ids.map(Value::as_u64)), BTreeSet::new());
    for row in rows.lines().filter(|row| row.contains(r#""type":"process""#)) {
        let process: Value = serde_json::from_str(row)?;
        if ids.contains(&process["id"].as_u64()) {
            // Redis's recipes differ in their quotes from the second build on.
            let command = process["execs"][0]["argv"].to_string().replace('\'', "");
            jobs.insert((process["cwd"].to_string(), command));
        }
    }
    Ok(jobs)
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
