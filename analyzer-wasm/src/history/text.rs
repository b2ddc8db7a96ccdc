//! The history for people.

use super::listing::{Listing, PastBuild};
use crate::report::Align::{Left, Path, Right};
use crate::report::{Layout, Page};
use crate::text::{age, counted, duration_s, signal_name};

const MOST_BUILDS: usize = 20;
const MOST_SERIES: usize = 5;
const SHORT_COMMIT: usize = 8;
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

impl Listing {
    pub fn text(&self, layout: Layout, now_unix_ns: u64) -> String {
        layout.write(|page| {
            let project = self.project.as_deref().unwrap_or("all projects");
            if self.builds.is_empty() {
                let how = "`buildprof -- COMMAND` records a build and keeps it";
                page.paragraph("", &format!("No builds of {project} are kept. {how}."));
            } else {
                page.bold_line(&format!("{} of {project}", counted(self.builds.len(), "build")));
                self.write_builds(page, now_unix_ns);
                self.write_trends(page);
            }
            self.warnings.iter().for_each(|warning| page.warning(&warning.message));
        })
    }

    fn write_builds(&self, page: &mut dyn Page, now_unix_ns: u64) {
        let row = |build: &PastBuild| {
            vec![
                format!("{} ago", age(now_unix_ns.saturating_sub(build.started_unix_ns))),
                duration_s(build.wall_s),
                build.cpu_s.map_or(String::new(), duration_s),
                build.job_count.to_string(),
                build.commit.as_deref().unwrap_or_default().chars().take(SHORT_COMMIT).collect(),
                build.title.clone(),
                if self.project.is_none() { build.cwd.clone() } else { String::new() },
                remark(build),
            ]
        };
        let columns = [
            ("When", Right),
            ("Time", Right),
            ("CPU", Right),
            ("Jobs", Right),
            ("Commit", Left),
            ("Command", Left),
            ("Folder", Path),
            ("", Left),
        ];
        page.table(&columns, &Vec::from_iter(self.builds.iter().take(MOST_BUILDS).map(row)));
        if self.builds.len() > MOST_BUILDS {
            let older = counted(self.builds.len() - MOST_BUILDS, "older build");
            page.aside("  ", &format!("and {older}, which `--json` and `--open` have"));
        }
    }

    fn write_trends(&self, page: &mut dyn Page) {
        let mut rows = Vec::new();
        for (index, series) in self.series.iter().enumerate() {
            let Some([low, high]) = series.usual_s else { continue };
            rows.push(vec![
                series.title.clone(),
                series.count.to_string(),
                format!("{} to {}", duration_s(low), duration_s(high)),
                series.trend_percent.map_or(String::new(), |percent| format!("{percent:+.0}%")),
                self.bars(index),
            ]);
            if rows.len() == MOST_SERIES {
                break;
            }
        }
        if !rows.is_empty() {
            page.heading("Trend of the builds that did the same work");
            let columns = [
                ("Command", Left),
                ("Builds", Right),
                ("Usually", Right),
                ("Trend", Right),
                ("Latest", Right),
            ];
            page.table(&columns, &rows);
            page.aside("  ", "Trend: the newest builds against the oldest, up to ten of each.");
        }
    }

    fn bars(&self, series: usize) -> String {
        let builds = self.builds.iter().filter(|build| build.series == Some(series));
        let times = Vec::from_iter(builds.take(MOST_BUILDS).map(|build| build.wall_s));
        let longest = times.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let bar = |time: &f64| BARS[((time / longest * 7.0).round() as usize).min(7)];
        times.iter().rev().map(bar).collect()
    }
}

fn remark(build: &PastBuild) -> String {
    match (build.complete, build.exit_code, build.signal) {
        (false, ..) => "incomplete".to_owned(),
        (_, _, Some(signal)) => signal_name(signal),
        (_, Some(code @ 1..), _) => format!("failed ({code})"),
        _ => build.unusual.map_or(String::new(), |how| format!("unusually {how}")),
    }
}
