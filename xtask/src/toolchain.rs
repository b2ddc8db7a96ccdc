//! Finds or installs Rust toolchains for other targets, and programs from conda-forge.

use crate::shell;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::process::Command;

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";
const CONDA_RUST_VERSION: &str = "1.96.0";

/// A cargo that can build for [`WASM_TARGET`]. It builds in [`wasm_target_folder`].
pub fn wasm_cargo() -> Result<Command> {
    cargo_for(WASM_TARGET)
}

/// A cargo that has the target: the installed one, else with rustup's help, else conda-forge's.
pub fn cargo_for(target: &str) -> Result<Command> {
    const ENVIRONMENT: &str = "wasm-toolchain";
    let packages = ["rust".to_owned(), format!("rust-std-{target}")];
    let packages = packages.map(|name| format!("{name}={CONDA_RUST_VERSION}"));
    let cached = is_installed(&shell::cache_folder().join(ENVIRONMENT), &packages[1]);
    let mut cargo = if has_target(target) || (!cached && add_target(target)) {
        shell::cargo()
    } else {
        let bin = conda_environment(ENVIRONMENT, &[&packages[0], &packages[1]])?;
        let mut cargo = shell::command(bin.join("cargo"));
        shell::prepend_path(&mut cargo, &bin)?;
        cargo.env("RUSTC", bin.join("rustc")).env_remove("CARGO");
        cargo
    };
    cargo.env("CARGO_TARGET_DIR", wasm_target_folder());
    Ok(cargo)
}

/// Apart from the other builds, since two compilers in one folder rebuild each other's work.
pub fn wasm_target_folder() -> PathBuf {
    shell::target_folder().join("wasm")
}

fn has_target(target: &str) -> bool {
    let mut rustc = shell::command("rustc");
    rustc.args(["--print", "target-libdir", "--target", target]);
    shell::read(&mut rustc).is_ok_and(|folder| Path::new(&folder).is_dir())
}

fn add_target(target: &str) -> bool {
    let mut rustup = shell::command("rustup");
    shell::read(rustup.args(["target", "add", target])).is_ok() && has_target(target)
}

/// The `bin` folder of a conda-forge environment in the cache, which is created on first use.
pub fn conda_environment(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let prefix = shell::cache_folder().join(name);
    if !packages.iter().all(|package| is_installed(&prefix, package)) {
        let installer = ["micromamba", "mamba", "conda"].into_iter().find_map(shell::find_program);
        let installer = installer.with_context(|| {
            format!("install micromamba or conda, to get {} from conda-forge", packages.join(", "))
        })?;
        let verb = if prefix.join("conda-meta").exists() { "install" } else { "create" };
        let mut install = shell::command(installer);
        install.args([verb, "--yes", "--quiet", "--override-channels", "-c", "conda-forge", "-p"]);
        shell::run(install.arg(&prefix).args(packages))?;
    }
    Ok(prefix.join("bin"))
}

/// Conda keeps a `NAME-VERSION-BUILD.json` for each package that it has installed.
fn is_installed(prefix: &Path, package: &str) -> bool {
    let (name, version) = package.split_once('=').unwrap_or((package, ""));
    prefix.join("conda-meta").read_dir().into_iter().flatten().flatten().any(|entry| {
        let file = entry.file_name();
        let parts: Vec<_> = file.to_str().unwrap_or_default().rsplitn(3, '-').collect();
        matches!(parts[..], [_, found, package] if package == name && found.starts_with(version))
    })
}
