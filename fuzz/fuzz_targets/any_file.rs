//! Any bytes as a file. Start it from `tests/fixtures/imports`.

#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| buildprof_fuzz::exercise(file));
