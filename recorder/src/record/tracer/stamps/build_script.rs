//! The `rerun-if` lines that a build script printed, from the copy that Cargo keeps.

use super::look::{Looker, read_at_most};
use crate::record::tracer::arrival::Arrival;
use crate::record::tracer::paths::as_path;
use buildprof_analyzer::tools::{is_build_script, is_installed};
use std::fs;
use std::path::{Path, PathBuf};

/// Beside `OUT_DIR`, in Cargo's older layout and its newer one.
const LOGS: [&str; 2] = ["output", "run/stdout"];
const LONGEST_LOG_BYTES: u64 = 8 << 20;
const MOST_FILES_SEARCHED: usize = 20_000;
const NEWEST_KEPT: usize = 8;

pub struct BuildScript {
    pub process: u32,
    package: PathBuf,
    out_folder: PathBuf,
}

pub struct Wishes {
    pub log: PathBuf,
    pub paths: Vec<PathBuf>,
    pub variables: Vec<Vec<u8>>,
}

impl BuildScript {
    pub fn of(arrival: &Arrival) -> Option<Self> {
        arrival.exec.argv.first().filter(|program| is_build_script(program))?;
        Some(Self {
            process: arrival.exec.process,
            package: as_path(&arrival.exec.cwd).to_owned(),
            out_folder: as_path(arrival.startup.as_ref()?.variable(b"OUT_DIR")?).to_owned(),
        })
    }

    pub fn wishes(&self) -> Option<Wishes> {
        let folder = self.out_folder.parent()?.canonicalize().ok()?;
        let log = LOGS.map(|name| folder.join(name)).into_iter().find(|path| path.is_file())?;
        let printed = read_at_most(&log, LONGEST_LOG_BYTES)?;
        let mut wishes = Wishes { log, paths: Vec::new(), variables: Vec::new() };
        for line in printed.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii) {
            let Some(wish) = line.strip_prefix(b"cargo::").or(line.strip_prefix(b"cargo:")) else {
                continue;
            };
            if let Some(path) = wish.strip_prefix(b"rerun-if-changed=") {
                let path = self.package.join(as_path(path));
                wishes.paths.push(path.canonicalize().unwrap_or(path));
            } else if let Some(name) = wish.strip_prefix(b"rerun-if-env-changed=") {
                wishes.variables.push(name.to_vec());
            }
        }
        if wishes.paths.is_empty() && wishes.variables.is_empty() {
            wishes.paths.push(self.package.clone());
        }
        Some(wishes)
    }

    /// The search leaves out what Cargo's does: hidden files, other packages and its own output.
    pub fn newest_in(&self, watched: &[PathBuf], looker: Looker) -> Vec<PathBuf> {
        let is_searched = |folder: &&PathBuf| !is_installed(&folder.to_string_lossy());
        let is_apart =
            |it: &Path| it.join("Cargo.toml").exists() || it.join("CACHEDIR.TAG").exists();
        let (mut pending, mut files) =
            (Vec::from_iter(watched.iter().filter(is_searched).cloned()), Vec::new());
        while let Some(folder) = pending.pop().filter(|_| files.len() < MOST_FILES_SEARCHED) {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                let path = entry.path();
                if entry.file_name().as_encoded_bytes().starts_with(b".") {
                    continue;
                }
                if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    files.push((looker.stamp(&path).and_then(|it| it.modified_unix_ns), path));
                } else if !is_apart(&path) {
                    pending.push(path);
                }
            }
        }
        files.sort_unstable();
        files.into_iter().rev().take(NEWEST_KEPT).map(|(_, path)| path).collect()
    }
}
