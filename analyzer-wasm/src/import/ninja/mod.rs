//! `.ninja_log`, versions 5 to 7: a row for each output of each command that succeeded.

mod last_build;

use super::{ImportError, Importer, caveat, limits, malformed, mark_incomplete};
use crate::model::{Build, Status};
use crate::sorting::Sorting;

pub(super) const IMPORTER: Importer<str> =
    Importer { format: "Ninja log", recognises: |text| version(text).is_some(), read };

const MILLISECOND: u64 = 1_000_000;
const OUTPUTS_IN_LABEL: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Row<'a> {
    start_ms: u32,
    end_ms: u32,
    /// In the file system's unit. 0 if the output did not exist.
    mtime: i64,
    output: &'a str,
    command_hash: &'a str,
}

fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.split_inclusive('\n').zip(1..);
    lines.flat_map(|(line, number)| line.split('\r').map(move |line| (number, line.trim())))
}

fn version(text: &str) -> Option<u32> {
    text.trim_start().strip_prefix("# ninja log v")?.split_whitespace().next()?.parse().ok()
}

fn read(text: &str, build: &mut Build) -> Result<(), ImportError> {
    let version = version(text).unwrap_or(0);
    if !(5..=7).contains(&version) {
        return Err(malformed(format!("a Ninja log of version {version}; buildprof reads 5 to 7")));
    }
    let (mut rows, mut first_unreadable) = (Vec::new(), None);
    for (number, line) in lines(text).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
    {
        match row(line) {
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
    let last = last_build::select(&rows, version);
    let earlier = rows.len() - last.len();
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
            format!("This is the log's last build: {earlier} of its {total} rows are older."),
        );
    }
    Ok(())
}

fn row(line: &str) -> Option<Row<'_>> {
    let mut fields = line.splitn(4, '\t').map(str::trim);
    let (start_ms, end_ms) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
    let mtime = fields.next()?.parse().ok()?;
    let (output, command_hash) = fields.next()?.rsplit_once('\t')?;
    let row =
        Row { start_ms, end_ms, mtime, output: output.trim(), command_hash: command_hash.trim() };
    (start_ms <= end_ms).then_some(row)
}

fn add_jobs(build: &mut Build, mut rows: Vec<Row<'_>>) -> Result<(), ImportError> {
    rows.order_by_key(|row| (row.start_ms, row.end_ms, row.command_hash, row.output));
    let same_command = |a: &Row, b: &Row| {
        (a.start_ms, a.end_ms, a.command_hash) == (b.start_ms, b.end_ms, b.command_hash)
    };
    for outputs in rows.chunk_by(same_command) {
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
        rows.iter().map(|row| row.output).partition(|output| output.starts_with('/'));
    let file = |path: &str| path.rsplit('/').next().map(str::to_owned);
    let known: foldhash::HashSet<_> = names.iter().map(|name| file(name)).collect();
    names.extend(absolute.into_iter().filter(|path| !known.contains(&file(path))));
    match names.split_at_checked(OUTPUTS_IN_LABEL) {
        Some((shown, more @ [_, ..])) => format!("{} and {} more", shown.join(", "), more.len()),
        _ => names.join(", "),
    }
}
