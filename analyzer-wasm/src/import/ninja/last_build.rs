//! Picks the last build out of a log that many builds appended to.
//!
//! Nothing marks where a build starts, and each counts its times from 0. There are three clues.
//! A build appends its rows in the order that they end, until Ninja compacts the log and shuffles
//! them. It names no output twice. And a modification time, less the row's own time, tells when
//! the row's build began, unless the command left an old file in place.

use super::Row;
use crate::sorting::Sorting;
use foldhash::{HashMap, HashSet};
use std::collections::BTreeSet;

/// File times lag by up to a kernel tick.
const CLOCK_SLACK_MS: i64 = 15;
/// How far the rows of one build may disagree about when it began.
const ORIGIN_SPREAD_MS: i64 = 50;
/// How soon Ninja starts a command after the one that it waited for.
const HANDOVER_MS: u32 = 3;

pub fn select<'a>(rows: &[Row<'a>], version: u32) -> Vec<Row<'a>> {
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
            return select(clock.without_leftovers(rebuilt, appended), version);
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

struct Clock {
    /// Version 5 logs the output's time, and later ones the time at which the command started.
    logs_start: bool,
    slack_ms: i64,
    /// The last build began no sooner than this.
    latest_origin_ms: i64,
}

impl Clock {
    /// None if the modification times say nothing.
    fn of(rows: &[Row<'_>], version: u32) -> Option<Self> {
        let times = || rows.iter().filter_map(mtime_ms);
        let latest_origin_ms = rows.iter().filter_map(|row| Some(origin_ms(row)?.0)).max()?;
        let whole_seconds = times().all(|time| time % 1000 == 0);
        let slack_ms = if whole_seconds { 1000 + CLOCK_SLACK_MS } else { CLOCK_SLACK_MS };
        let all_pinned =
            rows.len() > 1 && times().count() == rows.len() && times().min() == times().max();
        (!all_pinned).then_some(Self { logs_start: version > 5, slack_ms, latest_origin_ms })
    }

    fn is_fresh(&self, row: &Row<'_>) -> bool {
        origin_ms(row).is_some_and(|(_, latest)| latest + self.slack_ms >= self.latest_origin_ms)
    }

    fn is_stale(&self, row: &Row<'_>) -> bool {
        mtime_ms(row).is_some() && !self.is_fresh(row)
    }

    /// Takes in the rows before `start` that have no time, or that a later row waited for.
    fn extend_back(&self, rows: &[Row<'_>], tail: usize, mut start: usize) -> usize {
        let mut starts: BTreeSet<_> = rows[start..].iter().map(|row| row.start_ms).collect();
        for index in (tail..start).rev() {
            let end_ms = rows[index].end_ms;
            let waited_for =
                starts.range(end_ms..=end_ms.saturating_add(HANDOVER_MS)).next().is_some();
            if waited_for || index + 1 == start && !self.is_stale(&rows[index]) {
                starts.extend(rows[index..start].iter().map(|row| row.start_ms));
                start = index;
            }
        }
        start
    }

    fn likely_origin_ms(&self, row: &Row<'_>) -> Option<i64> {
        origin_ms(row).map(|(earliest, latest)| if self.logs_start { latest } else { earliest })
    }

    /// Drops the last rows of the build before, which look appended if they ended early enough.
    fn without_leftovers<'r, 'a>(&self, rebuilt: &[Row<'_>], rows: &'r [Row<'a>]) -> &'r [Row<'a>] {
        let outputs: HashSet<_> = rebuilt.iter().map(|row| row.output).collect();
        let repeat = rows.iter().position(|row| outputs.contains(row.output)).unwrap_or(0);
        let is_leftover = |row: &Row<'_>| {
            let gap =
                |other| Some((self.likely_origin_ms(row)? - self.likely_origin_ms(other)?).abs());
            let (to_old, to_new) = (gap(rebuilt.last()?)?, gap(&rows[repeat])?);
            Some(to_old < to_new && to_old <= ORIGIN_SPREAD_MS)
        };
        &rows[rows[..repeat].iter().take_while(|row| is_leftover(row) == Some(true)).count()..]
    }

    /// Whether any two rows, one from each side, agree about when their build began.
    fn share_a_build<'a>(
        &self,
        some: impl Iterator<Item = &'a Row<'a>>,
        others: impl Iterator<Item = &'a Row<'a>>,
    ) -> bool {
        let origins: BTreeSet<_> = some.filter_map(|row| self.likely_origin_ms(row)).collect();
        let spread = ORIGIN_SPREAD_MS.max(self.slack_ms);
        let mut others = others.filter_map(|row| self.likely_origin_ms(row));
        others.any(|origin| origins.range(origin - spread..=origin + spread).next().is_some())
    }

    fn select_unordered<'a>(&self, rows: &[Row<'a>]) -> Vec<Row<'a>> {
        let fresh = rows.iter().filter(|row| self.is_fresh(row));
        let last_end_ms = fresh.map(|row| row.end_ms).max().unwrap_or(0);
        let one_build = !rows.iter().any(|row| self.is_stale(row));
        let mut chosen: Vec<Row> = rows
            .iter()
            .filter(|row| !self.is_stale(row) && (one_build || row.end_ms <= last_end_ms))
            .copied()
            .collect();
        chosen.order_by_key(|row| row.mtime);
        let mut outputs = HashSet::default();
        chosen.into_iter().rev().filter(|row| outputs.insert(row.output)).collect()
    }
}

/// The earliest and the latest time at which the row's build began, if it wrote the output.
fn origin_ms(row: &Row<'_>) -> Option<(i64, i64)> {
    mtime_ms(row).map(|time| (time - i64::from(row.end_ms), time - i64::from(row.start_ms)))
}

/// Tells the unit by size: seconds before Ninja 1.9, then 100 ns on Windows and 1 ns elsewhere.
fn mtime_ms(row: &Row<'_>) -> Option<i64> {
    match row.mtime.checked_ilog10()? {
        8..=9 => Some(row.mtime * 1000),
        15 => Some(row.mtime / 10_000),
        17.. => Some(row.mtime / 1_000_000),
        _ => None,
    }
}
