//! Tells a step that edits an output, as `strip` does, from jobs that share a counter or a lock.

use super::names::NameId;
use super::versions::{Use, Write};
use crate::analysis::structure::{Identities, JobId, Jobs};
use crate::model::{Build, Column, Groups, StrId};
use crate::tools::{FileHabit, file_name};
use foldhash::HashMap;
use memchr::memmem;

/// More jobs than this that rewrite a file for nobody else are keeping shared state in it.
const MOST_EDITS: usize = 3;

#[derive(Clone, Copy)]
enum History {
    /// Its writers ran at the same time, or were many.
    Unordered,
    /// No job made it for the others.
    OnlyUpdated,
    MadeThenEdited,
}

pub(super) struct SharedState<'a> {
    pub build: &'a Build,
    pub jobs: &'a Jobs,
    pub identities: &'a Identities,
    pub writes: &'a Groups<NameId, Write>,
}

impl SharedState<'_> {
    /// Takes out the uses by jobs that go on to rewrite a shared file.
    pub fn remove_from(&self, uses: &mut Vec<Use>) {
        let mut files_written = Column::<JobId, u32>::filled(0, self.jobs.all.len());
        let mut last_writes = HashMap::default();
        for (name, writes) in self.writes.iter() {
            for write in writes {
                files_written[write.job] += 1;
                last_writes.extend((writes.len() > 1).then_some(((name, write.job), write)));
            }
        }
        let rewrite = |used: &Use| {
            let write =
                (self.writes[used.name].len() > 1).then(|| last_writes.get(&(used.name, used.job)));
            write.flatten().copied().filter(|write| write.event >= used.event)
        };
        let mut read_by_others = Column::<NameId, bool>::filled(false, self.writes.iter().count());
        uses.iter()
            .filter(|used| rewrite(used).is_none())
            .for_each(|it| read_by_others[it.name] = true);

        let mut histories = HashMap::default();
        uses.retain(|used| {
            let Some(write) = rewrite(used) else { return true };
            let history = || self.history(&self.writes[used.name], read_by_others[used.name]);
            let editor = &self.identities.of[self.build.files.process[write.event]];
            match *histories.entry(used.name).or_insert_with(history) {
                History::Unordered => false,
                _ if editor.tool.files == FileHabit::Edits => true,
                History::OnlyUpdated => false,
                History::MadeThenEdited => {
                    files_written[write.job] == 1
                        || self.names_file(write, self.build.files.path[used.event])
                }
            }
        });
    }

    fn history(&self, writes: &[Write], read_by_others: bool) -> History {
        let span = |write: &Write| self.jobs.all[write.job].span;
        let is_leaf = |write: &&Write| !self.jobs.all[write.job].is_driver();
        let mut writers: Vec<&Write> = writes.iter().filter(is_leaf).collect();
        writers.dedup_by_key(|write| write.job);
        let overlap = writers.windows(2).any(|two| span(two[1]).start < span(two[0]).end);
        let edits = writers.iter().filter(|write| write.updates).count();
        if overlap || edits > MOST_EDITS && !read_by_others {
            History::Unordered
        } else if writers.first().is_some_and(|first| first.updates) {
            History::OnlyUpdated
        } else {
            History::MadeThenEdited
        }
    }

    fn names_file(&self, write: &Write, path: StrId) -> bool {
        let path = self.build.strings.text(path);
        let finder = memmem::Finder::new(file_name(&path));
        let processes = [self.build.files.process[write.event], self.jobs.all[write.job].process];
        let execs = processes.iter().flat_map(|&process| &self.build.processes.execs[process]);
        let mut words = execs.flat_map(|exec| &exec.argv);
        words.any(|&word| finder.find(self.build.strings.bytes(word)).is_some())
    }
}
