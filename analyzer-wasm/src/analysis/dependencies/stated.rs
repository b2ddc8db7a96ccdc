//! What another tool's trace says that its jobs waited for.

use super::{Cause, Dependencies};
use crate::analysis::structure::Structure;
use crate::model::Stated;

pub(super) fn add(structure: Structure, stated: &Stated, found: &mut Dependencies) {
    let cause = if stated.is_whole { Cause::Stated } else { Cause::StatedPath };
    for &(earlier, later) in &stated.edges {
        let [from, to] = [earlier, later].map(|process| structure.jobs.of_process[process]);
        if structure.jobs.all[from].parent == structure.jobs.all[to].parent {
            found.add_if_obeyed(structure, from, to, cause);
        }
    }
}
