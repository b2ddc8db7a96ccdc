//! A command line as a tool would read it, with response files expanded.

use crate::model::{Exec, Strings};
use std::borrow::Cow;

pub(crate) struct Command<'a> {
    /// The name that the tool is known by.
    pub program: &'a str,
    /// `argv[0]` as it was given.
    pub invoked_as: Cow<'a, str>,
    pub exe: Cow<'a, str>,
    pub args: Vec<Cow<'a, str>>,
}

impl<'a> Command<'a> {
    pub fn new(program: &'a str, exec: &Exec, strings: &'a Strings) -> Self {
        let mut args = Vec::with_capacity(exec.argv.len());
        let mut response_files = exec.extras().response_files.iter().peekable();
        for (index, &word) in exec.argv.iter().enumerate().skip(1) {
            match response_files.next_if(|(argument, _)| *argument as usize == index) {
                Some(&(_, content)) => {
                    args.extend(split_words(&strings.text(content)).into_iter().map(Cow::Owned));
                }
                None => args.push(strings.text(word)),
            }
        }
        let invoked_as = strings.text(exec.argv.first().copied().unwrap_or(exec.exe));
        Self { program, invoked_as, exe: strings.text(exec.exe), args }
    }

    pub fn words(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.args.iter().map(|word| &**word)
    }

    pub fn has(&self, flag: &str) -> bool {
        self.words().any(|word| word == flag)
    }

    pub fn last_starting(&self, prefix: &str) -> Option<&str> {
        self.words().rfind(|word| word.starts_with(prefix))
    }

    /// The word after the last `flag`.
    pub fn after(&self, flag: &str) -> Option<&str> {
        self.args.windows(2).rfind(|pair| pair[0] == flag).map(|pair| &*pair[1])
    }

    /// The last value of `flag`, written as `flag value`, `flag=value` or, for a letter, `-fvalue`.
    pub fn value(&self, flag: &str) -> Option<&str> {
        self.args.iter().enumerate().rev().find_map(|(index, word)| {
            match word.strip_prefix(flag)? {
                "" => self.args.get(index + 1).map(|next| &**next),
                rest => rest.strip_prefix('=').or((flag.len() == 2).then_some(rest)),
            }
        })
    }

    pub fn operands(&self) -> impl Iterator<Item = &str> {
        self.operands_besides(&[])
    }

    /// The words that are neither flags nor the values of the flags in `taking_value`.
    pub fn operands_besides(&self, taking_value: &[&str]) -> impl Iterator<Item = &str> {
        operands_among(self.words(), taking_value)
    }
}

pub(super) fn operands_among<'a>(
    words: impl Iterator<Item = &'a str>,
    taking_value: &[&str],
) -> impl Iterator<Item = &'a str> {
    let mut previous = "";
    words.filter(move |&word| {
        let flag = std::mem::replace(&mut previous, word);
        !word.is_empty() && !word.starts_with('-') && !taking_value.contains(&flag)
    })
}

/// Splits a response file as GCC does: at white space, with quotes and backslashes.
pub fn split_words(text: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => word.get_or_insert_default().extend(characters.next()),
            _ if quote == Some(character) => quote = None,
            '"' | '\'' if quote.is_none() => {
                quote = Some(character);
                word.get_or_insert_default();
            }
            _ if quote.is_none() && character.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    words
}

pub fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or(path)
}

pub fn folder_of(path: &str) -> &str {
    path.rfind('/').map_or("", |slash| &path[..slash.max(1)])
}

/// `path` as seen from `folder`, without `.` and `..`.
pub fn join_path(folder: &str, path: &str) -> String {
    let base = if path.starts_with('/') { "" } else { folder };
    let mut joined = String::with_capacity(base.len() + path.len() + 1);
    for part in base.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => joined.truncate(joined.rfind('/').unwrap_or(0)),
            _ => joined.extend(["/", part]),
        }
    }
    match folder.is_empty() && !path.starts_with('/') {
        true => joined.trim_start_matches('/').to_owned(),
        false if joined.is_empty() => "/".to_owned(),
        false => joined,
    }
}

/// The way from `folder` to `path`, unless the absolute path is as short.
pub(crate) fn relative_path(folder: &str, path: &str) -> String {
    let shared =
        folder.split('/').zip(path.split('/')).take_while(|(one, other)| one == other).count();
    if shared < 2 {
        return path.to_owned();
    }
    let upward = folder.split('/').skip(shared).map(|_| "..");
    let relative = Vec::from_iter(upward.chain(path.split('/').skip(shared))).join("/");
    if (1..path.len()).contains(&relative.len()) { relative } else { path.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn response_files_keep_quoted_words_whole() {
        let words = split_words("-o 'my app'\n\"a b.o\" c\\ d.o ''");
        assert_eq!(words, ["-o", "my app", "a b.o", "c d.o", ""]);
    }

    #[test]
    fn joined_paths_lose_their_dots() {
        assert_eq!(join_path("/p/build", "../src/./a.c"), "/p/src/a.c");
        assert_eq!(join_path("/p", "/q/a.c"), "/q/a.c");
        assert_eq!(join_path("", "src/a.c"), "src/a.c");
    }
}
