//! Records a build on Linux.
//!
//! Two processes share the work. The *front* is the one that the user started: it stays the build's
//! parent and stands in for it toward the shell. The *tracer* follows the build with ptrace from a
//! session of its own, and outlives the front if the build leaves a daemon, because a process
//! under our seccomp filter cannot open a file without a tracer.

mod additions;
mod arch;
mod budget;
mod clock;
mod control;
mod detach;
mod fast_path;
mod filter;
mod front;
mod key;
mod limits;
mod log;
mod memory;
mod output;
mod procfs;
mod profiles;
#[allow(dead_code)]
#[path = "../../preload/layout.rs"]
mod ring_layout;
mod settings;
mod startup;
mod sys;
mod tracer;

pub use detach::{leave_surroundings, run_detached};
pub use front::{exit_like, record, run_apart};
pub use settings::{OnSpool, Outcome, Settings};
