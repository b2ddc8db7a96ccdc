//! Lays a tree of spans out on lanes, each of which is a call stack. Trace viewers ask for that.

use crate::model::{Nanos, Processes};
use crate::sorting::Sorting;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Clone, Copy)]
pub struct Item {
    pub start: Nanos,
    pub end: Nanos,
    /// The index of an earlier item.
    pub parent: Option<usize>,
}

/// One item for each process, whose index is the process's.
pub fn process_items(processes: &Processes) -> Vec<Item> {
    let item = |id| Item {
        start: processes.start[id],
        end: processes.end[id],
        parent: processes.parent[id].map(|parent| parent.0 as usize),
    };
    processes.ids().map(item).collect()
}

/// Each item's index and lane, in order of their starts. An item lies directly beneath its parent
/// where that is free, and otherwise at the top of the first empty lane.
pub fn assign(items: &[Item]) -> Vec<(usize, usize)> {
    let mut order: Vec<usize> = (0..items.len()).collect();
    order.order_by_key(|&index| items[index].start);
    let mut stacks: Vec<Vec<usize>> = Vec::new();
    let mut lane_of: Vec<Option<usize>> = vec![None; items.len()];
    let (mut busy_until, mut empty) = (BinaryHeap::new(), BinaryHeap::new());
    let placed = order.into_iter().map(|index| {
        let Item { start, end, parent } = items[index];
        while let Some(&Reverse((_, lane))) =
            busy_until.peek().filter(|Reverse((until, _))| *until <= start)
        {
            busy_until.pop();
            empty.push(Reverse(lane));
        }
        let beneath_parent = parent.filter(|&parent| end <= items[parent].end).and_then(|parent| {
            let lane = lane_of[parent]?;
            while stacks[lane].pop_if(|open| items[*open].end <= start).is_some() {}
            (stacks[lane].last() == Some(&parent)).then_some(lane)
        });
        let lane = beneath_parent.unwrap_or_else(|| {
            let lane = empty.pop().map_or(stacks.len(), |Reverse(lane)| lane);
            stacks.resize_with(stacks.len().max(lane + 1), Vec::new);
            stacks[lane].clear();
            busy_until.push(Reverse((end, lane)));
            lane
        });
        stacks[lane].push(index);
        lane_of[index] = Some(lane);
        (index, lane)
    });
    placed.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_that_share_a_moment_on_a_lane_are_ancestor_and_descendant() {
        for seed in 0..300 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut items: Vec<Item> = Vec::new();
            for index in 0..30 {
                let parent = (index > 0 && random.bool()).then(|| random.usize(..index));
                let start = parent.map_or(0, |parent| items[parent].start) + random.u64(..6);
                items.push(Item { start, end: start + random.u64(..12), parent });
            }
            let placed = assign(&items);
            for (position, &(inner, lane)) in placed.iter().enumerate() {
                let above = placed[..position].iter().filter(|&&(_, other)| other == lane);
                for &(outer, _) in
                    above.filter(|&&(outer, _)| items[outer].end > items[inner].start)
                {
                    let mut line = std::iter::successors(Some(inner), |&item| items[item].parent);
                    assert!(line.any(|item| item == outer), "seed {seed}");
                    assert!(items[inner].end <= items[outer].end, "seed {seed}");
                }
            }
        }
    }
}
