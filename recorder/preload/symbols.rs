//! Finds symbols in the loader's own tables. `dlsym` will not do: a build may have wrapped it, and
//! a wrapper's idea of the "next" `open` is ours.

use core::ffi::{CStr, c_char, c_int};
use core::mem::transmute;

const DT_HASH: usize = 4;
const DT_STRTAB: usize = 5;
const DT_SYMTAB: usize = 6;
const DT_GNU_HASH: usize = 0x6fff_fef5;
const DT_VERSYM: usize = 0x6fff_fff0;
const STT_GNU_IFUNC: u8 = 10;
const OLD_VERSION: u16 = 0x8000;

/// The head of `struct link_map` in `<link.h>`.
#[repr(C)]
pub struct Library {
    base: usize,
    name: *const c_char,
    dynamic_section: *const [usize; 2],
    next: Option<&'static Library>,
}

/// The head of `struct r_debug`.
#[repr(C)]
struct LoaderState {
    version: c_int,
    first: Option<&'static Library>,
}

/// `Elf64_Sym`.
#[repr(C)]
struct Symbol {
    name: u32,
    kind: u8,
    visibility: u8,
    section: u16,
    value: usize,
    size: usize,
}

unsafe extern "C" {
    static _r_debug: LoaderState;
    static _DYNAMIC: [usize; 2];
}

/// The program and its libraries, in the order in which symbols are searched.
///
/// # Safety
/// Only constructors may call this: the list is whole by then, and nothing changes it.
pub unsafe fn libraries() -> impl Iterator<Item = &'static Library> {
    // SAFETY: the caller's promise.
    core::iter::successors(unsafe { _r_debug.first }, |library| library.next)
}

impl Library {
    pub fn is_ours(&self) -> bool {
        self.dynamic_section == &raw const _DYNAMIC
    }

    /// A library's code lies between its base and its dynamic section.
    pub fn holds_code_at(&self, address: usize) -> bool {
        self.base != 0 && (self.base..self.dynamic_section as usize).contains(&address)
    }

    /// The address of what this library itself defines under `name`.
    pub fn find(&self, name: &CStr) -> Option<usize> {
        let tables = self.tables();
        // SAFETY: the loader has searched these tables in the same way.
        unsafe {
            let symbol = tables.find(name.to_bytes_with_nul())?;
            let address = self.base + symbol.value;
            if symbol.kind & 0xf == STT_GNU_IFUNC {
                return Some(transmute::<usize, extern "C" fn() -> usize>(address)());
            }
            Some(address)
        }
    }

    fn tables(&self) -> Tables {
        let mut tables = Tables::default();
        let mut entry = self.dynamic_section;
        // SAFETY: a dynamic section is an array of tags and values that ends with tag 0.
        while let Some(&[tag, value]) = unsafe { entry.as_ref() }
            && tag != 0
        {
            // The loader adds the base only where the section is writable.
            let address = if value < self.base { value + self.base } else { value };
            match tag {
                DT_HASH => tables.old_hash = address as *const u32,
                DT_GNU_HASH => tables.gnu_hash = address as *const u32,
                DT_STRTAB => tables.names = address as *const u8,
                DT_SYMTAB => tables.symbols = address as *const Symbol,
                DT_VERSYM => tables.versions = address as *const u16,
                _ => {}
            }
            entry = entry.wrapping_add(1);
        }
        tables
    }
}

/// Each is null if the library lacks it. The methods need them to be a loaded library's, and take
/// names with their closing zero.
#[derive(Default)]
struct Tables {
    old_hash: *const u32,
    gnu_hash: *const u32,
    names: *const u8,
    symbols: *const Symbol,
    versions: *const u16,
}

impl Tables {
    unsafe fn find(&self, name: &[u8]) -> Option<&'static Symbol> {
        // SAFETY: the caller's promise. The old table's second word counts the symbols.
        unsafe {
            if !self.gnu_hash.is_null() {
                return self.find_by_hash(name);
            }
            let [_, symbol_count] = *self.old_hash.cast::<[u32; 2]>().as_ref()?;
            (1..symbol_count as usize).find_map(|index| self.definition(index, name))
        }
    }

    unsafe fn find_by_hash(&self, name: &[u8]) -> Option<&'static Symbol> {
        let mut hash = 5381u32;
        for &byte in name.split_last()?.1 {
            hash = hash.wrapping_mul(33).wrapping_add(byte.into());
        }
        // SAFETY: the table is a header, a filter of 64-bit words, the buckets and their chains.
        unsafe {
            let [bucket_count, first_hashed, filter_words, _] = *self.gnu_hash.cast::<[u32; 4]>();
            let buckets = self.gnu_hash.add(4 + 2 * filter_words as usize);
            let chains = buckets.add(bucket_count as usize);
            let mut index = *buckets.add(hash.checked_rem(bucket_count)? as usize) as usize;
            while index != 0 {
                // A link is a name's hash but for the last bit, and spares a look at most names.
                let link = *chains.add(index - first_hashed as usize);
                if link | 1 == hash | 1
                    && let Some(symbol) = self.definition(index, name)
                {
                    return Some(symbol);
                }
                let ends_chain = link & 1 != 0;
                index = if ends_chain { 0 } else { index + 1 };
            }
        }
        None
    }

    unsafe fn definition(&self, index: usize, name: &[u8]) -> Option<&'static Symbol> {
        // SAFETY: `index` is in the tables, and no name is read past its first mismatch.
        unsafe {
            let symbol = &*self.symbols.add(index);
            let its_name = self.names.add(symbol.name as usize);
            let is_named = name.iter().enumerate().all(|(at, &byte)| *its_name.add(at) == byte);
            let is_old = !self.versions.is_null() && *self.versions.add(index) & OLD_VERSION != 0;
            (is_named && symbol.section != 0 && !is_old).then_some(symbol)
        }
    }
}
