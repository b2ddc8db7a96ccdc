//! What the end-to-end tests share: the binary, and a scratch folder to build in.

pub mod imports;
pub mod perfetto;
pub mod serving;

use serde_json::Value;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;
use std::{env, fs};

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The binary under test: `$BUILDPROF`, or else a debug build of this checkout.
pub fn buildprof() -> &'static Path {
    static BINARY: LazyLock<PathBuf> = LazyLock::new(|| {
        env::var_os("BUILDPROF").map(PathBuf::from).unwrap_or_else(|| {
            let mut cargo = Command::new(env!("CARGO"));
            succeed(cargo.args(["build", "-p", "buildprof-recorder"]).current_dir(repository()));
            let profile_folder = env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned();
            profile_folder.with_file_name("debug").join("buildprof")
        })
    });
    &BINARY
}

/// Runs a command that must succeed.
#[track_caller]
pub fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let said = text(&output.stdout) + &text(&output.stderr);
    assert!(output.status.success(), "{command:?}: {}\n{said}", output.status);
    output
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// An empty folder to build in, whose parent is free for recordings.
pub struct Scratch {
    _root: tempfile::TempDir,
    folder: PathBuf,
}

impl Scratch {
    #[allow(clippy::new_without_default)]
    pub fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().canonicalize().unwrap().join("build");
        fs::create_dir(&folder).unwrap();
        Self { _root: root, folder }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// A command that runs in the folder, clear of the build tool that runs the tests.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).stdin(Stdio::null());
        command.env("XDG_STATE_HOME", self.folder.with_file_name("state"));
        for name in [
            "BUILDPROF_HISTORY",
            "MAKEFLAGS",
            "MFLAGS",
            "CARGO_MAKEFLAGS",
            "CARGO_TARGET_DIR",
            "LD_LIBRARY_PATH",
        ] {
            command.env_remove(name);
        }
        command
    }

    pub fn buildprof(&self, args: &[&str]) -> Command {
        let mut command = self.command(buildprof());
        command.args(args);
        command
    }

    /// The command that records `build` to [`Scratch::recording`].
    pub fn recorder(&self, flags: &[&str], build: &[impl AsRef<OsStr>]) -> Command {
        let mut command = self.buildprof(&["--no-open", "-o"]);
        command.arg(self.recording().path).args(flags).arg("--").args(build);
        command
    }

    /// What a command that must succeed prints with `--json`.
    #[track_caller]
    pub fn ask(&self, args: &[&str]) -> Value {
        serde_json::from_slice(&succeed(self.buildprof(args).arg("--json")).stdout).unwrap()
    }

    pub fn recording(&self) -> Recording {
        Recording { path: self.folder.with_file_name("trace.buildprof") }
    }

    /// Records a build that must succeed.
    #[track_caller]
    pub fn record(&self, flags: &[&str], build: &[impl AsRef<OsStr>]) -> Recording {
        succeed(&mut self.recorder(flags, build));
        self.recording()
    }
}

/// A file that buildprof reads, seen through its JSON output.
pub struct Recording {
    pub path: PathBuf,
}

impl Recording {
    /// Without the warning for a busy machine, which other tests may cause at any time.
    #[track_caller]
    pub fn report(&self, flags: &[&str]) -> Value {
        let mut report = self.whole_report(flags);
        report["warnings"].as_array_mut().unwrap().retain(|it| it["kind"] != "busy_machine");
        report
    }

    #[track_caller]
    pub fn whole_report(&self, flags: &[&str]) -> Value {
        let mut report = Command::new(buildprof());
        report.arg("report").arg(&self.path).arg("--json").args(flags);
        serde_json::from_slice(&succeed(&mut report).stdout).unwrap()
    }

    /// The rows of `export --format jsonl` that have this `type`.
    #[track_caller]
    pub fn rows(&self, kind: &str) -> Vec<Value> {
        let mut export = Command::new(buildprof());
        export.arg("export").arg(&self.path).args(["--format", "jsonl"]);
        let lines = succeed(&mut export).stdout;
        let rows = serde_json::Deserializer::from_slice(&lines).into_iter::<Value>();
        rows.map(Result::unwrap).filter(|row| row["type"] == kind).collect()
    }
}
