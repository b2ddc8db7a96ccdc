//! The tables and their columns, which are named as in the JSON.

use super::Cells::{Flag, Integer, Real, Text, Time, Words};
use super::{Cells, Table, Tables};
use crate::analysis::{Analysis, Job};
use crate::model::{Build, FileEvent, FileEventId, Id, ProcessId, Processes, Usage, seconds};
use crate::rebuild::RootCause;
use crate::report::JobRow;
use serde::Serialize;
use std::borrow::Cow;

pub const TABLES: &[Table] = &[BUILDS, PROCESSES, JOBS, EDGES, FILES, FINDINGS];

const BUILD_ID: (&str, Cells) = ("build_id", Text(|it, _| borrowed(&it.derived.build_id)));

const BUILDS: Table = Table {
    name: "builds",
    row_count: |_| 1,
    columns: &[
        BUILD_ID,
        ("started", Time(|it, _| integer(it.build().meta.unix_time_ns? / 1000))),
        ("commit", Text(|it, _| borrowed(it.build().meta.commit.as_ref()?))),
        ("format", Text(|it, _| borrowed(it.build().meta.format))),
        ("command", Words(|it, _| it.analysis.words(&it.build().meta.command))),
        ("cwd", Text(|it, _| it.analysis.known_text(it.build().meta.cwd))),
        ("exit_code", Integer(|it, _| integer(it.analysis.build_ending().0?))),
        ("signal", Integer(|it, _| integer(it.analysis.build_ending().1?))),
        ("complete", Flag(|it, _| Some(it.build().meta.complete))),
        ("verdict", Text(|it, _| json_name(it.derived.judgement.verdict.kind))),
        ("wall_s", Real(|it, _| Some(seconds(it.analysis.wall())))),
        ("cpu_s", Real(|it, _| it.analysis.cpu().map(seconds))),
        ("critical_path_s", Real(|it, _| Some(seconds(it.analysis.critical_duration())))),
        ("cores", Integer(|it, _| integer(it.build().meta.cores?))),
        ("peak_memory_bytes", Integer(|it, _| integer(it.analysis.peak_memory()?))),
        ("process_count", Integer(|it, _| integer(it.processes().count()))),
        ("job_count", Integer(|it, _| integer(it.derived.jobs.len()))),
        ("file_event_count", Integer(|it, _| integer(it.file_event_count()?))),
        ("order", Text(|it, _| json_name(it.analysis.order()))),
    ],
};

const PROCESSES: Table = Table {
    name: "processes",
    row_count: |it| it.processes().count(),
    columns: &[
        BUILD_ID,
        ("id", Integer(|_, row| integer(row))),
        ("parent", Integer(|it, row| integer(it.processes().parent[id(row)]?.0))),
        ("job", Integer(|it, row| integer(it.analysis.job(it.analysis.job_of(id(row))).process.0))),
        ("pid", Integer(|it, row| integer(it.processes().pid[id(row)]?))),
        ("label", Text(|it, row| borrowed(it.analysis.label(id(row))))),
        ("tool", Text(|it, row| borrowed(it.analysis.tool(id(row))))),
        ("action", Text(|it, row| borrowed(it.analysis.category(id(row)).name()))),
        ("linker", Text(|it, row| borrowed(it.analysis.linker(id(row))?))),
        ("argv", Words(|it, row| argv(it.analysis, id(row)))),
        ("cwd", Text(|it, row| it.analysis.known_text(it.processes().cwd[id(row)]))),
        ("start_s", Real(|it, row| Some(seconds(it.processes().start[id(row)])))),
        ("end_s", Real(|it, row| Some(seconds(it.processes().end[id(row)])))),
        ("self_s", Real(|it, row| Some(seconds(it.analysis.self_time(id(row)))))),
        ("exit_code", Integer(|it, row| integer(it.analysis.ending(id(row)).0?))),
        ("signal", Integer(|it, row| integer(it.analysis.ending(id(row)).1?))),
        ("cpu_s", Real(|it, row| it.processes().cpu(id(row)).map(seconds))),
        ("user_s", Real(|it, row| it.usage(row).user_ns.map(seconds))),
        ("system_s", Real(|it, row| it.usage(row).system_ns.map(seconds))),
        ("runnable_s", Real(|it, row| it.usage(row).runnable_ns.map(seconds))),
        ("max_rss_bytes", Integer(|it, row| integer(it.usage(row).max_rss_bytes?))),
        ("voluntary_switches", Integer(|it, row| integer(it.usage(row).voluntary_switches?))),
        ("involuntary_switches", Integer(|it, row| integer(it.usage(row).involuntary_switches?))),
        ("read_bytes", Integer(|it, row| integer(it.usage(row).read_bytes?))),
        ("written_bytes", Integer(|it, row| integer(it.usage(row).written_bytes?))),
        (
            "expanded_argv",
            Words(|it, row| it.analysis.argv_with_response_files(id(row)).unwrap_or_default()),
        ),
    ],
};

