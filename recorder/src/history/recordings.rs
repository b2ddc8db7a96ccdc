//! The kept recordings of all projects, which share one allowance of files and bytes.

use super::entry::Name;
use crate::{files, state};
use anyhow::{Context, ensure};
use buildprof_analyzer::text::bytes;
use std::collections::HashMap;
use std::env;
use std::fs::{self, DirEntry, File};
use std::io::{self, ErrorKind, Seek};
use std::path::PathBuf;
use std::time::Duration;

const EXTENSION: &str = ".buildprof";
const MOST_FILES: usize = 300;
const USUAL_BYTES: u64 = 1_000_000_000;
const SIZE_VARIABLE: &str = "BUILDPROF_HISTORY_SIZE";
/// A copy that has not grown for this long was being made by a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(600);

pub(super) struct Recordings {
    folder: PathBuf,
    /// By file name, of those that have been looked at already. No file changes in place.
    known_sizes: HashMap<String, u64>,
}

struct Stored {
    name: Name,
    size: u64,
}

impl Recordings {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, known_sizes: HashMap::new() }
    }

    /// Most of the time of [`Self::keep`] goes to this, which can be done beforehand.
    pub fn learn_sizes(&mut self) {
        for Stored { name, size } in self.list() {
            self.known_sizes.insert(format!("{name}{EXTENSION}"), size);
        }
    }

    pub fn path(&self, name: &Name) -> PathBuf {
        self.folder.join(format!("{name}{EXTENSION}"))
    }

    pub fn keep(&self, name: &Name, mut recording: &File) -> anyhow::Result<()> {
        let (size, most_bytes) = (recording.metadata()?.len(), most_bytes()?);
        let allowance = bytes(most_bytes);
        ensure!(size <= most_bytes, "its recording is over the {allowance} of {SIZE_VARIABLE}");
        recording.rewind()?;
        state::create_private(&self.folder)
            .and_then(|()| {
                files::write_whole(&self.path(name), |out| io::copy(&mut recording, out).map(drop))
            })
            .with_context(|| format!("cannot write in {}", self.folder.display()))?;
        let mut stored = self.list();
        while stored.len() > MOST_FILES || stored.iter().map(|it| it.size).sum::<u64>() > most_bytes
        {
            let Some(least_missed) = least_missed(&stored, name) else { break };
            let _ = fs::remove_file(self.path(&stored.remove(least_missed).name));
        }
        Ok(())
    }

    /// Oldest first. It clears away abandoned copies as it goes.
    fn list(&self) -> Vec<Stored> {
        let mut stored = Vec::new();
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let Ok(file) = entry.file_name().into_string() else { continue };
            if let Some(name) = Name::parse(&file, EXTENSION) {
                let known_size = self.known_sizes.get(&file).copied();
                let size = known_size.or_else(|| Some(entry.metadata().ok()?.len()));
                stored.extend(size.map(|size| Stored { name, size }));
            } else if file.starts_with(files::UNFINISHED) && age(&entry) > Some(ABANDONED_AFTER) {
                let _ = fs::remove_file(entry.path());
            }
        }
        stored.sort_unstable_by(|one, other| one.name.cmp(&other.name));
        stored
    }

    pub fn remove_all_of(&self, project: &str) -> io::Result<()> {
        for Stored { name, .. } in self.list().iter().filter(|it| it.name.project == project) {
            match fs::remove_file(self.path(name)) {
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }
}

fn age(entry: &DirEntry) -> Option<Duration> {
    entry.metadata().ok()?.modified().ok()?.elapsed().ok()
}

fn most_bytes() -> anyhow::Result<u64> {
    let Some(size) = env::var_os(SIZE_VARIABLE).filter(|size| !size.is_empty()) else {
        return Ok(USUAL_BYTES);
    };
    let parsed = parse_size::parse_size(size.as_encoded_bytes()).ok();
    parsed.with_context(|| format!("{SIZE_VARIABLE} is no size such as 200M"))
}

/// The oldest of the project that has the most. A project's last full build goes last, since
/// `impact` and `audit` need it; that is its newest recording of about the largest size.
fn least_missed(stored: &[Stored], just_added: &Name) -> Option<usize> {
    let mut projects = HashMap::<&str, Vec<usize>>::new();
    for (index, file) in stored.iter().enumerate() {
        projects.entry(&file.name.project).or_default().push(index);
    }
    let mut candidates = Vec::new();
    for files in projects.values() {
        let largest = files.iter().map(|&index| stored[index].size).max()?;
        let full = files.iter().rfind(|&&index| stored[index].size >= largest / 5 * 4);
        for index in files.iter().filter(|&&index| stored[index].name != *just_added) {
            candidates.push((Some(index) == full, std::cmp::Reverse(files.len()), *index));
        }
    }
    Some(candidates.into_iter().min()?.2)
}
