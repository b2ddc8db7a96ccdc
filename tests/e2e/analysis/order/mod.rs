//! Order that touches no file, recorded with no slot free.

mod cargo;
mod make;
mod ninja;
mod sureness;

use super::{index, list, number, string};
use buildprof_tests::Recording;
use std::env;

/// The installed one, and the current one that set-up fetched.
pub(super) fn versions_of(tool: &str) -> Vec<String> {
    let current = env::var("BUILDPROF_TEST_BUILD_TOOLS").map(|bin| format!("{bin}/{tool}"));
    [tool.to_owned()].into_iter().chain(current).collect()
}

/// Each as `from > to: cause`. A job is named by the last word of its command.
fn edges(recording: &Recording) -> Vec<String> {
    let processes = recording.rows("process");
    let name = |id| {
        let argv = list(&processes[index(id)]["execs"][0]["argv"]);
        string(argv.last().unwrap()).rsplit(' ').next().unwrap().to_owned()
    };
    let mut edges = Vec::new();
    for edge in &recording.rows("edge") {
        edges.push(format!(
            "{} > {}: {}",
            name(&edge["from"]),
            name(&edge["to"]),
            string(&edge["cause"])
        ));
    }
    edges.sort();
    edges
}

#[track_caller]
fn assert_declares(recording: &Recording, expected: &[&str]) {
    let report = recording.report(&[]);
    assert_eq!(report["order"], "declared", "{}", report["warnings"]);
    assert_eq!(edges(recording), expected);
}

/// The seconds that the replay gains with slots and cores to spare. A crowded machine makes a sleep
/// longer and never shorter, so tests compare this with whole sleeps.
fn gain_when_wide(recording: &Recording) -> f64 {
    let prediction = &recording.report(&["--jobs", "16", "--cores", "16"])["prediction"];
    number(&prediction["baseline_wall_s"]) - number(&prediction["wall_s"])
}

fn time_when_wide(recording: &Recording) -> f64 {
    number(&recording.report(&["--jobs", "16", "--cores", "16"])["predicted_wall_s"])
}

fn warnings(recording: &Recording) -> String {
    recording.report(&[])["warnings"].to_string()
}
