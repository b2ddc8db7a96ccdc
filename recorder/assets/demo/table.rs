//! Generic code, which every crate that uses it compiles again for each of its types.

use std::collections::BTreeMap;
use std::fmt::Debug;

pub fn summarize<Row: Clone + Debug + Ord + From<u32>>(keys: &[u32]) -> String {
    let mut rows: Vec<Row> = keys.iter().map(|&key| Row::from(key)).collect();
    rows.sort();
    let mut counts = BTreeMap::new();
    for row in rows {
        *counts.entry(row).or_insert(0) += 1;
    }
    counts.pop_first();
    format!("{:?}", counts.last_key_value())
}
