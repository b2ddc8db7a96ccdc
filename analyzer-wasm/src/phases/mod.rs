//! Inside compilers and linkers: what they report about themselves, and what it adds up to.

mod costs;
mod headers;
mod includes;
mod mold;
mod profile;
mod stages;
mod summary;
mod sweep;
mod time_trace;
mod totals;

pub use costs::Cost;
pub use headers::{Header, Includer};
pub use mold::read_mold_table;
pub use profile::Profile;
pub use stages::Link;
pub use summary::PhaseSummary;
pub use time_trace::read_time_trace;
pub use totals::PhaseTotal;
