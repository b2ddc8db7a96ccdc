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
