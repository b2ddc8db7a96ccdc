//! Finding the last build in logs of a simulated Ninja.

use super::{load, outline, refusal};
use fastrand::Rng;

const HOUR_MS: u64 = 3_600_000;

struct Row {
    start: u64,
    end: u64,
    mtime_ms: u64,
    output: String,
}

/// Builds some of twenty outputs on a few slots. Rows are in the order that they end.
fn simulate(random: &mut Rng, version: u32, number: u64) -> Vec<Row> {
    let origin = 1_700_000_000_123 + number * HOUR_MS;
    let mut slots = vec![0; random.usize(1..4)];
    let count = random.usize(1..=20);
    let mut rows = Vec::new();
    for output in random.choose_multiple(0..20, count) {
        let free = slots.iter_mut().min().unwrap();
        let (start, end) = (*free, *free + 10 * random.u64(1..200) + 7 * number);
        *free = end;
        let mtime_ms = origin + if version == 5 { end } else { start };
        rows.push(Row { start, end, mtime_ms, output: format!("{output}.o") });
    }
    rows.sort_by_key(|row| row.end);
    rows
}

fn log<'a>(version: u32, rows: impl IntoIterator<Item = &'a Row>) -> String {
    let line = |Row { start, end, mtime_ms, output }: &Row| {
        format!("{start}\t{end}\t{}\t{output}\thash{output}\n", mtime_ms * 1_000_000)
    };
    format!("# ninja log v{version}\n{}", rows.into_iter().map(line).collect::<String>())
}

#[track_caller]
fn assert_finds(log: &str, last: &[Row]) {
    let mut found = outline(&load(log));
    let mut expected: Vec<_> =
        last.iter().map(|row| format!("{} {}-{}", row.output, row.start, row.end)).collect();
    found.sort();
    expected.sort();
    assert_eq!(found, expected, "{log}");
}

#[test]
fn the_last_build_is_found_appended_or_shuffled() {
    for seed in 0..600 {
        let (mut random, version) = (Rng::with_seed(seed), 5 + seed as u32 % 3);
        let builds: Vec<_> =
            (0..random.u64(1..4)).map(|number| simulate(&mut random, version, number)).collect();
        let last = builds.last().unwrap();
        assert_finds(&log(version, builds.iter().flatten()), last);

        // Compacting keeps each output's newest row, in no order.
        let mut kept: Vec<&Row> = builds.iter().rev().flatten().collect();
        kept.sort_by_key(|row| &row.output);
        kept.dedup_by_key(|row| &row.output);
        random.shuffle(&mut kept);
        assert_finds(&log(version, kept), last);
    }
}

fn rows(rows: &[(u64, u64, u64, &str)]) -> Vec<Row> {
    let row = |&(start, end, after, output): &(u64, u64, u64, &str)| {
        let mtime_ms = if after == 0 { 0 } else { 1_700_000_000_000 + after };
        Row { start, end, mtime_ms, output: output.into() }
    };
    rows.iter().map(row).collect()
}

#[test]
fn commands_that_leave_an_old_file_or_none_stay_in_their_build() {
    let all = rows(&[
        (0, 900, 901, "a.o"),
        (0, 20, 5, "copied"),
        (0, 30, 0, "phony"),
        (20, 500, HOUR_MS + 500, "b.o"),
        (500, 600, 2, "unchanged"),
    ]);
    assert_finds(&log(5, &all), &all[1..]);
    let only_phony = rows(&[(0, 30, 0, "phony"), (30, 900, 901, "a.o"), (0, 25, 0, "phony")]);
    assert_finds(&log(5, &only_phony), &only_phony[2..]);
}

#[test]
fn without_modification_times_a_repeated_output_starts_a_build() {
    let all = rows(&[(0, 90, 0, "a.o"), (90, 99, 0, "app"), (0, 40, 0, "b.o"), (40, 50, 0, "app")]);
    assert_finds(&log(5, &all), &all[2..]);
    assert_finds(&log(5, all[..3].iter().rev()), &all[..3]);
}

#[test]
fn a_build_that_follows_at_once_is_still_its_own() {
    let apart = rows(&[(0, 400, 399, "a.o"), (0, 900, 1320, "b.o")]);
    assert_finds(&log(5, &apart), &apart[1..]);
    let again = rows(&[(0, 3, 1, "a.o"), (0, 4, 1, "b.o"), (0, 300, 9, "a.o")]);
    assert_finds(&log(7, &again), &again[2..]);
}

#[test]
fn damage_is_named() {
    let cut = load("# ninja log v5\n0\t5\t0\ta.o\t1f\n5\t9\t0");
    assert!(!cut.meta.complete && cut.warnings[0].message.contains("line 3"));
    assert!(refusal("# ninja log v5\n0 5 0 a.o 1f\n").contains("line 2"));
    assert!(refusal("# ninja log v5\n").contains("no commands"));
    assert!(refusal("# ninja log v8\n").contains("version 8"));
}
