//! Picks the last build out of a log that many builds appended to.
//!
//! Nothing marks where a build starts, and each counts its times from 0. There are three clues.
//! A build appends its rows in the order that they end, until Ninja compacts the log and shuffles
//! them. It names no output twice. And a modification time, less the row's own time, tells when
//! the row's build began, unless the command left an old file in place.

use super::Row;
use super::clock::Clock;
use foldhash::{HashMap, HashSet};

/// Fewer rows than this may be in order by chance, in a log that was rewritten.
const FEWEST_WITNESSES: usize = 3;
const MANIFEST: &str = "build.ninja";

pub struct Choice<'a> {
    pub rows: Vec<Row<'a>>,
    /// Why another reading is possible, if one is.
    pub doubt: Option<&'static str>,
}

pub fn select<'a>(all: &[Row<'a>], version: u32) -> Choice<'a> {
    let mut rows = without_regeneration(all);
    let has_future_date = forget_future_date(&mut rows, version);
    if let Some(rows) = last_without_files(&rows, version) {
        let doubt = "its last commands made no file, and so have no date";
        return Choice { rows: rows.to_vec(), doubt: Some(doubt) };
    }
    let mut chosen = by_clues(&rows, version);
    let clock = Clock::of(&chosen, version);
    let later_start = clock.as_ref().and_then(|clock| clock.later_start(&chosen));
    chosen.drain(..later_start.unwrap_or(0));

    let first = chosen.iter().min_by_key(|row| row.line);
    let rows_from_first = rows.iter().filter(|row| Some(row.line) >= first.map(|it| it.line));
    let doubt = if has_future_date {
        Some("one output has a later date than those around it, and is taken for one of them")
    } else if chosen.len() == rows.len() {
        None
    } else if rows_from_first.count() > chosen.len() {
        Some(
            "Ninja has rewritten it in another order, so a command that left an old file is missed",
        )
    } else if !clock.zip(first).is_some_and(|(clock, first)| clock.is_fresh(first)) {
        Some("its first row has no date of its own, and may be the last of the build before")
    } else {
        None
    };
    Choice { rows: chosen, doubt }
}

/// Ninja makes its manifest in a run of its own, and CMake gives that row a new date at any time.
fn without_regeneration<'a>(rows: &[Row<'a>]) -> Vec<Row<'a>> {
    let manifests = rows.iter().filter(|row| row.output == MANIFEST);
    let commands = HashSet::from_iter(manifests.map(Row::command));
    let others =
        Vec::from_iter(rows.iter().copied().filter(|it| !commands.contains(&it.command())));
    if others.is_empty() { rows.to_vec() } else { others }
}

/// An unpacked file can be dated ahead. Then its row is the only one that seems to be of the last
/// build, and lies in the middle of another that was appended whole.
fn forget_future_date(rows: &mut [Row<'_>], version: u32) -> bool {
    let Some(clock) = Clock::of(rows, version) else { return false };
    let fresh = Vec::from_iter((0..rows.len()).filter(|&index| clock.is_fresh(&rows[index])));
    let (Some(&first), Some(&last)) = (fresh.first(), fresh.last()) else { return false };
    let tail = appended_from(rows, rows.len());
    let is_one_command = fresh.iter().all(|&it| rows[it].command() == rows[first].command());
    if !is_one_command || first <= tail || last + 1 == rows.len() {
        return false;
    }
    let mut undated = rows.to_vec();
    fresh.iter().for_each(|&index| undated[index].mtime = 0);
    let Some(clock) = Clock::of(&undated, version) else { return false };
    let (before, appended) = undated.split_at(tail);
    let is_one_build = appended.iter().filter(|row| clock.is_fresh(row)).count()
        >= FEWEST_WITNESSES
        && !appended.iter().any(|row| clock.is_stale(row))
        && !before.iter().any(|row| clock.is_fresh(row));
    if is_one_build {
        rows.copy_from_slice(&undated);
    }
    is_one_build
}

/// The last rows, if none of them has a date and the build before them was appended whole.
fn last_without_files<'r, 'a>(rows: &'r [Row<'a>], version: u32) -> Option<&'r [Row<'a>]> {
    let clock = Clock::of(rows, version)?;
    let (before, appended) = rows.split_at(appended_from(rows, rows.len()));
    let earlier = &before[..appended_from(before, before.len())];
    let is_own_build = appended.iter().all(|row| row.mtime == 0)
        && before.iter().filter(|row| clock.is_fresh(row)).count() >= FEWEST_WITNESSES
        && !earlier.iter().any(|row| clock.is_fresh(row));
    is_own_build.then_some(appended)
}

fn by_clues<'a>(rows: &[Row<'a>], version: u32) -> Vec<Row<'a>> {
    let tail = appended_from(rows, rows.len());
    let Some(clock) = Clock::of(rows, version) else {
        return rows[last_repeat(rows).map_or(0, |repeat| appended_from(rows, repeat + 1))..]
            .to_vec();
    };
    let first_fresh = rows.iter().position(|row| clock.is_fresh(row)).unwrap_or(tail);
    let (before, appended) = rows.split_at(tail);
    if first_fresh >= tail {
        let start = clock.extend_back(rows, tail, first_fresh);
        let stale = rows[first_fresh..].iter().filter(|row| clock.is_stale(row));
        if !clock.share_a_build(rows[..start].iter(), stale) {
            return rows[start..].to_vec();
        }
    } else if let rebuilt @ [_, ..] = &superseded(before, appended)[..] {
        // The clock misleads if the last build wrote no file, or followed too soon to tell.
        let fresh = before.iter().filter(|row| clock.is_fresh(row));
        if !appended.iter().any(|row| clock.is_fresh(row))
            || clock.share_a_build(rebuilt.iter(), fresh)
        {
            return by_clues(clock.without_leftovers(rebuilt, appended), version);
        }
    }
    clock.select_unordered(rows)
}

/// The start of the longest run of rows that one build could have appended, up to `end`.
fn appended_from(rows: &[Row<'_>], end: usize) -> usize {
    let mut outputs: HashSet<_> = rows[end..].iter().map(|row| row.output).collect();
    let mut next_end_ms = u32::MAX;
    let run = rows[..end].iter().rev().take_while(|row| {
        row.end_ms <= std::mem::replace(&mut next_end_ms, row.end_ms) && outputs.insert(row.output)
    });
    end - run.count()
}

/// The last row that starts a build by repeating an output of the build before it.
fn last_repeat(rows: &[Row<'_>]) -> Option<usize> {
    let (mut seen_at, mut last) = (HashMap::default(), None);
    for (index, row) in rows.iter().enumerate() {
        if seen_at.insert(row.output, index).is_some_and(|seen| seen >= last.unwrap_or(0)) {
            last = Some(index);
        }
    }
    last
}

/// The earlier rows whose outputs the later ones built again.
fn superseded<'a>(earlier: &[Row<'a>], later: &[Row<'_>]) -> Vec<Row<'a>> {
    let newest: HashMap<_, _> = later.iter().map(|row| (row.output, row.mtime)).collect();
    let was_rebuilt = |row: &&Row| newest.get(row.output).is_some_and(|&mtime| mtime >= row.mtime);
    earlier.iter().filter(was_rebuilt).copied().collect()
}
