//! The history: what is kept, what it survives, and the commands that draw on it.

mod questions;
mod storage;

use crate::analysis::list;
use buildprof_tests::Scratch;
use serde_json::Value;

fn builds(scratch: &Scratch) -> Vec<Value> {
    list(&scratch.ask(&["history"])["builds"]).to_vec()
}
