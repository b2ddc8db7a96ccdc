//! The open build beside another.

use super::View;
use super::limits::{self, Limit, Subject};
use crate::analysis::Analysis;
use crate::diff::Diff;
use crate::model::Warning;
use crate::text::shell_line;
use crate::verdict::Judgement;

answer! {
    pub struct Compared {
        pub diff: Diff,
        pub before: ComparedSide,
        pub after: ComparedSide,
        /// Whether the open build is the one before.
        pub is_open_first: bool,
        /// Whether a change in time says that the build got better or worse.
        pub is_like_for_like: bool,
    }

    pub struct ComparedSide {
        pub command: Option<String>,
        pub cwd: Option<String>,
        pub started_unix_ms: Option<u64>,
        pub limits: Vec<Limit>,
    }
}

impl View {
    /// The older build comes first, unless they are swapped. Without dates the open one is newer.
    pub(super) fn comparison(&self, is_swapped: bool) -> Option<Compared> {
        let (open, other) = (&self.analysis, self.baseline.as_ref()?);
        let dates = open.build().meta.unix_time_ns.zip(other.build().meta.unix_time_ns);
        let is_open_first = dates.is_some_and(|(open, other)| open < other) != is_swapped;
        let (before, after) = if is_open_first { (open, other) } else { (other, open) };
        let diff = Diff::new(before, after);
        let has_other_cores = diff.warnings.iter().any(|warning| warning.kind == "other_cores");
        Some(Compared {
            before: side(before, &diff.before.warnings),
            after: side(after, &diff.after.warnings),
            is_open_first,
            is_like_for_like: diff.is_comparable && !has_other_cores,
            diff,
        })
    }
}

fn side(analysis: &Analysis, warnings: &[Warning]) -> ComparedSide {
    let meta = &analysis.build().meta;
    let mut limits = limits::collect(analysis, &Judgement::new(analysis, false), warnings);
    let is_compared = |subject: &Subject| matches!(subject, Subject::Totals | Subject::Order);
    limits.retain(|limit| limit.is_grave && limit.weakens.iter().any(is_compared));
    ComparedSide {
        command: analysis.build_command().map(|words| shell_line(&words)),
        cwd: analysis.known_text(meta.cwd).map(Into::into),
        started_unix_ms: meta.unix_time_ns.map(|time| time / 1_000_000),
        limits,
    }
}
