//! End-to-end tests, in one binary so that they link once. Each module is one area.

mod recorder;
