//! The files that one path has stood for, one after the other.

use super::versions::UNWRITTEN;
use crate::analysis::Analysis;
use crate::model::{FileEventId, FileOp, StrId};

/// One file under one name, with the edits to it. What a process alone writes and replaces, as `ar`
/// does, counts as one.
pub struct Life {
    /// The event that put it there. There is none if it was there before the build.
    pub birth: Option<FileEventId>,
    /// Those that name the path, in time order. Never empty.
    pub events: Vec<FileEventId>,
}

impl Analysis {
    /// The oldest first.
    pub fn lives_of(&self, path: StrId) -> Vec<Life> {
        let files = &self.build.files;
        let mut lives = Vec::<Life>::new();
        let (mut content, mut only_user) = (None, None);
        for &event in self.events_of_path(path) {
            let it = files.get(event);
            let is_given_the_name = it.to == path;
            let met = match it.op {
                FileOp::Symlink if !is_given_the_name => continue,
                FileOp::Symlink => UNWRITTEN,
                _ => self.versions.all[self.versions.of_event[event]].base,
            };
            let is_write = self.producer(event) == Some(event);
            let is_same_file = content == Some(met) && !is_given_the_name;
            let is_own_scratch = is_write && only_user == Some(it.process);
            content = Some(met);
            match lives.last_mut() {
                Some(life) if is_same_file || is_own_scratch => {
                    only_user.take_if(|user| *user != it.process);
                    life.events.push(event);
                }
                _ => {
                    let birth = match is_given_the_name || is_write {
                        true => Some(event),
                        false => self.placing(event, path, event).map(|placing| placing.event),
                    };
                    only_user = Some(it.process);
                    lives.push(Life { birth, events: vec![event] });
                }
            }
        }
        lives
    }
}
