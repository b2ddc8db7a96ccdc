//! A stage of a pipeline follows those whose files it used, or else the last to end before it.

mod handed;

pub(crate) use handed::HandOver;

use super::{Cause, Dependencies};
use crate::analysis::Analysis;
use crate::analysis::contents::Versions;
use crate::analysis::structure::Structure;
use crate::model::{StrId, Warning};
use crate::text::{counted, duration};
use std::collections::BTreeMap;

pub(super) fn add(structure: Structure, versions: &Versions, found: &mut Dependencies) {
    let Structure { build, jobs, .. } = structure;
    if !build.is_pipeline() {
        return;
    }
    let (stage_of, files) = (build.stage_of_each(), &build.files);
    // For each stage and each one whose files it used, the first of those.
    let mut needs = BTreeMap::<(usize, usize), StrId>::new();
    for hand_over in handed::find(build, versions, &stage_of) {
        if hand_over.read < hand_over.made {
            found.too_early.push(hand_over);
            continue;
        }
        let [maker, reader] = [hand_over.made, hand_over.read].map(|it| files.process[it]);
        let path = files.path[hand_over.read];
        found.add_if_obeyed(
            structure,
            jobs.of_process[maker],
            jobs.of_process[reader],
            Cause::File(path),
        );
        needs.entry((stage_of[reader], stage_of[maker])).or_insert(path);
    }
    for edge in &found.edges {
        let [from, to] = [edge.from, edge.to].map(|job| stage_of[jobs.all[job].process]);
        if let Some(path) = edge.path().filter(|_| from != to) {
            needs.entry((to, from)).or_insert(path);
        }
    }

    let job_of = |stage: usize| jobs.of_process[build.stages[stage].process];
    for stage in 0..build.stages.len() {
        let mut has_file = false;
        for (&(_, earlier), &path) in needs.range((stage, 0)..(stage + 1, 0)) {
            has_file |=
                found.add_if_obeyed(structure, job_of(earlier), job_of(stage), Cause::File(path));
        }
        let start = structure.span(job_of(stage)).start;
        let ended = (0..stage).map(job_of).filter(|&it| structure.span(it).end <= start);
        if let Some(last) = ended.max_by_key(|&it| structure.span(it).end).filter(|_| !has_file) {
            found.add(structure, last, job_of(stage), Cause::Stage);
        }
    }
}

impl Analysis {
    pub(crate) fn clocks_warning(&self) -> Option<Warning> {
        let (build, files) = (&self.build, &self.build.files);
        let lead = |it: &&HandOver| files.time[it.made] - files.time[it.read];
        let worst = self.too_early.iter().max_by_key(lead)?;
        let stage_of = build.stage_of_each();
        let name = |event| build.strings.text(build.stages[stage_of[files.process[event]]].name);
        let more = match self.too_early.len() - 1 {
            0 => String::new(),
            count => format!(", and likewise {}", counted(count, "more file")),
        };
        let message = format!(
            "By their clocks, `{}` read `{}` {} before `{}` made it{more}. If that is the same \
             file, a machine's clock is wrong, and so are the path and the times in the queue.",
            name(worst.read),
            self.short_path(files.path[worst.read]),
            duration(lead(&worst)),
            name(worst.made),
        );
        Some(Warning { kind: "clocks", message })
    }
}
