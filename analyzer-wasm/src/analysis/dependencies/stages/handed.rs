//! Finds the files that one stage of a pipeline made, and another found waiting for it.
//!
//! The copy between them is in no recording, so they are matched by name.

use crate::analysis::contents::{UNWRITTEN, Versions};
use crate::model::{Build, Column, FileEventId, FileFlags, FileOp, ProcessId, StrId};
use crate::sorting::Sorting;
use crate::tools::file_name;
use foldhash::{HashMap, HashSet};
use std::borrow::Cow;

#[derive(Clone, Copy)]
pub(crate) struct HandOver {
    pub made: FileEventId,
    pub read: FileEventId,
}

/// A file that a stage left in its folder.
struct Product<'a> {
    stage: usize,
    /// From that folder.
    path: Cow<'a, str>,
    event: FileEventId,
}

pub(super) fn find(
    build: &Build,
    versions: &Versions,
    stage_of: &Column<ProcessId, usize>,
) -> Vec<HandOver> {
    // The last event that gave each file of each stage its content, and the first that found some.
    let (mut made, mut found) = (HashMap::default(), HashMap::default());
    for id in build.files.time.ids() {
        let event = build.files.get(id);
        let key = |path| (stage_of[event.process], path);
        match event.op {
            _ if event.flags.contains(FileFlags::SPECIAL) => {}
            FileOp::Write | FileOp::Stdout => _ = made.insert(key(event.path), id),
            FileOp::Link | FileOp::Symlink => _ = made.insert(key(event.to), id),
            FileOp::Unlink => _ = made.remove(&key(event.path)),
            FileOp::Rename => {
                made.remove(&key(event.path));
                made.insert(key(event.to), id);
            }
            _ if versions.of_event[id] != UNWRITTEN || made.contains_key(&key(event.path)) => {}
            _ => _ = found.entry(key(event.path)).or_insert(id),
        }
    }
    let mut products = HashMap::<String, Vec<Product>>::default();
    // A file that a stage found and then changed, such as a lock file, is in every checkout.
    for (&(stage, path), &event) in made.iter().filter(|(key, _)| !found.contains_key(*key)) {
        if let Some(path) = within_stage(build, stage, path) {
            let name = file_name(&path).to_owned();
            products.entry(name).or_default().push(Product { stage, path, event });
        }
    }
    let folders = folders_used(build, &made);
    let mut handed = Vec::new();
    for (&(stage, path), &read) in &found {
        let Some(path) = within_stage(build, stage, path) else { continue };
        let Some(namesakes) = products.get(file_name(&path)) else { continue };
        // Each stage of a matrix makes the same files, and may find its own from a cache.
        let is_of_own_build = folders.contains(&(stage, folder(&path).to_owned()));
        let made = origin(build, namesakes, (stage, &path), read);
        let came_first = |made: FileEventId| made < read;
        let made = made.filter(|&made| came_first(made) || !is_of_own_build);
        handed.extend(made.map(|made| HandOver { made, read }));
    }
    handed.order_by_key(|it| it.read);
    handed
}

/// The file of the same path that was made last before the read, or else the only one of its name.
fn origin(
    build: &Build,
    namesakes: &[Product],
    (stage, path): (usize, &str),
    read: FileEventId,
) -> Option<FileEventId> {
    let time = |event| build.files.time[event];
    let others = || namesakes.iter().filter(|product| product.stage != stage);
    let same_path = others().filter(|product| product.path == path).map(|product| product.event);
    let likeliest = same_path.min_by_key(|&made| (made > read, time(made).abs_diff(time(read))));
    let only_earlier = match namesakes {
        [only] if only.stage != stage && only.event < read => Some(only.event),
        _ => None,
    };
    likeliest.or(only_earlier)
}

/// The folders beneath its own in which each stage made files.
fn folders_used(
    build: &Build,
    made: &HashMap<(usize, StrId), FileEventId>,
) -> HashSet<(usize, String)> {
    let mut folders = HashSet::default();
    for &(stage, path) in made.keys() {
        let path = within_stage(build, stage, path).unwrap_or_default();
        folders.extend((!folder(&path).is_empty()).then(|| (stage, folder(&path).to_owned())));
    }
    folders
}

fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn within_stage(build: &Build, stage: usize, path: StrId) -> Option<Cow<'_, str>> {
    let folder = build.strings.bytes(build.stages[stage].cwd);
    let rest = build.strings.bytes(path).strip_prefix(folder)?.strip_prefix(b"/")?;
    Some(String::from_utf8_lossy(rest))
}
