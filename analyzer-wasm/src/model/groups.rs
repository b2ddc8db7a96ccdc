//! Lists of values, one for each id, kept in two flat vectors.

use super::Id;
use std::marker::PhantomData;
use std::ops::Index;

pub(crate) struct Groups<I, T> {
    /// Group `n` lies between bounds `n` and `n + 1`.
    bounds: Vec<u32>,
    values: Vec<T>,
    id: PhantomData<I>,
}

impl<I: Id, T: Copy + Default> Groups<I, T> {
    /// Values keep their order within a group.
    pub fn new(group_count: usize, pairs: impl Iterator<Item = (I, T)> + Clone) -> Self {
        let mut bounds = vec![0u32; group_count + 2];
        for (id, _) in pairs.clone() {
            bounds[id.index() + 2] += 1;
        }
        for index in 1..bounds.len() {
            bounds[index] += bounds[index - 1];
        }
        let mut values = vec![T::default(); bounds[group_count + 1] as usize];
        for (id, value) in pairs {
            let next = &mut bounds[id.index() + 1];
            values[*next as usize] = value;
            *next += 1;
        }
        bounds.pop();
        Self { bounds, values, id: PhantomData }
    }

    pub fn iter(&self) -> impl Iterator<Item = (I, &[T])> {
        (0..self.bounds.len() - 1).map(I::from_index).map(|id| (id, &self[id]))
    }

    pub fn sort_each_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        for two in self.bounds.windows(2) {
            // The shared sort would spend its time on allocating for each small group.
            self.values[two[0] as usize..two[1] as usize].sort_by_key(&key);
        }
    }

    /// Sorts each group and drops its repeats, which is far quicker than sorting all the pairs.
    pub fn make_each_a_set(&mut self)
    where
        T: Ord,
    {
        let (mut start, mut kept) = (0, 0);
        for bound in &mut self.bounds[1..] {
            let (end, group_start) = (*bound as usize, kept);
            self.values[start..end].sort_unstable();
            for index in start..end {
                if kept == group_start || self.values[kept - 1] != self.values[index] {
                    self.values[kept] = self.values[index];
                    kept += 1;
                }
            }
            (start, *bound) = (end, kept as u32);
        }
        self.values.truncate(kept);
    }

    pub fn into_all(self) -> Vec<T> {
        self.values
    }

    pub fn all(&self) -> &[T] {
        &self.values
    }
}

impl<I: Id, T> Index<I> for Groups<I, T> {
    type Output = [T];

    fn index(&self, id: I) -> &[T] {
        &self.values[self.bounds[id.index()] as usize..self.bounds[id.index() + 1] as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::ProcessId;
    use std::collections::BTreeSet;

    #[test]
    fn each_group_becomes_the_set_of_its_values() {
        const GROUPS: u32 = 6;
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let count = random.usize(0..30);
            let mut pair = |_| (ProcessId(random.u32(0..GROUPS)), random.u8(0..4));
            let pairs = Vec::from_iter((0..count).map(&mut pair));
            let mut groups = Groups::new(GROUPS as usize, pairs.iter().copied());
            groups.make_each_a_set();

            let mut found = Vec::new();
            for (id, values) in groups.iter() {
                found.extend(values.iter().map(|&value| (id, value)));
            }
            assert_eq!(found, Vec::from_iter(BTreeSet::from_iter(pairs)), "seed {seed}");
            assert_eq!(groups.all().len(), found.len(), "seed {seed}");
        }
    }
}
