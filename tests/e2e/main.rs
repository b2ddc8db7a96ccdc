//! End-to-end tests, in one binary so that they link once. Each module is one area.

mod action;
mod analysis;
mod command_line;
mod recorder;
mod release;
mod serving;
mod imports;
mod phases;
mod redact;
mod trace_processor;
