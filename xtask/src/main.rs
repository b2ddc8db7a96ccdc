//! `cargo xtask`: set-up, test, bundle and release commands.

#[allow(dead_code)]
mod shell;
mod synth;
#[allow(dead_code)]
mod toolchain;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Write a synthetic recording of a large build
    Synth(synth::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Synth(args) => synth::run(&args),
    }
}
