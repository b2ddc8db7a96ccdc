//! `cargo xtask dist`: the files of a release.

use crate::{setup, shell};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "share/bash-completion/completions/buildprof"),
    ("fish", "share/fish/vendor_completions.d/buildprof.fish"),
    ("zsh", "share/zsh/site-functions/_buildprof"),
];

#[derive(clap::Args, Default)]
pub struct Args {
    /// Make only the page's tarball, which needs no compiling
    #[arg(long)]
    ui_only: bool,
    /// The folder to write to [default: target/dist, emptied first]
    #[arg(short, long)]
    output: Option<PathBuf>,
}

/// Returns the folder that holds the release.
pub fn run(args: &Args) -> Result<PathBuf> {
    setup::install_packages(&[("zstd", Some("zstd"))])?;
    let usual = shell::target_folder().join("dist");
    let out = std::path::absolute(args.output.as_ref().unwrap_or(&usual))?;
    if args.output.is_some() {
        fs::create_dir_all(&out)?
    } else {
        shell::recreate(&out)?
    }
    let staging = tempfile::tempdir()?;
    page_tarball(&staging.path().join("page"), &out)?;
    if !args.ui_only {
        setup::install_packages(&[("dpkg-dev", Some("dpkg-shlibdeps"))])?;
        let name = format!("buildprof-v{VERSION}-{}-{}", env::consts::ARCH, env::consts::OS);
        let prefix = staging.path().join(&name);
        install(&shell::release_binary()?, &prefix)?;
        shell::run(tar(&out.join(format!("{name}.tar.gz")), staging.path()).arg(&name))?;
        let share = prefix.join("share");
        shell::copy(&share.join("man/man1"), &out.join("man"))?;
        for (shell, file) in COMPLETIONS {
            shell::copy(&prefix.join(file), &out.join(format!("completions/buildprof.{shell}")))?;
        }
        debian_package(&prefix, staging.path(), &out)?;
    }
    eprintln!("The release is in {}", out.display());
    Ok(out)
}

/// Compresses as the archive's name says, with no trace of the user who made it.
fn tar(archive: &Path, folder: &Path) -> Command {
    let mut tar = shell::command("tar");
    tar.args(["--sort=name", "--owner=0", "--group=0", "--numeric-owner", "--mode=go=rX", "-caf"]);
    tar.arg(archive).arg("-C").arg(folder);
    tar
}

fn page_tarball(folder: &Path, out: &Path) -> Result<()> {
    let assets = shell::repository().join("recorder/assets");
    fs::create_dir_all(folder)?;
    shell::run(
        shell::command("tar").arg("-xf").arg(assets.join("ui.tar.zst")).arg("-C").arg(folder),
    )?;
    let mut names: Vec<_> = fs::read_dir(folder)?.flatten().map(|it| it.file_name()).collect();
    names.sort();
    shell::run(tar(&out.join(format!("buildprof-ui-v{VERSION}.tar.zst")), folder).args(names))
}

/// Lays the files out as under /usr/local.
fn install(binary: &Path, prefix: &Path) -> Result<()> {
    shell::copy(binary, &prefix.join("bin/buildprof"))?;
    let manual = prefix.join("share/man/man1");
    fs::create_dir_all(&manual)?;
    shell::run(shell::command(binary).arg("manual").arg(manual))?;
    for (shell, file) in COMPLETIONS {
        let script = shell::read(shell::command(binary).args(["completions", shell]))?;
        shell::write(&prefix.join(file), script + "\n")?;
    }
    for name in ["LICENSE", "README.md", "docs"] {
        shell::copy(
            &shell::repository().join(name),
            &prefix.join("share/doc/buildprof").join(name),
        )?;
    }
    Ok(())
}

fn debian_package(prefix: &Path, staging: &Path, out: &Path) -> Result<()> {
    let root = staging.join("root");
    shell::copy(prefix, &root.join("usr"))?;
    let share = root.join("usr/share");
    fs::rename(share.join("zsh/site-functions"), share.join("zsh/vendor-completions"))?;
    fs::rename(share.join("doc/buildprof/LICENSE"), share.join("doc/buildprof/copyright"))?;
    shell::run(shell::command("gzip").args(["-9", "-n", "-r"]).arg(share.join("man")))?;

    // dpkg-shlibdeps insists on running in a source package.
    shell::write(&staging.join("debian/control"), "")?;
    let mut shlibdeps = shell::command("dpkg-shlibdeps");
    shlibdeps.current_dir(staging).arg("-O").arg(root.join("usr/bin/buildprof"));
    let libraries = shell::read(&mut shlibdeps)?;
    let depends = libraries.strip_prefix("shlibs:Depends=").context("no library was found")?;
    let architecture = shell::read(shell::command("dpkg").arg("--print-architecture"))?;
    let control = format!(
        "Package: buildprof\n\
         Version: {VERSION}\n\
         Architecture: {architecture}\n\
         Maintainer: the buildprof contributors\n\
         Section: devel\n\
         Priority: optional\n\
         Depends: {depends}\n\
         Suggests: xdg-utils\n\
         Description: build profiler\n \
         Records every process and file access of a build, and explains what held it\n \
         up, in the terminal and in a browser.\n"
    );
    shell::write(&root.join("DEBIAN/control"), control)?;
    shell::run(shell::command("chmod").args(["-R", "go=rX"]).arg(&root))?;
    shell::run(
        shell::command("dpkg-deb").args(["--root-owner-group", "--build"]).arg(root).arg(out),
    )
}
