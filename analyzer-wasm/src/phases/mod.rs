//! Inside compilers and linkers: what their phases add up to.

mod costs;
mod headers;
mod includes;
mod stacks;
mod stages;
mod summary;
mod sweep;
mod totals;

pub use costs::Cost;
pub use headers::{Header, Includer};
pub(crate) use includes::{HeaderParse, header_parses};
pub use stacks::{Sampled, SampledFunction, sampled, sampled_source};
pub use stages::Link;
pub use summary::PhaseSummary;
pub use totals::PhaseTotal;
