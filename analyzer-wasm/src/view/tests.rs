use super::common::{Item, Lane, TimeWindow};
use super::layout::Fold;
use super::rows::Content;
use super::slices::Viewport;
use super::*;
use crate::model::{Build, Nanos, Phase, Status, Timing};

/// Children may outlive their parents, and some processes have phases on two threads.
fn random_view(seed: u64, count: u32) -> View {
    let (mut random, mut build) = (fastrand::Rng::with_seed(seed), Build::default());
    let name = build.strings.intern(b"Frontend");
    for id in 0..count {
        let parent = (id > 0).then(|| ProcessId(random.u32(0..id) / random.u32(1..20)));
        let start =
            parent.map_or(0, |parent| build.processes.start[parent] + random.u64(0..1_000_000));
        let process = build.processes.push(parent, None, start);
        build.processes.finish(process, start + random.u64(0..200_000), Status::Exited(0));
        for _ in 0..random.u32(0..30).saturating_sub(22) {
            let (timing, thread) =
                (Timing::From(start + random.u64(0..90_000)), Some(random.u64(0..2)));
            let (source, detail, duration) = (name, name, random.u64(0..90_000));
            build.phases.push(Phase { process, source, name, detail, thread, duration, timing });
        }
    }
    crate::import::settle(&mut build);
    View::new(Analysis::new(build))
}

fn row_of(view: &View, id: ProcessId) -> Option<u32> {
    view.process_rows.find(Item::Process { id }).map(|bar| bar.row)
}

#[test]
fn children_lie_beneath_their_parents_and_nothing_overlaps() {
    for seed in 0..20 {
        let (mut view, mut random) = (random_view(seed, 200), fastrand::Rng::with_seed(seed));
        for _ in 0..15 {
            let process = ProcessId(random.u32(1..200));
            view.fold(if random.bool() {
                Fold::Toggle { process }
            } else {
                Fold::ToggleThreads { process }
            });
        }
        for pair in view.process_rows.all().windows(2) {
            assert!(
                pair[0].row < pair[1].row || pair[0].span.end <= pair[1].span.start,
                "seed {seed}"
            );
        }
        for process in view.analysis.build().processes.ids().skip(1) {
            let mut ancestors = view.lineage(process).skip(1).peekable();
            let parent_row = row_of(&view, *ancestors.peek().unwrap());
            let is_hidden = ancestors.any(|it| view.folding.collapsed.contains(&it));
            assert_eq!(row_of(&view, process).is_none(), is_hidden, "seed {seed}");
            assert!(is_hidden || row_of(&view, process) > parent_row, "seed {seed}");
        }
    }
}

#[test]
fn every_item_can_be_revealed() {
    let mut view = random_view(1, 100);
    let build = view.analysis.build();
    let processes = build.processes.ids().map(|id| Item::Process { id });
    let items: Vec<_> = processes.chain(build.phases.ids().map(|id| Item::Phase { id })).collect();
    for item in items {
        view.fold(Fold::CollapseJobs);
        view.fold(Fold::Reveal { item });
        assert!(view.process_rows.find(item).is_some(), "{item:?}");
    }
}

#[test]
fn slices_cover_every_bar_and_are_bounded_by_the_pixels() {
    const BUCKETS: Nanos = 40;
    let view = random_view(2, 5000);
    let end_s = crate::model::seconds(view.analysis.wall());
    let window = TimeWindow { start_s: 0.0, end_s, bucket_s: end_s / BUCKETS as f64 };
    let (lane, end_row) = (Lane::Processes, view.process_rows.count());
    let slices = view.slices(Viewport { lane, window, first_row: 0, end_row, labels: true });
    assert!(slices.row.len() < view.process_rows.all().len());
    assert!(slices.row.chunk_by(|a, b| a == b).all(|row| row.len() as Nanos <= BUCKETS / 2));
    for bar in
        view.process_rows.all().iter().filter(|bar| matches!(bar.content, Content::Process(_)))
    {
        let [start, end] = [bar.span.start, bar.span.end].map(crate::model::seconds);
        let mut in_row = slices.row.partition_point(|&row| row < bar.row)
            ..slices.row.partition_point(|&row| row <= bar.row);
        assert!(in_row.any(|at| slices.start_s[at] <= start && end <= slices.end_s[at]), "{bar:?}");
    }
}

#[test]
fn a_build_without_processes_has_answers() {
    let mut view = View::new(Analysis::new(Build::default()));
    let questions = [
        ("overview", "null"),
        ("findings", "null"),
        ("minimap", "100"),
        ("search", r#""cc""#),
        ("area", r#"{"range": null, "grouping": "tool"}"#),
        ("scaling", "null"),
    ];
    for (topic, question) in questions {
        assert!(view.ask(topic, question).is_ok(), "{topic}");
    }
    assert!(view.ask("nonsense", "null").is_err());
}
