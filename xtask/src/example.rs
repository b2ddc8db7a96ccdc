//! `cargo xtask example`: records the example that ships in the binary. Use a quiet machine.

use crate::{shell, sources};
use anyhow::{Result, ensure};
use std::{env, path::Path};

const EXAMPLE: &str = "recorder/assets/examples/ripgrep.buildprof";

pub fn run() -> Result<()> {
    let buildprof = shell::release_binary()?;
    let work = tempfile::Builder::new().prefix("example").rand_bytes(0).tempdir_in("/tmp")?;
    let (project, raw) = (work.path().join("ripgrep"), work.path().join("raw.buildprof"));
    shell::copy(&sources::ripgrep()?, &project)?;

    // A copy of the toolchain and a bare environment keep this machine's folders out.
    let sysroot = shell::read(shell::command("rustc").args(["--print", "sysroot"]))?;
    let toolchain = work.path().join("rust");
    for part in ["bin", "lib"] {
        shell::copy(&Path::new(&sysroot).join(part), &toolchain.join(part))?;
    }
    shell::run(&mut shell::command("sync"))?;
    let mut record = shell::command(&buildprof);
    record.current_dir(&project).env_clear().env("HOME", work.path().join("home"));
    record.env("PATH", format!("{}/bin:/usr/bin:/bin", toolchain.display()));
    record.arg("--no-open").arg("-o").arg(&raw).args(["--", "cargo", "build", "--release"]);
    shell::run(&mut record)?;

    let redacted = work.path().join("redacted.buildprof");
    shell::run(shell::command(&buildprof).arg("redact").arg(&raw).arg("-o").arg(&redacted))?;
    let mut export = shell::command(&buildprof);
    let rows = shell::read(export.arg("export").arg(&redacted).args(["--format", "jsonl"]))?;
    for folder in env::home_dir().into_iter().chain([shell::repository().to_owned()]) {
        let folder = format!("{}/", folder.display());
        ensure!(!rows.contains(&folder), "the recording names {folder}");
    }
    shell::copy(&redacted, &shell::repository().join(EXAMPLE))
}
