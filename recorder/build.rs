//! Builds the fast path's preloaded library, which the binary embeds.

use std::{env, error::Error, fs, path::PathBuf, process::Command};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=preload");
    let library = PathBuf::from(env::var("OUT_DIR")?).join("preload.so");
    let target = env::var("TARGET")?;
    if !["x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu"].contains(&target.as_str()) {
        return Ok(fs::write(library, [])?);
    }

    let mut rustc = Command::new(env::var("RUSTC")?);
    rustc.args(["preload/lib.rs", "--edition=2024", "--crate-type=cdylib", "--target", &target]);
    rustc.args(["--crate-name=buildprof_preload", "-o"]).arg(&library);
    rustc.args(["-Copt-level=2", "-Clto", "-Cpanic=abort", "-Cstrip=symbols"]);
    // A cancelled thread unwinds through our `open`.
    rustc.arg("-Cforce-unwind-tables=yes");
    // `initfirst`: no other constructor may see the variables that load us.
    // `defs`: a missing symbol must fail here, not in every program of a build.
    // `norelro`: saves each program a mapping and a page. What we call through is writable anyway.
    rustc.arg("-Clink-args=-nostartfiles -Wl,-z,initfirst,-z,defs,-z,norelro");
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    if !rustc.status()?.success() {
        return Err("cannot build the preloaded library".into());
    }
    Ok(())
}
