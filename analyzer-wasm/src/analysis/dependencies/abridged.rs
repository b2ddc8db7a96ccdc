//! The warning for files whose edges are too many to list.

use crate::analysis::Analysis;
use crate::model::Warning;
use crate::sorting::Sorting;
use crate::text::counted;

impl Analysis {
    pub(crate) fn abridged_edges_warning(&self) -> Option<Warning> {
        let mut paths = self.abridged_files.clone();
        paths.order();
        paths.dedup();
        let first = self.short_path(*paths.first()?);
        let others = match paths.len() - 1 {
            0 => String::new(),
            count => format!(" and {}", counted(count, "other file")),
        };
        let message = format!(
            "So many jobs both added to and read `{first}`{others} that not every edge is listed: \
             only each writer's first reader, and the writer that each reader waited for. Paths, \
             slack and predictions count them all."
        );
        Some(Warning { kind: "edges_abridged", message })
    }
}
