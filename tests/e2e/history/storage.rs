use super::builds;
use crate::analysis::{list, string};
use buildprof_tests::serving::{self, Address, Running};
use buildprof_tests::{Recording, Scratch, repository, succeed, text};
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

fn state_files(scratch: &Scratch, pattern: &str) -> Vec<PathBuf> {
    let found = succeed(scratch.command("find").args(["../state/buildprof", "-name", pattern]));
    let mut paths = Vec::from_iter(text(&found.stdout).lines().map(|line| scratch.path(line)));
    paths.sort();
    paths
}

#[test]
fn builds_are_kept_privately_with_their_commit_and_that_is_said_once() {
    let scratch = Scratch::new();
    let commit = "git init -q . && git -c user.name=a -c user.email=a@example.org commit -qm a \
                  --allow-empty && mkdir sub && git rev-parse HEAD";
    let commit = text(&succeed(scratch.command("sh").args(["-c", commit])).stdout);
    let first = succeed(&mut scratch.recorder(&[], &["true"]));
    let mut second = scratch.recorder(&[], &["sh", "-c", "exit 3"]);
    let second = second.current_dir(scratch.path("sub")).output().unwrap();
    let notices = [first, second].map(|it| text(&it.stderr).contains("is also kept in"));
    assert_eq!(notices, [true, false]);

    let builds = builds(&scratch);
    assert_eq!(Vec::from_iter(builds.iter().map(|it| &it["exit_code"])), [3, 0]);
    for build in &builds {
        assert_eq!(build["commit"], commit.trim());
        let report = Recording { path: string(&build["file"]).into() }.report(&[]);
        for key in ["command", "cwd", "exit_code", "wall_s", "cpu_s", "job_count"] {
            assert_eq!(report[key], build[key], "{key}");
        }
    }
    for path in state_files(&scratch, "*").iter().filter(|it| !it.ends_with("announced")) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

#[test]
fn a_folder_whose_name_is_no_text_finds_its_builds() {
    let scratch = Scratch::new();
    let folder = scratch.path(".").join(OsStr::from_bytes(b"caf\xe9"));
    fs::create_dir(&folder).unwrap();
    succeed(scratch.recorder(&[], &["true"]).current_dir(&folder));
    let listed = succeed(scratch.buildprof(&["history", "--json"]).current_dir(&folder));
    let history: serde_json::Value = serde_json::from_slice(&listed.stdout).unwrap();
    assert_eq!(list(&history["builds"]).len(), 1);
}

#[test]
fn each_project_has_its_own_builds_to_list_serve_and_clear() {
    let scratch = Scratch::new();
    scratch.write("../other/file", "");
    succeed(scratch.recorder(&[], &["echo", "other"]).current_dir(scratch.path("../other")));
    scratch.record(&[], &["true"]);
    scratch.record(&["--no-history"], &["true"]);
    succeed(scratch.recorder(&[], &["true"]).env("BUILDPROF_HISTORY", "off"));
    let all = scratch.ask(&["history", "--all"]);
    assert_eq!((builds(&scratch).len(), list(&all["builds"]).len()), (1, 2));

    let (_server, url) = serving::open(&mut scratch.buildprof(&["open", "--no-open", "--port=0"]));
    let page = Address::parse(&url);
    let get = |path: &str| page.with_path(format!("{}{path}", page.path)).get();
    let served: serde_json::Value = serde_json::from_slice(&get("history.json").body).unwrap();
    let [only] = list(&served["builds"]) else { panic!("{served}") };
    let (address, own) = (string(&only["file"]), string(&all["builds"][0]["file"]));
    assert_eq!(get(address).body, fs::read(own).unwrap());
    let stem = |file| std::path::Path::new(file).file_stem().unwrap().to_str().unwrap();
    assert_eq!(
        get(&address.replace(stem(own), stem(string(&all["builds"][1]["file"])))).status,
        404
    );
    let listing = page.with_path(format!("{}history.json", page.path));
    assert_eq!(listing.request("GET", &["Origin: http://example.org"]).status, 403);

    succeed(&mut scratch.buildprof(&["history", "--clear"]));
    let left = scratch.ask(&["history", "--all"]);
    assert_eq!(
        (list(&left["builds"]).len(), string(&left["builds"][0]["title"])),
        (1, "echo other")
    );
    assert_eq!(state_files(&scratch, "*.buildprof").len(), 1);
}

#[test]
fn builds_at_once_to_one_output_each_keep_their_own_recording() {
    let scratch = Scratch::new();
    let start = |status| {
        Running::start(&mut scratch.recorder(&["-q"], &["sh", "-c", &format!("exit {status}")]))
    };
    for running in Vec::from_iter((0..8).map(start)) {
        running.finish();
    }
    let builds = builds(&scratch);
    assert_eq!(builds.len(), 8);
    for build in builds {
        let kept = Recording { path: string(&build["file"]).into() };
        assert_eq!(kept.report(&[])["exit_code"], build["exit_code"]);
    }
}

#[test]
fn a_row_outlives_its_recording_and_the_full_build_goes_last() {
    let scratch = Scratch::new();
    let full = scratch.record(&[], &["sh", "-c", "for it in $(seq 150); do /bin/true $it; done"]);
    let full_size = full.path.metadata().unwrap().len();
    let small_size = scratch.record(&[], &["true"]).path.metadata().unwrap().len();
    let allowance = (full_size + small_size * 5 / 2).to_string();
    for _ in 0..4 {
        succeed(scratch.recorder(&[], &["true"]).env("BUILDPROF_HISTORY_SIZE", &allowance));
    }
    let is_kept = Vec::from_iter(builds(&scratch).iter().map(|it| it["file"].is_string()));
    assert_eq!(is_kept, [true, true, false, false, false, true]);

    let output = succeed(scratch.recorder(&[], &["true"]).env("BUILDPROF_HISTORY_SIZE", "1kB"));
    assert!(text(&output.stderr).contains("only its times are kept"));
    assert_eq!(builds(&scratch).len(), 7);
}

#[test]
fn damaged_entries_are_named_and_cost_no_other() {
    let scratch = Scratch::new();
    for word in ["one", "two", "three"] {
        scratch.record(&[], &["echo", word]);
    }
    fs::write(&state_files(&scratch, "*.json")[0], "{\"comm").unwrap();
    fs::write(&state_files(&scratch, "*.buildprof")[2], "rubbish").unwrap();
    let history = scratch.ask(&["history"]);
    assert_eq!(
        (list(&history["builds"]).len(), string(&history["warnings"][0]["kind"])),
        (2, "damaged_history")
    );
    let output = succeed(&mut scratch.buildprof(&["report"]));
    assert!(
        text(&output.stderr).contains("passing over") && text(&output.stdout).contains("echo two")
    );
}

#[test]
fn a_history_that_cannot_be_written_changes_no_build() {
    let scratch = Scratch::new();
    scratch.write("../state", "no folder");
    let output = scratch.recorder(&[], &["sh", "-c", "exit 3"]).output().unwrap();
    assert!(text(&output.stderr).contains("not whole in the history"), "{}", text(&output.stderr));
    assert_eq!(
        (output.status.code(), &scratch.recording().report(&[])["complete"]),
        (Some(3), &true.into())
    );
}

#[test]
fn a_full_disk_loses_no_earlier_build() {
    if !crate::recorder::may_mount() {
        return;
    }
    let scratch = Scratch::new();
    scratch.write("../state/mount point", "");
    let script = r#"mount -t tmpfs -o size=256k none ../state || exit
        "$0" -q --no-open -- true; cat /dev/zero > ../state/filler 2> /dev/null
        "$0" --no-open -- sh -c 'exit 3'; echo $? >&2; "$0" history --json"#;
    let mut command = scratch.command("unshare");
    let output =
        succeed(command.args(["-rm", "sh", "-c", script]).arg(buildprof_tests::buildprof()));
    let said = text(&output.stderr);
    assert!(said.contains("No space left") && said.ends_with("\n3\n"), "{said}");
    let history: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(
        list(&history["builds"]).len() == 1 && list(&history["warnings"]).is_empty(),
        "{history}"
    );
}

#[test]
fn the_first_layout_stays_readable() {
    let scratch = Scratch::new();
    scratch.write("../state/buildprof/key", [0; 16]);
    let stored = repository().join("tests/fixtures/history");
    succeed(scratch.command("cp").arg("-r").arg(stored).arg("../state/buildprof"));
    let history = scratch.ask(&["history", "--all"]);
    let [later, earlier] = list(&history["builds"]) else { panic!("{history}") };
    assert!(earlier["file"].is_null() && earlier["series"] == later["series"]);
    let report = Recording { path: string(&later["file"]).into() }.report(&[]);
    assert_eq!((&report["complete"], &report["wall_s"]), (&true.into(), &later["wall_s"]));
}
