//! A project's rows: a file for each, in numbered folders, so that adding one never lists them all.

use super::entry::Name;
use super::{names_in, remove_folder};
use crate::{files, state};
use buildprof_analyzer::history::Row;
use std::io;
use std::path::PathBuf;

const EXTENSION: &str = ".json";
const ROWS_IN_FOLDER: usize = 100;
/// Beside the one that is being filled.
const MOST_FOLDERS: usize = 200;

pub(super) struct Rows {
    folder: PathBuf,
}

impl Rows {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub fn exist(&self) -> bool {
        self.folder.exists()
    }

    /// In order.
    fn numbers(&self) -> Vec<u32> {
        let mut numbers =
            Vec::from_iter(names_in(&self.folder).iter().flat_map(|it| it.parse::<u32>()));
        numbers.sort_unstable();
        numbers
    }

    fn numbered(&self, number: u32) -> PathBuf {
        self.folder.join(number.to_string())
    }

    /// Only as many folders are listed as are needed.
    pub fn newest_first(self) -> impl Iterator<Item = (Name, PathBuf)> {
        self.numbers().into_iter().rev().flat_map(move |number| {
            let (folder, mut rows) = (self.numbered(number), Vec::new());
            for file in names_in(&folder) {
                rows.extend(Name::parse(&file, EXTENSION).map(|name| (name, folder.join(file))));
            }
            rows.sort_unstable_by(|one, other| other.0.cmp(&one.0));
            rows
        })
    }

    pub fn add(&self, name: &Name, row: &Row) -> io::Result<()> {
        let numbers = self.numbers();
        let last = numbers.last().copied().unwrap_or(0);
        let has_room = match self.numbered(last) {
            folder if folder.is_dir() => names_in(&folder).len() < ROWS_IN_FOLDER,
            _ => numbers.is_empty(),
        };
        let folder = self.numbered(if has_room { last } else { last.saturating_add(1) });
        state::create_private(&folder)?;
        let path = folder.join(format!("{name}{EXTENSION}"));
        files::write_whole(&path, |out| Ok(serde_json::to_writer(out, row)?))?;
        if !has_room {
            for &number in &numbers[..numbers.len().saturating_sub(MOST_FOLDERS)] {
                let _ = remove_folder(&self.numbered(number));
            }
        }
        Ok(())
    }

    pub fn remove(&self) -> io::Result<()> {
        remove_folder(&self.folder)
    }
}
