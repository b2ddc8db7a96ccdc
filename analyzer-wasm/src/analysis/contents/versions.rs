//! Plays the file events back to learn which content each one met, and which job made that content.

use super::names::{NameId, Names};
use crate::analysis::structure::{Identities, JobId, Jobs};
use crate::model::{
    Build, Column, FileEvent, FileEventId, FileFlags, FileOp, Machines, Nanos, ProcessId, StrId,
    define_id,
};
use crate::tools::Role;
use memchr::memmem;

define_id! {
    /// The content that one write gave a file.
    VersionId
}

define_id! {
    /// A file, which hard links give several names.
    InodeId
}

/// Stands for content that is older than the recording, so that columns need no `Option`.
pub(crate) const UNWRITTEN: VersionId = VersionId(0);
const NO_INODE: InodeId = InodeId(0);

#[derive(Clone, Copy, Default)]
pub(crate) struct Version {
    pub event: FileEventId,
    /// `None` if a scheduler wrote it, or nothing did.
    pub job: Option<JobId>,
    /// The content that it added to or changed, if it did not start afresh.
    pub extends: VersionId,
    /// The version that started afresh, which is this one or one that it extends.
    pub base: VersionId,
    pub renamed_at: Option<Nanos>,
    stream: Stream,
}

/// Who has a file on a standard stream.
#[derive(Clone, Copy, Default, PartialEq)]
enum Stream {
    #[default]
    Nobody,
    /// The one job that a driver opened it for.
    GivenBy(Option<JobId>),
    /// A driver, and so all of its jobs.
    Driver,
}

/// A job met content that another job made or put there.
#[derive(Clone, Copy)]
pub(crate) struct Use {
    pub event: FileEventId,
    pub name: NameId,
    pub job: JobId,
    pub version: VersionId,
    /// The job that renamed or linked the content to this name, and its event.
    pub placed_by: Option<(JobId, FileEventId)>,
}

/// A job gave a name new content.
#[derive(Clone, Copy, Default)]
pub(crate) struct Write {
    pub event: FileEventId,
    pub job: JobId,
    /// It took what was there into account.
    pub updates: bool,
}

#[derive(Clone, Copy, Default)]
struct Name {
    inode: InodeId,
    placed_by: Option<(JobId, FileEventId)>,
    last_reader: Option<JobId>,
    /// A driver opened it without truncating, perhaps for the next job's standard output.
    reopened: bool,
}

pub(crate) struct Versions {
    pub all: Column<VersionId, Version>,
    /// The content that each event read, wrote, moved or deleted.
    pub of_event: Column<FileEventId, VersionId>,
}

pub(super) struct Playback<'a> {
    build: &'a Build,
    jobs: &'a Jobs,
    identities: &'a Identities,
    names: Names<'a, Name>,
    binds: Column<ProcessId, &'a [(StrId, StrId)]>,
    inodes: Column<InodeId, VersionId>,
    pub versions: Versions,
    pub uses: Vec<Use>,
    pub writes: Vec<(NameId, Write)>,
}

impl<'a> Playback<'a> {
    pub fn run(build: &'a Build, jobs: &'a Jobs, identities: &'a Identities) -> Self {
        let of_event = Column::filled(UNWRITTEN, build.files.count());
        let mut playback = Self {
            build,
            jobs,
            identities,
            names: Names::new(&build.strings),
            binds: binds_of_each(build),
            inodes: vec![UNWRITTEN].into(),
            versions: Versions { all: vec![Version::default()].into(), of_event },
            uses: Vec::new(),
            writes: Vec::new(),
        };
        let (stage_of, machines) = (build.stage_of_each(), Machines::of(&build.stages));
        for id in build.files.time.ids() {
            if build.is_pipeline() {
                playback.names.go_to_machine(machines.of_stage[stage_of[build.files.process[id]]]);
            }
            playback.versions.of_event[id] = playback.apply(id);
        }
        playback
    }

