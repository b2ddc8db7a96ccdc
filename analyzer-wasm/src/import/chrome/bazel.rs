//! `bazel build --profile`: actions are the jobs, and all else is Bazel's own work.

use super::stated::{Named, NamedOrder};
use super::{Dialect, Place, Role, Span};
use crate::sorting::Sorting;
use foldhash::HashSet;

const ACTION: &str = "action processing";
/// These repeat actions that are in the profile already.
const ON_PATH: &str = "critical path component";

pub const DIALECT: Dialect =
    Dialect { order: |spans, _| critical_path(spans), ..Dialect::new("bazel", marks, role) };

fn marks(span: &Span<'_>) -> bool {
    matches!(span.category.text(), ACTION | "build phase marker")
}

fn role(span: &Span<'_>) -> Role {
    match span.category.text() {
        ACTION => Role::job(span.name.text(), Place::Top),
        ON_PATH => Role::Ignored,
        "general information" | "build phase marker" => {
            Role::phase("bazel", span.name.text(), "", span)
        }
        category => Role::phase("bazel", category, span.name.text(), span),
    }
}

/// An action that was cached, or too short to be in the profile, is passed over.
fn critical_path(spans: &[Span<'_>]) -> Option<NamedOrder> {
    let of = |category| spans.iter().filter(move |span| span.category.text() == category);
    let actions = HashSet::from_iter(of(ACTION).map(|span| span.name.text()));
    let mut steps = Vec::new();
    for span in of(ON_PATH) {
        let name = span.name.text().strip_prefix("action '").and_then(|it| it.strip_suffix('\''));
        if let Some(name) = name.filter(|name| actions.contains(name)) {
            steps.push(Named { label: name.to_owned(), near: span.start });
        }
    }
    steps.order_by_key(|step| step.near);
    let edges = steps.windows(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect();
    (!steps.is_empty()).then_some(NamedOrder { edges, is_whole: false })
}
