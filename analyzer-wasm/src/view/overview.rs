//! What the page shows first: the build as a whole, and the evidence for its findings.

use super::View;
use super::colours;
use super::common::{Listed, ProcessRef};
use super::counters::CounterInfo;
use super::limits::{self, Limit};
use super::paths::PathRow;
use crate::analysis::{Category, Order};
use crate::caches::{self, CacheUse};
use crate::findings::{self, Finding};
use crate::model::{ProcessId, Warning, seconds};
use crate::phases;
use crate::sorting::{Sorting, largest_first};
use crate::verdict::Judgement;
use crate::warnings;
use std::cmp::Reverse;

const BIGGEST_STEPS: usize = 5;

answer! {
    pub struct Overview {
        pub command: Option<String>,
        pub cwd: Option<String>,
        /// The format, and what is known of the machine.
        pub origin: String,
        pub real_processes: bool,
        pub complete: bool,
        pub judgement: Judgement,
        /// The least saving that is worth a finding.
        pub least_saving_s: f64,
        pub caches: Vec<CacheUse>,
        pub wall_s: f64,
        pub cpu_s: Option<f64>,
        pub cores: Option<u32>,
        pub cores_used: Option<f64>,
        /// The most jobs that its driver allowed at once.
        pub slots: Option<u32>,
        pub peak_memory_bytes: Option<u64>,
        pub critical_path_s: f64,
        /// As a fraction of the wall time.
        pub critical_share: Option<f64>,
        pub order: Order,
        pub order_note: String,
        pub biggest_steps: Vec<PathRow>,
        pub warnings: Vec<Warning>,
        pub limits: Vec<Limit>,
        pub file_events: bool,
        pub compiler_traces: bool,
        pub has_stacks: bool,
        pub has_earlier_build: bool,
        pub counts: Counts,
        pub rows: u32,
        /// The names of the palette's colours, by number.
        pub colours: Vec<String>,
        pub legend: Vec<LegendEntry>,
        pub counters: Vec<CounterInfo>,
    }

    pub struct Counts {
        pub processes: usize,
        pub jobs: usize,
        pub failed: usize,
        pub critical_steps: usize,
        pub file_events: usize,
        pub phases: usize,
        pub strings: usize,
    }

    pub struct LegendEntry {
        pub name: String,
        pub colour: u8,
        pub count: usize,
    }
}

impl View {
    pub(super) fn overview(&self, (): ()) -> Overview {
        let (analysis, build) = (&self.analysis, self.analysis.build());
        let (meta, cpu) = (&build.meta, analysis.cpu());
        let of_wall = |time| (analysis.wall() > 0).then(|| time as f64 / analysis.wall() as f64);
        let mut steps: Vec<_> = analysis.critical_path().iter().collect();
        steps.order_by_key(|step| Reverse(step.duration));
        steps.truncate(BIGGEST_STEPS);
        let version = meta.recorder_version.as_ref().map(|version| format!("recorder {version}"));
        let origin = [Some(meta.format.to_owned()), version, meta.architecture.clone()];
        let warnings = warnings::collect(analysis);
        Overview {
            command: (!meta.command.is_empty()).then(|| self.command_line(&meta.command)),
            cwd: self.known_text(meta.cwd),
            origin: Vec::from_iter(origin.into_iter().flatten()).join(" · "),
            real_processes: meta.real_processes,
            complete: meta.complete,
            judgement: self.judgement.clone(),
            least_saving_s: findings::threshold(analysis.wall()) / 1e9,
            caches: caches::collect(analysis),
            wall_s: seconds(analysis.wall()),
            cpu_s: cpu.map(seconds),
            cores: meta.cores,
            cores_used: cpu.and_then(of_wall),
            slots: analysis.recorded_slots(),
            peak_memory_bytes: analysis.peak_memory(),
            critical_path_s: seconds(analysis.critical_duration()),
            critical_share: of_wall(analysis.critical_duration()),
            order: analysis.order(),
            order_note: analysis.order_note(),
            biggest_steps: steps.into_iter().map(|step| self.critical_row(step)).collect(),
            limits: limits::collect(analysis, &self.judgement, &warnings),
            warnings,
            file_events: meta.file_events,
            compiler_traces: meta.compiler_traces,
            has_stacks: phases::sampled_source(build).is_some(),
            has_earlier_build: meta.has_earlier_build,
            counts: self.counts(),
            rows: self.process_rows.count(),
            colours: colours::names(),
            legend: self.legend(),
            counters: self.counters(),
        }
    }

    fn counts(&self) -> Counts {
        let build = self.analysis.build();
        Counts {
            processes: build.processes.count(),
            jobs: self.analysis.jobs().iter().filter(|job| !job.is_driver()).count(),
            failed: self.judgement.failures.len(),
            critical_steps: self.analysis.critical_path().len(),
            file_events: build.files.count(),
            phases: build.phases.len(),
            strings: build.strings.count(),
        }
    }

    fn legend(&self) -> Vec<LegendEntry> {
        let entry = |category: Category| {
            let processes = self.analysis.build().processes.ids();
            LegendEntry {
                name: category.name().replace('_', " "),
                colour: colours::of_category(category),
                count: processes.filter(|&it| self.analysis.category(it) == category).count(),
            }
        };
        Category::ALL.into_iter().map(entry).filter(|entry| entry.count > 0).collect()
    }

    /// Those of a row of the ledger, the longest first.
    pub(super) fn ledger_processes(&self, row: usize) -> Listed<ProcessRef> {
        let mut processes = self.ledger_marks(row);
        largest_first(&mut processes, |&it| self.analysis.self_time(it) as f64);
        self.process_refs(&processes, self.most_rows)
    }

    pub(super) fn ledger_marks(&self, row: usize) -> Vec<ProcessId> {
        self.judgement.ledger.get(row).map_or(Vec::new(), |row| row.processes(&self.analysis))
    }

    /// They are no part of the overview, so that the page can draw while they are found.
    pub(super) fn findings(&self, (): ()) -> Vec<Finding> {
        self.found().to_vec()
    }

    fn found(&self) -> &[Finding] {
        self.findings.get_or_init(|| findings::find(&self.analysis))
    }

    pub(super) fn evidence(&self, finding: usize) -> Listed<ProcessRef> {
        self.process_refs(self.found().get(finding).map_or(&[], |it| &it.processes), usize::MAX)
    }

    /// Its processes, each with all that it ran.
    pub(super) fn finding_marks(&self, finding: usize) -> Vec<ProcessId> {
        let named = self.found().get(finding).into_iter().flat_map(|finding| &finding.processes);
        let marks = named.flat_map(|process| match self.job_top(*process) {
            Some(_) => self.analysis.subtree(*process),
            None => std::slice::from_ref(process),
        });
        marks.copied().collect()
    }
}