    pub fn name_count(&self) -> usize {
        self.names.values.len()
    }

    /// Not part of the loop's function, since a browser optimises only what is called again.
    #[inline(never)]
    fn apply(&mut self, id: FileEventId) -> VersionId {
        let event = self.build.files.get(id);
        let name = self.find(event, event.path);
        let found = self.content(name);
        let job = self.jobs.of_process[event.process];
        let by_driver = self.jobs.all[job].is_driver();
        // A script's own files count for it as a whole, and a scheduler's for nothing.
        let is_scheduler = by_driver && self.identities.of[event.process].role == Role::Scheduler;
        let actor = (!is_scheduler).then_some(job);
        match event.op {
            FileOp::Read | FileOp::Exec => self.read(id, name, actor),
            FileOp::Stdin if by_driver && found != UNWRITTEN => {
                self.read(id, name, actor);
                self.versions.all[found].stream = Stream::Driver;
            }
            FileOp::Stdin if self.versions.all[found].stream == Stream::Driver => {}
            FileOp::Stdin => self.read(id, name, actor),
            FileOp::Write | FileOp::Stdout if self.is_ignored(event, event.path) => {}
            FileOp::Write if by_driver && !starts_afresh(event.flags) && found != UNWRITTEN => {
                self.names.values[name].reopened = true;
            }
            FileOp::Write => return self.write(id, name, actor, event.flags),
            FileOp::Stdout => return self.stream(id, name, job, actor),
            FileOp::Rename | FileOp::Link => return self.place(id, event, name, actor),
            FileOp::Symlink => {
                let link = self.find(event, event.to);
                self.names.values[link] = Name::default();
            }
            FileOp::Unlink => self.names.values[name] = Name::default(),
        }
        found
    }

    /// The name that a path stands for, through any mounts of the event's process.
    #[inline(always)]
    fn find(&mut self, event: FileEvent, path: StrId) -> NameId {
        match self.binds[event.process] {
            [] => self.names.find(path),
            binds => self.names.find_through(binds, path),
        }
    }

    #[inline(always)]
    fn content(&self, name: NameId) -> VersionId {
        self.inodes[self.names.values[name].inode]
    }

    /// Devices, pipes, and the caches and counters that tools keep for themselves.
    fn is_ignored(&self, event: FileEvent, path: StrId) -> bool {
        let path = self.build.strings.bytes(path);
        let file_name = path.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
        let is_bookkeeping = self.identities.of[event.process].tool.files.keeps(path);
        event.flags.contains(FileFlags::SPECIAL)
            || !path.starts_with(b"/")
            || path.starts_with(b"/dev/") && !path.starts_with(b"/dev/shm/")
            || path.starts_with(b"/proc/")
            || memmem::find(file_name, b".pyc").is_some()
                && memmem::find(path, b"/__pycache__/").is_some()
            || is_bookkeeping
    }

    #[inline(always)]
    fn read(&mut self, event: FileEventId, name: NameId, actor: Option<JobId>) {
        let Some(job) = actor else { return };
        let version = self.content(name);
        let state = &mut self.names.values[name];
        state.last_reader = actor;
        let placed_by = state.placed_by.filter(|&(placer, _)| placer != job);
        if placed_by.is_some() || version != UNWRITTEN && self.versions.all[version].job != actor {
            self.uses.push(Use { event, name, job, version, placed_by });
        }
    }

