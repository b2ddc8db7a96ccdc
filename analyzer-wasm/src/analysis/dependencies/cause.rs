//! Why one job must precede another.

use crate::analysis::Analysis;
use crate::model::{InputKind, StrId};

/// Where two jobs have several, the one listed first explains most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// It read this file, under this name.
    File(StrId),
    /// The rule for `target` names `input`, and the earlier job made that or something beneath it.
    /// With `is_last_of_many`, the edge stands for all the jobs that did.
    Declared {
        kind: InputKind,
        target: StrId,
        input: StrId,
        is_last_of_many: bool,
    },
    /// Both are lines in the recipe of this target.
    Recipe(StrId),
    /// The rule for this target has a `.WAIT` between them, or they are in two of its `::` rules.
    Wait(StrId),
    NotParallel,
    /// Make waits for each `$(shell)` call.
    ShellCall,
    /// The Makefiles or the manifest are brought up to date before all else.
    Rules,
    /// An imported trace gives it.
    Stated,
    /// An imported trace has the two in a row on its critical path.
    StatedPath,
    /// A script runs its commands in turn.
    Script,
    /// One of the two is a stretch of their driver's own work.
    OwnWork,
    /// Cargo reads a build script's output from a pipe.
    BuildScript,
    /// Cargo runs tests in turn, once all is compiled.
    TestRun,
    /// A program that could have run them side by side never did.
    InTurn,
    /// No file tells what a stage of a pipeline waited for, and this was the last to end.
    Stage,
    /// A slot sat free until then.
    Timing,
}

impl Cause {
    /// The name that it has in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::File(_) => "file",
            Self::Declared { .. } | Self::Wait(_) | Self::NotParallel | Self::Rules => "declared",
            Self::Recipe(_) => "recipe",
            Self::ShellCall => "shell_call",
            Self::Stated => "stated",
            Self::StatedPath => "stated_path",
            Self::Script | Self::InTurn => "script",
            Self::OwnWork => "own_work",
            Self::BuildScript => "build_script",
            Self::TestRun => "test_run",
            Self::Stage => "stage",
            Self::Timing => "timing",
        }
    }

    pub fn is_guess(self) -> bool {
        matches!(self, Self::InTurn | Self::Stage | Self::Timing)
    }
}

impl Analysis {
    /// In words that can stand beside the job that waits.
    pub fn explain(&self, cause: Cause) -> String {
        let name = |name| self.short_path(name);
        match cause {
            Cause::File(path) => format!("reads `{}`", name(path)),
            Cause::Declared { kind, target, input, is_last_of_many } => {
                let kind = match kind {
                    InputKind::Explicit => "a",
                    InputKind::Implicit => "an implicit",
                    InputKind::OrderOnly => "an order-only",
                };
                let more =
                    if is_last_of_many { ", and this was the last of its many jobs" } else { "" };
                format!("`{}` is {kind} prerequisite of `{}`{more}", name(input), name(target))
            }
            Cause::Recipe(target) => format!("next line in the recipe of `{}`", name(target)),
            Cause::Wait(target) => format!("`.WAIT` or `::` in the rules for `{}`", name(target)),
            Cause::NotParallel => "the Makefile is `.NOTPARALLEL`".into(),
            Cause::ShellCall => "make waits for each `$(shell)` call".into(),
            Cause::Rules => "the build's own rules are brought up to date first".into(),
            Cause::Stated => "the trace says that it needs this".into(),
            Cause::StatedPath => "next on the critical path that the trace states".into(),
            Cause::Script => "next command of a script".into(),
            Cause::OwnWork => "their driver works between them".into(),
            Cause::BuildScript => "needs its package's build script".into(),
            Cause::TestRun => "Cargo runs tests in turn, once all is compiled".into(),
            Cause::InTurn => "guessed: its script never ran two commands at once".into(),
            Cause::Stage => "guessed: the last stage to end before this one".into(),
            Cause::Timing => "guessed from timing".into(),
        }
    }
}
