//! Makes one build of several: the stages of a pipeline, a daemon's work, or a tool's own profile.

mod daemon;
mod graft;
mod pipeline;
mod profile;
mod stacks;

pub use daemon::{Visit, add_daemon};
pub use pipeline::{MergeError, Pipeline};
pub use profile::{ProfilePlace, add_profile, profile_places};
