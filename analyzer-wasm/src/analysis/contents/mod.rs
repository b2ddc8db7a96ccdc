//! Which version of which file did each job make and read?

mod files;
mod lives;
mod names;
mod origins;
mod shared_state;
mod system;
mod versions;

pub use lives::Life;
pub use origins::{Origin, OriginKind};

pub(crate) use files::FileIndex;
pub(crate) use versions::{UNWRITTEN, Use, Versions};

use super::structure::Structure;
use crate::model::Groups;
use shared_state::SharedState;
use versions::Playback;

/// Every version, and each time that a job needed one from another.
pub(crate) fn follow(structure: Structure) -> (Versions, Vec<Use>) {
    let Structure { build, jobs, identities, .. } = structure;
    let playback = Playback::run(build, jobs, identities);
    let writes = Groups::new(playback.name_count(), playback.writes.iter().copied());
    let Playback { versions, mut uses, .. } = playback;
    SharedState { build, jobs, identities, writes: &writes }.remove_from(&mut uses);
    (versions, uses)
}
