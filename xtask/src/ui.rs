//! Builds the page, and the archive of it that the binary embeds.

use crate::{bare_panics, manual, setup, shell, toolchain, unused_tables};
use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use std::fs;
use std::path::{Path, PathBuf};

const BUNDLE: &str = "recorder/assets/ui.tar.zst";
const STAMP: &str = "recorder/assets/ui.stamp";
const GENERATED: &str = "web/src/generated";
const EXAMPLES: &str = "recorder/assets/examples";

/// What the bundle is made from.
const SOURCES: &[&str] = &[
    "analyzer-wasm/Cargo.toml",
    "analyzer-wasm/src",
    "proto/Cargo.toml",
    "proto/build.rs",
    "proto/schema",
    "proto/src",
    EXAMPLES,
    "web/index.html",
    "web/package-lock.json",
    "web/src",
    "web/vite.config.ts",
    "xtask/src/bare_panics.rs",
    "xtask/src/manual.css",
    "xtask/src/manual.rs",
    "xtask/src/ui.rs",
    "xtask/src/unused_tables.rs",
];

/// A browser optimises each hot function whole, and is quick only with small and simple ones.
const LLVM_OPTIONS: &[&str] = &[
    // LLVM gives a fixed bonus for inlining what is called once. These scale all else up, which dwarfs it.
    "-inline-instr-cost=500",
    "-inline-call-penalty=2500",
    "-inline-threshold=4500",
    "-inlinehint-threshold=30000",
    // Fewer branches that test the same thing twice, and fewer variables in each loop.
    "-jump-threading-threshold=20",
    "-disable-lsr",
];

const WASM_OPT_OPTIONS: &[&str] = &[
    "-Os",
    "--one-caller-inline-max-function-size=40",
    // The first addresses are the far end of the stack.
    "--low-memory-unused",
];

#[derive(clap::Args)]
pub struct Args {
    /// Build nothing, and fail if the bundle is older than its sources
    #[arg(long)]
    check: bool,
    /// Stop at web/dist, with an analyzer that is quicker to compile
    #[arg(long, conflicts_with = "check")]
    draft: bool,
}

pub fn run(args: &Args) -> Result<()> {
    if args.check {
        return check();
    }
    if setup::npm_packages_are_stale() {
        npm(&["ci", "--no-audit", "--no-fund"])?;
    }
    write_types()?;
    build_analyzer(args.draft)?;
    build_page()?;
    if args.draft { Ok(()) } else { write_bundle() }
}

pub fn check() -> Result<()> {
    let written = fs::read_to_string(path(STAMP)).unwrap_or_default();
    ensure!(written == stamp()?, "{BUNDLE} does not match its sources: run `cargo xtask ui`");
    Ok(())
}

fn write_types() -> Result<()> {
    let mut cargo = shell::cargo();
    cargo.args(["run", "--quiet", "--package", "buildprof-analyzer"]);
    let types = shell::read(cargo.args(["--example", "typescript", "--features", "typescript"]))?;
    fs::create_dir_all(path(GENERATED))?;
    Ok(fs::write(path(GENERATED).join("protocol.ts"), types + "\n")?)
}

fn build_analyzer(draft: bool) -> Result<()> {
    let mut cargo = toolchain::wasm_cargo()?;
    cargo.args(["rustc", "--package", "buildprof-analyzer", "--lib", "--crate-type", "cdylib"]);
    cargo.args(["--target", toolchain::WASM_TARGET, "--profile", "wasm"]);
    let mut flags = path_remappings()?;
    flags.push("-Ctarget-feature=+simd128".to_owned());
    flags.extend(LLVM_OPTIONS.iter().map(|option| format!("-Cllvm-args={option}")));
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
    let folder = toolchain::wasm_target_folder().join(toolchain::WASM_TARGET).join("wasm");
    let map = folder.join("analyzer.map");
    if draft {
        cargo.args(["--config", "profile.wasm.lto=\"off\""]);
        cargo.args(["--config", "profile.wasm.package.buildprof-analyzer.opt-level=1"]);
        cargo.args(["--config", "profile.wasm.package.buildprof-analyzer.codegen-units=64"]);
        cargo.args(["--config", "profile.wasm.incremental=true"]);
    } else {
        cargo.arg("--").arg(format!("-Clink-arg=-Map={}", map.display()));
    }
    shell::run(&mut cargo)?;
    let mut bound = wasm_bindgen_cli_support::Bindgen::new()
        .input_path(folder.join("buildprof_analyzer.wasm"))
        .out_name("analyzer")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_name_section(!draft)
        .remove_producers_section(true)
        .generate_output()?;
    if draft {
        return bound.emit(path(GENERATED));
    }
    unused_tables::blank(bound.wasm_mut(), &fs::read_to_string(map)?)?;
    bare_panics::trap_at_once(bound.wasm_mut());
    bound.emit(path(GENERATED))?;
    let mut wasm_opt = shell::command(path("web/node_modules/.bin/wasm-opt"));
    let analyzer = path(GENERATED).join("analyzer_bg.wasm");
    shell::run(wasm_opt.args(WASM_OPT_OPTIONS).arg(&analyzer).arg("-o").arg(&analyzer))
}

