//! `cargo xtask`: set-up, test, bundle and release commands.

fn main() {}
