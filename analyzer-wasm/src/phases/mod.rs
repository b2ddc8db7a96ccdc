//! Inside compilers and linkers: what they report about themselves, and what it adds up to.

mod mold;
mod profile;
mod time_trace;

pub use mold::read_mold_table;
pub use profile::Profile;
pub use time_trace::read_time_trace;
