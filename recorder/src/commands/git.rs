//! How often files were changed, by the history of the checkouts that they are in.

use crate::project;
use buildprof_analyzer::model::Warning;
use std::collections::HashMap;
use std::ffi::OsStr;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub struct History {
    days: u32,
    /// For each folder, the top of its checkout.
    checkouts: HashMap<PathBuf, Option<PathBuf>>,
    /// For each checkout that git could read, the commits of each file in it.
    counts: HashMap<PathBuf, Option<HashMap<PathBuf, u32>>>,
    pub warnings: Vec<Warning>,
}

impl History {
    pub fn of_last(days: u32) -> Self {
        Self { days, checkouts: HashMap::new(), counts: HashMap::new(), warnings: Vec::new() }
    }

    pub fn commits_of(&mut self, path: &str) -> Option<u32> {
        let path = Path::new(path);
        let top = self
            .checkouts
            .entry(path.parent()?.to_owned())
            .or_insert_with_key(|folder| project::checkout_of(folder).map(Path::to_owned));
        let top = top.clone()?;
        if !self.counts.contains_key(&top) {
            let counts = self.read(&top).map_err(|reason| {
                let message =
                    format!("The commits in {} were not counted: {reason}.", top.display());
                self.warnings.push(Warning { kind: "no_git", message });
            });
            self.counts.insert(top.clone(), counts.ok());
        }
        Some(*self.counts[&top].as_ref()?.get(path.strip_prefix(&top).ok()?).unwrap_or(&0))
    }

    fn read(&mut self, top: &Path) -> Result<HashMap<PathBuf, u32>, String> {
        let mut git = project::git(top);
        git.args(["log", "-z", "--name-only", "--format=", "--no-renames", "--no-show-signature"]);
        git.arg(format!("--since={} days ago", self.days));
        let log = git.output().map_err(|error| match error.kind() {
            ErrorKind::NotFound => "git is not installed".to_owned(),
            _ => error.to_string(),
        })?;
        if !log.status.success() {
            let said = String::from_utf8_lossy(&log.stderr);
            return Err(said.lines().next().unwrap_or("git failed").to_owned());
        }
        if top.join(".git/shallow").exists() {
            let message = format!(
                "{} is a shallow clone, so its counts of commits may be too low.",
                top.display()
            );
            self.warnings.push(Warning { kind: "shallow_clone", message });
        }
        let mut counts = HashMap::new();
        for name in log.stdout.split(|&byte| byte == 0).filter(|name| !name.is_empty()) {
            *counts.entry(OsStr::from_bytes(name).into()).or_default() += 1;
        }
        Ok(counts)
    }
}
