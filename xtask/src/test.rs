//! `cargo xtask test`, `lint` and `conformance`: every check that a change must pass.

use crate::setup::{self, Need, Tools};
use crate::{arm, dist, make_suite, shell, toolchain, ui};
use anyhow::Result;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;
use tempfile::TempDir;

/// Crates that are built apart from the workspace.
const OTHER_MANIFESTS: [&str; 1] = ["fuzz/Cargo.toml"];
const OTHER_ARCHITECTURE: &str = "recorder/src/record/arch/aarch64.rs";
const ACTION_SCRIPTS: [&str; 2] = ["action/record.sh", "action/merge.sh"];
const DENY_WARNINGS: [&str; 3] = ["--", "-D", "warnings"];

const PYSPARK: &str = "pyspark==4.1.4";
const CONFORMANCE_PACKAGES: &[Need] = &[
    ("bazel-bootstrap", Some("bazel")),
    ("bazel-platforms", None),
    ("bazel-rules-java", None),
    ("bazel-skylib", None),
    ("gradle", Some("gradle")),
    ("junit5", None),
    ("libmaven-compiler-plugin-java", None),
    ("libmaven-jar-plugin-java", None),
    ("libmaven-resources-plugin-java", None),
    ("maven", Some("mvn")),
    ("ocaml-dune", Some("dune")),
    ("ocaml-nox", Some("ocamlopt")),
];

#[derive(clap::Args)]
pub struct Args {
    /// Instead, make every kind of release and test it by installing it
    #[arg(long)]
    release_checks: bool,
}

#[derive(clap::Subcommand)]
pub enum ConformancePart {
    /// Real builds with Zig, dune, Bazel, Gradle, Maven and sccache, and the tables in Spark
    BuildSystems,
    /// GNU make's own tests, plain and recorded
    MakeSuite,
    /// The recorder's end-to-end tests on an emulated arm64 machine
    Arm {
        /// Run only the tests whose names contain this
        test_filter: Option<String>,
    },
}

pub fn run(args: &Args) -> Result<()> {
    let tools = setup::run()?;
    if args.release_checks {
        return release_checks();
    }
    lint(&tools)?;
    let binary = Binary::build()?;
    let mut cargo = shell::cargo();
    cargo.args(["test", "--locked", "--workspace", "--no-fail-fast"]);
    for mut tests in [cargo, tools.npm(&["test"])?] {
        tools.export(&mut tests, &binary.path())?;
        shell::run(&mut tests)?;
    }
    eprintln!("All checks passed.");
    Ok(())
}

pub fn lint(tools: &Tools) -> Result<()> {
    for manifest in ["Cargo.toml"].into_iter().chain(OTHER_MANIFESTS) {
        let manifest = ["--manifest-path", manifest];
        shell::run(shell::cargo().args(["fmt", "--all", "--check"]).args(manifest))?;
        let mut clippy = shell::cargo();
        clippy.args(["clippy", "--locked", "--workspace", "--all-targets"]).args(manifest);
        shell::run(clippy.env("CARGO_TARGET_DIR", shell::target_folder()).args(DENY_WARNINGS))?;
    }
    lint_preloaded_library()?;
    let mut wasm = toolchain::wasm_cargo()?;
    wasm.args(["clippy", "--locked", "-p", "buildprof-analyzer"]);
    shell::run(wasm.args(["--target", toolchain::WASM_TARGET]).args(DENY_WARNINGS))?;
    shell::run(&mut tools.npm(&["run", "--silent", "lint"])?)?;
    shell::run(
        shell::command("shellcheck").args(["--external-sources", ".ci/run"]).args(ACTION_SCRIPTS),
    )?;
    shell::run(shell::command("shellcheck").args(arm::SCRIPTS))?;
    if let Some(actionlint) = &tools.actionlint {
        let workflows = fs::read_dir(shell::repository().join(".github/workflows"))?;
        shell::run(shell::command(actionlint).args(workflows.flatten().map(|it| it.path())))?;
    }
    ui::check()
}

