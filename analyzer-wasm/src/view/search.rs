//! Finds processes by label or command line, and files by path. Every word must occur, in any case.
//! Words in quotes must be whole arguments, spelled so and in a row.

use super::View;
use super::common::{FileRef, Listed, ProcessRef, TimeWindow};
use super::process_set::ProcessSet;
use crate::model::{Column, Exec, Id, ProcessId, StrId, Strings, seconds};
use crate::sorting::Sorting;
use crate::tools::split_words;
use memchr::memmem::Finder;
use std::cmp::Reverse;

const SUGGESTIONS: usize = 6;

question! {
    /// Which processes keep their full colour.
    #[serde(tag = "by", rename_all = "snake_case")]
    pub enum Mark {
        Nothing,
        Search,
        Finding { index: usize },
        Ledger { index: usize },
        Cause { index: usize },
    }
}

answer! {
    pub struct SearchResults {
        pub total: usize,
        /// Labels that match come before command lines, and long processes before short.
        pub processes: Listed<ProcessRef>,
        pub files: Listed<FileRef>,
    }

    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum SearchHit {
        Process { id: ProcessId },
        File { id: StrId },
    }
}

#[derive(Default)]
pub struct Matches {
    processes: Vec<ProcessId>,
    files: Vec<StrId>,
}

/// Tests each interned string once, however many command lines have it.
struct Word<'a> {
    finder: Finder<'a>,
    known: Column<StrId, Option<bool>>,
    lowered: Vec<u8>,
}

impl Word<'_> {
    fn is_in(&mut self, text: &[u8]) -> bool {
        self.lowered.clear();
        if text.is_ascii() {
            self.lowered.extend(text.iter().map(u8::to_ascii_lowercase));
        } else {
            self.lowered.extend(String::from_utf8_lossy(text).to_lowercase().bytes());
        }
        self.finder.find(&self.lowered).is_some()
    }

    fn is_in_string(&mut self, strings: &Strings, id: StrId) -> bool {
        let found = self.known[id].unwrap_or_else(|| self.is_in(strings.bytes(id)));
        self.known[id] = Some(found);
        found
    }
}

/// Arguments in a row, or one argument with spaces in it.
struct Phrase<'a> {
    text: &'a str,
    words: Vec<&'a str>,
    /// What the recording calls them. One that it lacks is in no command line.
    whole_id: Option<StrId>,
    word_ids: Option<Vec<StrId>>,
}

impl<'a> Phrase<'a> {
    fn new(strings: &Strings, text: &'a str) -> Self {
        let words = Vec::from_iter(text.split_whitespace());
        let word_ids = words.iter().map(|word| strings.find(word.as_bytes())).collect();
        Self { text, words, whole_id: strings.find(text.as_bytes()), word_ids }
    }

    fn is_in(&self, strings: &Strings, exec: &Exec) -> bool {
        let length = self.words.len();
        let is_in_file = |&(_, content): &(u32, StrId)| {
            split_words(&strings.text(content)).windows(length).any(|run| run == self.words)
        };
        self.whole_id.is_some_and(|id| exec.argv.contains(&id))
            || exec.argv.windows(length).any(|run| Some(run) == self.word_ids.as_deref())
            || exec.extras().response_files.iter().any(is_in_file)
    }

    /// Whether it is the path, or the last parts of it.
    fn ends(&self, path: &str) -> bool {
        path.strip_suffix(self.text).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    }
}

