//! Finds the profiles that the build's runs of Bazel wrote.

use anyhow::{Context, ensure};
use buildprof_analyzer::combine::{ProfilePlace, add_profile, profile_places};
use buildprof_analyzer::import;
use buildprof_analyzer::model::{Build, Notice, NoticeKind};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

pub fn add_all(build: &mut Build) {
    for place in profile_places(build) {
        if let Err(error) = add(build, &place) {
            let (kind, detail) = (NoticeKind::ProfileUnread, format!("{error:#}"));
            build.notices.push(Notice { kind, process: Some(place.client), detail });
        }
    }
}

fn add(build: &mut Build, place: &ProfilePlace) -> anyhow::Result<()> {
    let zero = build.meta.unix_time_ns.unwrap_or(0);
    let (start, end) = (build.processes.start[place.client], build.processes.end[place.client]);
    let files =
        candidates(place).into_iter().filter_map(|path| Some((written_unix_ns(&path)?, path)));
    // With none, it was told to write none, or never got as far.
    let Some((written, path)) = files.filter(|(written, _)| *written >= zero + start).min() else {
        return Ok(());
    };
    ensure!(written <= zero + end, "a later command has replaced it");
    let profile = import::load(&fs::read(path).context("it cannot be read")?)?;
    add_profile(build, place.client, &profile, written);
    Ok(())
}

fn candidates(place: &ProfilePlace) -> Vec<PathBuf> {
    if let Some(file) = &place.file {
        return vec![file.into()];
    }
    let entries = fs::read_dir(&place.folder).into_iter().flatten().flatten();
    let is_profile = |name: &str| name.starts_with("command") && name.ends_with(".profile.gz");
    entries.filter(|it| is_profile(&it.file_name().to_string_lossy())).map(|it| it.path()).collect()
}

fn written_unix_ns(path: &Path) -> Option<u64> {
    let metadata = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos().try_into().ok()
}
