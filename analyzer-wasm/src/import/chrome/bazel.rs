//! `bazel build --profile`: actions are the jobs, and all else is Bazel's own work.

use super::{Dialect, Place, Role};

const ACTION: &str = "action processing";

pub const DIALECT: Dialect = Dialect {
    tool: "bazel",
    marks: |span| matches!(span.category.text(), ACTION | "build phase marker"),
    role: |span| match span.category.text() {
        ACTION => Role::job(span.name.text(), Place::Top),
        // These repeat actions that are in the profile already.
        "critical path component" => Role::Ignored,
        "general information" | "build phase marker" => {
            Role::phase("bazel", span.name.text(), "", span)
        }
        category => Role::phase("bazel", category, span.name.text(), span),
    },
};
