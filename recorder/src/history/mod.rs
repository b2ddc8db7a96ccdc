//! The builds that are kept in the state folder. `docs/history.md` has the layout.
//!
//! Nothing here takes a lock or changes a file in place. Each file appears whole by a rename, and
//! may vanish at any time, since another build may be clearing up.

mod entry;
mod recordings;
mod rows;

pub use entry::Entry;

use crate::{project, state};
use anyhow::Context;
use buildprof_analyzer::history::Row;
use buildprof_analyzer::model::Warning;
use buildprof_analyzer::text::counted;
use entry::Name;
use recordings::Recordings;
use rows::Rows;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::{env, process};

/// A release that changes the layout takes another name, and brings this one's builds along.
const LAYOUT: &str = "history/v1";
const MOST_PROJECTS: usize = 500;
/// How many builds of any command are looked at for those of one.
const RECENT_BUILDS: usize = 1000;

pub struct History {
    pub folder: PathBuf,
    recordings: Recordings,
}

/// One project's part of the history.
pub struct Project {
    pub root: PathBuf,
    pub history: History,
    id: String,
}

/// What could be read, newest first, and the files that could not.
#[derive(Default)]
pub struct Found {
    pub entries: Vec<Entry>,
    damaged: Vec<PathBuf>,
}

pub fn is_turned_off() -> bool {
    let is_off = |value: &str| ["off", "0", "false", "no"].contains(&&*value.to_lowercase());
    env::var("BUILDPROF_HISTORY").is_ok_and(|value| is_off(&value))
}

impl History {
    pub fn of_user() -> anyhow::Result<Self> {
        let folder = state::folder().context("there is no home folder; set XDG_STATE_HOME")?;
        let folder = folder.join(LAYOUT);
        Ok(Self { recordings: Recordings::new(folder.join("recordings")), folder })
    }

    fn rows(&self, project: &str) -> Rows {
        Rows::new(self.folder.join("projects").join(project))
    }

    fn projects(&self) -> Vec<String> {
        names_in(&self.folder.join("projects"))
    }

    pub fn all(&self) -> Found {
        let mut found = Found::default();
        for project in self.projects() {
            self.read(self.rows(&project).newest_first(), &mut found);
        }
        found.entries.sort_by_key(|entry| std::cmp::Reverse(entry.row.started_unix_ns));
        found
    }

    fn read(&self, rows: impl Iterator<Item = (Name, PathBuf)>, found: &mut Found) {
        for (name, path) in rows {
            match fs::read(&path).map(|bytes| serde_json::from_slice(&bytes)) {
                Ok(Ok(row)) => found.entries.push(Entry::new(row, self.recordings.path(&name))),
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                _ => found.damaged.push(path),
            }
        }
    }

    pub fn clear(&self) -> io::Result<()> {
        ["projects", "recordings"]
            .iter()
            .try_for_each(|name| remove_folder(&self.folder.join(name)))
    }

    /// True once, the first time that it is asked.
    pub fn is_news(&self) -> bool {
        File::create_new(self.folder.join("announced")).is_ok()
    }

    fn forget_stalest_projects(&self) {
        let mut projects = self.projects();
        if projects.len() > MOST_PROJECTS {
            projects.sort_by_cached_key(|project| self.rows(project).newest_first().next());
            for project in &projects[..projects.len() - MOST_PROJECTS] {
                let _ = self.forget(project);
            }
        }
    }

    fn forget(&self, project: &str) -> io::Result<()> {
        self.rows(project).remove()?;
        self.recordings.remove_all_of(project)
    }
}

impl Project {
    pub fn current() -> anyhow::Result<Self> {
        Self::around(&env::current_dir().context("cannot find the current folder")?)
    }

    fn around(folder: &Path) -> anyhow::Result<Self> {
        let root = project::root_of(folder);
        let id = entry::digest(root.as_os_str().as_encoded_bytes());
        Ok(Self { root, history: History::of_user()?, id })
    }

    /// The same, with the slow part of keeping a build done.
    pub fn ready_to_keep(folder: &Path) -> anyhow::Result<Self> {
        let mut project = Self::around(folder)?;
        project.history.recordings.learn_sizes();
        Ok(project)
    }

    fn name_of(&self, row: &Row) -> Name {
        Name::new(row, &self.id, process::id())
    }

    /// The row is kept even if the recording cannot be.
    pub fn keep(&self, row: &Row, recording: &File) -> anyhow::Result<()> {
        let (name, rows) = (self.name_of(row), self.history.rows(&self.id));
        let is_new_project = !rows.exist();
        let kept = self.history.recordings.keep(&name, recording);
        let place = self.history.folder.display();
        rows.add(&name, row).with_context(|| format!("cannot write in {place}"))?;
        if is_new_project {
            self.history.forget_stalest_projects();
        }
        kept.context("only its times are kept")
    }

    pub fn builds(&self) -> Found {
        let mut found = Found::default();
        self.history.read(self.history.rows(&self.id).newest_first(), &mut found);
        found.entries.sort_by_key(|entry| std::cmp::Reverse(entry.row.started_unix_ns));
        found
    }

    /// The latest earlier builds of the same command. Few files are read, however long the history.
    pub fn builds_before(&self, row: &Row, most: usize) -> Vec<Entry> {
        let own = self.name_of(row);
        self.latest_where(|name| name.command == own.command && *name < own, most)
    }

    pub fn builds_of(&self, cwd: &str, command: &[String], most: usize) -> Vec<Entry> {
        let command = entry::command_digest(cwd, command);
        self.latest_where(|name| name.command == command, most)
    }

    fn latest_where(&self, is_wanted: impl Fn(&Name) -> bool, most: usize) -> Vec<Entry> {
        let mut found = Found::default();
        let recent = self.history.rows(&self.id).newest_first().take(RECENT_BUILDS);
        let same = recent.filter(|(name, _)| is_wanted(name));
        self.history.read(same.take(most), &mut found);
        found.entries
    }

    pub fn clear(&self) -> io::Result<()> {
        self.history.forget(&self.id)
    }
}

impl Found {
    pub fn warning(&self) -> Option<Warning> {
        let message = format!(
            "Left out of the history as unreadable: {}, such as {}.",
            counted(self.damaged.len(), "build"),
            self.damaged.first()?.display()
        );
        Some(Warning { kind: "damaged_history", message })
    }
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
}

fn remove_folder(folder: &Path) -> io::Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}
