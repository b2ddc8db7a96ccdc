//! Collapsed stacks, as flame graphs are drawn from: `process;outer;inner COUNT` on each line.

use super::Flames;
use crate::import::{
    COLLAPSED_STACKS, ImportError, Importer, caveat, limits, malformed, mark_incomplete, text,
};
use crate::model::{Build, Nanos, Status, StrId};
use crate::sorting::Sorting;

pub const IMPORTER: Importer<str> = Importer { format: COLLAPSED_STACKS, recognises, read };

const LINES_TRIED: usize = 12;
/// perf's scripts add up periods. No stack has so many samples while none has fewer.
const LEAST_PERIOD: u64 = 10_000;
const MILLISECOND: Nanos = 1_000_000;

fn row(line: &str) -> Option<(&str, u64)> {
    let (stack, count) = line.trim_ascii().rsplit_once([' ', '\t'])?;
    Some((stack.trim_ascii_end(), count.parse().ok()?))
}

/// A title may come first.
fn rows_and_faults(text: &str) -> impl Iterator<Item = (usize, Option<(&str, u64)>)> {
    let lines = text::lines(text).filter(|(_, line)| !line.starts_with('#'));
    let rows = lines.map(|(number, line)| (number, row(line)));
    rows.enumerate().skip_while(|(index, (_, row))| row.is_none() && *index < 3).map(|it| it.1)
}

fn recognises(text: &str) -> bool {
    let first = Vec::from_iter(rows_and_faults(text).take(LINES_TRIED).map(|(_, row)| row));
    let stacks = first.iter().flatten().filter(|(stack, _)| stack.contains(';')).count();
    // The last may have been cut.
    2 * stacks >= first.len().max(1) && first.iter().rev().skip(1).all(Option::is_some)
}

/// `cc1`, or `cc1-41` and `cc1-41/42` if the pid was asked for.
fn process_in(frame: &str) -> (&str, Option<u32>, Option<u64>) {
    let with_ids = frame.rsplit_once('-').and_then(|(name, ids)| {
        let (pid, tid) = ids.split_once('/').unwrap_or((ids, ""));
        // `clang-14` is a name.
        let pid = pid.parse().ok().filter(|&pid| pid >= 100 || !tid.is_empty())?;
        Some((name, Some(pid), tid.parse().ok()))
    });
    with_ids.unwrap_or((frame, None, None))
}

fn read(text: &str, build: &mut Build) -> Result<(), ImportError> {
    let (mut rows, mut frames, mut first_unreadable) = (Vec::new(), Vec::<StrId>::new(), None);
    for (number, row) in rows_and_faults(text) {
        let Some((stack, count)) = row else {
            first_unreadable = first_unreadable.or(Some(number));
            continue;
        };
        let (first, calls) = stack.split_once(';').unwrap_or((stack, stack));
        rows.extend((count > 0).then_some((process_in(first), calls, count)));
        limits::check_phases(rows.len())?;
    }
    if rows.is_empty() {
        return Err(malformed("no stack has a sample"));
    }
    rows.order();
    let counts_periods = rows.iter().all(|&(.., count)| count >= LEAST_PERIOD);
    let unit = if counts_periods { 1 } else { MILLISECOND };
    for of_process in rows.chunk_by(|(a, ..), (b, ..)| (a.0, a.1) == (b.0, b.1)) {
        let (name, pid, _) = of_process[0].0;
        let process = build.processes.push(None, pid, 0);
        build.processes.name[process] = build.strings.intern(name.as_bytes());
        for of_thread in of_process.chunk_by(|a, b| a.0 == b.0) {
            let mut flames = Flames::new(build, process, of_thread[0].0.2);
            for &(_, calls, count) in of_thread {
                frames.clear();
                frames.extend(calls.split(';').map(|name| build.strings.intern(name.as_bytes())));
                flames.add(build, &frames, 0, count.saturating_mul(unit))?;
                limits::check_size(build)?;
            }
            let end = build.processes.end[process].max(flames.end);
            build.processes.finish(process, end, Status::Unknown);
        }
    }
    let unit = if counts_periods { "nanosecond" } else { "millisecond" };
    caveat(
        build,
        format!(
            "Collapsed stacks have no times. Each count is drawn as a {unit}, in the order of the names, so only the shares are known. A stack's first frame is taken for its process."
        ),
    );
    if let Some(number) = first_unreadable {
        mark_incomplete(build, &format!("line {number} is not a stack and a count"));
    }
    Ok(())
}
