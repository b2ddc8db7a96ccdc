//! Which headers the compiles of one group have in common, and the time that each brings in.

use super::super::Context;
use super::inclusions::{Compile, Inclusions};
use crate::model::{Column, ProcessId, StrId};

/// Every compile gets all that is precompiled. That is harmless for the system's headers, but one
/// of the project's may change the meaning of a source that did not ask for it.
const SYSTEM_SHARE: f64 = 0.4;
const PROJECT_SHARE: f64 = 0.9;

/// One serves all groups in turn, since a map for each would hash most of the build's file events.
pub(super) struct Tally<'a> {
    inclusions: &'a Inclusions,
    notes: Column<StrId, Note>,
    group: u32,
    compiles: usize,
}

#[derive(Clone, Copy, Default)]
struct Note {
    /// The group that `users` counts in.
    group: u32,
    users: usize,
    last_user: Option<ProcessId>,
    /// In this compile, the header's time goes to this place in the list.
    root: Option<(ProcessId, usize)>,
}

impl<'a> Tally<'a> {
    pub fn new(inclusions: &'a Inclusions) -> Self {
        let notes = Column::filled(Note::default(), inclusions.paths.count());
        Self { inclusions, notes, group: 0, compiles: 0 }
    }

    pub fn start_group(&mut self, compiles: &[&Compile]) {
        (self.group, self.compiles) = (self.group + 1, compiles.len());
        for compile in compiles {
            self.count(compile);
        }
    }

    #[inline(never)]
    fn count(&mut self, compile: &Compile) {
        for inclusion in &compile.inclusions {
            let note = &mut self.notes[inclusion.header];
            if note.group != self.group {
                *note = Note { group: self.group, ..Note::default() };
            }
            if note.last_user.replace(compile.process) != Some(compile.process) {
                note.users += 1;
            }
        }
    }

    /// How many of the group's compiles included it.
    pub fn users(&self, header: StrId) -> usize {
        self.notes[header].users
    }

    fn is_common(&self, header: StrId) -> bool {
        let share = if self.inclusions.is_system(header) { SYSTEM_SHARE } else { PROJECT_SHARE };
        self.users(header) as f64 >= share * self.compiles as f64
    }

    /// Each header's time goes to the outermost common header that it came in through.
    #[inline(never)]
    pub fn times_by_root(&mut self, context: &Context, compile: &Compile) -> Vec<(StrId, f64)> {
        // Its times include its waits for a core.
        let lifetime = context.analysis.self_time(compile.process).max(1) as f64;
        let scale = (context.own_work(compile.process) / lifetime).min(1.0);
        let mut times = Vec::new();
        for inclusion in &compile.inclusions {
            let root = match self.notes[inclusion.parent().unwrap_or(inclusion.header)].root {
                Some((process, root)) if process == compile.process => root,
                _ if self.is_common(inclusion.header) => {
                    times.push((inclusion.header, 0.0));
                    times.len() - 1
                }
                _ => continue,
            };
            self.notes[inclusion.header].root = Some((compile.process, root));
            times[root].1 += scale * f64::from(inclusion.time);
        }
        times
    }
}
