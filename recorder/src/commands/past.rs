//! Chooses builds from the history, for a command that was given no file.

use crate::history::{Entry, Project};
use crate::messages::say;
use anyhow::{Context, bail};
use buildprof_analyzer::analysis::Analysis;
use buildprof_analyzer::history::Row;
use buildprof_analyzer::text::printable;
use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

/// A full build has this share of the jobs of the largest that is kept.
const FULL: f64 = 0.8;

/// The current project's builds whose recordings are kept, newest first.
pub struct Past {
    pub project: Project,
    pub builds: Vec<Entry>,
}

pub struct Chosen {
    pub analysis: Analysis,
    pub path: PathBuf,
    /// Its place among the builds, if it came from the history.
    pub index: usize,
}

impl Chosen {
    pub fn named(path: PathBuf) -> anyhow::Result<Self> {
        Ok(Self { analysis: Analysis::new(super::load(&path)?), path, index: 0 })
    }

    pub fn named_or(
        file: Option<PathBuf>,
        choose: fn(&Past) -> anyhow::Result<Self>,
    ) -> anyhow::Result<Self> {
        file.map_or_else(|| choose(&Past::here()?), Self::named)
    }
}

impl Past {
    pub fn here() -> anyhow::Result<Self> {
        let project = Project::current()?;
        let mut found = project.builds();
        found.warning().iter().for_each(|it| say(format_args!("warning: {}", it.message)));
        found.entries.retain(|entry| entry.recording().is_some());
        if found.entries.is_empty() {
            bail!(
                "no FILE was given, and the history has no recording of {}; make one with \
                 `buildprof -- COMMAND`",
                project.root.display()
            );
        }
        Ok(Self { project, builds: found.entries })
    }

    pub fn latest(&self) -> anyhow::Result<Chosen> {
        self.first("using", |_| true).context("no kept recording of this project can be read")
    }

    /// Or else the latest, whose answer says what it lacks.
    pub fn latest_full(&self) -> anyhow::Result<Chosen> {
        let is_fit = |row: &Row| row.has_succeeded() && row.file_events && !row.had_nothing_to_do();
        let rows = self.builds.iter().map(|entry| &entry.row);
        let most_jobs = rows.filter(|row| is_fit(row)).map(|row| row.job_count).max().unwrap_or(0);
        let is_full =
            |row: &Row| is_fit(row) && f64::from(row.job_count) >= FULL * f64::from(most_jobs);
        self.first("using", is_full).map_or_else(|| self.latest(), Ok)
    }

    /// One of the same command, or else of the same program with other arguments.
    pub fn comparable_with(&self, later: &Chosen) -> anyhow::Result<Chosen> {
        let later = &self.builds[later.index].row;
        let is_fit = |row: &Row| {
            row.started_unix_ns < later.started_unix_ns
                && row.has_succeeded()
                && row.is_comparable_with(later)
        };
        self.first("against", |row| is_fit(row) && row.has_same_command(later))
            .or_else(|| self.first("against", |row| is_fit(row) && !row.has_same_command(later)))
            .context(
                "no earlier build that succeeded did about the same work, so none can be compared \
                 with it; `buildprof history` lists the builds, and `diff BEFORE AFTER` takes any two",
            )
    }

    fn first(&self, verb: &str, is_wanted: impl Fn(&Row) -> bool) -> Option<Chosen> {
        let mut wanted = (0..self.builds.len()).filter(|&index| is_wanted(&self.builds[index].row));
        let chosen = wanted.find_map(|index| self.load(index))?;
        let build = self.builds[chosen.index].row.describe(now_unix_ns());
        say(format_args!("{verb} {}", printable(&build)));
        Some(chosen)
    }

    /// One that cannot be read is named and passed over.
    pub fn load(&self, index: usize) -> Option<Chosen> {
        let chosen = Chosen::named(self.builds[index].recording()?.to_owned());
        let chosen = chosen.map_err(|error| say(format_args!("warning: passing over {error:#}")));
        Some(Chosen { index, ..chosen.ok()? })
    }
}

pub fn now_unix_ns() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_nanos() as u64)
}
