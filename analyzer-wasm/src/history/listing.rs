//! The builds and their trends, as `buildprof history --json` gives them. Add fields; never rename one.

use super::{Row, Usual};
use crate::model::Warning;
use crate::sorting::{Sorting, largest_first};
use crate::text::counted;
use serde::Serialize;

/// A build joins one of the series that were added to last.
const OPEN_SERIES: usize = 50;
/// A trend sets so many of the newest builds against as many of the oldest.
const TREND_ENDS: usize = 10;
const FEWEST_FOR_A_TREND: usize = 6;

/// A row, and the name of its recording while that is kept.
pub struct Kept {
    pub row: Row,
    pub file: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "History"))]
pub struct Listing {
    pub schema: u32,
    /// Its folder. There is none if all projects are listed.
    pub project: Option<String>,
    /// Newest first.
    pub builds: Vec<PastBuild>,
    /// Those that took the most time in all come first.
    pub series: Vec<Series>,
    pub warnings: Vec<Warning>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PastBuild {
    pub file: Option<String>,
    pub command: Vec<String>,
    pub cwd: String,
    pub started: String,
    pub commit: Option<String>,
    pub exit_code: Option<i32>,
    pub signal: Option<i32>,
    pub complete: bool,
    pub wall_s: f64,
    pub cpu_s: Option<f64>,
    pub job_count: u32,
    /// An index. A build that failed or is incomplete is in no series.
    pub series: Option<usize>,
    /// `slow` or `quick`, if it was well outside the usual range of those before it.
    pub unusual: Option<&'static str>,
    /// The command for a shell, cut to a line.
    pub title: String,
    #[serde(skip)]
    pub(super) started_unix_ns: u64,
}

/// The builds in which one command did the same work.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Series {
    pub title: String,
    pub count: usize,
    /// The middle half of the latest builds lie within it.
    pub usual_s: Option<[f64; 2]>,
    /// The median of the newest builds against that of the oldest.
    pub trend_percent: Option<f64>,
}

impl Listing {
    /// `kept` is newest first.
    pub fn new(project: Option<String>, kept: Vec<Kept>, warnings: Vec<Warning>) -> Self {
        let mut builds = Vec::from_iter(kept.iter().map(PastBuild::new));
        let mut series = Vec::new();
        for members in group(&kept) {
            let rows = Vec::from_iter(members.iter().map(|&build| &kept[build].row));
            for (place, &build) in members.iter().enumerate() {
                let (usual, wall_s) =
                    (Usual::among(rows[place + 1..].iter().copied()), rows[place].wall_s);
                let usual = usual.filter(|usual| usual.excludes(wall_s));
                builds[build].unusual =
                    usual.map(|it| if wall_s > it.median().wall_s { "slow" } else { "quick" });
                builds[build].series = Some(series.len());
            }
            series.push(Series::new(&rows));
        }
        Self { schema: 1, project, builds, series, warnings }
    }
}

/// The indexes of each series' builds, newest first.
fn group(kept: &[Kept]) -> Vec<Vec<usize>> {
    let mut groups = Vec::<Vec<usize>>::new();
    for (build, Kept { row, .. }) in kept.iter().enumerate().filter(|it| it.1.row.has_succeeded()) {
        let continues =
            |group: &Vec<usize>| group.last().is_some_and(|&it| kept[it].row.is_like(row));
        let open = groups.len().saturating_sub(OPEN_SERIES);
        let found = groups[open..].iter().rposition(continues);
        let mut group = found.map_or(Vec::new(), |place| groups.remove(open + place));
        group.push(build);
        groups.push(group);
    }
    largest_first(&mut groups, |group| group.iter().map(|&build| kept[build].row.wall_s).sum());
    groups
}

impl PastBuild {
    fn new(Kept { row, file }: &Kept) -> Self {
        Self {
            file: file.clone(),
            command: row.command.clone(),
            cwd: row.cwd.clone(),
            started: row.started(),
            commit: row.commit.clone(),
            exit_code: row.exit_code,
            signal: row.signal,
            complete: row.complete,
            wall_s: row.wall_s,
            cpu_s: row.cpu_s,
            job_count: row.job_count,
            series: None,
            unusual: None,
            title: row.short_command(),
            started_unix_ns: row.started_unix_ns,
        }
    }
}

impl Series {
    fn new(rows: &[&Row]) -> Self {
        let work = match rows[0].had_nothing_to_do() {
            true => "nothing to do".to_owned(),
            false => counted(rows[0].job_count as usize, "job"),
        };
        let ends = TREND_ENDS.min(rows.len() / 2);
        let trend =
            || 100.0 * (median_s(&rows[..ends]) / median_s(&rows[rows.len() - ends..]) - 1.0);
        Self {
            title: format!("{} ({work})", rows[0].short_command()),
            count: rows.len(),
            usual_s: Usual::among(rows.iter().copied()).map(|usual| usual.range_s()),
            trend_percent: (rows.len() >= FEWEST_FOR_A_TREND)
                .then(trend)
                .filter(|it| it.is_finite()),
        }
    }
}

fn median_s(rows: &[&Row]) -> f64 {
    let mut times = Vec::from_iter(rows.iter().map(|row| row.wall_s));
    times.order_by(f64::total_cmp);
    (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2.0
}
