//! Everything that is derived from the facts of a build.

#[expect(dead_code)]
mod groups;
#[expect(dead_code)]
mod identity;
mod processes;
mod tree;

pub use crate::tools::{Category, FlagKind, NotableFlag};
pub use tree::Span;

use crate::model::Build;
use identity::Identities;
use tree::Tree;

/// A build, and the answers to all questions about it.
pub struct Analysis {
    build: Build,
    tree: Tree,
    identities: Identities,
}

impl Analysis {
    pub fn new(build: Build) -> Self {
        let tree = Tree::new(&build.processes);
        let identities = Identities::new(&build, &tree);
        Self { build, tree, identities }
    }

    pub fn build(&self) -> &Build {
        &self.build
    }
}
