//! Adds up nested phases without counting any moment twice.

use crate::model::{Nanos, Phase, Timing};
use crate::sorting::Sorting;

/// The phases of each thread, or each table, in turn.
pub fn threads(phases: &[Phase]) -> impl Iterator<Item = &[Phase]> {
    let key = |phase: &Phase| (phase.process, phase.thread, phase.start().is_some());
    phases.chunk_by(move |a, b| key(a) == key(b))
}

/// A phase's place among the others of its thread.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub phase: &'a Phase,
    /// The time in which no later phase ran inside it.
    pub own: Nanos,
    pub parent: Option<&'a Phase>,
}

/// Places one thread's phases, or a selection of them.
pub fn place<'a>(phases: impl Iterator<Item = &'a Phase>) -> Vec<Placed<'a>> {
    let mut sweep = Sweep::default();
    for phase in phases {
        match phase.timing {
            Timing::From(start) => sweep.add_timed(phase, start),
            Timing::Total { depth } => sweep.add_total(phase, depth),
        }
    }
    sweep.advance(Nanos::MAX);
    sweep.placed
}

#[derive(Default)]
struct Sweep<'a> {
    placed: Vec<Placed<'a>>,
    open: Vec<usize>,
    now: Nanos,
}

impl<'a> Sweep<'a> {
    /// Gives each moment to the open phase that began last. Clang's `Source` events overlap their
    /// neighbours without nesting, so subtracting children would not do.
    fn advance(&mut self, to: Nanos) {
        while let Some(&index) = self.open.last() {
            let top = &mut self.placed[index];
            let Some(end) = top.phase.start().map(|start| start + top.phase.duration) else {
                return;
            };
            let until = end.min(to).max(self.now);
            top.own += until - std::mem::replace(&mut self.now, until);
            if end > to {
                break;
            }
            self.open.pop();
        }
        self.now = to;
    }

    fn add_timed(&mut self, phase: &'a Phase, start: Nanos) {
        self.advance(start);
        self.push(phase, 0);
    }

    fn add_total(&mut self, phase: &'a Phase, depth: u32) {
        let is_beside =
            |open: &Phase| matches!(open.timing, Timing::Total { depth: other } if other >= depth);
        while self.open.pop_if(|index| is_beside(self.placed[*index].phase)).is_some() {}
        if let Some(&parent) = self.open.last() {
            // Rows that ran in parallel can add up to more than their parent.
            self.placed[parent].own = self.placed[parent].own.saturating_sub(phase.duration);
        }
        self.push(phase, phase.duration);
    }

    fn push(&mut self, phase: &'a Phase, own: Nanos) {
        let parent = self.open.last().map(|&index| self.placed[index].phase);
        self.open.push(self.placed.len());
        self.placed.push(Placed { phase, own, parent });
    }
}

/// The time that some phases cover. They must be given in order of their starts.
#[derive(Clone, Copy, Default)]
pub struct Cover {
    pub total: Nanos,
    thread: usize,
    until: Nanos,
}

impl Cover {
    /// Different threads add up, even if they ran at once.
    pub fn add(&mut self, thread: usize, phase: &Phase) {
        if self.thread != thread {
            (self.thread, self.until) = (thread, 0);
        }
        let Some(start) = phase.start() else { return self.total += phase.duration };
        let end = start + phase.duration;
        self.total += end.saturating_sub(start.max(self.until));
        self.until = self.until.max(end);
    }
}

/// The wall time in which any of the phases ran, on whichever thread.
pub fn wall_time<'a>(phases: impl Iterator<Item = &'a Phase>) -> Nanos {
    let (mut timed, totals): (Vec<&Phase>, Vec<_>) =
        phases.partition(|phase| phase.start().is_some());
    timed.order_by_key(|phase| phase.start());
    let mut cover = Cover::default();
    timed.into_iter().for_each(|phase| cover.add(0, phase));
    // A table does not say which of its rows overlap, but its longest holds those beneath it.
    totals.into_iter().fold(cover.total, |longest, row| longest.max(row.duration))
}
