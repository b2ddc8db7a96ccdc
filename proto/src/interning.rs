//! Perfetto's interned strings, as the writer assigns them and as the reader looks them up.

use crate::perfetto::{InternedData, InternedString};
use crate::wire::MAX_INTERNED_BYTES;
use foldhash::HashMap;

/// Past this the writer forgets its strings and starts again, which bounds its memory.
const MEMORY_BUDGET_BYTES: usize = 16 << 20;
const MAX_DICTIONARY_BYTES: usize = 256 << 20;
const BYTES_PER_ENTRY: usize = 64;

#[derive(Clone, Copy)]
pub enum Table {
    Categories,
    Names,
    AnnotationNames,
    Values,
}

impl Table {
    const ALL: [Self; 4] = [Self::Categories, Self::Names, Self::AnnotationNames, Self::Values];

    fn entries(self, data: &mut InternedData) -> &mut Vec<InternedString> {
        match self {
            Self::Categories => &mut data.event_categories,
            Self::Names => &mut data.event_names,
            Self::AnnotationNames => &mut data.debug_annotation_names,
            Self::Values => &mut data.debug_annotation_string_values,
        }
    }
}

#[derive(Default)]
pub struct Interner {
    ids: [HashMap<Box<[u8]>, u64>; 4],
    held_bytes: usize,
    unwritten: Option<Box<InternedData>>,
}

impl Interner {
    pub fn id(&mut self, table: Table, text: &[u8]) -> u64 {
        let text = &text[..text.len().min(MAX_INTERNED_BYTES)];
        let ids = &mut self.ids[table as usize];
        if let Some(&id) = ids.get(text) {
            return id;
        }
        let id = ids.len() as u64 + 1;
        ids.insert(text.into(), id);
        self.held_bytes += text.len() + BYTES_PER_ENTRY;
        let entry = InternedString { iid: Some(id), text: Some(text.to_vec()) };
        table.entries(self.unwritten.get_or_insert_default()).push(entry);
        id
    }

    /// For a string that has an id already.
    pub fn known_id(&self, table: Table, text: &[u8]) -> Option<u64> {
        self.ids[table as usize].get(text).copied()
    }

    /// The strings that the next packet must define.
    pub fn take_unwritten(&mut self) -> Option<Box<InternedData>> {
        self.unwritten.take()
    }

    pub fn is_full(&self) -> bool {
        self.held_bytes > MEMORY_BUDGET_BYTES
    }
}

#[derive(Default)]
pub struct Dictionary {
    texts: [Vec<Vec<u8>>; 4],
    held_bytes: usize,
}

impl Dictionary {
    /// Fails unless ids count up from 1, as the writer gives them, or past what a writer may hold.
    pub fn learn(&mut self, mut data: InternedData) -> Option<()> {
        for table in Table::ALL {
            let texts = &mut self.texts[table as usize];
            for entry in table.entries(&mut data).drain(..) {
                if entry.iid? != texts.len() as u64 + 1 || entry.text().len() > MAX_INTERNED_BYTES {
                    return None;
                }
                self.held_bytes += entry.text().len() + BYTES_PER_ENTRY;
                texts.push(entry.text?);
            }
        }
        (self.held_bytes <= MAX_DICTIONARY_BYTES).then_some(())
    }

    pub fn count(&self, table: Table) -> usize {
        self.texts[table as usize].len()
    }

    #[inline]
    pub fn get(&self, table: Table, id: Option<u64>) -> Option<&[u8]> {
        let index = usize::try_from(id?.checked_sub(1)?).ok()?;
        self.texts[table as usize].get(index).map(Vec::as_slice)
    }
}
