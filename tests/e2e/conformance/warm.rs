//! Builds by a daemon that an earlier recorded build started, beside what the tool itself counts.

use super::{JAVA_EDGES, assert_recording};
use crate::analysis::{list, project, string};
use buildprof_tests::{Recording, Scratch, succeed, text};
use std::env;
use std::process::{Command, Output};

struct Tool {
    scratch: Scratch,
    variables: Vec<(&'static str, String)>,
    stop: String,
}

impl Tool {
    /// `folder` is the variable that names its `bin` folder.
    fn new(scratch: Scratch, folder: &str, stop: &str) -> Self {
        let bin = env::var(folder).unwrap();
        let path = format!("{bin}:{}", env::var("PATH").unwrap());
        let variables = vec![("PATH", path), ("JAVA_HOME", format!("{bin}/../lib/jvm"))];
        Self { scratch, variables, stop: stop.to_owned() }
    }

    fn shell(&self, line: &str) -> Command {
        let mut command = self.scratch.command("sh");
        command.args(["-c", line]).envs(self.variables.clone());
        command
    }

    fn record(&self, line: &str) -> (Recording, String) {
        let mut command = self.scratch.recorder(&[], &Vec::from_iter(line.split_whitespace()));
        let Output { stdout, stderr, .. } = succeed(command.envs(self.variables.clone()));
        (self.scratch.recording(), text(&stdout) + &text(&stderr))
    }

    /// Starts the daemon unrecorded, and pastes the command that the warning gives.
    fn restart_as_told(&self, build: &str) {
        succeed(&mut self.shell(build));
        let report = self.record(build).0.report(&[]);
        let message = string(&report["warnings"][0]["message"]);
        let restart = message.split('`').find(|it| it.contains("&& buildprof --")).expect(message);
        let buildprof = format!("{} --no-open", buildprof_tests::buildprof().display());
        succeed(&mut self.shell(&restart.replace("&& buildprof", &format!("&& {buildprof}"))));
    }
}

impl Drop for Tool {
    fn drop(&mut self) {
        let _ = self.shell(&self.stop).output();
    }
}

#[test]
#[ignore = "needs Gradle"]
fn gradle() {
    let gradle = "gradle --offline -g ../cache";
    let tool = Tool::new(project("gradle"), "BUILDPROF_TEST_GRADLE", &format!("{gradle} --stop"));
    tool.restart_as_told(&format!("{gradle} jar"));
    succeed(&mut tool.shell(&format!("{gradle} clean")));
    let (recording, _) = tool.record(&format!("{gradle} jar"));
    assert_recording(&recording, "gradle jar", &["gradle", "javac"], &JAVA_EDGES);
    let writes_jar =
        |it: &serde_json::Value| it["op"] == "write" && string(&it["path"]).ends_with("app.jar");
    assert!(recording.rows("file").iter().any(writes_jar));
}

#[test]
#[ignore = "needs Bazel"]
fn bazel() {
    let scratch = project("bazel");
    let stubs = buildprof_tests::repository().join("tests/fixtures/projects/bazel-7/.");
    succeed(scratch.command("cp").arg("-r").arg(stubs).arg("."));
    let bazel =
        format!("bazel --output_base={}", scratch.folder().with_file_name("base").display());
    let tool = Tool::new(scratch, "BUILDPROF_TEST_BAZEL", &format!("{bazel} shutdown"));
    let build = format!("{bazel} build //:app");
    tool.restart_as_told(&build);
    succeed(&mut tool.shell(&format!("{bazel} clean")));
    let (recording, said) = tool.record(&build);
    let edges =
        [("sh header.sh", "answer.h", "gcc answer.c"), ("sh header.sh", "answer.h", "gcc main.c")];
    assert_recording(&recording, "bazel build //:app", &["cc1"], &edges);

    let report = recording.report(&[]);
    let count = |tool: &str| {
        list(&report["tools"]).iter().find(|it| it["name"] == tool).unwrap()["count"]
            .as_u64()
            .unwrap()
    };
    assert!(said.contains("4 linux-sandbox") || said.contains("4 processwrapper"), "{said}");
    assert_eq!(count("gcc"), 3);
    let jobs = crate::analysis::labels(&report["jobs"]);
    assert!(jobs.contains(&"Writing file app-2.params"), "{jobs:?}");
    assert!(
        !jobs.iter().any(|it| it.starts_with("Compiling") || it.starts_with("Linking")),
        "{jobs:?}"
    );
    assert!(recording.rows("phase").iter().any(|it| it["source"] == "bazel"));
}

#[test]
#[ignore = "needs sccache"]
fn sccache() {
    let sccache = env::var("BUILDPROF_TEST_SCCACHE").unwrap();
    let scratch = project("cargo");
    let [socket, cache] =
        ["../socket", "../cache"].map(|it| scratch.path(it).display().to_string());
    let variables = vec![
        ("SCCACHE_SERVER_UDS", socket),
        ("SCCACHE_DIR", cache),
        ("CARGO_INCREMENTAL", "0".into()),
    ];
    let mut tool = Tool { scratch, variables, stop: format!("{sccache} --stop-server") };
    let build = |tool: &Tool| {
        succeed(&mut tool.shell("rm -rf target"));
        let recording = tool.record("cargo build --offline -p app").0;
        let edges = recording.rows("edge").into_iter().filter(|it| it["inferred"] == false);
        let mut files = Vec::from_iter(edges.map(|it| it["path"].to_string()));
        files.sort();
        (recording.report(&[]), files)
    };
    let (_, true_edges) = build(&tool);
    tool.variables.push(("RUSTC_WRAPPER", sccache.clone()));
    tool.record(&format!("{sccache} --start-server"));
    for (ours, theirs) in [("misses", "Cache misses (Rust)"), ("hits", "Cache hits (Rust)")] {
        let (report, edges) = build(&tool);
        let statistics = text(&succeed(&mut tool.shell(&format!("{sccache} --show-stats"))).stdout);
        let count = statistics.lines().find_map(|line| line.strip_prefix(theirs)).unwrap();
        assert_eq!(report["caches"][0][ours].as_u64(), count.trim().parse().ok(), "{report}");
        assert_eq!((&edges, list(&report["warnings"])), (&true_edges, &[][..]));
    }
}
