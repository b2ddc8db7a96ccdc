//! Where in a build's texts something private stands. Each distinct text is searched once.

use super::patterns::{self, Found};
use super::{commands, scripts};
use buildprof_analyzer::model::{Build, Id, StrId, Strings};
use std::collections::{BTreeMap, BTreeSet, HashMap};

#[derive(Default)]
pub struct Places {
    /// What a text gives away by itself.
    in_texts: BTreeMap<StrId, Vec<Found>>,
    /// What only the whole command line gives away, with the index of its word.
    in_commands: BTreeMap<Vec<StrId>, Vec<(usize, Found)>>,
}

impl Places {
    pub fn find(build: &Build) -> Self {
        let strings = &build.strings;
        let mut places = Self::default();
        for text in (0..strings.count()).map(StrId::from_index) {
            places.add(text, patterns::find(strings.bytes(text)));
        }

        let execs = || build.processes.execs.iter().flatten();
        let response_files =
            execs().flat_map(|exec| &exec.extras().response_files).map(|file| file.1);
        for text in distinct(response_files.chain(build.processes.name.iter().copied())) {
            // In a response file, a flag's value may be on the next line.
            let unbroken = |&byte: &u8| if byte == b'\n' { b' ' } else { byte };
            let line: Vec<u8> = strings.bytes(text).iter().map(unbroken).collect();
            places.add(text, scripts::find_in_argument(&line, true));
        }

        let command_lines =
            execs().flat_map(|exec| [&exec.argv[..], &exec.extras().interpreter[..]]);
        let mut in_arguments = HashMap::new();
        for words in distinct(command_lines.chain([&build.meta.command[..]])) {
            let texts: Vec<&[u8]> = words.iter().map(|&word| strings.bytes(word)).collect();
            let mut found = commands::find(&texts).in_words;
            found.retain(|(index, (range, kind))| {
                !patterns::is_harmless(*kind, &texts[*index][range.clone()])
            });
            for (index, &word) in words.iter().enumerate() {
                let is_script = scripts::is_script(&texts, index);
                let search = || scripts::find_in_argument(texts[index], is_script);
                let within = in_arguments.entry((word, is_script)).or_insert_with(search);
                found.extend(within.iter().map(|private| (index, private.clone())));
            }
            if !found.is_empty() {
                places.in_commands.insert(words.to_vec(), found);
            }
        }
        places
    }

    fn add(&mut self, text: StrId, found: Vec<Found>) {
        if !found.is_empty() {
            self.in_texts.entry(text).or_default().extend(found);
        }
    }

    pub fn in_text(&self, text: StrId) -> Vec<Found> {
        self.in_texts.get(&text).cloned().unwrap_or_default()
    }

    /// By the index of the word.
    pub fn in_command(&self, words: &[StrId]) -> HashMap<usize, Vec<Found>> {
        let mut by_word = HashMap::<_, Vec<_>>::new();
        for (index, found) in self.in_commands.get(words).into_iter().flatten() {
            by_word.entry(*index).or_default().push(found.clone());
        }
        by_word
    }

    /// Each find, and the text that it is in.
    pub fn all<'a>(&'a self, strings: &'a Strings) -> Vec<(&'a [u8], &'a Found)> {
        let mut all = Vec::new();
        for (&text, found) in &self.in_texts {
            all.extend(found.iter().map(|found| (strings.bytes(text), found)));
        }
        for (words, found) in &self.in_commands {
            all.extend(found.iter().map(|(index, found)| (strings.bytes(words[*index]), found)));
        }
        all
    }
}

/// For a notice or a warning, which may quote a command.
pub fn find_in_message(text: &[u8]) -> Vec<Found> {
    [patterns::find(text), scripts::find_in_argument(text, true)].concat()
}

fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> BTreeSet<T> {
    items.collect()
}
