//! The report for people: a summary after each recording, and the full text.

use super::Align::{Left, Path, Right};
use super::verdict::{write_failures, write_ledger_bar, write_stages};
use super::{Layout, Page, PathStep, Report, Style};
use crate::analysis::{MemoryFit, Order, Prediction, Total, WaitKind};
use crate::findings;
use crate::model::{Nanos, Warning};
use crate::sorting::Sorting;
use crate::text::{bytes, counted, duration_s, shell_line};
use crate::verdict::{Judgement, VerdictKind};

const SUMMARY_STEPS: usize = 3;
const SUMMARY_FINDINGS: usize = 2;
const SUMMARY_FAILURES: usize = 3;
const MOST_FAILURES: usize = 20;
const MOST_STEPS: usize = 20;
const MOST_WAITS: usize = 5;
const MOST_TOTALS: usize = 10;
/// A wait below this share of the wall time is not worth a line.
const NOTABLE_WAIT: f64 = 0.01;

impl Report {
    pub(super) fn write_summary(
        &self,
        page: &mut dyn Page,
        remarks: &[String],
        has_all_findings: bool,
    ) {
        self.write_opening(page, SUMMARY_FAILURES);
        // Of a build that failed, the time matters little and the error must stay in view.
        if self.judgement.failures.is_empty() {
            remarks.iter().for_each(|remark| page.paragraph("", remark));
            self.write_gains(page, has_all_findings);
        }
        self.warnings.iter().for_each(|warning| page.warning(&warning.message));
    }

    fn write_opening(&self, page: &mut dyn Page, most_failures: usize) {
        let Judgement { verdict, failures, .. } = &self.judgement;
        page.lead(&verdict.message, !failures.is_empty());
        write_failures(page, failures, most_failures);
        page.line(&self.title());
        page.paragraph("", &self.resources());
    }

    fn write_gains(&self, page: &mut dyn Page, has_all_findings: bool) {
        if self.judgement.verdict.kind != VerdictKind::NothingToDo {
            write_ledger_bar(page, &self.judgement.ledger);
        }
        self.caches.iter().for_each(|cache| page.paragraph("", &cache.message));
        if !self.critical_path.steps.is_empty() {
            page.line(&self.critical_title());
            let mut steps = longest(&self.critical_path.steps, SUMMARY_STEPS);
            steps.order_by(|one, other| other.path_s.total_cmp(&one.path_s));
            let row = |step: &PathStep| vec![duration_s(step.path_s), step.label.clone()];
            page.table(&[("", Right), ("", Left)], &steps.into_iter().map(row).collect::<Vec<_>>());
        }
        if !self.findings.is_empty() {
            page.line(&match self.findings.len() {
                ..=SUMMARY_FINDINGS => "To gain:".to_owned(),
                count => format!("To gain ({SUMMARY_FINDINGS} of {count} findings):"),
            });
        }
        for finding in self.findings.iter().take(SUMMARY_FINDINGS) {
            page.paragraph(&format!("  {:>6}  ", duration_s(finding.saving_s)), &finding.message);
        }
        if !has_all_findings {
            page.paragraph(
                "",
                "For all the findings of a build this large, run `buildprof report`.",
            );
        } else if self.findings.iter().any(|finding| finding.fix.snippet.is_some()) {
            page.aside("", "`buildprof report` has the evidence, and the lines to paste.");
        }
    }

    pub fn text(&self, layout: Layout) -> String {
        layout.write(|page| self.write(page))
    }

    fn write(&self, page: &mut dyn Page) {
        self.write_opening(page, MOST_FAILURES);
        self.warnings.iter().for_each(|warning| page.warning(&warning.message));
        if !self.judgement.ledger.is_empty() {
            let core_time = self.judgement.ledger.iter().map(|row| row.core_s).sum();
            page.heading(&format!("Where {} of core time went", duration_s(core_time)));
            write_ledger_bar(page, &self.judgement.ledger);
        }
        self.caches.iter().for_each(|cache| page.paragraph("", &cache.message));
        write_stages(page, &self.judgement.stages);
        self.top.iter().for_each(|jobs| super::top::write_top(page, jobs));
        self.memory_fit.iter().for_each(|fit| write_memory_fit(page, fit));
        if let Some(prediction) = &self.prediction {
            self.write_prediction(page, prediction);
        }
        if self.is_only_samples {
            page.paragraph("", &self.order_note);
        } else {
            self.write_findings(page);
            self.write_critical_path(page);
            self.write_observed_path(page);
        }
        write_totals(page, "By tool", &self.tools);
        write_totals(page, "By action", &self.actions);
        if self.directories.len() > 1 {
            write_totals(page, "By directory", &self.directories);
        }
        self.phases.iter().for_each(|phases| super::phases::write(page, phases));
    }

