//! webpack's `ProfilingPlugin`: the calls of plugins are the jobs.

use super::{Dialect, Role, Span, plain};
use serde::Deserialize;

pub const DIALECT: Dialect = Dialect::new("webpack", is_whole_run, role);

#[derive(Default, Deserialize)]
struct Evaluation {
    data: Script,
}

#[derive(Default, Deserialize)]
struct Script {
    url: String,
}

fn is_whole_run(span: &Span<'_>) -> bool {
    span.name.text() == "EvaluateScript" && span.args::<Evaluation>().data.url == "webpack"
}

fn role(span: &Span<'_>) -> Role {
    match span.category.text() {
        // It is there for Chrome's viewer alone, and has no end.
        "toplevel" => Role::Ignored,
        _ if is_whole_run(span) => Role::phase("webpack", "run", "", span),
        _ => plain::role(span),
    }
}
