//! What the builds of a project say together. Where they are kept is the command line's concern.

mod listing;
mod row;
mod shape;
mod text;
mod usual;

pub use listing::{Kept, Listing};
pub use row::Row;
pub use usual::Usual;
