//! The tracer foresees reads of system files, and must still record them as the build saw them.

use super::{compile, local_events, sh};
use buildprof_tests::{Scratch, buildprof, succeed};

const HIDE_HEADERS: &str = "mount -t tmpfs none /usr/include";

fn may_mount(scratch: &Scratch, mounts: &str) -> bool {
    scratch.command("unshare").args(["-rm", "sh", "-ec", mounts]).status().unwrap().success()
}

/// Records `build` after `set_up`, with mounts of their own, and names the headers that it read.
fn headers_read(scratch: &Scratch, set_up: &str, build: &str) -> Vec<String> {
    let mut command = scratch.command("unshare");
    command.env("BUILDPROF", buildprof()).env("OUTPUT", scratch.recording().path);
    let script = format!(r#"set -e; {set_up}; "$BUILDPROF" -o "$OUTPUT" -- {build}"#);
    succeed(command.arg("-rm").args(sh(&script)));
    let rows = scratch.recording().rows("file");
    let reads = rows.iter().filter(|row| row["op"] == "read");
    let names = reads.filter_map(|row| row["path"].as_str()?.strip_prefix("/usr/include/"));
    names.map(str::to_owned).collect()
}

#[test]
fn system_files_are_recorded_as_the_build_sees_them() {
    let scratch = Scratch::new();
    if !may_mount(&scratch, HIDE_HEADERS) {
        return eprintln!("skipped: no user namespaces");
    }
    compile(&scratch, "cc", "stream_reads");
    let into_build = "ln -s $OLDPWD build; ln -s $OLDPWD/two dangling";
    let set_up =
        format!("{HIDE_HEADERS}; cd /usr/include; touch old; ln -s old link; {into_build}; cd -");
    let reads_of = |build: &str| headers_read(&scratch, &set_up, build).join(" ");
    let [old, link, new] = ["old", "link", "new"].map(|name| format!("/usr/include/{name}"));
    assert_eq!(reads_of(&format!("./stream_reads {old} {new} {link}")), "old old");
    assert_eq!(reads_of(&format!("./stream_reads {new} +{new} {new} {old}")), "new old");
    let sandbox = format!("{HIDE_HEADERS}; ./stream_reads {old}");
    assert_eq!(reads_of(&format!("unshare -m sh -c '{sandbox}'")), "");

    for (link, made) in [("/usr/include/build/one", "one"), ("/usr/include/dangling", "two")] {
        reads_of(&format!("./stream_reads {link} +{made} {link}"));
        let events = local_events(&scratch, &scratch.recording());
        assert!(events.iter().any(|event| event.1 == format!("read {made}")), "{events:?}");
    }
}

#[test]
fn a_read_follows_an_alternative_that_the_build_has_changed() {
    let scratch = Scratch::new();
    let hide = format!("{HIDE_HEADERS}; mount -t tmpfs none /etc/alternatives");
    if !may_mount(&scratch, &hide) {
        return eprintln!("skipped: no user namespaces, or no alternatives");
    }
    compile(&scratch, "cc", "stream_reads");
    let choose = |name: &str| format!("ln -sf /usr/include/{name} /etc/alternatives/it");
    let link = "touch /usr/include/old /usr/include/new; ln -s /etc/alternatives/it /usr/include";
    let read = "./stream_reads /usr/include/it";
    let set_up = format!("{hide}; {link}; {}", choose("old"));
    let build = format!("sh -c '{read}; {}; {read}'", choose("new"));
    assert_eq!(headers_read(&scratch, &set_up, &build), ["old", "new"]);
}
