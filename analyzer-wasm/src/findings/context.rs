//! What every finder has at hand: the threshold, replays, and the writing of a finding.

use super::{Draft, Finding, Relief};
use crate::analysis::{Analysis, Change, Span};
use crate::model::{Nanos, ProcessId, seconds};
use crate::rebuild::RootCause;
use foldhash::HashSet;

const MOST_PROCESSES: usize = 200;
const GUESSED: &str = "The order of these jobs is guessed, so the gain may be less.";

pub(super) struct Context<'a> {
    pub analysis: &'a Analysis,
    /// Why the jobs ran, if this is a rebuild.
    pub causes: &'a [RootCause],
    /// The least saving that is worth a finding, in nanoseconds.
    pub threshold: f64,
}

impl Context<'_> {
    /// Writes the finding only if it is worth enough.
    pub fn finding(&self, saving: f64, draft: impl FnOnce() -> Draft) -> Option<Finding> {
        let saving = saving.min(self.analysis.wall() as f64);
        let Draft { kind, summary, evidence, fix, mut processes } =
            (saving >= self.threshold).then(draft)?;
        let lifetimes = || processes.iter().map(|&process| self.analysis.lifetime(process));
        let start = lifetimes().map(|span| span.start).min().unwrap_or(0);
        let end = lifetimes().map(|span| span.end).max().unwrap_or(0);
        processes.truncate(MOST_PROCESSES);
        let mut seen = HashSet::default();
        processes.retain(|&process| seen.insert(process));
        Some(Finding {
            kind,
            message: format!("{summary} {}", fix.text),
            summary,
            evidence,
            next_step: fix.text.clone(),
            fix,
            caveat: None,
            processes,
            saving_s: saving / 1e9,
            start_s: seconds(start),
            end_s: seconds(end),
        })
    }

    /// For a saving that was read off the graph, and so is only as sure as the order.
    pub fn finding_in_graph(&self, saving: f64, draft: impl FnOnce() -> Draft) -> Option<Finding> {
        let finding = self.finding(saving, draft)?;
        let rests_on_guess =
            |&process: &ProcessId| self.analysis.rests_on_guess(self.analysis.job_of(process));
        let is_guessed = finding.processes.iter().any(rests_on_guess);
        Some(if is_guessed { finding.with_caveat(GUESSED) } else { finding })
    }

    /// How much sooner the replay ends with that much less work. Too little is not replayed.
    pub fn saving_from(&self, reliefs: &[Relief]) -> f64 {
        if reliefs.iter().map(|relief| relief.1.max(0.0)).sum::<f64>() < self.threshold {
            return 0.0;
        }
        let by_job = reliefs.iter().map(|&(process, cpu)| (self.analysis.job_of(process), cpu));
        self.analysis.saving(vec![Change::LessComputing(by_job.collect())])
    }

    /// A process's own CPU time, or where that is unknown its time with no child.
    pub fn own_work(&self, process: ProcessId) -> f64 {
        let cpu = self.analysis.build().processes.cpu(process);
        cpu.unwrap_or_else(|| self.analysis.self_time(process)) as f64
    }

    /// The same with its descendants'.
    pub fn work(&self, process: ProcessId) -> f64 {
        self.analysis.subtree(process).iter().map(|&it| self.own_work(it)).sum()
    }

    pub fn is_worthwhile(&self, saving: Nanos) -> bool {
        saving as f64 >= self.threshold
    }

    pub fn label(&self, process: ProcessId) -> String {
        format!("`{}`", self.analysis.label(process))
    }

    /// The share of the wall time that a process and its descendants took.
    pub fn weight(&self, process: ProcessId) -> Nanos {
        self.analysis.subtree(process).iter().map(|&it| self.analysis.weighted_time(it)).sum()
    }

    /// Says how much of the machine was at work, if that is known.
    pub fn core_use(&self, span: Span) -> Option<String> {
        let busy = self.analysis.busy_cores();
        let cores = self.analysis.build().cores_at_hand().filter(|_| !busy.times.is_empty())?;
        Some(format!("{:.1} of {cores} cores were busy on average.", busy.mean(span)))
    }
}
