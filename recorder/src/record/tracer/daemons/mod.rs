//! Daemons that outlive their build.
//!
//! A daemon keeps the tracer of the build that started it, its *host*. When a later build connects
//! to it, that build's tracer becomes the host's *guest*. The host then records all that it still
//! follows, and hands that recording over at the end of the guest's build.

mod door;
mod guest;
mod host;
mod listeners;
mod residents;

pub use guest::Guest;
pub use host::Host;
