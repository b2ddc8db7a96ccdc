//! `buildprof demo`: records a real Cargo build of a small project, which needs only Rust.

use super::record;
use anyhow::{Context, Result};
use std::ffi::OsString;
use std::path::{self, Path};
use std::process::{Command, ExitCode};
use std::{env, fs, io};

/// Manifests are made here, since a packaged crate cannot hold any but its own.
struct Crate {
    name: &'static str,
    dependencies: &'static [&'static str],
    /// More lines for the manifest.
    settings: &'static str,
    files: &'static [(&'static str, &'static str)],
}

macro_rules! source {
    ($name:literal) => {
        include_str!(concat!("../../assets/demo/", $name))
    };
}

macro_rules! tables {
    ($name:literal, $tables:literal $(, $dependency:literal)*) => {
        Crate {
            name: $name,
            dependencies: &["schema", "table" $(, $dependency)*],
            settings: "",
            files: &[("src/lib.rs", concat!("schema::tables!(", $tables, ");"))],
        }
    };
}

const KEYS: &str =
    r#"pub const PRIMES: &[u32] = &include!(concat!(env!("OUT_DIR"), "/primes.rs"));"#;

const CRATES: &[Crate] = &[
    Crate {
        name: "table",
        dependencies: &[],
        settings: "",
        files: &[("src/lib.rs", source!("table.rs"))],
    },
    Crate {
        name: "schema",
        dependencies: &[],
        settings: "[lib]\nproc-macro = true\n",
        files: &[("src/lib.rs", source!("schema.rs"))],
    },
    Crate {
        name: "keys",
        dependencies: &[],
        settings: "",
        files: &[("build.rs", source!("keys_build.rs")), ("src/lib.rs", KEYS)],
    },
    tables!("users", "User"),
    tables!("stock", "Item Shelf"),
    tables!("orders", "Order Refund Invoice", "users"),
    tables!("reports", "Daily Monthly", "keys", "orders", "stock"),
    Crate {
        name: "shop",
        dependencies: &["keys", "orders", "reports", "stock", "users"],
        settings: "",
        files: &[("src/main.rs", source!("shop.rs"))],
    },
];

const WORKSPACE: &str = r#"
[workspace]
members = ["crates/*"]
default-members = ["crates/shop"]
resolver = "2"

[profile.release]
lto = "fat"
codegen-units = 1
"#;

pub fn run(mut options: record::Options) -> Result<ExitCode> {
    Command::new("cargo")
        .arg("--version")
        .output()
        .context("the demo builds a Rust project, so it needs cargo on the PATH")?;
    let project = tempfile::Builder::new().prefix("buildprof-demo-").tempdir();
    let project = project.and_then(|folder| write_project(folder.path()).map(|()| folder));
    let project = project
        .with_context(|| format!("cannot write the demo to {}", env::temp_dir().display()))?;
    options.output = path::absolute(&options.output)?;
    // Its folder is gone before anyone could ask about it.
    options.no_history = true;
    env::set_current_dir(project.path())?;
    // The folder is named so that one which the user shares between projects stays untouched.
    let command = ["cargo", "build", "--release", "--offline", "--target-dir=target"];
    record::record(&options, command.map(OsString::from).to_vec())
}

fn write_project(root: &Path) -> io::Result<()> {
    fs::write(root.join("Cargo.toml"), WORKSPACE)?;
    for Crate { name, dependencies, settings, files } in CRATES {
        let folder = root.join("crates").join(name);
        fs::create_dir_all(folder.join("src"))?;
        let mut manifest = format!(
            "[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\
             {settings}[dependencies]\n"
        );
        manifest.extend(dependencies.iter().map(|name| format!("{name}.path = \"../{name}\"\n")));
        fs::write(folder.join("Cargo.toml"), manifest)?;
        files.iter().try_for_each(|(path, text)| fs::write(folder.join(path), text))?;
    }
    Ok(())
}
