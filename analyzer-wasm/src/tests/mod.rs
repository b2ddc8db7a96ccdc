//! Tests of the analysis on builds that are written down, or made up from a seed.

mod busy_builds;
mod declared;
mod diff;
mod findings;
mod graph;
mod labels;
mod layers;
mod notation;
mod numbers;
mod one_file;
mod pipelines;
mod properties;
mod rebuilds;
mod verdict;
mod warnings;
