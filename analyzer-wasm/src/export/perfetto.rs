//! A trace for Perfetto's UI: the recording, followed by tracks that show what we derived from it.

use super::lanes::{self, Item};
use crate::analysis::Analysis;
use crate::model::{Column, Id, ProcessId};
use crate::text::{shell_line, shortened};
use buildprof_proto::{Overlay, Slice, Track, TrackKind};
use foldhash::HashSet;
use std::io::{self, Write};

/// The whole command is in the recording's own tracks.
const MAX_COMMAND_CHARS: usize = 16_000;

type Out<'a> = Overlay<&'a mut dyn Write>;

pub(super) fn write(analysis: &Analysis, out: &mut dyn Write) -> io::Result<()> {
    super::write_recording(analysis.build(), out)?;
    let mut overlay = Overlay::new(out, "Build analysis")?;
    critical_path(analysis, &mut overlay)?;
    counters(analysis, &mut overlay)?;
    processes(analysis, &mut overlay)?;
    overlay.finish().map(drop)
}

/// Writes each item, as `slice` describes it, on the lanes of one track.
fn track<'a>(
    overlay: &mut Out<'_>,
    name: &str,
    items: &[Item],
    mut slice: impl FnMut(usize) -> Slice<'a>,
) -> io::Result<()> {
    let mut tracks: Vec<Track> = Vec::new();
    for (index, lane) in lanes::assign(items) {
        if lane == tracks.len() {
            tracks.push(overlay.track(name, TrackKind::Lane)?);
        }
        let Item { start, end, .. } = items[index];
        overlay.slice(tracks[lane], Slice { start_ns: start, end_ns: end, ..slice(index) })?;
    }
    Ok(())
}

/// Steps overlap where one started on an early output of another.
fn critical_path(analysis: &Analysis, overlay: &mut Out<'_>) -> io::Result<()> {
    let steps = analysis.critical_path();
    let spans = steps.iter().map(|step| analysis.job(step.job).span);
    let items: Vec<_> =
        spans.map(|span| Item { start: span.start, end: span.end, parent: None }).collect();
    track(overlay, "Critical path", &items, |index| {
        let process = analysis.job(steps[index].job).process;
        let file = steps[index].edge.and_then(|edge| analysis.edges()[edge].path());
        Slice {
            category: "critical_path",
            name: analysis.label(process),
            texts: file.map(|path| ("via", analysis.short_path(path).into())).into_iter().collect(),
            numbers: vec![("process", process.0.into()), ("gain_ns", steps[index].gain)],
            ..Slice::default()
        }
    })
}

fn counters(analysis: &Analysis, overlay: &mut Out<'_>) -> io::Result<()> {
    let curves = [
        ("Concurrency", TrackKind::Counter, analysis.concurrency()),
        ("Busy cores", TrackKind::Counter, analysis.busy_cores()),
        ("Memory", TrackKind::Size, analysis.memory()),
    ];
    for (name, kind, curve) in curves.into_iter().filter(|(_, _, curve)| !curve.times.is_empty()) {
        let track = overlay.track(name, kind)?;
        for (&time, &value) in curve.times.iter().zip(&curve.values) {
            overlay.counter(track, time, value)?;
        }
    }
    Ok(())
}

fn processes(analysis: &Analysis, overlay: &mut Out<'_>) -> io::Result<()> {
    let processes = &analysis.build().processes;
    let mut flows = flows(analysis);
    track(overlay, "Process tree", &lanes::process_items(processes), |index| {
        let process = ProcessId::from_index(index);
        let mut texts = vec![("tool", analysis.tool(process).to_owned())];
        if let Some(exec) = processes.execs[process].last() {
            let command = shell_line(&analysis.words(&exec.argv));
            texts.push(("command", shortened(&command, MAX_COMMAND_CHARS).into()));
        }
        texts.extend(analysis.known_text(processes.cwd[process]).map(|cwd| ("cwd", cwd.into())));
        let numbers = [
            ("process", Some(process.0.into())),
            ("parent", processes.parent[process].map(|parent| parent.0.into())),
            ("exit_code", analysis.ending(process).0.and_then(|code| code.try_into().ok())),
            ("cpu_ns", processes.cpu(process)),
            ("max_rss_bytes", processes.usage.get(process).max_rss_bytes),
            ("slack_ns", Some(analysis.slack(analysis.job_of(process)))),
        ];
        Slice {
            category: "process_tree",
            name: analysis.label(process),
            texts,
            numbers: numbers.into_iter().filter_map(|(name, value)| Some((name, value?))).collect(),
            flows: std::mem::take(&mut flows[process]),
            ..Slice::default()
        }
    })
}

/// One for each pair of jobs. Perfetto points a flow at the slice that starts later, so the rare
/// edge to a job that was already running is left out rather than drawn backwards.
fn flows(analysis: &Analysis) -> Column<ProcessId, Vec<u64>> {
    let processes = &analysis.build().processes;
    let mut flows = Column::filled(Vec::new(), processes.count());
    let mut pairs = HashSet::default();
    for edge in analysis.edges().iter() {
        let [from, to] = [edge.from, edge.to].map(|job| analysis.job(job).process);
        if processes.start[from] < processes.start[to] && pairs.insert((from, to)) {
            flows[from].push(pairs.len() as u64);
            flows[to].push(pairs.len() as u64);
        }
    }
    flows
}
