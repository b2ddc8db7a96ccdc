//! Stacks blocks of rows so that those that overlap in time do not overlap on screen.

use crate::analysis::Span;
use crate::model::Nanos;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

/// Trying every hole would take quadratic time when thousands are too small.
const HOLES_TO_TRY: usize = 64;

#[derive(Default)]
pub struct Packer {
    /// The first row and the height of each free run below `top`.
    holes: BTreeMap<u32, u32>,
    /// The end, first row and height of each block that has not ended.
    live: BinaryHeap<Reverse<(Nanos, u32, u32)>>,
    /// Every row from here on is free.
    top: u32,
    pub rows_used: u32,
}

impl Packer {
    /// The first row of the block. Blocks must come in order of their starts.
    pub fn place(&mut self, span: Span, height: u32) -> u32 {
        while let Some(&Reverse((end, row, height))) = self.live.peek()
            && end <= span.start
        {
            self.live.pop();
            self.free(row, height);
        }
        let hole = self.holes.iter().take(HOLES_TO_TRY).find(|&(_, &size)| size >= height);
        let row = match hole {
            Some((&row, &size)) => {
                self.holes.remove(&row);
                if size > height {
                    self.holes.insert(row + height, size - height);
                }
                row
            }
            None => {
                self.top += height;
                self.top - height
            }
        };
        self.live.push(Reverse((span.end, row, height)));
        self.rows_used = self.rows_used.max(self.top);
        row
    }

    fn free(&mut self, mut row: u32, mut height: u32) {
        height += self.holes.remove(&(row + height)).unwrap_or(0);
        if let Some((&before, &size)) = self.holes.range(..row).next_back()
            && before + size == row
        {
            self.holes.remove(&before);
            (row, height) = (before, height + size);
        }
        if row + height == self.top {
            self.top = row;
        } else {
            self.holes.insert(row, height);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_spans(random: &mut fastrand::Rng) -> Vec<Span> {
        let mut start = 0;
        let spans = (0..200).map(|_| {
            start += random.u64(0..4);
            Span { start, end: start + random.u64(1..40) }
        });
        spans.collect()
    }

    #[test]
    fn blocks_never_overlap() {
        for seed in 0..50 {
            let (mut random, mut packer) = (fastrand::Rng::with_seed(seed), Packer::default());
            let mut placed: Vec<(Span, std::ops::Range<u32>)> = Vec::new();
            for span in random_spans(&mut random) {
                let height = random.u32(1..6);
                let row = packer.place(span, height);
                let collides = |(other, rows): &(Span, std::ops::Range<u32>)| {
                    other.end > span.start && rows.start < row + height && row < rows.end
                };
                assert!(!placed.iter().any(collides), "seed {seed}");
                assert!(row + height <= packer.rows_used);
                placed.push((span, row..row + height));
            }
        }
    }

    #[test]
    fn single_rows_take_no_more_than_the_peak_overlap() {
        for seed in 0..50 {
            let spans = random_spans(&mut fastrand::Rng::with_seed(seed));
            let mut packer = Packer::default();
            for &span in &spans {
                packer.place(span, 1);
            }
            let live_at =
                |time| spans.iter().filter(|it| (it.start..it.end).contains(&time)).count();
            let peak = spans.iter().map(|span| live_at(span.start)).max();
            assert_eq!(Some(packer.rows_used as usize), peak, "seed {seed}");
        }
    }
}
