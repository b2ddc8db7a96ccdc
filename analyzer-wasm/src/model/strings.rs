//! Interned byte strings: paths, arguments and names.

use super::{Id, define_id};
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use std::borrow::Cow;
use std::hash::BuildHasher;

define_id! {
    /// Equal ids mean equal bytes. The default is the empty string.
    StrId
}

impl StrId {
    pub const EMPTY: Self = Self(0);
}

#[derive(Clone, Debug)]
pub struct Strings {
    bytes: Vec<u8>,
    /// String `n` lies between bounds `n` and `n + 1`.
    bounds: Vec<usize>,
    table: HashTable<StrId>,
    hasher: RandomState,
}

impl Default for Strings {
    fn default() -> Self {
        let (table, hasher) = Default::default();
        let mut strings = Self { bytes: Vec::new(), bounds: vec![0], table, hasher };
        strings.intern(b"");
        strings
    }
}

impl Strings {
    pub fn intern(&mut self, text: &[u8]) -> StrId {
        let hash = self.hasher.hash_one(text);
        self.find_hashed(hash, text).unwrap_or_else(|| {
            let id = StrId::from_index(self.count());
            self.bytes.extend_from_slice(text);
            self.bounds.push(self.bytes.len());
            let Self { bytes, bounds, table, hasher } = self;
            table.insert_unique(hash, id, |&id| hasher.hash_one(slice(bytes, bounds, id)));
            id
        })
    }

    pub fn find(&self, text: &[u8]) -> Option<StrId> {
        self.find_hashed(self.hasher.hash_one(text), text)
    }

    fn find_hashed(&self, hash: u64, text: &[u8]) -> Option<StrId> {
        self.table.find(hash, |&id| self.bytes(id) == text).copied()
    }

    pub fn bytes(&self, id: StrId) -> &[u8] {
        slice(&self.bytes, &self.bounds, id)
    }

    /// The string for display, with U+FFFD for bytes that are not UTF-8.
    pub fn text(&self, id: StrId) -> Cow<'_, str> {
        let bytes = self.bytes(id);
        // Validation alone is many times faster than the lossy conversion.
        str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
    }

    /// Ids are dense, so this is the length of a column that they index.
    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn total_bytes(&self) -> usize {
        self.bytes.len()
    }
}

#[inline(always)]
fn slice<'a>(bytes: &'a [u8], bounds: &[usize], id: StrId) -> &'a [u8] {
    &bytes[bounds[id.index()]..bounds[id.index() + 1]]
}