const JOBS: Table = Table {
    name: "jobs",
    row_count: |it| it.derived.jobs.len(),
    columns: &[
        BUILD_ID,
        ("process", Integer(|it, row| integer(it.job_row(row).process.0))),
        ("label", Text(|it, row| borrowed(&it.job_row(row).label))),
        ("action", Text(|it, row| borrowed(it.analysis.category(it.job(row).process).name()))),
        ("start_s", Real(|it, row| Some(it.job_row(row).start_s))),
        ("end_s", Real(|it, row| Some(it.job_row(row).end_s))),
        ("duration_s", Real(|it, row| Some(seconds(it.job(row).span.duration())))),
        ("cpu_s", Real(|it, row| it.job(row).cpu.map(seconds))),
        ("runnable_s", Real(|it, row| it.job_row(row).runnable_s)),
        ("unhindered_s", Real(|it, row| Some(it.job_row(row).unhindered_s))),
        ("max_rss_bytes", Integer(|it, row| integer(it.job(row).max_rss_bytes?))),
        (
            "critical",
            Flag(|it, row| Some(it.analysis.critical_step(it.derived.jobs[row].0).is_some())),
        ),
        ("slack_s", Real(|it, row| Some(it.job_row(row).slack_s))),
        ("potential_gain_s", Real(|it, row| Some(it.job_row(row).potential_gain_s))),
        ("waited_for", Text(|it, row| json_name(it.job_row(row).waited_for))),
        ("waited_s", Real(|it, row| Some(it.job_row(row).waited_s))),
        ("after", Integer(|it, row| integer(it.job_row(row).after?.0))),
        ("via", Text(|it, row| borrowed(it.job_row(row).via.as_ref()?))),
        ("cause", Text(|it, row| borrowed(it.job_row(row).cause?))),
        ("reason", Text(|it, row| borrowed(it.job_row(row).reason.as_ref()?))),
        ("rebuild_kind", Text(|it, row| json_name(it.rebuild_cause(row)?.kind))),
        (
            "rebuild_path",
            Text(|it, row| {
                Some(it.analysis.relative(it.rebuild_cause(row)?.path.as_ref()?).into())
            }),
        ),
    ],
};

const EDGES: Table = Table {
    name: "edges",
    row_count: |it| it.derived.edges.len(),
    columns: &[
        BUILD_ID,
        ("from", Integer(|it, row| integer(it.analysis.job(it.derived.edges[row].from).process.0))),
        ("to", Integer(|it, row| integer(it.analysis.job(it.derived.edges[row].to).process.0))),
        ("path", Text(|it, row| it.analysis.known_text(it.derived.edges[row].path()?))),
        ("inferred", Flag(|it, row| Some(it.derived.edges[row].is_inferred()))),
        ("cause", Text(|it, row| borrowed(it.derived.edges[row].cause.name()))),
        ("reason", Text(|it, row| Some(it.analysis.explain(it.derived.edges[row].cause).into()))),
    ],
};

const FILES: Table = Table {
    name: "files",
    row_count: |it| it.build().files.count(),
    columns: &[
        BUILD_ID,
        ("process", Integer(|it, row| integer(it.event(row).process.0))),
        ("op", Text(|it, row| borrowed(it.event(row).op.name()))),
        ("path", Text(|it, row| it.analysis.known_text(it.event(row).path))),
        ("to", Text(|it, row| it.analysis.known_text(it.event(row).to))),
        ("time_s", Real(|it, row| Some(seconds(it.event(row).time)))),
    ],
};

const FINDINGS: Table = Table {
    name: "findings",
    row_count: |it| it.derived.findings.len(),
    columns: &[
        BUILD_ID,
        ("kind", Text(|it, row| borrowed(it.derived.findings[row].kind))),
        ("summary", Text(|it, row| borrowed(&it.derived.findings[row].summary))),
        ("message", Text(|it, row| borrowed(&it.derived.findings[row].message))),
        ("saving_s", Real(|it, row| Some(it.derived.findings[row].saving_s))),
        ("fix_text", Text(|it, row| borrowed(&it.derived.findings[row].fix.text))),
        ("fix_snippet", Text(|it, row| borrowed(it.derived.findings[row].fix.snippet.as_ref()?))),
    ],
};

impl Tables<'_> {
    fn build(&self) -> &Build {
        self.analysis.build()
    }

    fn processes(&self) -> &Processes {
        &self.build().processes
    }

    fn usage(&self, row: usize) -> Usage {
        self.processes().usage.get(id(row))
    }

    fn job(&self, row: usize) -> &Job {
        self.analysis.job(self.derived.jobs[row].0)
    }

    fn job_row(&self, row: usize) -> &JobRow {
        &self.derived.jobs[row].1
    }

    fn rebuild_cause(&self, row: usize) -> Option<&RootCause> {
        self.derived.causes.get(self.derived.jobs[row].2?)
    }

    fn event(&self, row: usize) -> FileEvent {
        self.build().files.get(FileEventId::from_index(row))
    }

    fn file_event_count(&self) -> Option<usize> {
        self.build().meta.file_events.then(|| self.build().files.count())
    }
}

fn id(row: usize) -> ProcessId {
    ProcessId::from_index(row)
}

fn integer(value: impl TryInto<i64>) -> Option<i64> {
    value.try_into().ok()
}

fn borrowed(text: &(impl AsRef<str> + ?Sized)) -> Option<Cow<'_, str>> {
    Some(text.as_ref().into())
}

fn json_name(kind: impl Serialize) -> Option<Cow<'static, str>> {
    Some(serde_json::to_value(kind).ok()?.as_str()?.to_owned().into())
}

fn argv(analysis: &Analysis, process: ProcessId) -> Vec<Cow<'_, str>> {
    let last = analysis.build().processes.execs[process].last();
    last.map_or(Vec::new(), |exec| analysis.words(&exec.argv))
}
