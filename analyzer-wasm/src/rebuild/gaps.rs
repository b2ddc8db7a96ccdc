//! What a recording lacks for these questions, in words.

use super::steps::Steps;
use crate::analysis::Analysis;
use crate::model::Warning;
use crate::tools::is_compiled;

/// Those of the recording's own warnings that bear on its files and rules.
const TELLING: &[&str] = &[
    "incomplete",
    "seccomp_refused",
    "cpu_limit",
    "io_uring",
    "unreadable",
    "path_too_long",
    "reads_lost",
    "order_unread",
    "stamps_stopped",
    "foreign_architecture",
    "daemon",
    "daemon_shared",
    "recorder_fault",
];

pub(super) fn warning(kind: &'static str, message: impl Into<String>) -> Warning {
    Warning { kind, message: message.into() }
}

/// `loss` says what the answer lacks without file events.
pub(super) fn of_recording(analysis: &Analysis, loss: &str) -> Vec<Warning> {
    let meta = &analysis.build().meta;
    let mut warnings = crate::warnings::collect(analysis);
    warnings.retain(|warning| TELLING.contains(&warning.kind));
    if !meta.file_events {
        let (what, way_out) = match meta.real_processes {
            true => ("This recording has no file events".to_owned(), " without `--no-file-events`"),
            false => (format!("This file ({}) has no file events", meta.format), " with buildprof"),
        };
        warnings.push(warning(
            "no_file_events",
            format!("{what}, so {loss}. Record the build{way_out}."),
        ));
    }
    warnings
}

/// `loss` says what the answer lacks for the jobs that did not run.
pub(super) fn of_partial_build(analysis: &Analysis, steps: &Steps, loss: &str) -> Option<Warning> {
    let (build, project) = (analysis.build(), super::Project::new(analysis));
    let is_left_over = |trigger: &super::triggers::Trigger| {
        let text = steps.files.text(build, trigger.path);
        trigger.maker.is_none()
            && is_compiled(&text)
            && steps.files.edits(trigger.path).is_empty()
            && project.holds(&text)
    };
    let left_over = steps.triggers.iter().flatten().find(|trigger| is_left_over(trigger));
    let what = match left_over {
        _ if steps.jobs.all().is_empty() => "This build had nothing to do".to_owned(),
        _ if analysis.build_ending().0.is_some_and(|code| code != 0) => {
            "This build failed".to_owned()
        }
        Some(trigger) => {
            let path = steps.files.text(build, trigger.path);
            format!(
                "This may be no full build: it used `{}` without making it",
                analysis.relative(&path)
            )
        }
        None => return None,
    };
    Some(warning("partial_build", format!("{what}, so {loss}. Record a build from clean.")))
}
