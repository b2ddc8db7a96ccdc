//! The edit loop: why a build ran, what an edit would cost, and what its rules leave out.
//! `docs/rebuilds.md` has the reasoning.

mod always;
mod audit;
mod chores;
mod earlier;
mod files;
mod gaps;
mod impact;
mod project;
mod reach;
mod steps;
mod triggers;
mod why;

pub use audit::{Audit, Problem, ProblemKind};
pub use earlier::Earlier;
pub use impact::{FileCost, Impact, Question as ImpactQuestion};
pub use steps::Steps;
pub use why::{CauseKind, ChainLink, RootCause, Why};

pub(crate) use chores::{is_bookkeeping, is_plain};
pub(crate) use files::{Files, calendar_time};
pub(crate) use project::Project;
