//! Sorting. The standard sort is compiled anew for each use, which would make up a fifth of the
//! page, so in WebAssembly most uses share one. Equal items keep their order.

use std::cmp::Ordering;

pub(crate) trait Sorting<T> {
    fn order_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }

    fn order_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.order_by(|one, other| key(one).cmp(&key(other)));
    }

    /// Works each key out once.
    fn order_by_costly_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);
}

impl<T> Sorting<T> for [T] {
    fn order_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        if cfg!(target_arch = "wasm32") {
            let order = order_of(self.len(), &mut |one, other| compare(&self[one], &self[other]));
            rearrange(order, &mut |one, other| self.swap(one, other));
        } else {
            self.sort_by(compare);
        }
    }

    fn order_by_costly_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys = Vec::from_iter(self.iter().map(key));
        let order = order_of(keys.len(), &mut |one, other| keys[one].cmp(&keys[other]));
        rearrange(order, &mut |one, other| self.swap(one, other));
    }
}

pub(crate) fn largest_first<T>(items: &mut [T], size: impl Fn(&T) -> f64) {
    let sizes = Vec::from_iter(items.iter().map(size));
    let order = order_of(sizes.len(), &mut |one, other| sizes[other].total_cmp(&sizes[one]));
    rearrange(order, &mut |one, other| items.swap(one, other));
}

/// There must be at least one.
pub(crate) fn median(mut values: Vec<f64>) -> f64 {
    largest_first(&mut values, |&value| value);
    values[values.len() / 2]
}

/// For each place, the item that belongs there.
fn order_of(count: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order = Vec::from_iter(0..count);
    order.sort_by(|&one, &other| compare(one, other));
    order
}

/// Goes round each cycle of the order once.
fn rearrange(mut order: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..order.len() {
        let mut place = start;
        while order[place] != start {
            let from = std::mem::replace(&mut order[place], place);
            swap(place, from);
            place = from;
        }
        order[place] = place;
    }
}

#[cfg(test)]
mod tests {
    use super::Sorting;

    #[test]
    fn the_shared_sort_agrees_with_the_standard_one() {
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut ours = Vec::from_iter((0..random.usize(0..60)).map(|it| (random.u8(0..9), it)));
            let mut standard = ours.clone();
            ours.order_by_costly_key(|item| item.0);
            standard.sort_by_key(|item| item.0);
            assert_eq!(ours, standard, "seed {seed}");
        }
    }
}
