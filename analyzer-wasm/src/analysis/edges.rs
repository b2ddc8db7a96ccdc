//! Dependencies that go through files.

use super::groups::Groups;
use super::identity::Identities;
use super::jobs::{JobId, Jobs};
use super::shared_state::SharedState;
use super::versions::{Replay, UNWRITTEN, VersionId, Versions};
use crate::model::{Build, Column, Nanos, StrId, define_id};
use crate::tools::is_ready_early;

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
