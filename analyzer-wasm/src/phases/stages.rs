//! The large parts of a compile or link: frontend, backend and link-time optimisation.

use super::sweep::wall_time;
use crate::analysis::Analysis;
use crate::model::{Build, Nanos, Phase, ProcessId, seconds};
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Link {
    pub process: ProcessId,
    pub label: String,
    /// `lld`, `mold`, or `rustc` for the LTO that it runs itself.
    pub source: String,
    pub total_s: f64,
    /// The part of the total in which link-time optimisation ran.
    pub lto_s: f64,
}

pub struct Compile {
    pub frontend: Nanos,
    pub backend: Nanos,
}

fn is_backend(name: &[u8]) -> bool {
    matches!(name, b"Backend" | b"codegen_crate" | b"finish_ongoing_codegen")
        || name.starts_with(b"LLVM_")
}

fn is_lto(name: &[u8]) -> bool {
    matches!(name, b"LTO" | b"do_lto" | b"run_lto_plugin")
}

fn named<'a>(
    build: &'a Build,
    phases: &'a [Phase],
    test: impl Fn(&[u8]) -> bool,
) -> impl Iterator<Item = &'a Phase> {
    phases.iter().filter(move |phase| test(build.strings.bytes(phase.name)))
}

/// `phases` are those of one tool in one process.
pub fn compile(build: &Build, phases: &[Phase]) -> Option<Compile> {
    let backend = wall_time(named(build, phases, is_backend));
    let frontend = match build.strings.bytes(phases.first()?.source) {
        // Some releases run the backend inside the frontend's event.
        b"clang" => {
            let either = |name: &[u8]| name == b"Frontend" || is_backend(name);
            wall_time(named(build, phases, either)).saturating_sub(backend)
        }
        // No one activity spans rustc's frontend: it is what precedes code generation.
        b"rustc" => {
            let later = named(build, phases, |name| is_backend(name) || name == b"link");
            let last_end =
                phases.iter().filter_map(|phase| Some(phase.start()? + phase.duration)).max();
            let end = later.filter_map(Phase::start).min().or(last_end)?;
            end - phases.iter().filter_map(Phase::start).min()?
        }
        _ => return None,
    };
    Some(Compile { frontend, backend })
}

/// `phases` are those of one tool in one process.
pub fn link(analysis: &Analysis, phases: &[Phase]) -> Option<Link> {
    let build = analysis.build();
    let Phase { process, source, .. } = *phases.first()?;
    let (total, lto) = match build.strings.bytes(source) {
        b"lld" | b"mold" => (wall_time(phases.iter()), wall_time(named(build, phases, is_lto))),
        b"rustc" => {
            // Every optimised crate runs thin LTO among its own units, so only fat LTO counts.
            let is_fat = |name: &[u8]| name == b"LLVM_fatlto" || name.starts_with(b"LLVM_fat_lto");
            named(build, phases, is_fat).next()?;
            let lto = wall_time(named(build, phases, |name| {
                is_fat(name) || name == b"LLVM_lto_optimize"
            }));
            (wall_time(phases.iter()).max(build.processes.duration(process)), lto)
        }
        _ => return None,
    };
    Some(Link {
        process,
        label: analysis.label(process).to_owned(),
        source: build.strings.text(source).into(),
        total_s: seconds(total),
        lto_s: seconds(lto),
    })
}
