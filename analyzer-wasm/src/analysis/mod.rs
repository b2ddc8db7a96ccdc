//! Everything that is derived from the facts of a build, in layers. `docs/architecture.md` has a
//! tour and a glossary, and `docs/analysis.md` the reasoning.
//!
//! Each layer uses only those before it: `structure`, `contents`, `load`, `dependencies`,
//! `schedule`, `replay`. Nothing recurses, and everything is close to linear in the recording.

mod contents;
mod dependencies;
mod load;
mod replay;
mod schedule;
mod span;
mod structure;

pub use crate::tools::{Category, FlagKind, NotableFlag};
pub use contents::{Life, Origin, OriginKind};
pub use dependencies::{Cause, Dependency, DependencyId, Order};
pub use load::{Bucket, Curve, Grouping, Scope, Total};
pub use replay::{Change, MemoryFit, Prediction, Scenario};
pub use schedule::{CriticalStep, Wait, WaitKind};
pub use span::Span;
pub use structure::{Job, JobId, JobKind, PoolId};

pub(crate) use structure::{Impression, Pool};

use crate::model::{Build, Column, Nanos, StrId};
use contents::{FileIndex, Versions};
use dependencies::{Certainty, Dependencies, Graph, HandOver};
use load::Need;
use schedule::CriticalPath;
use structure::{Duties, Identities, Jobs, Pools, Structure, Tree};

/// A build, and the answers to all questions about it. Each layer adds its own methods.
pub struct Analysis {
    build: Build,
    wall: Nanos,
    tree: Tree,
    identities: Identities,
    jobs: Jobs,
    duties: Duties,
    pools: Pools,
    versions: Versions,
    file_index: FileIndex,
    needs: Column<JobId, Need>,
    load: load::Lazy,
    certainty: Certainty,
    graph: Graph,
    abridged_files: Vec<StrId>,
    too_early: Vec<HandOver>,
    critical: CriticalPath,
    waits: Column<JobId, Wait>,
    replay: replay::Lazy,
}

impl Analysis {
    pub fn new(build: Build) -> Self {
        let tree = Tree::new(&build);
        let mut identities = Identities::new(&build, &tree);
        let jobs = Jobs::new(&build, &tree, &identities);
        let duties = Duties::new(&build, &jobs);
        structure::labels::improve(&build, &jobs, &duties, &mut identities);
        let pools = Pools::new(&build, &jobs, &identities, &duties);
        let structure = Structure {
            build: &build,
            identities: &identities,
            jobs: &jobs,
            duties: &duties,
            pools: &pools,
        };
        let (versions, uses) = contents::follow(structure);
        let needs = load::needs(&build, &tree, &identities, &jobs);
        let Dependencies { edges, joins, abridged_files, too_early } =
            Dependencies::find(structure, &versions, uses);
        let certainty = Certainty::new(structure, &edges);
        let graph = Graph::new(&jobs, &needs, edges, &joins);
        let critical = CriticalPath::new(&jobs, &graph);
        let waits = schedule::waits(structure, &graph);
        Self {
            wall: build.processes.end.iter().copied().max().unwrap_or(0),
            build,
            tree,
            identities,
            jobs,
            duties,
            pools,
            versions,
            file_index: FileIndex::default(),
            needs,
            load: load::Lazy::default(),
            certainty,
            graph,
            abridged_files,
            too_early,
            critical,
            waits,
            replay: replay::Lazy::default(),
        }
    }

    pub fn build(&self) -> &Build {
        &self.build
    }

    pub fn into_build(self) -> Build {
        self.build
    }

    fn structure(&self) -> Structure<'_> {
        let Self { build, identities, jobs, duties, pools, .. } = self;
        Structure { build, identities, jobs, duties, pools }
    }
}
