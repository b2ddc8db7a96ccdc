//! `go build -debug-trace`: actions are the jobs, and the rest is the `go` command's own work.

use super::stated::{Named, NamedOrder};
use super::{Dialect, Flow, Place, Role, Span};

const ACTION: &str = "Executing action (";

pub const DIALECT: Dialect =
    Dialect { order: |_, flows| dependencies(flows), ..Dialect::new("go", marks, role) };

fn marks(span: &Span<'_>) -> bool {
    span.name.text().starts_with(ACTION) || span.name.text() == "load.PackagesAndErrors"
}

fn role(span: &Span<'_>) -> Role {
    let name = span.name.text();
    if let Some(label) = action_label(name) {
        return Role::job(label, Place::Top);
    }
    // As in `modload.loadImport runtime`.
    let call = name.split_once(' ').filter(|(function, _)| function.contains('.'));
    let (name, detail) = call.unwrap_or((name, ""));
    Role::phase("go", name, detail, span)
}

/// From Go 1.26 on, `build check cache PACKAGE` precedes each compile, and is none.
fn action_label(name: &str) -> Option<&str> {
    let action = name.strip_prefix(ACTION)?;
    let action = action.strip_suffix(')').unwrap_or(action);
    Some(
        action.strip_prefix("build ").filter(|it| it.starts_with("check cache ")).unwrap_or(action),
    )
}

/// A flow is named for the two actions that it joins.
fn dependencies(flows: &[Flow<'_>]) -> Option<NamedOrder> {
    let edge = |(name, near): &Flow<'_>| {
        let named = |name| Some(Named { label: action_label(name)?.to_owned(), near: *near });
        let (earlier, later) = name.text().split_once(" -> ")?;
        named(earlier).zip(named(later))
    };
    let edges = Vec::from_iter(flows.iter().filter_map(edge));
    (!edges.is_empty()).then_some(NamedOrder { edges, is_whole: true })
}
