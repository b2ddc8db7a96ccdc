//! Chrome trace JSON as build tools write it. A dialect tells jobs from a tool's own bookkeeping.

mod bazel;
mod dune;
mod exported;
mod go;
mod plain;
mod stated;
mod tree;
mod turbo;
mod webpack;

use super::trace_events::{self, Flow, Scalar, Span};
use super::{ImportError, Importer, caveat, limits, malformed, mark_incomplete};
use crate::model::{Build, Status, Usage};
use stated::NamedOrder;

pub(super) const IMPORTER: Importer<str> = Importer { format: "Chrome trace", recognises, read };

/// What a span stands for.
enum Role {
    Job(Box<Job>),
    /// A step of the job that encloses it on its thread, or else of the tool itself.
    Phase {
        source: String,
        name: String,
        detail: String,
        owner: Option<u64>,
        thread: Option<u64>,
    },
    Ignored,
}

#[derive(Default)]
struct Job {
    label: String,
    place: Place,
    /// The number by which other spans name it.
    id: Option<u64>,
    pid: Option<u32>,
    argv: Vec<String>,
    cwd: String,
    exit_code: Option<i32>,
    signal: Option<i32>,
    usage: Usage,
    running: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    /// Directly under the tool, whatever else ran on its thread.
    #[default]
    Top,
    /// Inside the span that encloses it, if its thread is a call stack.
    Stacked,
    Under(u64),
}

impl Role {
    fn job(label: &str, place: Place) -> Self {
        Self::Job(Box::new(Job { label: label.to_owned(), place, ..Job::default() }))
    }

    fn phase(source: &str, name: &str, detail: &str, span: &Span<'_>) -> Self {
        let [source, name, detail] = [source, name, detail].map(str::to_owned);
        Self::Phase { source, name, detail, owner: None, thread: span.tid.unsigned() }
    }
}

struct Dialect {
    /// The label of the process that holds the tool's own phases.
    tool: &'static str,
    /// Whether only this tool writes such a span.
    marks: fn(&Span<'_>) -> bool,
    role: fn(&Span<'_>) -> Role,
    /// Completes spans from what others say.
    mend: fn(&mut [Span<'_>]),
    /// What the spans and the flows say of dependencies.
    order: fn(&[Span<'_>], &[Flow<'_>]) -> Option<NamedOrder>,
    /// Whether async spans of one id lie within each other, and not on their threads.
    nests_by_id: bool,
}

impl Dialect {
    const fn new(
        tool: &'static str,
        marks: fn(&Span<'_>) -> bool,
        role: fn(&Span<'_>) -> Role,
    ) -> Self {
        Self { tool, marks, role, mend: |_| {}, order: |_, _| None, nests_by_id: false }
    }
}

const DIALECTS: &[Dialect] = &[
    exported::DIALECT,
    bazel::DIALECT,
    go::DIALECT,
    dune::DIALECT,
    turbo::DIALECT,
    webpack::DIALECT,
    NINJATRACING,
];

/// With `--embed-time-trace`, clang's phases lie inside their job.
const NINJATRACING: Dialect = Dialect::new(
    "ninja",
    |span| span.category.text() == "targets",
    |span| match span.category.text() {
        "" if span.name.text().starts_with("Total ") => Role::Ignored,
        "" | "Source" => Role::phase("clang", span.name.text(), span.detail().text(), span),
        _ => Role::job(span.name.text(), Place::Top),
    },
);

fn recognises(text: &str) -> bool {
    let text = text.trim_start();
    let opens = |rest: &str| rest.trim_start().starts_with('{');
    (opens(text) || text.strip_prefix('[').is_some_and(opens))
        && (text.contains(r#""ph""#) || text.contains(r#""traceEvents""#))
}

fn read(text: &str, build: &mut Build) -> Result<(), ImportError> {
    let mut spans = Vec::new();
    let outline = trace_events::read(text, |span| {
        spans.push(span);
        limits::check_entries(spans.len())
    })?;
    let dialect = DIALECTS.iter().find(|dialect| spans.iter().any(dialect.marks));
    let dialect = dialect.unwrap_or(&plain::DIALECT);
    let origin = spans.iter().map(|span| span.start).min().unwrap_or(0);
    build.meta.unix_time_ns =
        outline.bazel_zero_unix_ns.and_then(|it| it.checked_add_signed(origin));
    (dialect.mend)(&mut spans);
    let order = (dialect.order)(&spans, &outline.flows);
    tree::build(spans, origin, dialect, build)?;
    build.stated = order.map(|order| order.resolve(build, origin));
    if build.processes.count() == 0 {
        let ending = if outline.cut { " before it is cut short" } else { "" };
        return Err(malformed(format!(
            "the trace has no event with a start and a duration{ending}"
        )));
    }
    if outline.cut {
        mark_incomplete(build, "the file was cut short");
    } else if build.processes.status.contains(&Status::Running) {
        mark_incomplete(build, "some of its events never ended");
    }
    let no_files = "A Chrome trace does not say which files each job read and wrote.";
    let guessed = "Dependencies and the critical path are only inferred from timing.";
    let message =
        if build.stated.is_some() { no_files.to_owned() } else { format!("{no_files} {guessed}") };
    caveat(build, message);
    super::report_unusable(build, outline.unusable);
    Ok(())
}

fn words(list: &[Scalar<'_>]) -> Vec<String> {
    list.iter().map(Scalar::to_string).collect()
}
