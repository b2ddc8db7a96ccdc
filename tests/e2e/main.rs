//! End-to-end tests, in one binary so that they link once. Each module is one area.

mod action;
mod analysis;
mod command_line;
mod conformance;
mod history;
mod imports;
mod phases;
mod pipelines;
mod recorder;
mod redact;
mod release;
mod serving;
mod tables;
mod trace_processor;
