//! Dependencies that go through files.

use super::groups::Groups;
use super::identity::Identities;
use super::jobs::{JobId, Jobs};
use super::names::NameId;
use super::versions::{Replay, UNWRITTEN, Use, VersionId, Versions, Write};
use crate::model::{Build, Column, Nanos, StrId, define_id};
use crate::tools::{FileHabit, file_name, is_ready_early};
use memchr::memmem;

/// More jobs than this that rewrite a file for nobody else are keeping shared state in it.
const MOST_EDITS: usize = 3;
/// Bounds the edges from all who appended to a file to all who read it, which is a product.
const MOST_APPEND_EDGES: usize = 2_000_000;

define_id! {
    /// These are ordered by the job that waits.
    EdgeId
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub from: JobId,
    pub to: JobId,
    /// The file, under the name that `to` used. An inferred edge has none.
    pub path: Option<StrId>,
    /// When `to` could start as far as this edge goes: the end of `from`, or earlier if pipelined.
    pub ready: Nanos,
}

impl Edge {
    /// It was told from timing or from a tool's habits, and no file shows it.
    pub fn is_inferred(&self) -> bool {
        self.path.is_none()
    }
}

pub(crate) fn file_edges(
    build: &Build,
    jobs: &Jobs,
    identities: &Identities,
) -> (Versions, Vec<Edge>) {
    let mut replay = Replay::run(build, jobs, identities);
    let writes = Groups::new(replay.name_count(), replay.writes.iter().copied());
    let mut uses = std::mem::take(&mut replay.uses);
    let versions = replay.versions;
    SharedState { build, jobs, identities, writes: &writes }.remove_from(&mut uses);

    let mut made_ready: Column<VersionId, Nanos> = Column::filled(Nanos::MAX, versions.all.len());
    let mut found = Vec::with_capacity(uses.len());
    let mut append_budget = MOST_APPEND_EDGES;
    for used in uses {
        let (to, path) = (used.job, build.files.path[used.event]);
        let start = jobs.all[to].span.start;
        let placer =
            used.placed_by.filter(|&placer| versions.all[used.version].job != Some(placer));
        found.extend(placer.map(|from| (to, from, path, UNWRITTEN)));
        let mut id = used.version;
        while id != UNWRITTEN {
            let version = &versions.all[id];
            let begun = version.renamed_at.unwrap_or(build.files.time[version.event]);
            // A job that started before the content was there did not wait for it.
            if let Some(from) = version.job.filter(|&from| from != to && begun <= start) {
                let producer = &jobs.all[from];
                let is_early = start < producer.span.end
                    || version.renamed_at.is_some() && is_ready_early(build.strings.bytes(path));
                if is_early && !producer.is_driver() {
                    made_ready[id] = made_ready[id].min(version.renamed_at.unwrap_or(start));
                }
                found.push((to, from, path, id));
            }
            id = if append_budget > 0 { version.extends } else { UNWRITTEN };
            append_budget -= usize::from(id != UNWRITTEN);
        }
    }
    let edges = found.into_iter().map(|(to, from, path, version)| {
        let ready = made_ready[version].min(jobs.all[from].span.end);
        Edge { from, to, path: Some(path), ready }
    });
    let in_order = |edge: &Edge| {
        let (from, to) = (jobs.all[edge.from].span, jobs.all[edge.to].span);
        edge.ready <= to.start && (from.start, edge.from) < (to.start, edge.to)
    };
    (versions, edges.filter(in_order).collect())
}

/// Tells a step that edits an output, as `strip` does, from jobs that share a counter or a lock.
struct SharedState<'a> {
    build: &'a Build,
    jobs: &'a Jobs,
    identities: &'a Identities,
    writes: &'a Groups<NameId, Write>,
}

impl SharedState<'_> {
    fn remove_from(&self, uses: &mut Vec<Use>) {
        let mut read_by_others = foldhash::HashSet::default();
        let mut updates: Vec<(usize, &Write)> = Vec::new();
        let mut last_writes = foldhash::HashMap::default();
        let mut files_written = Column::<JobId, u32>::filled(0, self.jobs.all.len());
        for (name, writes) in self.writes.iter() {
            for write in writes {
                files_written[write.job] += 1;
                if writes.len() > 1 {
                    last_writes.insert((name, write.job), write);
                }
            }
        }
        for (index, used) in uses.iter().enumerate() {
            if self.writes[used.name].len() < 2 {
                continue;
            }
            match last_writes.get(&(used.name, used.job)).filter(|it| it.event >= used.event) {
                Some(write) => updates.push((index, write)),
                None => _ = read_by_others.insert(used.name),
            }
        }
        let mut unordered = foldhash::HashMap::default();
        let mut shared = vec![false; uses.len()];
        for (index, write) in updates {
            let Use { name, event, .. } = uses[index];
            let process = self.build.files.process[write.event];
            let has_no_order = *unordered.entry(name).or_insert_with(|| {
                self.has_no_order(&self.writes[name], read_by_others.contains(&name))
            });
            let is_its_purpose = || {
                files_written[write.job] == 1
                    || self.names_file(write, self.build.files.path[event])
            };
            let is_editor = self.identities.of[process].tool.files == FileHabit::Edits;
            shared[index] = !is_editor && (has_no_order || !is_its_purpose());
        }
        let mut shared = shared.into_iter();
        uses.retain(|_| shared.next() == Some(false));
    }

    /// No job made the file for the others, or they came at the same time, or they were many.
    fn has_no_order(&self, writes: &[Write], read_by_others: bool) -> bool {
        let span = |write: &Write| self.jobs.all[write.job].span;
        let is_leaf = |write: &&Write| !self.jobs.all[write.job].is_driver();
        let mut writers: Vec<&Write> = writes.iter().filter(is_leaf).collect();
        writers.dedup_by_key(|write| write.job);
        writers.first().is_some_and(|first| first.updates)
            || writers.windows(2).any(|two| span(two[1]).start < span(two[0]).end)
            || writers.len() > MOST_EDITS + 1 && !read_by_others
    }

    fn names_file(&self, write: &Write, path: StrId) -> bool {
        let path = self.build.strings.text(path);
        let finder = memmem::Finder::new(file_name(&path));
        let processes = [self.build.files.process[write.event], self.jobs.all[write.job].process];
        let execs = processes.iter().flat_map(|&process| &self.build.processes.execs[process]);
        let mut words = execs.flat_map(|exec| &exec.argv);
        words.any(|&word| finder.find(self.build.strings.bytes(word)).is_some())
    }
}
