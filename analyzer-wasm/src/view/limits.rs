//! What limits a recording, and which of the page's answers each limit weakens.

use crate::analysis::{Analysis, Order};
use crate::model::Warning;
use crate::verdict::{Judgement, VerdictKind};

answer! {
    #[derive(Clone, Copy, PartialEq)]
    #[serde(rename_all = "snake_case")]
    pub enum Subject {
        /// The verdict and the findings.
        Findings,
        /// Times, counts and memory.
        Totals,
        /// The paths, slack and predictions.
        Order,
        Files,
        Phases,
    }

    pub struct Limit {
        pub message: String,
        /// An answer may be plain wrong for it, and not only a little off.
        pub is_grave: bool,
        pub weakens: Vec<Subject>,
    }
}

use Subject::{Files, Findings, Order as Ordering, Phases, Totals};

/// A new kind of warning weakens everything until it is listed here.
fn weakened_by(kind: &str) -> &'static [Subject] {
    match kind {
        "setuid"
        | "capabilities"
        | "tracer"
        | "nested_buildprof"
        | "leak_check_off"
        | "leak_check_stuck"
        | "still_running"
        | "out_of_memory"
        | "response_file_too_large"
        | "stamps_stopped" => &[],
        "no_file_events"
        | "seccomp_refused"
        | "cpu_limit"
        | "io_uring"
        | "unreadable"
        | "path_too_long"
        | "reads_lost"
        | "foreign_architecture" => &[Findings, Ordering, Files],
        "order_unread" | "edges_abridged" | "clocks" => &[Findings, Ordering],
        "import" => &[Findings, Ordering, Phases],
        "busy_machine" | "daemon_shared" | "profile_unread" => &[Findings, Totals, Ordering],
        "compiler_untraced" => &[Phases],
        _ => &[Findings, Totals, Ordering, Files, Phases],
    }
}

pub fn collect(analysis: &Analysis, judgement: &Judgement, warnings: &[Warning]) -> Vec<Limit> {
    let build = analysis.build();
    let mut limits = Vec::new();
    let mut add = |message: &str, is_grave, weakens: &[Subject]| {
        if !weakens.is_empty() {
            limits.push(Limit { message: message.to_owned(), is_grave, weakens: weakens.to_vec() });
        }
    };
    // The findings have the verdict above them, which says it in full.
    let all_but_findings = &[Totals, Ordering, Files, Phases];
    match judgement.verdict.kind {
        VerdictKind::Failed => {
            add("The build failed, so this covers only the part that ran.", true, all_but_findings);
        }
        VerdictKind::Incomplete if build.meta.complete => {
            add(
                "The build was stopped, so this covers only the part that ran.",
                true,
                all_but_findings,
            );
        }
        _ => {}
    }
    for warning in warnings {
        add(&warning.message, warning.kind != "import", weakened_by(warning.kind));
    }
    if analysis.order() != Order::Declared && build.processes.count() > 1 {
        add(&analysis.order_note(), analysis.order() == Order::Guessed, &[Findings, Ordering]);
    }
    let is_explained = warnings.iter().any(|warning| warning.kind == "compiler_untraced");
    if build.meta.compiler_traces && build.phases.is_empty() && !is_explained {
        let message = "`--compiler-traces` gets phases from clang, lld, mold and nightly rustc, and \
                       this build ran none of them. GCC writes no such trace: build once with \
                       `CC=clang CXX=clang++`.";
        add(message, false, &[Phases]);
    }
    limits
}
