//! Any other trace, such as that of tsc or CMake: each span is a job, named with what it worked on.

use super::{Dialect, Place, Role, Scalar, Span};
use crate::text::shortened;
use crate::tools::file_name;
use serde::Deserialize;

const MOST_SUBJECT_CHARS: usize = 200;

pub const DIALECT: Dialect = Dialect { nests_by_id: true, ..Dialect::new("", |_| true, role) };

/// The arguments in which tools say what a span is about.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), rename_all = "camelCase")]
struct Subject<'a> {
    detail: Scalar<'a>,
    path: Scalar<'a>,
    file_name: Scalar<'a>,
    file: Scalar<'a>,
    task: Scalar<'a>,
    function_args: Scalar<'a>,
    location: Scalar<'a>,
}

pub fn subject_of(span: &Span<'_>) -> String {
    let it = span.args::<Subject>();
    let candidates = [&it.detail, &it.path, &it.file_name, &it.file, &it.task, &it.function_args];
    let subject = candidates.into_iter().map(Scalar::text).find(|text| !text.is_empty());
    let subject = shortened(subject.unwrap_or_default(), MOST_SUBJECT_CHARS);
    match it.location.text() {
        "" => subject.into_owned(),
        location => format!("{subject} ({})", file_name(location)).trim_start().to_owned(),
    }
}

pub fn label_of(span: &Span<'_>) -> String {
    match subject_of(span) {
        subject if subject.is_empty() => span.name.to_string(),
        subject => format!("{} {subject}", span.name),
    }
}

pub fn role(span: &Span<'_>) -> Role {
    let stands_alone =
        span.category.text() == "process" || span.is_async && span.id == Scalar::Missing;
    Role::job(&label_of(span), if stands_alone { Place::Top } else { Place::Stacked })
}
