//! A job needs the jobs that made the files which it read.

use super::lineage::Lineage;
use super::{Cause, Dependencies, Dependency};
use crate::analysis::contents::{UNWRITTEN, Use, Versions};
use crate::analysis::structure::Structure;
use crate::sorting::Sorting;
use crate::tools::is_ready_early;

pub(super) fn add(
    structure: Structure,
    versions: &Versions,
    mut uses: Vec<Use>,
    found: &mut Dependencies,
) {
    for used in &uses {
        found.edges.extend(from_placer(structure, versions, used));
    }
    uses.retain(|used| used.version != UNWRITTEN);
    let base = |used: &Use| versions.all[used.version].base;
    uses.order_by_key(base);
    for uses in uses.chunk_by(|one, other| base(one) == base(other)) {
        Lineage::new(structure.build, structure.jobs, versions, uses).add_to(found);
    }
}

/// The edge from a job that moved or linked another's output to where it was used.
fn from_placer(structure: Structure, versions: &Versions, used: &Use) -> Option<Dependency> {
    let (from, placing) = used.placed_by?;
    let files = &structure.build.files;
    let (placer, user) = (structure.span(from), structure.span(used.job));
    let (path, placed_at) = (files.path[used.event], files.time[placing]);
    // An incremental rustc links its cached metadata into place, and goes on.
    let is_early = user.start < placer.end || is_ready_early(structure.build.strings.bytes(path));
    let ready = if is_early { placed_at.clamp(placer.start, placer.end) } else { placer.end };
    let made_it_too = versions.all[used.version].job == Some(from);
    let came_first = ready <= user.start && (placer.start, from) < (user.start, used.job);
    (came_first && !made_it_too).then_some(Dependency {
        from,
        to: used.job,
        cause: Cause::File(path),
        ready,
    })
}