impl View {
    pub(super) fn search(&mut self, query: String) -> SearchResults {
        let (analysis, build) = (&self.analysis, self.analysis.build());
        let strings = &build.strings;
        // With each, whether its label alone has matched so far.
        let mut processes: Vec<_> = build.processes.ids().map(|process| (process, true)).collect();
        let mut files = self.file_paths();
        let parts = Vec::from_iter(query.split('"'));
        for phrase in parts.iter().skip(1).step_by(2).filter(|it| !it.trim().is_empty()) {
            let phrase = Phrase::new(strings, phrase);
            processes.retain(|&(process, _)| {
                analysis.label(process) == phrase.text
                    || build.processes.execs[process].iter().any(|exec| phrase.is_in(strings, exec))
            });
            files.retain(|&path| phrase.ends(&strings.text(path)));
        }
        let unquoted = Vec::from_iter(parts.iter().copied().step_by(2)).join(" ");
        for word in unquoted.to_lowercase().split_whitespace() {
            let known = Column::filled(None, strings.count());
            let mut word = Word { finder: Finder::new(word), known, lowered: Vec::new() };
            processes.retain_mut(|(process, by_label)| {
                let is_in_label = word.is_in(analysis.label(*process).as_bytes());
                *by_label &= is_in_label;
                let mut texts = build.processes.execs[*process].iter().flat_map(|exec| {
                    exec.argv
                        .iter()
                        .chain(exec.extras().response_files.iter().map(|(_, content)| content))
                });
                is_in_label || texts.any(|&text| word.is_in_string(strings, text))
            });
            files.retain(|&path| word.is_in_string(strings, path));
        }
        let rank = |process, by_label: bool| {
            (!analysis.label(process).eq_ignore_ascii_case(query.trim()), !by_label)
        };
        let duration = |process| Reverse(build.processes.duration(process));
        processes.order_by_costly_key(|&(it, by_label)| (rank(it, by_label), duration(it)));
        let longest: Vec<_> = processes.iter().map(|&(process, _)| process).collect();
        processes.order_by_costly_key(|&(it, by_label)| {
            (rank(it, by_label), build.processes.start[it], it)
        });
        files.order_by_costly_key(|&path| analysis.short_path(path).len());
        let results = SearchResults {
            total: processes.len() + files.len(),
            processes: self.process_refs(&longest, SUGGESTIONS),
            files: Listed::of(&files, SUGGESTIONS, |path| self.file_ref(path)),
        };
        self.matches =
            Matches { processes: processes.into_iter().map(|(it, _)| it).collect(), files };
        results
    }

    fn file_paths(&self) -> Vec<StrId> {
        let build = self.analysis.build();
        let mut is_path = Column::filled(false, build.strings.count());
        for &path in build.files.path.iter().chain(build.files.to.iter()) {
            is_path[path] = path != StrId::EMPTY;
        }
        (0..is_path.len()).map(StrId::from_index).filter(|&id| is_path[id]).collect()
    }

    pub(super) fn search_hit(&self, index: usize) -> Option<SearchHit> {
        let Matches { processes, files } = &self.matches;
        let process = processes.get(index).map(|&id| SearchHit::Process { id });
        process.or_else(|| files.get(index - processes.len()).map(|&id| SearchHit::File { id }))
    }

    /// Returns whether any process is marked.
    pub(super) fn mark(&mut self, mark: Mark) -> bool {
        let members = match mark {
            Mark::Nothing => Vec::new(),
            Mark::Search => self.matches.processes.clone(),
            Mark::Finding { index } => self.finding_marks(index),
            Mark::Cause { index } => self.cause_marks(index),
            Mark::Ledger { index } => self.ledger_marks(index),
        };
        self.marked = ProcessSet::new(&self.analysis.build().processes, members);
        !self.marked.members.is_empty()
    }

    /// When marked processes start, at most once in every other bucket.
    pub(super) fn mark_times(&self, window: TimeWindow) -> Vec<f64> {
        let (span, starts) = (window.span(), &self.analysis.build().processes.start);
        let mut times: Vec<_> = self.marked.members.iter().map(|&member| starts[member]).collect();
        times.retain(|time| (span.start..=span.end).contains(time));
        times.dedup_by_key(|time| *time / window.bucket() / 2);
        times.into_iter().map(seconds).collect()
    }
}
