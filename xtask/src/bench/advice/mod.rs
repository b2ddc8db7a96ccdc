//! Follows the top finding of real projects, and sets what it promised beside what it gained.

mod projects;

use super::Bench;
use super::measure::{self, Rounds};
use crate::{setup, shell};
use anyhow::{Context, Result, ensure};
pub(super) use projects::NEEDS;
use projects::{PROJECTS, Project};
use std::path::{Path, PathBuf};

pub fn run(bench: &Bench) -> Result<()> {
    setup::install_packages(NEEDS)?;
    let columns =
        ["Project", "Top finding", "Before", "Promised", "Gained", "Promised over gained"];
    measure::print_heading("Advice", &columns);
    let is_chosen =
        |it: &&Project| bench.args.only.as_ref().is_none_or(|text| it.title.contains(text));
    for project in PROJECTS.iter().filter(is_chosen) {
        follow(bench, project).with_context(|| project.title)?;
    }
    Ok(())
}

fn follow(bench: &Bench, project: &Project) -> Result<()> {
    let (before, after) = (lay_out(bench, project, "before")?, lay_out(bench, project, "after")?);
    let recording = bench.folder.join("advice.buildprof");
    bench.record(&before, project.flags, project.build, &recording)?;
    let report = bench.json(&[&"report", &recording])?;
    let finding = &report["findings"][0];
    ensure!(
        finding["kind"] == project.kind,
        "the top finding is not {}: {finding:#}",
        project.kind
    );
    // As a share, since the machine's speed may change before the timed rounds.
    let promised =
        finding["saving_s"].as_f64().zip(report["wall_s"].as_f64()).map(|it| it.0 / it.1);
    let promised = promised.context("the finding has no saving")?;
    let mut apply = script(&after, project.apply);
    measure::time(apply.env("SNIPPET", finding["fix"]["snippet"].as_str().unwrap_or_default()))?;

    let time = |folder: &Path| {
        measure::time(&mut script(folder, project.clean))?;
        Ok::<_, anyhow::Error>(measure::time(&mut script(folder, project.build))?.seconds)
    };
    let mut rounds = Vec::new();
    for round in 0..bench.rounds(4) {
        // Taking turns at going first cancels a steady drift.
        rounds.push(match round % 2 {
            0 => (time(&before)?, time(&after)?),
            _ => {
                let fixed = time(&after)?;
                (time(&before)?, fixed)
            }
        });
    }
    let unfixed = Rounds::from_iter(rounds.iter().map(|round| round.0));
    let gained = Rounds::from_iter(rounds.iter().map(|round| 1.0 - round.1 / round.0));
    let percent = |share: f64| format!("{:.0}", 100.0 * share);
    measure::print_row(&[
        project.title.to_owned(),
        format!("`{}`", project.kind),
        unfixed.seconds(),
        percent(promised) + "%",
        gained.show("%", percent),
        format!("{:.2}", promised / gained.median()),
    ]);
    Ok(())
}

/// Returns the folder to build in, which is configured and lies beside `source`.
fn lay_out(bench: &Bench, project: &Project, name: &str) -> Result<PathBuf> {
    let folder = bench.folder.join(name);
    shell::recreate(&folder)?;
    shell::copy(&(project.source)()?, &folder.join("source"))?;
    let out = folder.join("out");
    shell::recreate(&out)?;
    measure::time(&mut script(&out, project.configure))?;
    Ok(out)
}

pub(super) fn script(folder: &Path, lines: &str) -> std::process::Command {
    let mut command = shell::command("sh");
    command.current_dir(folder).args(["-ec", lines]);
    command
}
