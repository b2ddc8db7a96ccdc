//! Remembers what a recording has already said. Hashing each path and argument anew would be the
//! largest cost of reading one.

use crate::model::{StrId, Strings};
use buildprof_proto::{PathKey, Run};
use foldhash::HashMap;

#[derive(Default)]
pub(super) struct Seen {
    paths: Vec<StrId>,
    /// Each program's last arguments, most of which its next run repeats in the same places.
    commands: HashMap<StrId, Vec<StrId>>,
}

impl Seen {
    #[inline(always)]
    pub fn path(&mut self, strings: &mut Strings, run: &Run, key: PathKey) -> StrId {
        match self.paths.get(key) {
            Some(&known) if known != StrId::EMPTY => known,
            _ => self.new_path(strings, run, key),
        }
    }

    #[inline(never)]
    fn new_path(&mut self, strings: &mut Strings, run: &Run, key: PathKey) -> StrId {
        self.paths.resize(self.paths.len().max(key + 1), StrId::EMPTY);
        self.paths[key] = strings.intern(run.path(key));
        self.paths[key]
    }

    pub fn argv(&mut self, strings: &mut Strings, words: &[Vec<u8>]) -> Box<[StrId]> {
        let program = words.first().map_or(StrId::EMPTY, |first| strings.intern(first));
        let ids = self.commands.entry(program).or_default();
        ids.resize(words.len(), StrId::EMPTY);
        for (id, word) in ids.iter_mut().zip(words) {
            if strings.bytes(*id) != word {
                *id = strings.intern(word);
            }
        }
        ids.as_slice().into()
    }
}