    fn title(&self) -> String {
        let wall = duration_s(self.wall_s);
        let outcome = match (self.exit_code, self.signal) {
            (Some(0), _) => format!("Finished in {wall}"),
            (Some(code), _) => format!("Failed with status {code} after {wall}"),
            (_, Some(signal)) => format!("Ended by signal {signal} after {wall}"),
            _ if self.complete => format!("Took {wall}"),
            _ => format!("Cut short after {wall}"),
        };
        let what = self.command.as_deref().map_or(self.format.to_owned(), shell_line);
        format!("{outcome}: {what}")
    }

    fn resources(&self) -> String {
        let cores = self.cores_used.map(|used| match self.cores {
            Some(cores) => format!("{used:.1} of {} used", counted(cores as usize, "core")),
            None => format!("{used:.1} cores used"),
        });
        let parts = [
            cores,
            self.cpu_s.map(|cpu| format!("{} CPU", duration_s(cpu))),
            self.peak_memory_bytes.map(|peak| format!("{} peak memory", bytes(peak))),
            Some(counted(self.job_count as usize, "job")),
            (self.process_count != self.job_count)
                .then(|| counted(self.process_count as usize, "process")),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    fn critical_title(&self) -> String {
        let path = &self.critical_path;
        let share = if self.wall_s > 0.0 { 100.0 * path.duration_s / self.wall_s } else { 100.0 };
        let steps = counted(path.steps.len(), "step");
        let order = match self.order {
            Order::Declared => "order declared",
            Order::Partial => "order partly known",
            Order::Guessed => "order guessed",
        };
        format!(
            "Critical path: {} in {steps}, {share:.0}% of the wall time ({order})",
            duration_s(path.duration_s)
        )
    }

    fn write_prediction(&self, page: &mut dyn Page, prediction: &Prediction) {
        let count = |count: Option<u32>, noun| count.map(|count| counted(count as usize, noun));
        let setting = [count(prediction.jobs, "job"), count(prediction.cores, "core")];
        let setting: Vec<String> = setting.into_iter().flatten().collect();
        let memory = prediction.peak_memory_bytes.map(bytes);
        page.heading(&format!(
            "Predicted with {}: {} ({} to {}){}",
            setting.join(" on "),
            duration_s(prediction.wall_s),
            duration_s(prediction.range_s[0]),
            duration_s(prediction.range_s[1]),
            memory.map_or(String::new(), |peak| format!(", up to {peak} of memory")),
        ));
        let (replayed, real) = (duration_s(prediction.baseline_wall_s), duration_s(self.wall_s));
        page.paragraph(
            "  ",
            &format!(
                "Replayed as recorded it takes {replayed}; it really took {real}. Assumptions:"
            ),
        );
        prediction.assumptions.iter().for_each(|assumption| page.aside("  - ", assumption));
    }

    fn write_findings(&self, page: &mut dyn Page) {
        if self.findings.is_empty() {
            let least = findings::threshold((self.wall_s * 1e9) as Nanos) / 1e9;
            return page.heading(&format!(
                "No findings: no known fix gains {} or more",
                duration_s(least)
            ));
        }
        page.heading("Findings, with what each fix gains");
        for finding in &self.findings {
            let lead = format!("  {:>6}  ", duration_s(finding.saving_s));
            let indent = " ".repeat(lead.len());
            page.paragraph(&lead, &finding.summary);
            finding.evidence.iter().for_each(|fact| page.aside(&format!("{indent}- "), fact));
            finding.caveat.iter().for_each(|caveat| page.aside(&format!("{indent}- "), caveat));
            page.paragraph(&format!("{indent}> "), &finding.fix.text);
            finding.fix.snippet.iter().for_each(|lines| page.code(&format!("{indent}    "), lines));
        }
    }

    fn short_path<'a>(&self, path: &'a str) -> &'a str {
        let within = self.cwd.as_ref().and_then(|cwd| path.strip_prefix(cwd)?.strip_prefix('/'));
        within.unwrap_or(path)
    }

    fn write_critical_path(&self, page: &mut dyn Page) {
        let steps = &self.critical_path.steps;
        if steps.is_empty() {
            return;
        }
        page.heading(&self.critical_title());
        let row = |step: &PathStep| {
            let via = step.via.as_deref().map(crate::tools::file_name);
            vec![
                duration_s(step.start_s),
                duration_s(step.path_s),
                duration_s(step.potential_gain_s),
                step.label.clone(),
                via.or(step.reason.as_deref()).unwrap_or_default().to_owned(),
            ]
        };
        let columns =
            [("Start", Right), ("Time", Right), ("Gain", Right), ("Step", Left), ("Needs", Left)];
        page.table(&columns, &longest(steps, MOST_STEPS).into_iter().map(row).collect::<Vec<_>>());
        if steps.len() > MOST_STEPS {
            page.aside("  ", &format!("and {}", counted(steps.len() - MOST_STEPS, "shorter step")));
        }
        page.aside("  ", "Gain: how much shorter the path would be if the step took no time.");
        page.aside("  ", &self.order_note);
    }

