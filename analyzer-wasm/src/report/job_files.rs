//! What one job read and wrote.

use crate::analysis::{Analysis, JobId, JobKind};
use crate::model::{FileOp, ProcessId, StrId};
use crate::sorting::{Sorting, largest_first};
use foldhash::{HashMap, HashSet};

/// With the other commands of its pipeline.
pub(super) fn own_processes(analysis: &Analysis, id: JobId) -> impl Iterator<Item = ProcessId> {
    let job = analysis.job(id);
    let siblings = match analysis.build().processes.parent[job.process] {
        Some(parent) if job.kind == JobKind::Leaf => analysis.children(parent),
        _ => &[],
    };
    let later =
        &siblings[siblings.partition_point(|&it| analysis.lifetime(it).start < job.span.start)..];
    let piped = later.iter().skip_while(move |&&it| it != job.process).skip(1);
    let piped = piped
        .take_while(move |&&it| analysis.job_of(it) == id)
        .flat_map(|&it| analysis.subtree(it));
    let own = analysis.subtree(job.process);
    own[..if job.kind == JobKind::Leaf { own.len() } else { 1 }].iter().chain(piped).copied()
}

/// Its inputs and its outputs, without its own temporary files.
pub(super) fn files(analysis: &Analysis, job: JobId) -> (Vec<String>, Vec<String>) {
    let build = analysis.build();
    let mut events =
        Vec::from_iter(own_processes(analysis, job).flat_map(|it| analysis.events_of_process(it)));
    events.order();
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    let (mut seen, mut is_there) = (HashSet::default(), HashMap::<StrId, bool>::default());
    for event in events.into_iter().map(|&id| build.files.get(id)) {
        let made = match event.op {
            FileOp::Read | FileOp::Exec | FileOp::Stdin => {
                if !is_there.contains_key(&event.path) && seen.insert(event.path) {
                    inputs.push(event.path);
                }
                continue;
            }
            FileOp::Write => event.path,
            _ => event.to,
        };
        if matches!(event.op, FileOp::Rename | FileOp::Unlink) {
            is_there.entry(event.path).and_modify(|it| *it = false);
        }
        if made != StrId::EMPTY && is_there.insert(made, true).is_none() {
            outputs.push(made);
        }
    }
    outputs.retain(|path| is_there[path]);
    let rebuilt = HashSet::from_iter(analysis.rebuilt_inputs(job).into_iter().map(|it| it.0));
    let is_of_system = |path| {
        ["/usr/", "/etc/", "/lib", "/opt/"]
            .iter()
            .any(|it| build.strings.text(path).starts_with(it))
    };
    largest_first(&mut inputs, |path| {
        f64::from(u8::from(rebuilt.contains(path)) + u8::from(!is_of_system(*path)))
    });
    let names = |paths: Vec<StrId>| {
        let names = paths.into_iter().map(|path| build.strings.text(path).into_owned());
        names
            .filter(|it| !["/dev/", "/proc/", "/sys/"].iter().any(|top| it.starts_with(top)))
            .collect()
    };
    (names(inputs), names(outputs))
}