/// The recorder's build script compiles it without Cargo, so Cargo's commands pass over it.
fn lint_preloaded_library() -> Result<()> {
    let source = ["--edition=2024", "recorder/preload/lib.rs"];
    shell::run(shell::command("rustfmt").arg("--check").args(source).arg(OTHER_ARCHITECTURE))?;
    let mut clippy = shell::command("clippy-driver");
    clippy.args(source).args(["--crate-type=cdylib", "-Cpanic=abort", "--emit=metadata"]);
    clippy.args(["-Dwarnings", "-Dclippy::undocumented_unsafe_blocks", "--out-dir"]);
    shell::run(clippy.arg(shell::target_folder().join("preload-lint")))
}

pub fn conformance(part: Option<ConformancePart>) -> Result<()> {
    match part {
        Some(ConformancePart::BuildSystems) => build_systems(),
        Some(ConformancePart::MakeSuite) => make_suite::run(&Binary::build()?.path()),
        Some(ConformancePart::Arm { test_filter }) => arm::run(test_filter.as_deref()),
        None => {
            build_systems()?;
            make_suite::run(&Binary::build()?.path())?;
            arm::run(None)
        }
    }
}

/// Real builds with the tools that are too large to install for every test run.
fn build_systems() -> Result<()> {
    setup::install_packages(CONFORMANCE_PACKAGES)?;
    let zig = toolchain::conda_environment("zig", &["zig=0.15"])?;
    let sccache = toolchain::conda_environment("sccache", &["sccache=0.11"])?;
    // Later releases of Bazel cannot build anything without a network.
    let bazel = toolchain::conda_environment("bazel", &["bazel=7"])?;
    let gradle = toolchain::conda_environment("gradle", &["gradle=9"])?;
    let spark = setup::python_package(PYSPARK, &[])?;
    let binary = Binary::build()?;
    let mut tests = ignored_tests("conformance::");
    tests.env("BUILDPROF_TEST_BAZEL", bazel).env("BUILDPROF_TEST_GRADLE", gradle);
    tests.env("BUILDPROF_TEST_PYSPARK", spark);
    tests.env("BUILDPROF_TEST_SCCACHE", sccache.join("sccache"));
    shell::run(tests.env("BUILDPROF", binary.path()).env("BUILDPROF_TEST_ZIG", zig.join("zig")))
}

fn release_checks() -> Result<()> {
    let mut check = toolchain::cargo_for("aarch64-apple-darwin")?;
    check.args(["clippy", "--locked", "-p", "buildprof-recorder"]);
    shell::run(check.args(["--target", "aarch64-apple-darwin"]).args(DENY_WARNINGS))?;
    setup::install_packages(&[("man-db", Some("man"))])?;
    let folder = dist::run(&dist::Args::default())?;
    shell::run(ignored_tests("release::").env("BUILDPROF_DIST", folder))
}

fn ignored_tests(filter: &str) -> Command {
    let mut cargo = shell::cargo();
    cargo.args(["test", "--locked", "-p", "buildprof-tests", "--test", "e2e", "--"]);
    cargo.args(["--ignored", "--test-threads=1", filter]);
    cargo
}

/// A debug build that any user can run, as some tests leave root and the checkout may be private.
struct Binary(TempDir);

impl Binary {
    fn build() -> Result<Self> {
        shell::run(shell::cargo().args(["build", "--locked", "--workspace"]))?;
        let binary = Self(tempfile::tempdir()?);
        fs::set_permissions(binary.0.path(), Permissions::from_mode(0o755))?;
        fs::copy(shell::target_folder().join("debug/buildprof"), binary.path())?;
        Ok(binary)
    }

    fn path(&self) -> PathBuf {
        self.0.path().join("buildprof")
    }
}
