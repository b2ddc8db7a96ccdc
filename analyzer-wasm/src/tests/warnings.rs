use super::notation::{analyse, analyse_with};
use crate::model::{Notice, NoticeKind, ProcessId};
use crate::warnings::collect;

#[test]
fn a_hand_off_names_the_ways_to_record_it() {
    let cases = [
        ("bazel build //...", Some("--batch")),
        ("bazel --output_base=/b build", Some("`bazel --output_base=/b shutdown && buildprof --")),
        ("./gradlew -g h jar", Some("`./gradlew -g h --stop && buildprof --")),
        ("bazel --batch build //...", None),
        ("./gradlew jar", Some("--no-daemon")),
        ("gradle --no-daemon jar", None),
        ("buck2 build //:a", Some("--no-buckd")),
        ("sccache cc -c a.c", Some("RUSTC_WRAPPER")),
        ("docker build .", Some("inside the container")),
        ("docker --version", None),
        ("deploy | connect unix:/run/docker.sock", Some("Docker")),
    ];
    for (command, way_out) in cases {
        let warnings = collect(&analyse(&format!("0 1 {command}")));
        assert_eq!(warnings.len(), usize::from(way_out.is_some()), "{command}");
        assert!(warnings.iter().zip(way_out).all(|(it, text)| it.message.contains(text)));
    }
}

#[test]
fn notices_of_one_kind_make_one_warning() {
    let jobs: String = (1..=5).map(|job| format!("\n 0 1 node {job}.js")).collect();
    let analysis = analyse_with(&format!("0 1 make{jobs}"), |build| {
        let notice = |process| Notice {
            kind: NoticeKind::IoUring,
            process: Some(ProcessId(process)),
            detail: String::new(),
        };
        build.notices = (1..=5).map(notice).collect();
    });
    let [warning] = &collect(&analysis)[..] else { panic!("one warning") };
    assert!(warning.message.starts_with("`node 1.js`, `node 2.js`, `node 3.js` and 2 more"));
}

#[test]
fn daemons_and_missing_file_events_are_named() {
    let text = "0 1 sh build.sh\n 0 1 server | running";
    let warnings = collect(&analyse_with(text, |build| build.meta.file_events = false));
    let kinds: Vec<_> = warnings.iter().map(|warning| warning.kind).collect();
    assert_eq!(kinds, ["still_running", "no_file_events"]);
    assert!(warnings[0].message.contains("`server`"));
}
