//! `turbo run --profile`: tasks are the jobs, and all else is turbo's own work.

use super::plain::{label_of, subject_of};
use super::{Dialect, Place, Role, Span};
use foldhash::HashMap;

const TASK: &str = "execute_task";

pub const DIALECT: Dialect =
    Dialect { mend, nests_by_id: true, ..Dialect::new("turbo", marks, role) };

fn marks(span: &Span<'_>) -> bool {
    span.category.text().starts_with("turborepo")
}

fn role(span: &Span<'_>) -> Role {
    if span.name.text() == TASK {
        return Role::job(&label_of(span), Place::Top);
    }
    let (source, name, detail) = ("turbo".to_owned(), span.name.to_string(), subject_of(span));
    Role::Phase { source, name, detail, owner: None, thread: span.id.unsigned() }
}

fn mend(spans: &mut [Span<'_>]) {
    // A task's own span lacks its package, which one within it gives as `PACKAGE#TASK`.
    let naming = spans.iter().filter(|span| subject_of(span).contains('#'));
    let full_names = HashMap::from_iter(naming.map(|span| (span.id.clone(), span.args)));
    for span in spans.iter_mut().filter(|span| span.name.text() == TASK) {
        if !subject_of(span).contains('#') {
            span.args = full_names.get(&span.id).copied().unwrap_or(span.args);
        }
    }
    // It writes the file when `run` ends, and so never ends the spans around that.
    let runs = spans.iter().filter(|span| span.name.text() == "run");
    let Some((start, Some(end))) = runs.map(|span| (span.start, span.end)).min() else { return };
    for span in spans.iter_mut().filter(|span| span.start <= start) {
        span.end.get_or_insert(end);
    }
}
