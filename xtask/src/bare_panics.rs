//! In the page a panic is a trap, and its message is never shown. With these functions as bare traps,
//! `wasm-opt` removes the thousands of calls to them and keeps each check.

use walrus::ir::Unreachable;
use walrus::{FunctionKind, Module};

/// None of these returns.
const PANICKING: &[&str] = &[
    "alloc::alloc::handle_alloc_error",
    "alloc::raw_vec::handle_error",
    "core::option::expect_failed",
    "core::option::unwrap_failed",
    "core::panicking::",
    "core::result::unwrap_failed",
    "core::slice::index::slice_index_fail",
    "core::str::slice_error_fail",
];

pub fn trap_at_once(module: &mut Module) {
    for function in module.funcs.iter_mut() {
        let name = without_crate_hash(function.name.as_deref().unwrap_or_default());
        let is_panicking = PANICKING.iter().any(|start| name.starts_with(start));
        if is_panicking && let FunctionKind::Local(local) = &mut function.kind {
            let mut body = local.builder_mut().func_body();
            body.instrs_mut().clear();
            body.instr(Unreachable {});
        }
    }
}

/// `core[c5930c85]::option` becomes `core::option`.
fn without_crate_hash(name: &str) -> String {
    match name.split_once('[').zip(name.split_once(']')) {
        Some(((krate, _), (_, path))) => [krate, path].concat(),
        None => name.to_owned(),
    }
}
