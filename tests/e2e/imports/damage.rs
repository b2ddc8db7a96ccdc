//! Files that were cut, corrupted or never a trace.

use super::{exported, gzip, load};
use buildprof_analyzer::analysis::Analysis;
use buildprof_analyzer::export::{self, Format};
use buildprof_analyzer::import;
use buildprof_analyzer::model::Build;
use buildprof_analyzer::report::Report;
use buildprof_tests::imports::{sample, samples};
use buildprof_tests::{Scratch, text};
use fastrand::Rng;
use std::io::Read;
use std::{fs, io};

fn size(build: &Build) -> usize {
    build.processes.count() + build.files.count() + build.phases.len()
}

fn analyse(build: Build) {
    let analysis = Analysis::new(build);
    serde_json::to_writer(io::sink(), &Report::new(&analysis, None)).unwrap();
    for &(_, format) in Format::NAMED {
        export::write(&analysis, format, &mut io::sink()).unwrap();
    }
}

fn unpacked_original() -> Vec<u8> {
    let (file, mut bytes) =
        (fs::File::open(sample("original.buildprof").path).unwrap(), Vec::new());
    ruzstd::decoding::StreamingDecoder::new(file).unwrap().read_to_end(&mut bytes).unwrap();
    bytes
}

#[test]
fn a_file_cut_anywhere_opens_with_what_it_has() {
    let read = |name| fs::read(sample(name).path).unwrap();
    let names = ["format-1.buildprof", "bazel.profile.gz", "clang-14.json", "go.json"];
    for (index, bytes) in names.map(read).into_iter().chain([unpacked_original()]).enumerate() {
        let mut known = 0;
        for length in (1..bytes.len() - 4).step_by(bytes.len() / 61) {
            let Ok(build) = import::load(&bytes[..length]) else {
                assert!(known == 0 && length < bytes.len() / 4, "file {index} at {length}");
                continue;
            };
            let flagged = build.warnings.iter().any(|warning| warning.kind == "incomplete");
            assert!(!build.meta.complete && flagged, "file {index} at {length}");
            assert!(size(&build) >= known, "file {index} at {length}");
            known = size(&build);
        }
        assert!(known * 10 > size(&load(&bytes)) * 8, "file {index}");
    }
}

#[test]
fn a_cut_zstd_file_gives_its_whole_blocks() {
    let event = |index| format!("{{\"ph\":\"X\",\"name\":\"job\",\"ts\":{index},\"dur\":1}},\n");
    let trace = format!("[{}", (0..8000).map(event).collect::<String>());
    let packed = ruzstd::encoding::compress_to_vec(
        trace.as_bytes(),
        ruzstd::encoding::CompressionLevel::Fastest,
    );
    assert_eq!(load(&packed).processes.count(), 8000);
    let cut = load(&packed[..packed.len() - 10]);
    assert!(!cut.meta.complete && cut.processes.count() > 5000);
}

#[test]
fn corrupted_files_are_refused_or_analysed() {
    let mut inputs: Vec<_> = samples().into_iter().map(|(_, bytes)| bytes).collect();
    inputs.push(unpacked_original());
    let (mut random, mut opened) = (Rng::with_seed(1), 0);
    for bytes in inputs.iter().cycle().take(inputs.len() * 15) {
        let mut bytes = bytes.clone();
        for _ in 0..random.usize(1..4) {
            let (at, from) = (random.usize(..bytes.len()), random.usize(..bytes.len()));
            match random.usize(..3) {
                0 => bytes[at] = random.u8(..),
                1 => bytes.insert(at, random.u8(b'0'..=b'9')),
                _ => _ = bytes.splice(at..at, bytes[from..bytes.len().min(from + 40)].to_vec()),
            }
        }
        opened += import::load(&bytes).map(analyse).map_or(0, |()| 1);
    }
    assert!(opened > inputs.len() * 3, "only {opened} reached the analysis");
}

#[test]
fn an_incomplete_build_stays_so_when_it_is_converted() {
    let bytes = fs::read(sample("go.json").path).unwrap();
    for format in [Format::Perfetto, Format::Chrome] {
        assert!(!load(exported(load(&bytes[..bytes.len() / 2]), format)).meta.complete);
    }
}

#[test]
fn a_file_that_is_no_trace_gets_one_message_with_its_name_and_the_cause() {
    let scratch = Scratch::new();
    let cases: [(&[u8], &str); 7] = [
        (b"", "empty"),
        (b"<!doctype html>", "not a recording"),
        (br#"{"name": "app", "version": "1.0.0"}"#, "not a recording"),
        (&[b'['; 100_000], "not a recording"),
        (b"PK\x03\x04", "zip archive"),
        (b"(6:config4:init19:", "dune trace cat"),
        (&gzip(b"[{}]")[..12], "cut short"),
    ];
    for (content, cause) in cases {
        let output = scratch.write("odd", content).buildprof(&["report", "odd"]).output().unwrap();
        let said = text(&output.stderr);
        assert_eq!((output.status.code(), said.lines().count()), (Some(1), 1), "{said}");
        assert!(said.contains("odd: ") && said.contains(cause), "{said}");
    }
}
