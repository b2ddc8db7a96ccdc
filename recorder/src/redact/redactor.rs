//! Learns what is private from the whole build, and then replaces it in each text.

use super::aliases::Aliases;
use super::patterns::{self, Found, Kind};
use super::places::{Places, find_in_message};
use super::{Private, file_name};
use aho_corasick::{AhoCorasick, MatchKind};
use buildprof_analyzer::model::{Build, Id, StrId};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

const SHORTEST_NAME: usize = 3;
const SHORTEST_SECRET: usize = 6;
/// Names of accounts and machines that are also a build's own words. They identify nobody, and
/// replacing them wherever they stand would change what commands mean.
const COMMON_WORDS: &str = "admin agent app bin build builder cache cargo check code codespace \
    config core data debian debug default dev docker gcc git gnu guest home host include install \
    java jenkins lib link linux local localhost main make master ninja node none opt out project \
    password production proxy secret staging token \
    public python release root run runner rust script server share shared src target test tests \
    tmp ubuntu unix user users usr var vscode web work worker workspace";

pub struct Redactor {
    pub aliases: Aliases,
    /// Names that are replaced only where their place shows them to be names.
    pub ambiguous: BTreeSet<String>,
    /// What is replaced wherever it stands as a word.
    words: AhoCorasick,
    kinds: Vec<Kind>,
    home: Vec<u8>,
}

impl Redactor {
    pub fn learn(build: &Build, places: &Places, private: &Private) -> anyhow::Result<Self> {
        let strings = &build.strings;
        let texts = || (0..strings.count()).map(|index| strings.bytes(StrId::from_index(index)));
        let mut learnt = BTreeMap::<Vec<u8>, Kind>::new();
        let mut learn = |text: &[u8], kind: Kind| {
            if !patterns::is_harmless(kind, text) && !text.is_empty() {
                learnt.entry(text.to_vec()).or_insert(kind);
            }
        };
        private.words.iter().for_each(|word| learn(word.as_bytes(), Kind::Word));
        private.users.iter().for_each(|user| learn(user.as_bytes(), Kind::User));
        learn(file_name(&private.home), Kind::User);
        for host in &private.hosts {
            learn(host.as_bytes(), Kind::Host);
            learn(host.split('.').next().unwrap_or(host).as_bytes(), Kind::Host);
        }
        for (text, (range, kind)) in places.all(strings) {
            learn(&text[range.clone()], *kind);
        }
        for notice in &build.notices {
            let text = notice.detail.as_bytes();
            find_in_message(text).into_iter().for_each(|(range, kind)| learn(&text[range], kind));
        }
        let execs = || build.processes.execs.iter().flatten();
        let command_lines = || execs().map(|exec| &exec.argv[..]).chain([&build.meta.command[..]]);
        let response_files =
            execs().flat_map(|exec| &exec.extras().response_files).map(|(_, content)| content);
        let arguments: BTreeSet<_> = command_lines().flatten().chain(response_files).collect();
        for &argument in arguments {
            patterns::random_words(strings.bytes(argument))
                .for_each(|word| learn(word, Kind::Secret));
        }

        let programs = execs().filter_map(|exec| exec.argv.first());
        let mut common: BTreeSet<_> =
            programs.map(|&path| file_name(strings.bytes(path))).collect();
        common.extend(COMMON_WORDS.split(' ').map(str::as_bytes));
        let (distinctive, others): (Vec<_>, Vec<_>) =
            learnt.into_iter().partition(|(text, kind)| {
                let shortest = if *kind == Kind::Secret { SHORTEST_SECRET } else { SHORTEST_NAME };
                let is_number = text.iter().all(u8::is_ascii_digit) && *kind != Kind::Secret;
                *kind == Kind::Word
                    || text.len() >= shortest
                        && !is_number
                        && !common.contains(&*text.to_ascii_lowercase())
            });
        let ambiguous = others.iter().filter(|(_, kind)| *kind != Kind::Secret);
        Ok(Self {
            aliases: Aliases::unlike(texts()),
            ambiguous: ambiguous.map(|(text, _)| String::from_utf8_lossy(text).into()).collect(),
            words: AhoCorasick::builder()
                .ascii_case_insensitive(true)
                .match_kind(MatchKind::Standard)
                .build(distinctive.iter().map(|(text, _)| text))?,
            kinds: distinctive.into_iter().map(|(_, kind)| kind).collect(),
            home: private.home.clone(),
        })
    }

    /// `found` is what the text's own shape and place show. None if nothing in it is private.
    pub fn redact(&mut self, text: &[u8], mut found: Vec<Found>) -> Option<Vec<u8>> {
        found.extend(self.find_home(text));
        for word in self.words.find_overlapping_iter(text) {
            let kind = self.kinds[word.pattern()];
            if matches!(kind, Kind::Secret | Kind::Word)
                || stands_alone(text, word.start(), word.end())
            {
                found.push((word.range(), kind));
            }
        }
        found.sort_by_key(|(range, kind)| (range.start, Reverse(range.end), *kind));
        // Overlapping finds become one, so that no part of either is left.
        found.dedup_by(|(next, next_kind), (range, kind)| {
            let overlaps = next.start < range.end;
            if overlaps {
                (range.end, *kind) = (range.end.max(next.end), (*kind).min(*next_kind));
            }
            overlaps
        });
        let (mut redacted, mut copied) = (Vec::new(), 0);
        for (range, kind) in found {
            redacted.extend(&text[copied..range.start]);
            copied = range.end;
            redacted.extend(self.aliases.of(&text[range], kind).as_bytes());
        }
        (copied > 0).then(|| [&redacted, &text[copied..]].concat())
    }

    /// Only a home folder's last part is replaced, so that `..` still leads where it did.
    fn find_home<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = Found> + 'a {
        let name = file_name(&self.home).len();
        // One at the top is `/root`, which has a rule of its own, or a folder such as `/tmp`.
        let is_nested = name > 0 && self.home.len() > name + 1;
        let starts =
            is_nested.then(|| memchr::memmem::find_iter(text, &self.home)).into_iter().flatten();
        let ends = starts.map(|start| start + self.home.len());
        let whole = ends.filter(|&end| !text.get(end).is_some_and(u8::is_ascii_alphanumeric));
        whole.map(move |end| (end - name..end, Kind::User))
    }
}

/// As in `ada-build`, `ada2`, `builtByAda` and `-Iada`, but not `adapter` or a hash's `3ada7`.
fn stands_alone(text: &[u8], start: usize, end: usize) -> bool {
    let word = &text[start..end];
    let is_numeral = word.iter().all(|&byte| byte.is_ascii_hexdigit() || b".:".contains(&byte));
    let joins = |left: u8, right: u8, outer: u8| {
        let starts_new_word = left.is_ascii_lowercase() && right.is_ascii_uppercase();
        outer.is_ascii_alphabetic() && !starts_new_word || outer.is_ascii_digit() && is_numeral
    };
    let joined_before = match text[..start] {
        [] | [b'-', _] => false,
        [.., before] => joins(before, word[0], before),
    };
    !joined_before && !text.get(end).is_some_and(|&after| joins(word[word.len() - 1], after, after))
}
