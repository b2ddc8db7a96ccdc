//! Lays the process tree out in rows: each subtree is a block, packed beneath its parent.

use super::View;
use super::common::Item;
use super::packing::Packer;
use super::phase_rows::PhaseRows;
use super::rows::{Bar, Content, Rows};
use crate::analysis::{Analysis, Span};
use crate::model::{Build, Column, Id, Machines, ProcessId};
use crate::phases;
use crate::sorting::Sorting;
use foldhash::HashSet;

/// What the user has collapsed and expanded.
#[derive(Clone, Default, PartialEq)]
pub struct Folding {
    pub collapsed: HashSet<ProcessId>,
    pub with_threads: HashSet<ProcessId>,
}

impl Folding {
    /// A file of stacks has nothing else to show, so its flame charts start open unless they are huge.
    pub fn at_first(build: &Build) -> Self {
        const MOST_OPEN_PHASES: usize = 300_000;
        let is_open = !build.meta.real_processes
            && build.phases.len() <= MOST_OPEN_PHASES
            && phases::sampled_source(build).is_some();
        Self {
            with_threads: build.processes.ids().filter(|_| is_open).collect(),
            ..Self::default()
        }
    }
}

question! {
    #[derive(serde::Serialize)]
    #[serde(tag = "action", rename_all = "snake_case")]
    pub enum Fold {
        Toggle { process: ProcessId },
        ToggleThreads { process: ProcessId },
        /// Opens whatever hides the item.
        Reveal { item: Item },
        CollapseJobs,
        ToggleJobs,
        ExpandAll,
    }
}

#[derive(Clone, Copy, Default)]
struct Block {
    span: Span,
    height: u32,
    /// From the parent's row at first, and from the top in the end.
    row: u32,
}

pub fn lay_out(analysis: &Analysis, phases: &PhaseRows, folding: &Folding) -> Rows {
    let processes = &analysis.build().processes;
    let mut is_shown = Column::filled(true, processes.count());
    for process in processes.ids() {
        if let Some(parent) = processes.parent[process] {
            is_shown[process] = is_shown[parent] && !folding.collapsed.contains(&parent);
        }
    }
    let shown = || processes.ids().filter(|&process| is_shown[process]);

    let mut blocks = Column::filled(Block::default(), processes.count());
    let mut phase_bars = Vec::new();
    for process in shown().rev() {
        let mut block = Block { span: analysis.lifetime(process), height: 1, row: 0 };
        if !folding.collapsed.contains(&process) {
            let has_threads = folding.with_threads.contains(&process);
            for bar in phases.bars(analysis.build(), process, has_threads) {
                block.span = cover(block.span, bar.span);
                block.height = block.height.max(bar.row + 2);
                phase_bars.push((process, bar));
            }
            let children = analysis.children(process);
            block.height += pack(children, block.height, &mut blocks);
            block.span = children.iter().map(|&child| blocks[child].span).fold(block.span, cover);
        }
        blocks[process] = block;
    }
    let mut first_row = 0;
    for roots in roots_by_machine(analysis) {
        first_row += pack(&roots, first_row, &mut blocks) + 1;
    }

    let mut bars = Vec::with_capacity(processes.count() + phase_bars.len());
    for process in shown() {
        blocks[process].row += processes.parent[process].map_or(0, |parent| blocks[parent].row);
        let Block { row, height, .. } = blocks[process];
        let (span, content) = (analysis.lifetime(process), Content::Process(process));
        bars.push(Bar { row, height, span, content });
    }
    let beneath = |(process, bar): (_, Bar)| Bar { row: blocks[process].row + 1 + bar.row, ..bar };
    bars.extend(phase_bars.into_iter().map(beneath));
    Rows::new(bars)
}

fn roots_by_machine(analysis: &Analysis) -> Vec<Vec<ProcessId>> {
    let build = analysis.build();
    let (stage_of, machines) = (build.stage_of_each(), Machines::of(&build.stages));
    let mut groups = vec![Vec::new(); machines.cores.len().max(1)];
    for &root in analysis.roots() {
        let machine = stage_of.get(root.index()).map_or(0, |&stage| machines.of_stage[stage]);
        groups[machine].push(root);
    }
    groups
}

fn cover(a: Span, b: Span) -> Span {
    Span { start: a.start.min(b.start), end: a.end.max(b.end) }
}

/// Returns how many rows the siblings take.
fn pack(siblings: &[ProcessId], first_row: u32, blocks: &mut Column<ProcessId, Block>) -> u32 {
    if let &[only] = siblings {
        blocks[only].row = first_row;
        return blocks[only].height;
    }
    let mut siblings = siblings.to_vec();
    // In an import, a phase or child may start before its process does.
    siblings.order_by_key(|&sibling| blocks[sibling].span.start);
    let mut packer = Packer::default();
    for sibling in siblings {
        let block = &mut blocks[sibling];
        block.row = first_row + packer.place(block.span, block.height);
    }
    packer.rows_used
}

impl View {
    pub(super) fn is_foldable(&self, process: ProcessId) -> bool {
        !self.analysis.children(process).is_empty() || self.phase_rows.has_phases(process)
    }

    /// Returns the number of rows afterwards.
    pub(super) fn fold(&mut self, fold: Fold) -> u32 {
        let mut folding = self.folding.clone();
        let toggle = |set: &mut HashSet<_>, process| set.remove(&process) || set.insert(process);
        match fold {
            Fold::Toggle { process } if !self.is_foldable(process) => {}
            Fold::Toggle { process } => _ = toggle(&mut folding.collapsed, process),
            Fold::ToggleThreads { process } => {
                toggle(&mut folding.with_threads, process);
                folding.collapsed.remove(&process);
            }
            Fold::Reveal { item } => self.reveal(item, &mut folding),
            Fold::ToggleJobs
                if self.foldable_jobs().all(|job| folding.collapsed.contains(&job)) =>
            {
                folding.collapsed.clear();
            }
            Fold::CollapseJobs | Fold::ToggleJobs => folding.collapsed.extend(self.foldable_jobs()),
            Fold::ExpandAll => folding.collapsed.clear(),
        }
        if folding != self.folding {
            self.process_rows = lay_out(&self.analysis, &self.phase_rows, &folding);
            self.folding = folding;
        }
        self.process_rows.count()
    }

    fn foldable_jobs(&self) -> impl Iterator<Item = ProcessId> {
        let processes = self.analysis.build().processes.ids();
        processes.filter(|&it| self.job_top(it) == Some(it) && self.is_foldable(it))
    }

    fn reveal(&self, item: Item, folding: &mut Folding) {
        if self.process_rows.find(item).is_some() {
            return;
        }
        let process = self.process_of(item);
        if let Item::Phase { .. } = item {
            folding.collapsed.remove(&process);
            folding.with_threads.insert(process);
        }
        for ancestor in self.lineage(process).skip(1) {
            folding.collapsed.remove(&ancestor);
        }
    }
}