    fn write(
        &mut self,
        event: FileEventId,
        name: NameId,
        actor: Option<JobId>,
        flags: FileFlags,
    ) -> VersionId {
        let (found, afresh) = (self.content(name), starts_afresh(flags));
        if !afresh && found != UNWRITTEN && self.versions.all[found].job == actor {
            return found;
        }
        self.note_write(event, name, actor, !afresh);
        if !afresh && !flags.contains(FileFlags::APPEND) {
            self.read(event, name, actor);
        }
        let extends = if afresh { UNWRITTEN } else { found };
        let all = &mut self.versions.all;
        let version = all.push(Version { event, job: actor, extends, ..Version::default() });
        all[version].base = if extends == UNWRITTEN { version } else { all[extends].base };
        let state = &mut self.names.values[name];
        (state.placed_by, state.reopened) = (None, false);
        match state.inode {
            NO_INODE => state.inode = self.inodes.push(version),
            inode => self.inodes[inode] = version,
        }
        version
    }

    fn note_write(&mut self, event: FileEventId, name: NameId, actor: Option<JobId>, keeps: bool) {
        let updates = keeps || self.names.values[name].last_reader == actor;
        self.writes.extend(actor.map(|job| (name, Write { event, job, updates })));
    }

    /// A file on a job's standard output is that job's, unless its driver gives it to others too.
    fn stream(
        &mut self,
        event: FileEventId,
        name: NameId,
        job: JobId,
        actor: Option<JobId>,
    ) -> VersionId {
        let by_driver = self.jobs.all[job].is_driver();
        let mut id = self.content(name);
        if id == UNWRITTEN || self.names.values[name].reopened {
            id = self.write(event, name, actor, FileFlags::APPEND);
        }
        let version = &mut self.versions.all[id];
        let opened_by_driver = version.job.is_none_or(|opener| self.jobs.all[opener].is_driver());
        match version.stream {
            Stream::Nobody if by_driver => version.stream = Stream::Driver,
            Stream::Nobody if opened_by_driver => {
                *version =
                    Version { event, job: actor, stream: Stream::GivenBy(version.job), ..*version };
                self.note_write(event, name, actor, false);
            }
            Stream::GivenBy(opener) if version.job != actor => {
                (version.job, version.stream) = (opener, Stream::Driver);
            }
            _ => {}
        }
        id
    }

    /// A rename or a hard link: the content gets a new name and keeps its producer.
    fn place(
        &mut self,
        id: FileEventId,
        event: FileEvent,
        from: NameId,
        actor: Option<JobId>,
    ) -> VersionId {
        let (to, version) = (self.find(event, event.to), self.content(from));
        let exchange = event.flags.contains(FileFlags::EXCHANGE);
        if from == to || self.is_ignored(event, event.to) {
            return version;
        }
        if event.op == FileOp::Rename && self.names.is_folder(from) {
            self.names.move_folder(event.path, event.to, exchange);
            return UNWRITTEN;
        }
        let placed_by = actor.filter(|&job| !self.jobs.all[job].is_driver());
        self.read(id, from, placed_by);
        self.note_write(id, to, placed_by, false);
        let values = &mut self.names.values;
        let (moved, replaced) = (values[from].inode, values[to].inode);
        values[to] =
            Name { inode: moved, placed_by: placed_by.map(|job| (job, id)), ..Name::default() };
        if event.op == FileOp::Rename {
            let inode = if exchange { replaced } else { NO_INODE };
            values[from] = Name { inode, ..Name::default() };
            let made = &mut self.versions.all[version];
            if version != UNWRITTEN && made.job == actor {
                made.renamed_at = Some(event.time);
            }
        }
        version
    }
}

/// Those of its last program, or else its parent's.
fn binds_of_each(build: &Build) -> Column<ProcessId, &[(StrId, StrId)]> {
    let mut binds = Column::<ProcessId, &[_]>::default();
    for process in build.processes.ids() {
        let inherited = build.processes.parent[process].map_or(&[][..], |parent| binds[parent]);
        binds.push(
            build.processes.execs[process].last().map_or(inherited, |exec| &exec.extras().binds),
        );
    }
    binds
}

fn starts_afresh(flags: FileFlags) -> bool {
    flags.intersects(FileFlags::TRUNCATE | FileFlags::EXCLUSIVE)
}