    fn write_observed_path(&self, page: &mut dyn Page) {
        let steps = &self.observed_path.steps;
        if steps.is_empty() {
            return;
        }
        let kinds = [WaitKind::Dependency, WaitKind::Slot, WaitKind::Driver, WaitKind::Queue];
        let counts = kinds.into_iter().filter_map(|kind| {
            let count = steps.iter().filter(|step| step.waited_for == kind).count();
            (count > 0).then(|| format!("{count} for {}", cause(kind)))
        });
        page.heading(&format!(
            "Observed path: {} that this run waited on",
            counted(steps.len(), "step")
        ));
        page.paragraph("  ", &format!("They waited: {}.", counts.collect::<Vec<_>>().join(", ")));
        let mut waits: Vec<&PathStep> = steps.iter().collect();
        waits.retain(|step| step.waited_s > NOTABLE_WAIT * self.wall_s);
        // Many short jobs queue for long; the ones to start sooner are those that also run long.
        let cost = |step: &PathStep| match step.waited_for {
            WaitKind::Slot => step.waited_s.min(step.path_s),
            _ => step.waited_s,
        };
        waits.order_by(|one, other| cost(other).total_cmp(&cost(one)));
        let row = |step: &&PathStep| {
            let file = step.via.as_deref().map(|path| self.short_path(path));
            let awaited = file.or(step.reason.as_deref()).unwrap_or(cause(step.waited_for));
            vec![
                duration_s(step.waited_s),
                duration_s(step.path_s),
                step.label.clone(),
                awaited.to_owned(),
            ]
        };
        let columns = [("Waited", Right), ("Time", Right), ("Step", Left), ("For", Path)];
        page.table(&columns, &waits.iter().take(MOST_WAITS).map(row).collect::<Vec<_>>());
    }
}

/// The warnings alone, for `--quiet`.
pub fn warnings_text(warnings: &[Warning], style: Style) -> String {
    Layout::Terminal(style).write(|page| warnings.iter().for_each(|it| page.warning(&it.message)))
}

fn write_memory_fit(page: &mut dyn Page, fit: &MemoryFit) {
    let (memory, peak) = (bytes(fit.memory_bytes), bytes(fit.peak_memory_bytes));
    page.heading(&match fit.jobs {
        None => format!("In {memory}, any -j fits: the jobs take up to {peak} together"),
        Some(0) => format!("In {memory}, not even -j1 fits: one job alone takes {peak}"),
        Some(jobs) => format!(
            "In {memory}, -j{jobs} fits: it takes up to {peak}, and {}",
            duration_s(fit.wall_s)
        ),
    });
    page.aside(
        "  ",
        "Each job is taken to hold its peak while it runs, and a tenth of the memory is left free.",
    );
}

fn cause(kind: WaitKind) -> &'static str {
    match kind {
        WaitKind::Dependency => "a dependency",
        WaitKind::Slot => "a slot",
        WaitKind::Driver => "the driver",
        WaitKind::Queue => "a machine",
    }
}

/// The longest steps, still in their order.
fn longest(steps: &[PathStep], count: usize) -> Vec<&PathStep> {
    let mut chosen: Vec<usize> = (0..steps.len()).collect();
    chosen.order_by(|&one, &other| steps[other].path_s.total_cmp(&steps[one].path_s));
    chosen.truncate(count);
    chosen.order();
    chosen.into_iter().map(|index| &steps[index]).collect()
}

fn write_totals(page: &mut dyn Page, title: &str, totals: &[Total]) {
    if totals.iter().all(|total| total.name.is_empty()) {
        return;
    }
    page.heading(title);
    let row = |total: &Total| {
        vec![
            if total.name.is_empty() { "(unknown)" } else { &total.name }.to_owned(),
            total.count.to_string(),
            duration_s(total.weighted_s),
            duration_s(total.total_s),
            duration_s(total.self_s),
            total.cpu_s.map(duration_s).unwrap_or_default(),
            duration_s(total.p50_s),
            duration_s(total.p95_s),
            duration_s(total.max_s),
            total.max_rss_bytes.map(bytes).unwrap_or_default(),
        ]
    };
    let numbers = ["Count", "Weighted", "Total", "Self", "CPU", "p50", "p95", "Max", "Memory"];
    let columns: Vec<_> =
        [("", Path)].into_iter().chain(numbers.map(|title| (title, Right))).collect();
    page.table(&columns, &totals.iter().take(MOST_TOTALS).map(row).collect::<Vec<_>>());
    if totals.len() > MOST_TOTALS {
        page.aside("  ", &format!("and {} more", totals.len() - MOST_TOTALS));
    }
}
