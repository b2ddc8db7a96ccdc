//! The project that a folder is part of: its git checkout, or else the folder itself.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub fn checkout_of(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|it| it.join(".git").exists())
}

/// A home folder under git holds settings, and does not make all beneath it one project.
pub fn root_of(folder: &Path) -> PathBuf {
    let checkout = checkout_of(folder).filter(|&top| Some(top) != env::home_dir().as_deref());
    checkout.unwrap_or(folder).to_owned()
}

pub fn git(checkout: &Path) -> Command {
    let mut git = Command::new("git");
    git.arg("-C").arg(checkout).stdin(Stdio::null());
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
    git
}

pub fn current_commit() -> Option<String> {
    let root = root_of(&env::current_dir().ok()?);
    let mut git = git(checkout_of(&root).filter(|&top| top == root)?);
    let output = git.args(["rev-parse", "--verify", "--quiet", "HEAD"]).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