/// Panic messages name source files, and those names must not depend on who built the page.
fn path_remappings() -> Result<Vec<String>> {
    let home = std::env::home_dir().context("no home folder")?;
    let cargo_home = std::env::var_os("CARGO_HOME").map_or(home.join(".cargo"), PathBuf::from);
    // Of those that match, the last one counts.
    let mut prefixes = vec![(home, "home"), (shell::cache_folder(), "toolchain")];
    prefixes.push((shell::repository().to_owned(), "buildprof"));
    prefixes.push((shell::target_folder(), "target"));
    let registries = cargo_home.join("registry/src").read_dir().into_iter().flatten().flatten();
    prefixes.extend(registries.map(|registry| (registry.path(), "crates")));
    let flag = |(from, to): (PathBuf, _)| format!("--remap-path-prefix={}={to}", from.display());
    Ok(prefixes.into_iter().map(flag).collect())
}

fn npm(args: &[&str]) -> Result<()> {
    shell::run(shell::command("npm").args(args).current_dir(path("web")))
}

fn build_page() -> Result<()> {
    npm(&["run", "--silent", "build"])?;
    fs::write(path("web/dist/manual.html"), manual::html()?)?;
    shell::copy(&path(EXAMPLES), &path("web/dist/examples"))
}

/// The same files always give the same archive: it holds no dates and no owners.
fn write_bundle() -> Result<()> {
    let folder = path("web/dist");
    let mut archive = tar::Builder::new(Vec::new());
    for file in files_under(&folder)? {
        let content = fs::read(&file)?;
        let mut header = tar::Header::new_ustar();
        header.set_size(content.len() as u64);
        header.set_mode(0o644);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(0);
        archive.append_data(&mut header, file.strip_prefix(&folder)?, &content[..])?;
    }
    let bundle = zstd::bulk::compress(&archive.into_inner()?, 19)?;
    let size = bundle.len();
    fs::create_dir_all(path("recorder/assets"))?;
    fs::write(path(BUNDLE), bundle)?;
    fs::write(path(STAMP), stamp()?)?;
    eprintln!("wrote {BUNDLE} ({size} bytes)");
    Ok(())
}

/// Covers the bundle too, so that a merge cannot pair one bundle with another's stamp.
fn stamp() -> Result<String> {
    let mut digest = Sha256::new_with_prefix(manual::html()?);
    for source in SOURCES.iter().chain([&BUNDLE]) {
        for file in files_under(&path(source))? {
            if file.starts_with(path(GENERATED)) && !file.ends_with("protocol.ts") {
                continue;
            }
            let name = file.strip_prefix(shell::repository())?.display();
            let content = fs::read(&file).with_context(|| format!("cannot read {name}"))?;
            digest.update(format!("{name}\0{}\0", content.len()));
            digest.update(content);
        }
    }
    Ok(format!("{:x}\n", digest.finalize()))
}

/// In order of name.
fn files_under(root: &Path) -> Result<Vec<PathBuf>> {
    if !root.is_dir() {
        return Ok(vec![root.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in root.read_dir()? {
        files.extend(files_under(&entry?.path())?);
    }
    files.sort();
    Ok(files)
}

fn path(relative: &str) -> PathBuf {
    shell::repository().join(relative)
}
