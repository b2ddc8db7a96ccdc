//! What the modification times in a log say of when each row's build began.

use super::Row;
use crate::sorting::Sorting;
use foldhash::HashSet;
use std::collections::BTreeSet;

/// File times lag by up to a kernel tick.
const CLOCK_SLACK_MS: i64 = 15;
/// How far the rows of one build may disagree about when it began.
const ORIGIN_SPREAD_MS: i64 = 50;
/// How soon Ninja starts a command after the one that it waited for.
const HANDOVER_MS: u32 = 3;

pub struct Clock {
    /// Version 5 logs the output's time, and later ones the time at which the command started.
    logs_start: bool,
    slack_ms: i64,
    /// The last build began no sooner than this.
    latest_origin_ms: i64,
}

impl Clock {
    /// None if the modification times say nothing.
    pub fn of(rows: &[Row<'_>], version: u32) -> Option<Self> {
        let times = || rows.iter().filter_map(mtime_ms);
        let latest_origin_ms = rows.iter().filter_map(|row| Some(origin_ms(row)?.0)).max()?;
        let whole_seconds = times().all(|time| time % 1000 == 0);
        let slack_ms = if whole_seconds { 1000 + CLOCK_SLACK_MS } else { CLOCK_SLACK_MS };
        let all_pinned =
            rows.len() > 1 && times().count() == rows.len() && times().min() == times().max();
        (!all_pinned).then_some(Self { logs_start: version > 5, slack_ms, latest_origin_ms })
    }

    pub fn is_fresh(&self, row: &Row<'_>) -> bool {
        origin_ms(row).is_some_and(|(_, latest)| latest + self.slack_ms >= self.latest_origin_ms)
    }

    pub fn is_stale(&self, row: &Row<'_>) -> bool {
        mtime_ms(row).is_some() && !self.is_fresh(row)
    }

    /// Takes in the rows before `start` that have no time. Where a row has its file's time, it also
    /// takes those with an old one that a later row waited for, or that no build could have left.
    pub fn extend_back(&self, rows: &[Row<'_>], tail: usize, mut start: usize) -> usize {
        let mut starts: BTreeSet<_> = rows[start..].iter().map(|row| row.start_ms).collect();
        let outputs = HashSet::from_iter(rows[..tail].iter().map(|row| row.output));
        let was_appended = rows[start..].iter().any(|row| outputs.contains(row.output));
        let first_origin_ms = rows[..tail].iter().filter_map(|row| Some(origin_ms(row)?.0)).min();
        for index in (tail..start).rev() {
            let row = &rows[index];
            let handover = row.end_ms..=row.end_ms.saturating_add(HANDOVER_MS);
            let waited_for = starts.range(handover).next().is_some();
            let latest_ms = origin_ms(row).map(|(_, latest)| latest + self.slack_ms);
            let is_older_than_log = was_appended && latest_ms < first_origin_ms;
            let is_undated = !self.is_stale(row);
            let may_be_ours = is_undated || !self.logs_start;
            if may_be_ours
                && (waited_for || index + 1 == start && (is_undated || is_older_than_log))
            {
                starts.extend(rows[index..start].iter().map(|row| row.start_ms));
                start = index;
            }
        }
        start
    }

    /// Where a second build starts among rows that seem to be one, since its commands ran for longer
    /// than the time between the two. A `restat` rule looks the same, as it logs its file's time,
    /// but that is written near its end.
    pub fn later_start(&self, rows: &[Row<'_>]) -> Option<usize> {
        const WRITTEN_NEAR_END_MS: i64 = 500;
        const FIRST_STARTS_WITHIN_MS: u32 = 100;
        let origin = rows.iter().filter_map(|row| self.likely_origin_ms(row)).min()?;
        let spread = ORIGIN_SPREAD_MS.max(self.slack_ms);
        let is_later =
            |row: &Row<'_>| self.likely_origin_ms(row).is_some_and(|it| it > origin + spread);
        let start = rows.iter().rposition(|row| !is_later(row))? + 1;
        let first = rows[start..].iter().min_by_key(|row| row.start_ms)?;
        let usual_start_ms = rows[..start].iter().map(|row| row.start_ms).min()?;
        let is_new_build = self.logs_start
            && rows.is_sorted_by_key(|row| row.line)
            && first.start_ms <= usual_start_ms.saturating_add(FIRST_STARTS_WITHIN_MS)
            && origin_ms(first)?.0 < origin - WRITTEN_NEAR_END_MS;
        is_new_build.then_some(start)
    }

    fn likely_origin_ms(&self, row: &Row<'_>) -> Option<i64> {
        origin_ms(row).map(|(earliest, latest)| if self.logs_start { latest } else { earliest })
    }

    /// Drops the last rows of the build before, which look appended if they ended early enough.
    pub fn without_leftovers<'r, 'a>(
        &self,
        rebuilt: &[Row<'_>],
        rows: &'r [Row<'a>],
    ) -> &'r [Row<'a>] {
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
    pub fn share_a_build<'a>(
        &self,
        some: impl Iterator<Item = &'a Row<'a>>,
        others: impl Iterator<Item = &'a Row<'a>>,
    ) -> bool {
        let origins: BTreeSet<_> = some.filter_map(|row| self.likely_origin_ms(row)).collect();
        let spread = ORIGIN_SPREAD_MS.max(self.slack_ms);
        let mut others = others.filter_map(|row| self.likely_origin_ms(row));
        others.any(|origin| origins.range(origin - spread..=origin + spread).next().is_some())
    }

    pub fn select_unordered<'a>(&self, rows: &[Row<'a>]) -> Vec<Row<'a>> {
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
