//! How long a build usually takes, and when one is well outside that.

use super::Row;
use crate::diff::Diff;
use crate::sorting::Sorting;
use crate::text::{counted, duration_s};

/// So many of the latest builds say what is usual, and it takes the fewest to say anything.
const MOST_BUILDS: usize = 20;
const FEWEST_BUILDS: usize = 3;
/// An unusual time is this many widths of the usual range beyond it,
const WIDTHS: f64 = 3.0;
/// and differs from the median by this factor and this time.
const LEAST_FACTOR: f64 = 1.3;
const LEAST_CHANGE_S: f64 = 0.25;

pub struct Usual<'a> {
    /// The builds that it rests on, the quickest first.
    builds: Vec<&'a Row>,
}

impl<'a> Usual<'a> {
    /// `earlier` is newest first.
    pub fn for_build(row: &Row, earlier: impl Iterator<Item = &'a Row>) -> Option<Self> {
        let alike = earlier.filter(|it| it.has_succeeded() && it.is_like(row));
        Self::among(alike).filter(|_| row.has_succeeded())
    }

    pub(super) fn among(newest_first: impl Iterator<Item = &'a Row>) -> Option<Self> {
        let mut builds = Vec::from_iter(newest_first.take(MOST_BUILDS));
        builds.order_by(|one, other| one.wall_s.total_cmp(&other.wall_s));
        (builds.len() >= FEWEST_BUILDS).then_some(Self { builds })
    }

    pub fn median(&self) -> &'a Row {
        self.builds[self.builds.len() / 2]
    }

    /// Those nearest to the median first.
    pub fn typical(&self) -> Vec<&'a Row> {
        let (mut builds, median_s) = (self.builds.clone(), self.median().wall_s);
        let distance = |row: &Row| (row.wall_s - median_s).abs();
        builds.order_by(|one, other| distance(one).total_cmp(&distance(other)));
        builds
    }

    /// The middle half of the builds lie within it.
    pub(super) fn range_s(&self) -> [f64; 2] {
        [1, 3].map(|quarters| self.builds[self.builds.len() * quarters / 4].wall_s)
    }

    pub fn excludes(&self, wall_s: f64) -> bool {
        let ([low, high], median) = (self.range_s(), self.median().wall_s);
        let margin = WIDTHS * (high - low);
        let is_slow = wall_s > (high + margin).max(median * LEAST_FACTOR);
        let is_quick = wall_s < (low - margin).min(median / LEAST_FACTOR);
        (is_slow || is_quick) && (wall_s - median).abs() >= LEAST_CHANGE_S
    }

    /// For a build that it excludes. `diff` sets that against a typical one.
    pub fn sentence(&self, wall_s: f64, diff: Option<&Diff>) -> String {
        let is_slow = wall_s > self.median().wall_s;
        let [low, high] = self.range_s().map(duration_s);
        let range = if low == high { low } else { format!("{low} to {high}") };
        format!(
            "{} than usual: {}, where the last {} like it took {range}.{}",
            if is_slow { "Slower" } else { "Faster" },
            duration_s(wall_s),
            counted(self.builds.len(), "build"),
            diff.map_or(String::new(), |diff| format!(" {}", culprit(diff, is_slow))),
        )
    }
}

fn culprit(diff: &Diff, is_slow: bool) -> String {
    /// A step is named if it makes up this share of the change.
    const LEAST_SHARE: f64 = 0.25;
    let (changed, only_in_one) =
        if is_slow { (&diff.slower, &diff.appeared) } else { (&diff.faster, &diff.vanished) };
    let steps = changed.iter().chain(only_in_one);
    let step = steps.max_by(|one, other| one.change_s.abs().total_cmp(&other.change_s.abs()));
    let is_much = |change_s: f64| change_s.abs() >= LEAST_SHARE * diff.wall_change_s.abs();
    match step.filter(|step| is_much(step.change_s)) {
        Some(step) => match (step.before_s.map(duration_s), step.after_s.map(duration_s)) {
            (Some(before), Some(after)) => {
                format!("`{}` took {after} in place of {before}.", step.label)
            }
            (None, Some(after)) => {
                format!("They did not run `{}`, which took {after}.", step.label)
            }
            _ => format!("`{}` did not run.", step.label),
        },
        None => "No one step made it so; `buildprof diff` has the causes.".to_owned(),
    }
}
