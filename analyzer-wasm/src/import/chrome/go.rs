//! `go build -debug-trace`: actions are the jobs, and the rest is the `go` command's own work.

use super::{Dialect, Place, Role};

const ACTION: &str = "Executing action (";

pub const DIALECT: Dialect = Dialect {
    tool: "go",
    marks: |span| {
        span.name.text().starts_with(ACTION) || span.name.text() == "load.PackagesAndErrors"
    },
    role: |span| {
        let name = span.name.text();
        if let Some(action) = name.strip_prefix(ACTION) {
            return Role::job(action.strip_suffix(')').unwrap_or(action), Place::Top);
        }
        // As in `modload.loadImport runtime`.
        let call = name.split_once(' ').filter(|(function, _)| function.contains('.'));
        let (name, detail) = call.unwrap_or((name, ""));
        Role::phase("go", name, detail, span)
    },
};
