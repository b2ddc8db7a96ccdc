//! The time and size of each file that the build used, which tell why it ran. All but
//! [`before`] is done by the scribe, while the build goes on.

pub mod before;
mod build_script;
mod declared;
mod look;

pub use build_script::BuildScript;
pub use look::Looker;

use super::journal::{FileCall, notice};
use super::paths::{as_path, canonical};
use buildprof_analyzer::tools::{is_compiled, is_installed, join_path};
use buildprof_proto::{FileOp, Moment, NoticeKind, Record, Rules, Stamp, Watch};
use declared::{Book, Books};
use foldhash::{HashMap, HashSet};
use look::Found;
use rustix::fs::AtFlags;
use std::hash::BuildHasher;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Bounds our memory.
const MOST_FILES: usize = 2_000_000;
/// Contents are hashed only while that takes no more than about a thousandth of one core.
const FREE_DIGEST_BYTES: u64 = 4 << 20;
const DIGEST_BYTES_EACH_SECOND: u64 = 1 << 20;
/// Opening a file costs as much as hashing so many bytes.
const OPEN_AS_BYTES: u64 = 8 << 10;

#[derive(Clone, Copy, PartialEq)]
enum Seen {
    Named,
    Read,
    Changed,
}

pub struct Stamper {
    looker: Looker,
    /// Set once the build may serve a file system itself, where a look could wait for the tracer.
    is_unsafe: Arc<AtomicBool>,
    has_stopped: bool,
    /// By a hash of the path.
    seen: HashMap<u64, Seen>,
    books: Books,
    /// What each folder that a rule names is, with its links resolved.
    real_folders: HashMap<PathBuf, PathBuf>,
    build_scripts: Vec<BuildScript>,
    /// The files whose old content has a digest.
    rewritten: HashSet<Vec<u8>>,
    digested_bytes: u64,
    stamps: Vec<Stamp>,
    records: Vec<Record<'static>>,
}

impl Stamper {
    pub fn new(looker: Looker, is_unsafe: Arc<AtomicBool>) -> Self {
        Self {
            looker,
            is_unsafe,
            has_stopped: false,
            seen: HashMap::default(),
            books: Books::default(),
            real_folders: HashMap::default(),
            build_scripts: Vec::new(),
            rewritten: HashSet::default(),
            digested_bytes: 0,
            stamps: Vec::new(),
            records: Vec::new(),
        }
    }

