//! Bytes in, answers out: importers, the model of a build, and everything derived from it.
//!
//! The same code runs in the terminal and, as WebAssembly, in the page. It does no I/O. This crate
//! is internal to buildprof and its API may change; scripts should use `buildprof report --json`.

pub mod analysis;
pub mod caches;
pub mod combine;
pub mod diff;
pub mod export;
pub mod findings;
pub mod history;
pub mod import;
pub mod model;
pub mod phases;
pub mod rebuild;
pub mod report;
pub mod tables;
pub mod text;
pub mod tools;
pub mod verdict;
pub mod view;
pub mod warnings;

mod sorting;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "wasm32")]
mod wasm;
