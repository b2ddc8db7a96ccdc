//! What follows a recording: its place in the history, and the summary.

use super::output;
use crate::history::Project;
use crate::messages::say;
use buildprof_analyzer::analysis::Analysis;
use buildprof_analyzer::diff::Diff;
use buildprof_analyzer::history::{Row, Usual};
use buildprof_analyzer::report::{Report, warnings_text};
use buildprof_analyzer::warnings;
use std::fs::File;
use std::io::{self, Write};
use std::panic::resume_unwind;
use std::path::Path;
use std::thread;

/// So many earlier builds of a command are searched for those that did the same work.
const BUILDS_CONSULTED: usize = 100;
/// Two larger builds would pass the recorder's budget of memory.
const MOST_PROCESSES_COMPARED: usize = 30_000;

pub struct Aftermath<'a> {
    /// Where the build was started. It may have removed the folder since.
    pub folder: &'a Path,
    pub keeps_history: bool,
    pub is_quiet: bool,
}

impl Aftermath<'_> {
    pub fn run(&self, recording: &File) -> anyhow::Result<()> {
        let analyse = || super::load_lean(recording).map(Analysis::new);
        let (note, summary) = if self.keeps_history {
            let (project, analysis) = side_by_side(|| Project::ready_to_keep(self.folder), analyse);
            self.keep_and_summarise(project, &analysis?, recording)
        } else {
            (None, self.summary(&analyse()?, || None))
        };
        // Its reader may be gone.
        let _ = io::stderr().write_all(summary.as_bytes());
        note.filter(|_| !self.is_quiet).into_iter().for_each(say);
        Ok(())
    }

    /// Returns a note on the history, and the summary.
    fn keep_and_summarise(
        &self,
        project: anyhow::Result<Project>,
        analysis: &Analysis,
        recording: &File,
    ) -> (Option<String>, String) {
        let row = Row::new(analysis);
        let project = match project {
            Ok(project) => project,
            Err(error) => return (Some(not_kept(&error)), self.summary(analysis, || None)),
        };
        side_by_side(
            || self.keep(&project, &row, recording),
            || self.summary(analysis, || remark_on(analysis, &row, &project)),
        )
    }

    fn summary(&self, analysis: &Analysis, remark: impl FnOnce() -> Option<String>) -> String {
        let style = output::style_of(&io::stderr());
        match self.is_quiet {
            true => warnings_text(&warnings::collect(analysis), style),
            false => Report::summary(analysis, remark(), style),
        }
    }

    /// Returns a note on the history.
    fn keep(&self, project: &Project, row: &Row, recording: &File) -> Option<String> {
        if let Err(error) = project.keep(row, recording) {
            return Some(not_kept(&error));
        }
        (!self.is_quiet && project.history.is_news()).then(|| {
            format!(
                "from now on each build is also kept in {}, for `buildprof history`; \
                 BUILDPROF_HISTORY=off or --no-history stops that",
                project.history.folder.display()
            )
        })
    }
}

/// One after the other, if a limit allows no thread.
fn side_by_side<A: Send, B>(aside: impl Fn() -> A + Sync, here: impl FnOnce() -> B) -> (A, B) {
    thread::scope(|scope| match thread::Builder::new().spawn_scoped(scope, &aside) {
        Ok(helper) => {
            let own = here();
            (helper.join().unwrap_or_else(|panic| resume_unwind(panic)), own)
        }
        Err(_) => (aside(), here()),
    })
}

fn not_kept(error: &anyhow::Error) -> String {
    format!("this build is not whole in the history: {error:#} (--no-history does not try)")
}

fn remark_on(analysis: &Analysis, row: &Row, project: &Project) -> Option<String> {
    let earlier = project.builds_before(row, BUILDS_CONSULTED);
    let usual = Usual::for_build(row, earlier.iter().map(|entry| &entry.row))?;
    if !usual.excludes(row.wall_s) {
        return None;
    }
    let load = |typical: &Row| {
        let entry = earlier.iter().find(|it| it.row.started_unix_ns == typical.started_unix_ns)?;
        super::load_lean(&File::open(entry.recording()?).ok()?).ok()
    };
    let is_small = analysis.build().processes.count() <= MOST_PROCESSES_COMPARED;
    let typical = usual.typical().into_iter().filter(|_| is_small).find_map(load);
    let diff = typical.map(|typical| Diff::new(&Analysis::new(typical), analysis));
    Some(usual.sentence(row.wall_s, diff.as_ref()))
}