    /// All that was found since the last call.
    pub fn take_records(&mut self) -> Vec<Record<'static>> {
        self.records.push(Record::Stamps(std::mem::take(&mut self.stamps)));
        std::mem::take(&mut self.records)
    }

    pub fn on_read(&mut self, path: &[u8], time_ns: u64) {
        let id = id_of(path);
        if self.seen.get(&id).is_some_and(|&seen| seen != Seen::Named) || !self.may_look() {
            return;
        }
        let text = String::from_utf8_lossy(path);
        // These have no time, and are new for each process.
        if text.starts_with("/proc/") || text.starts_with("/sys/") || !text.starts_with('/') {
            return;
        }
        let was_named = self.seen.insert(id, Seen::Read).is_some();
        let found = self.looker.stamp(as_path(path));
        let Some(mut stamp) = found.filter(|it| it.modified_unix_ns.is_some()) else { return };
        let allowed = FREE_DIGEST_BYTES + DIGEST_BYTES_EACH_SECOND * (time_ns / 1_000_000_000);
        if self.digested_bytes < allowed && !is_installed(&text) && !is_compiled(&text) {
            stamp.digest = self.looker.digest(as_path(path), &stamp);
            self.digested_bytes += stamp.digest.map_or(0, |_| stamp.size + OPEN_AS_BYTES);
        }
        if !was_named || stamp.digest.is_some() {
            self.add(path, Moment::FirstUse, stamp);
        }
    }

    pub fn on_call(&mut self, call: &mut FileCall, time_ns: u64) {
        let [first, second] = call.before.take().map_or([None, None], |before| *before);
        match call.op {
            FileOp::Read | FileOp::Exec | FileOp::Stdin => self.on_read(&call.path, time_ns),
            FileOp::Write | FileOp::Unlink | FileOp::Rename => self.on_change(&call.path, first),
            FileOp::Link | FileOp::Symlink | FileOp::Stdout => {}
        }
        if let Some(to) = &call.to {
            self.on_change(to, second);
        }
    }

    fn on_change(&mut self, path: &[u8], before: Option<Stamp>) {
        let is_first =
            self.may_look() && self.seen.insert(id_of(path), Seen::Changed) != Some(Seen::Changed);
        if let Some(before) = before.filter(|_| is_first) {
            self.rewritten.extend(before.digest.map(|_| path.to_vec()));
            self.add(path, Moment::BeforeChange, before);
        }
    }

    pub fn on_rules(&mut self, part: &Rules) {
        if let Some(folder) = &part.folder {
            self.on_exit(part.process);
            // A tool in a sandbox may have a folder that we cannot see.
            if self.may_look() && as_path(folder).is_dir() {
                self.books.entry(part.process).or_default().folder = folder.clone();
            }
        }
        let Some(mut book) = self.books.remove(&part.process) else { return };
        for name in book.add(part) {
            self.stamp_name(&book, name, Moment::FirstUse);
        }
        self.books.insert(part.process, book);
    }

    /// A target that no call changed was made by `mkdir` or `touch`, or was not made.
    pub fn on_exit(&mut self, process: u32) {
        let Some(mut book) = self.books.remove(&process) else { return };
        book.made.sort_unstable();
        book.made.dedup();
        for &name in &book.made {
            self.stamp_name(&book, name, Moment::Afterwards);
        }
    }

    pub fn on_build_script(&mut self, script: BuildScript) {
        self.build_scripts.push(script);
    }

    pub fn finish(&mut self) {
        for process in Vec::from_iter(self.books.keys().copied()) {
            self.on_exit(process);
        }
        for script in std::mem::take(&mut self.build_scripts) {
            self.add_watch(&script);
        }
        for path in std::mem::take(&mut self.rewritten) {
            if let Some(mut stamp) =
                self.may_look().then(|| self.looker.stamp(as_path(&path))).flatten()
            {
                stamp.digest = self.looker.digest(as_path(&path), &stamp);
                self.add(&path, Moment::Afterwards, stamp);
            }
        }
    }

    fn add_watch(&mut self, script: &BuildScript) -> Option<()> {
        let wishes = self.may_look().then(|| script.wishes())??;
        let newest = script.newest_in(&wishes.paths, self.looker);
        for path in wishes.paths.iter().chain(&newest) {
            if let Some(stamp) = self.looker.stamp(path) {
                self.add(&bytes(path), Moment::FirstUse, stamp);
            }
        }
        self.records.push(Record::Watch(Watch {
            process: script.process,
            log: bytes(&wishes.log),
            paths: wishes.paths.iter().map(|path| bytes(path)).collect(),
            variables: wishes.variables,
            newest: newest.iter().map(|path| bytes(path)).collect(),
        }));
        Some(())
    }

    fn stamp_name(&mut self, book: &Book, name: u32, moment: Moment) -> Option<()> {
        let name = self.may_look().then(|| book.name(name))?;
        let mut path = self.in_real_folder(&as_path(&book.folder).join(as_path(name)));
        let declared =
            join_path(&String::from_utf8_lossy(&book.folder), &String::from_utf8_lossy(name));
        let is_plain = |path: &Path| path.to_string_lossy() == declared;
        let is_known = match self.seen.get(&id_of(path.as_os_str().as_bytes())) {
            Some(&seen) => seen == Seen::Changed || moment == Moment::FirstUse,
            None => false,
        };
        // A link that this build made is still a name for something else.
        let mut stamp = match self.looker.look(&path, AtFlags::SYMLINK_NOFOLLOW) {
            Found::Stamp(_) if is_known && is_plain(&path) => return None,
            Found::Stamp(stamp) => stamp,
            Found::Link => {
                path = canonical(&path)?;
                self.looker.stamp(&path)?
            }
            Found::Other => return None,
        };
        if !is_plain(&path) {
            stamp.declared_as = declared.into_bytes();
        }
        self.seen.entry(id_of(&bytes(&path))).or_insert(Seen::Named);
        self.add(&bytes(&path), moment, stamp);
        Some(())
    }

    /// A folder that is not there yet is taken to have no links.
    fn in_real_folder(&mut self, path: &Path) -> PathBuf {
        let tidy = || PathBuf::from(join_path("/", &path.to_string_lossy()));
        let Some((folder, name)) = path.parent().zip(path.file_name()) else { return tidy() };
        if !self.real_folders.contains_key(folder) {
            let Some(real) = canonical(folder) else { return tidy() };
            self.real_folders.insert(folder.to_owned(), real);
        }
        self.real_folders[folder].join(name)
    }

    fn may_look(&mut self) -> bool {
        let obstacle = match self.is_unsafe.load(Ordering::Relaxed) {
            true => Some("the build serves a file system itself"),
            false => (self.seen.len() >= MOST_FILES).then_some("it used over 2 million"),
        };
        if let Some(obstacle) = obstacle.filter(|_| !self.has_stopped) {
            self.has_stopped = true;
            self.records.push(notice(NoticeKind::StampsStopped, None, obstacle));
        }
        !self.has_stopped
    }

    fn add(&mut self, path: &[u8], moment: Moment, stamp: Stamp) {
        self.stamps.push(Stamp { path: path.to_vec(), moment: moment.into(), ..stamp });
    }
}

fn bytes(path: &Path) -> Vec<u8> {
    path.as_os_str().as_bytes().to_vec()
}

fn id_of(path: &[u8]) -> u64 {
    foldhash::quality::FixedState::default().hash_one(path)
}
