//! Bars in rows, as one lane of the timeline shows them.

use super::common::Item;
use crate::analysis::Span;
use crate::model::{Nanos, PhaseId, ProcessId};
use crate::sorting::Sorting;
use foldhash::HashMap;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    Process(ProcessId),
    Phase(PhaseId),
    /// One of the large phases that stand for all of a process's until they are expanded.
    Summary(PhaseId),
    /// The heading of the thread that this phase is the first of.
    Thread(PhaseId),
    /// Stands for the table of totals that this phase is the first of.
    Totals(PhaseId),
}

impl Content {
    fn item(self) -> Option<Item> {
        match self {
            Self::Process(id) => Some(Item::Process { id }),
            Self::Phase(id) | Self::Summary(id) => Some(Item::Phase { id }),
            Self::Thread(_) | Self::Totals(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Bar {
    pub row: u32,
    /// How many rows it takes with all that hangs beneath it.
    pub height: u32,
    pub span: Span,
    pub content: Content,
}

#[derive(Default)]
pub struct Rows {
    /// By row and then by time. Those of one row do not overlap.
    bars: Vec<Bar>,
    index: HashMap<Item, u32>,
}

impl Rows {
    pub fn new(mut bars: Vec<Bar>) -> Self {
        bars.order_by_key(|bar| (bar.row, bar.span.start, bar.span.end));
        let items = bars.iter().zip(0..).filter_map(|(bar, at)| Some((bar.content.item()?, at)));
        Self { index: items.collect(), bars }
    }

    pub fn count(&self) -> u32 {
        self.bars.last().map_or(0, |bar| bar.row + 1)
    }

    pub fn all(&self) -> &[Bar] {
        &self.bars
    }

    pub fn find(&self, item: Item) -> Option<&Bar> {
        self.index.get(&item).map(|&at| &self.bars[at as usize])
    }

    /// The bars of a row that touch the span.
    pub fn touching(&self, row: u32, span: Span) -> &[Bar] {
        let from = self.bars.partition_point(|bar| (bar.row, bar.span.end) < (row, span.start));
        let to = self.bars.partition_point(|bar| (bar.row, bar.span.start) <= (row, span.end));
        &self.bars[from..to.max(from)]
    }

    /// The bar of a row that is closest to `time`, if one is within `reach`.
    pub fn nearest(&self, row: u32, time: Nanos, reach: Nanos) -> Option<&Bar> {
        let near = Span { start: time.saturating_sub(reach), end: time.saturating_add(reach) };
        let distance = |bar: &&Bar| time.abs_diff(time.clamp(bar.span.start, bar.span.end));
        self.touching(row, near).iter().min_by_key(distance)
    }

    /// The bar before or after an item's in its row.
    pub fn beside(&self, item: Item, step: isize) -> Option<&Bar> {
        let at = *self.index.get(&item)? as usize;
        self.bars.get(at.checked_add_signed(step)?).filter(|bar| bar.row == self.bars[at].row)
    }
}
