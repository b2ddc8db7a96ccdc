//! Each way to install gives the whole product. `cargo xtask test --release-checks` runs these.

use buildprof_tests::serving::{open, page_text};
use buildprof_tests::{Scratch, repository, succeed, text};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const VERSION: &str = env!("CARGO_PKG_VERSION");

fn assert_records_and_serves(scratch: &Scratch, binary: &Path) {
    succeed(scratch.command(binary).arg("demo"));
    let (_server, url) =
        open(scratch.command(binary).args(["open", "output.buildprof", "--no-open"]));
    assert!(page_text(&url).contains("rustc shop"));
}

fn released(suffix: &str) -> PathBuf {
    let files = fs::read_dir(env::var_os("BUILDPROF_DIST").unwrap()).unwrap();
    files
        .map(|file| file.unwrap().path())
        .find(|file| file.to_string_lossy().ends_with(suffix))
        .unwrap()
}

fn assert_installed_under(scratch: &Scratch, prefix: &Path) {
    assert_records_and_serves(scratch, &prefix.join("bin/buildprof"));
    for (page, flag) in [("buildprof", "--no-file-events"), ("buildprof-open", "--example")] {
        let mut man = scratch.command("man");
        man.env("LC_ALL", "C").arg("-M").arg(prefix.join("share/man")).arg(page);
        assert!(text(&succeed(&mut man).stdout).contains(flag), "{page}");
    }
    let mut bash = scratch.command("bash");
    bash.args(["-c", ". \"$0\" && complete -p buildprof"]);
    succeed(bash.arg(prefix.join("share/bash-completion/completions/buildprof")));
}

/// Installs with a `PATH` on which Node and npm only fail.
fn cargo_install(scratch: &Scratch) -> Command {
    fs::create_dir(scratch.path("absent")).unwrap();
    for tool in ["node", "npm", "protoc"] {
        std::os::unix::fs::symlink("/bin/false", scratch.path("absent").join(tool)).unwrap();
    }
    let path = format!("{}:{}", scratch.path("absent").display(), env::var("PATH").unwrap());
    let mut cargo = scratch.command("cargo");
    cargo.env("PATH", path).args(["install", "--locked", "--root", "."]);
    cargo.arg("--target-dir").arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join("install"));
    cargo
}

#[test]
#[ignore = "slow"]
fn from_git() {
    let scratch = Scratch::new();
    succeed(scratch.command("git").arg("clone").arg(repository()).arg("clone"));
    let url = format!("file://{}", scratch.path("clone").display());
    succeed(cargo_install(&scratch).args(["--git", &url, "buildprof-recorder"]));
    assert_records_and_serves(&scratch, &scratch.path("bin/buildprof"));
}

#[test]
#[ignore = "slow"]
fn from_the_packaged_crates() {
    let scratch = Scratch::new();
    let crates = ["buildprof-proto", "buildprof-analyzer", "buildprof-recorder"];
    let mut package = scratch.command("cargo");
    package.current_dir(repository()).args(["package", "--locked", "--no-verify", "--allow-dirty"]);
    package.arg("--target-dir").arg(scratch.folder());
    succeed(package.args(crates.iter().flat_map(|name| ["--package", name])));

    // The libraries come from their packages, as they would from a registry.
    let mut install = cargo_install(&scratch);
    for name in crates {
        let archive = format!("package/{name}-{VERSION}.crate");
        assert!(
            fs::metadata(scratch.path(&archive)).unwrap().len() < 10_000_000,
            "too big to publish"
        );
        succeed(scratch.command("tar").args(["-xf", &archive]));
    }
    let patches = crates[..2].iter().map(|name| format!("{name}.path = '{name}-{VERSION}'\n"));
    scratch
        .write(".cargo/config.toml", format!("[patch.crates-io]\n{}", patches.collect::<String>()));
    let recorder = scratch.path(format!("buildprof-recorder-{VERSION}"));
    // Points the lock file at those two, and changes no other version.
    succeed(
        scratch.command("cargo").current_dir(&recorder).args(["metadata", "--format-version=1"]),
    );
    succeed(install.arg("--path").arg(recorder));
    assert_records_and_serves(&scratch, &scratch.path("bin/buildprof"));
}

#[test]
#[ignore = "slow"]
fn from_the_tarball() {
    let scratch = Scratch::new();
    succeed(scratch.command("tar").args(["--strip-components=1", "-xf"]).arg(released(".tar.gz")));
    assert_installed_under(&scratch, scratch.folder());
}

#[test]
#[ignore = "slow"]
fn from_the_debian_package() {
    let scratch = Scratch::new();
    // A root of its own, with this machine's list of packages to check the dependencies against.
    scratch.write("root/var/lib/dpkg/status", fs::read("/var/lib/dpkg/status").unwrap());
    scratch.write("root/var/lib/dpkg/info/format", "1\n");
    fs::create_dir(scratch.path("root/var/lib/dpkg/updates")).unwrap();
    let mut dpkg = scratch.command("dpkg");
    dpkg.args(["--force-not-root", "--force-bad-path", "--log=dpkg.log", "--root"]);
    succeed(dpkg.arg(scratch.path("root")).arg("--install").arg(released(".deb")));
    assert_installed_under(&scratch, &scratch.path("root/usr"));
}
