//! End-to-end tests, in one binary so that they link once. Each module is one area.

mod action;
mod analysis;
mod command_line;
mod conformance;
mod imports;
mod phases;
mod recorder;
mod redact;
mod release;
mod serving;
mod trace_processor;
