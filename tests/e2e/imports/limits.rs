//! The stated limits, from both sides.

use super::{load, refusal};
use buildprof_analyzer::analysis::Analysis;
use buildprof_analyzer::report::Report;
use buildprof_tests::{Scratch, text};
use std::fs::File;

fn nested(depth: usize) -> String {
    let event =
        |level| format!(r#"{{"ph":"X","name":"n","ts":{level},"dur":{}}},"#, 2 * (depth - level));
    format!("[{}", (0..depth).map(event).collect::<String>())
}

#[test]
fn the_deepest_tree_is_analysed_and_a_deeper_one_refused() {
    assert_eq!(Report::new(&Analysis::new(load(nested(10_000))), None).process_count, 10_000);
    assert!(refusal(nested(10_001)).contains("limit of 10000 levels"));
}

#[test]
fn deep_json_costs_no_stack() {
    let (open, close) = (r#"{"a":"#.repeat(100_000), "}".repeat(100_000));
    let event = |field| format!(r#"[{{"ph":"X","ts":0,"dur":1,"{field}":{open}1{close}}}]"#);
    assert_eq!(load(event("args")).processes.count(), 1);
    assert!(refusal(event("name")).contains("recursion limit"));
}

#[test]
fn times_that_no_build_takes_are_refused() {
    assert!(refusal(r#"[{"ph":"X","ts":0,"dur":9e15}]"#).contains("limit of 30 days"));
    let month = r#"{"ph":"X","cat":"process","ts":0,"dur":2e12},"#;
    assert!(refusal(format!("[{}", month.repeat(5000))).contains("years of summed durations"));
}

#[test]
fn a_compression_bomb_is_refused() {
    // A zstd frame whose blocks each repeat one byte 128 KiB times: 10 GiB in all.
    let blocks = [0x02, 0x00, 0x10, b' '].repeat(81_920);
    let bomb = [&[0x28, 0xb5, 0x2f, 0xfd, 0x00, 0x38][..], &blocks].concat();
    assert!(refusal(bomb).contains("unpacks past the limit"));
}

#[test]
fn a_huge_file_is_refused_unread() {
    let scratch = Scratch::new();
    File::create(scratch.path("huge")).unwrap().set_len(1 << 36).unwrap();
    let output = scratch.buildprof(&["report", "huge"]).output().unwrap();
    assert!(text(&output.stderr).contains("huge: holds more than the limit of 4 GiB"));
}
