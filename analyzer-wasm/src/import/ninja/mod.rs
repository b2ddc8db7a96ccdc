//! `.ninja_log`, versions 5 to 7: a row for each output of each command that succeeded.

mod clock;
mod last_build;

use super::{ImportError, Importer, caveat, limits, malformed, mark_incomplete, text};
use crate::model::{Build, Status};
use crate::sorting::Sorting;
use crate::text::counted;
use foldhash::HashSet;

pub(super) const IMPORTER: Importer<str> =
    Importer { format: super::NINJA_LOG, recognises: |text| version(text).is_some(), read };

const MILLISECOND: u64 = 1_000_000;
const OUTPUTS_IN_LABEL: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Row<'a> {
    line: usize,
    start_ms: u32,
    end_ms: u32,
    /// In the file system's unit. 0 if the output did not exist.
    mtime: i64,
    output: &'a str,
    command_hash: &'a str,
}

impl<'a> Row<'a> {
    /// The same for all outputs of one run of a command.
    fn command(&self) -> (u32, u32, &'a str) {
        (self.start_ms, self.end_ms, self.command_hash)
    }
}

pub(super) fn version(text: &str) -> Option<u32> {
    text.trim_start().strip_prefix("# ninja log v")?.split_whitespace().next()?.parse().ok()
}

struct Log<'a> {
    version: u32,
    rows: Vec<Row<'a>>,
    /// What is wrong with the first line that is no row.
    fault: Option<String>,
}

fn parse(text: &str) -> Result<Log<'_>, ImportError> {
    let version = version(text).unwrap_or(0);
    if !(5..=7).contains(&version) {
        return Err(malformed(format!("a Ninja log of version {version}; buildprof reads 5 to 7")));
    }
    let (mut rows, mut first_unreadable) = (Vec::new(), None);
    for (number, line) in text::lines(text).filter(|(_, line)| !line.trim_start().starts_with('#'))
    {
        match row(number, line.trim()) {
            Some(row) => rows.push(row),
            None => first_unreadable = first_unreadable.or(Some(number)),
        }
        limits::check_entries(rows.len())?;
    }
    let fault = first_unreadable.map(|number| {
        format!("line {number} is not a start, end, time, output and hash with tabs between them")
    });
    if rows.is_empty() {
        let cause = fault.as_deref().unwrap_or("it lists no commands");
        return Err(malformed(format!("cannot use this Ninja log: {cause}")));
    }
    Ok(Log { version, rows, fault })
}

/// The log as it would be without its last so many builds.
pub(super) fn before(text: &str, builds: usize) -> Result<String, ImportError> {
    let Log { version, mut rows, .. } = parse(text)?;
    for count in 1..=builds {
        let last = last_build::select(&rows, version).rows;
        let lines = HashSet::from_iter(last.iter().map(|row| row.line));
        rows.retain(|row| !lines.contains(&row.line));
        if rows.is_empty() {
            return Err(malformed(format!("the log holds only {}", counted(count, "build"))));
        }
    }
    let kept = HashSet::from_iter(rows.iter().map(|row| row.line));
    let mut log = format!("# ninja log v{version}\n");
    for (_, line) in text::lines(text).filter(|(number, _)| kept.contains(number)) {
        log.extend([line, "\n"]);
    }
    Ok(log)
}

fn read(text: &str, build: &mut Build) -> Result<(), ImportError> {
    let Log { version, rows, fault } = parse(text)?;
    let last_build::Choice { rows: last, doubt } = last_build::select(&rows, version);
    let earlier = rows.len() - last.len();
    build.meta.has_earlier_build = earlier > 0;
    add_jobs(build, last)?;
    if let Some(fault) = fault {
        mark_incomplete(build, &fault);
    }
    caveat(
        build,
        "A Ninja log has no inputs, command lines, failed commands, CPU time or memory. \
         Dependencies and the critical path are only inferred from timing.",
    );
    if earlier > 0 {
        let total = rows.len();
        caveat(
            build,
            format!(
                "This is the log's last build: {earlier} of its {total} rows are older. For the \
                 build before it, put `~1` after the file's name."
            ),
        );
    }
    if let Some(doubt) = doubt {
        caveat(build, format!("The log does not settle which rows are this build's: {doubt}."));
    }
    Ok(())
}

fn row(number: usize, line: &str) -> Option<Row<'_>> {
    let mut fields = line.splitn(4, '\t').map(str::trim);
    let (start_ms, end_ms) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
    let mtime = fields.next()?.parse().ok()?;
    let (output, command_hash) = fields.next()?.rsplit_once('\t')?;
    let row = Row {
        line: number,
        start_ms,
        end_ms,
        mtime,
        output: output.trim(),
        command_hash: command_hash.trim(),
    };
    (start_ms <= end_ms).then_some(row)
}

fn add_jobs(build: &mut Build, mut rows: Vec<Row<'_>>) -> Result<(), ImportError> {
    rows.order_by_key(|row| (row.start_ms, row.end_ms, row.command_hash, row.output));
    for outputs in rows.chunk_by(|a, b| a.command() == b.command()) {
        let Row { start_ms, end_ms, .. } = outputs[0];
        let job = build.processes.push(None, None, u64::from(start_ms) * MILLISECOND);
        let end = limits::check_time(u64::from(end_ms) * MILLISECOND)?;
        build.processes.finish(job, end, Status::Unknown);
        build.processes.name[job] = build.strings.intern(label(outputs).as_bytes());
        limits::check_size(build)?;
    }
    Ok(())
}

fn label(rows: &[Row<'_>]) -> String {
    // CMake declares each output of a custom command twice, the second time in full.
    let (absolute, mut names): (Vec<_>, Vec<_>) =
        rows.iter().map(|row| row.output).partition(|output| is_absolute(output));
    let file = |path: &str| path.rsplit(['/', '\\']).next().map(str::to_owned);
    let known: HashSet<_> = names.iter().map(|name| file(name)).collect();
    names.extend(absolute.into_iter().filter(|path| !known.contains(&file(path))));
    match names.split_at_checked(OUTPUTS_IN_LABEL) {
        Some((shown, more @ [_, ..])) => format!("{} and {} more", shown.join(", "), more.len()),
        _ => names.join(", "),
    }
}

fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..])
}
