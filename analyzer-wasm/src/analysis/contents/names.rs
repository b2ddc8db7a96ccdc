//! The file system's names as a tree, so that renaming a folder costs the same as renaming a file.

use crate::model::{Column, StrId, Strings, define_id};
use foldhash::HashMap;

define_id! {
    /// A place in the tree. It moves along when a folder above it is renamed.
    NameId
}

const ROOT: NameId = NameId(0);

pub(super) struct Names<'a, T> {
    strings: &'a Strings,
    children: HashMap<(NameId, &'a [u8]), NameId>,
    is_folder: Column<NameId, bool>,
    pub values: Column<NameId, T>,
    /// What each path led to, and in which generation. Moving a folder starts a new one.
    cache: Column<StrId, (u32, NameId)>,
    generation: u32,
    /// The top of each machine's files, and of the one that paths now mean.
    roots: Vec<NameId>,
    root: NameId,
}

impl<'a, T: Default> Names<'a, T> {
    pub fn new(strings: &'a Strings) -> Self {
        Self {
            strings,
            children: HashMap::default(),
            is_folder: vec![true].into(),
            values: vec![T::default()].into(),
            cache: Column::filled((0, ROOT), strings.count()),
            generation: 1,
            roots: vec![ROOT],
            root: ROOT,
        }
    }

    pub fn go_to_machine(&mut self, machine: usize) {
        while self.roots.len() <= machine {
            self.is_folder.push(true);
            self.roots.push(self.values.push(T::default()));
        }
        self.generation += u32::from(self.root != self.roots[machine]);
        self.root = self.roots[machine];
    }

    #[inline(always)]
    pub fn find(&mut self, path: StrId) -> NameId {
        if self.cache[path].0 != self.generation {
            let place = self.place(path);
            self.cache[path] = (self.generation, self.child(place));
        }
        self.cache[path].1
    }

    /// Each bind is the name that was seen, and the real one. The last that fits counts.
    pub fn find_through(&mut self, binds: &[(StrId, StrId)], path: StrId) -> NameId {
        let strings = self.strings;
        for &(seen, real) in binds.iter().rev() {
            let seen = strings.bytes(seen);
            let rest = strings.bytes(path).strip_prefix(seen.strip_suffix(b"/").unwrap_or(seen));
            if let Some(rest @ ([] | [b'/', ..])) = rest {
                let parts = [strings.bytes(real), rest].map(|it| it.split(|&byte| byte == b'/'));
                let parts = parts.into_iter().flatten().filter(|part| !part.is_empty());
                return parts.fold(self.root, |folder, part| self.child((folder, part)));
            }
        }
        self.find(path)
    }

    pub fn is_folder(&self, name: NameId) -> bool {
        self.is_folder[name]
    }

    pub fn move_folder(&mut self, from: StrId, to: StrId, exchange: bool) {
        let (from, to) = (self.place(from), self.place(to));
        let (moved, replaced) = (self.children.remove(&from), self.children.remove(&to));
        self.children.extend(moved.map(|name| (to, name)));
        self.children.extend(replaced.filter(|_| exchange).map(|name| (from, name)));
        self.generation += 1;
    }

    /// The path's folder and its last part.
    fn place(&mut self, path: StrId) -> (NameId, &'a [u8]) {
        let strings = self.strings;
        let mut parts = strings.bytes(path).split(|&byte| byte == b'/').filter(|it| !it.is_empty());
        let last = parts.next_back().unwrap_or_default();
        let folder = parts.fold(self.root, |folder, part| self.child((folder, part)));
        (folder, last)
    }

    fn child(&mut self, place: (NameId, &'a [u8])) -> NameId {
        self.is_folder[place.0] = true;
        *self.children.entry(place).or_insert_with(|| {
            self.is_folder.push(false);
            self.values.push(T::default())
        })
    }
}
