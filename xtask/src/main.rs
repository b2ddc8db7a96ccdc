//! `cargo xtask`: set-up, test, bundle and release commands.

mod arm;
mod bare_panics;
mod bench;
mod dist;
mod example;
mod make_suite;
mod manual;
mod setup;
mod shell;
mod sources;
mod synth;
mod test;
mod toolchain;
mod ui;
mod unused_tables;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Install what is missing, then lint and run every test
    Test(test::Args),
    /// Only install what the tests need
    Setup,
    /// Only lint
    Lint,
    /// Test with Zig, dune, Bazel, Gradle and Maven, with make's own suite, and on an emulated arm64 machine
    Conformance {
        /// Only this part
        #[command(subcommand)]
        part: Option<test::ConformancePart>,
    },
    /// Run benchmarks and print their tables
    Bench(bench::Args),
    /// Make the files of a release
    Dist(dist::Args),
    /// Record the built-in example again
    Example,
    /// Write a synthetic recording of a large build
    Synth(synth::Args),
    /// Build the page into recorder/assets/ui.tar.zst
    Ui(ui::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Test(args) => test::run(&args),
        Task::Setup => setup::run().map(drop),
        Task::Lint => test::lint(&setup::run()?),
        Task::Conformance { part } => test::conformance(part),
        Task::Bench(args) => bench::run(&args),
        Task::Dist(args) => dist::run(&args).map(drop),
        Task::Example => example::run(),
        Task::Synth(args) => synth::run(&args),
        Task::Ui(args) => ui::run(&args),
    }
}
