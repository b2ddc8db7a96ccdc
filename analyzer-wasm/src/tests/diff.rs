use super::notation::{analyse, analyse_with};
use crate::diff::{Diff, JobChange};

fn labels(jobs: &[JobChange]) -> Vec<&str> {
    jobs.iter().map(|job| &*job.label).collect()
}

#[test]
fn jobs_are_matched_across_checkouts_flags_and_linkers() {
    let before = analyse(
        "0 6 make -j4
           0 4 cc -O2 -c /p/one/util.c | write one.o
           0 1 cc -O2 -c /p/two/util.c | write two.o
           0 1 cc -c old.c
           4 6 cc one.o -o app | read one.o | read two.o
             4 6 ld -o app",
    );
    let after = "0 5 make -j4
                   0 3 cc -O1 -c /q/two/util.c | write /q/two.o
                   0 1 cc -O1 -c /q/one/util.c | write /q/one.o
                   0 1 cc -c new.c
                   3 5 cc one.o -o app | read /q/one.o | read /q/two.o | in /q
                     3 5 mold -o app";
    let after = analyse_with(after, |build| build.meta.cwd = build.strings.intern(b"/q"));
    let diff = Diff::new(&before, &after);
    assert_eq!([diff.slower[0].change_s, diff.faster[0].change_s], [2.0, -3.0]);
    assert_eq!([labels(&diff.appeared), labels(&diff.vanished)], [["cc new.c"], ["cc old.c"]]);
    assert_eq!(diff.unchanged_count, 1);
    assert_eq!(diff.critical_path.joined[0].after_s, Some(3.0));
    assert_eq!(diff.critical_path.left[0].before_s, Some(4.0));
    assert!(!diff.is_slower_by(0.0));
    assert!(Diff::new(&after, &before).is_slower_by(19.0));
    assert!(!Diff::new(&after, &before).is_slower_by(21.0));
}
