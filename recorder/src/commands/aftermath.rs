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
use std::path::Path;

/// So many earlier builds of a command are searched for those that did the same work.
const BUILDS_CONSULTED: usize = 100;
/// Two larger builds would pass the recorder's budget of memory.
const MOST_PROCESSES_COMPARED: usize = 30_000;

pub struct Aftermath {
    pub keeps_history: bool,
    pub is_quiet: bool,
}

impl Aftermath {
    pub fn run(&self, recording: &File) -> anyhow::Result<()> {
        let analysis = Analysis::new(super::load_lean(recording)?);
        let (mut remark, mut note) = (None, None);
        if self.keeps_history {
            (remark, note) = self
                .keep(&analysis, recording)
                .unwrap_or_else(|error| (None, Some(not_kept(&error))));
        }
        let style = output::style_of(&io::stderr());
        let summary = match self.is_quiet {
            true => warnings_text(&warnings::collect(&analysis), style),
            false => Report::summary(&analysis, remark, style),
        };
        // Its reader may be gone.
        let _ = io::stderr().write_all(summary.as_bytes());
        note.filter(|_| !self.is_quiet).into_iter().for_each(say);
        Ok(())
    }

    /// Returns a remark on the build, and a note on the history.
    fn keep(
        &self,
        analysis: &Analysis,
        recording: &File,
    ) -> anyhow::Result<(Option<String>, Option<String>)> {
        let row = Row::new(analysis);
        let project = Project::around(Path::new(&row.cwd))?;
        let kept = project.keep(&row, recording);
        if self.is_quiet {
            return Ok((None, None));
        }
        let note = match kept {
            Err(error) => Some(not_kept(&error)),
            Ok(()) => project.history.is_news().then(|| {
                format!(
                    "from now on each build is also kept in {}, for `buildprof history`; \
                     BUILDPROF_HISTORY=off or --no-history stops that",
                    project.history.folder.display()
                )
            }),
        };
        Ok((remark_on(analysis, &row, &project), note))
    }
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
