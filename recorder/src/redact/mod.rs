//! Replaces what is private in a build with stand-ins, the same one everywhere, so that the same
//! paths stay the same and the analysis is unchanged.

mod aliases;
mod assignments;
mod commands;
mod patterns;
mod places;
mod redactor;
mod scripts;
mod secret_names;
mod shell;
mod strict;
#[cfg(test)]
mod tests;
mod tool_secrets;

pub use patterns::Kind;

use buildprof_analyzer::model::{
    Build, Environment, Exec, Extras, Processes, StrId, Strings, Watch,
};
use buildprof_analyzer::tools::response_file_names;
use patterns::Found;
use places::{Places, find_in_message};
use redactor::Redactor;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// What is known to be private, apart from all that the build itself gives away.
#[derive(Default)]
pub struct Private {
    /// Without a slash at its end.
    pub home: Vec<u8>,
    pub users: Vec<String>,
    pub hosts: Vec<String>,
    pub words: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Replaces what looks private.
    Patterns,
    /// Also replaces all that is not known to be harmless.
    Strict,
}

pub struct Outcome {
    /// Each original and its stand-in, by kind.
    pub replaced: BTreeMap<Kind, Vec<(String, String)>>,
    /// Replaced names that are also common words, and so were left in other places.
    pub ambiguous: BTreeSet<String>,
}

/// The originals stay in the table of strings, but nothing refers to them, so they are not written.
pub fn redact(build: &mut Build, private: &Private, mode: Mode) -> anyhow::Result<Outcome> {
    drop_data_files(build);
    let Redactor { mut aliases, mut ambiguous, .. } = replace_patterns(build, private)?;
    if mode == Mode::Strict {
        strict::keep_only_harmless(build, &mut aliases);
    }
    let replaced = aliases.into_lists();
    let names = replaced.iter().filter(|(kind, _)| **kind != Kind::Unknown).flat_map(|it| it.1);
    let names: BTreeSet<&String> = names.map(|(original, _)| original).collect();
    ambiguous.retain(|name| names.contains(name));
    Ok(Outcome { replaced, ambiguous })
}

fn replace_patterns(build: &mut Build, private: &Private) -> anyhow::Result<Redactor> {
    let places = Places::find(build);
    let redactor = Redactor::learn(build, &places, private)?;
    // Spelled out, so that a new table cannot be overlooked.
    let Build {
        meta,
        strings,
        processes,
        files,
        omitted_reads: _,
        samples: _,
        phases,
        calls,
        connects,
        rulebooks,
        stated: _,
        stamps,
        watches,
        environment,
        commits,
        stages,
        daemons: _,
        notices,
        warnings,
    } = build;
    let Processes { execs, cwd, name, parent: _, pid: _, start: _, end: _, status: _, usage: _ } =
        processes;
    let mut editor = Editor { redactor, places, strings, done: HashMap::new() };
    editor.command_line(&mut meta.command);
    for exec in execs.iter_mut().flatten() {
        let Exec { argv, exe, cwd, extras, start: _ } = exec;
        editor.command_line(argv);
        editor.all([exe, cwd].into_iter());
        if let Some(Extras { interpreter, response_files, binds, slots: _ }) = extras.as_deref_mut()
        {
            editor.command_line(interpreter);
            editor.all(response_files.iter_mut().map(|(_, content)| content));
            editor.all(binds.iter_mut().flat_map(|(seen, real)| [seen, real]));
        }
    }
    editor.all(cwd.iter_mut().chain(name.iter_mut()).chain([&mut meta.cwd]));
    editor.all(files.path.iter_mut().chain(files.to.iter_mut()));
    editor.all(phases.iter_mut().flat_map(|phase| [&mut phase.name, &mut phase.detail]));
    editor.all(calls.iter_mut().map(|calls| &mut calls.name));
    editor.all(connects.iter_mut().map(|connect| &mut connect.address));
    for book in rulebooks {
        editor.all(book.names.iter_mut().chain([&mut book.folder]));
    }
    // Whoever has the key could try guesses against a digest.
    *environment = Environment::default();
    for stamp in stamps {
        stamp.digest = None;
        editor.all([&mut stamp.path, &mut stamp.declared_as].into_iter());
    }
    for Watch { process: _, log, paths, variables, newest } in watches {
        editor.all(paths.iter_mut().chain(variables).chain(newest).chain([log]));
    }
    editor.all(commits.counts.iter_mut().map(|(path, _)| path));
    editor.all(stages.iter_mut().flat_map(|stage| [&mut stage.name, &mut stage.cwd]));
    let details = notices.iter_mut().map(|notice| &mut notice.detail);
    for text in details.chain(warnings.iter_mut().map(|warning| &mut warning.message)) {
        if let Some(redacted) =
            editor.redactor.redact(text.as_bytes(), find_in_message(text.as_bytes()))
        {
            *text = String::from_utf8_lossy(&redacted).into();
        }
    }
    Ok(editor.redactor)
}

/// Older recorders stored the file behind every `@` argument, such as the data of `curl -d @file`.
fn drop_data_files(build: &mut Build) {
    let strings = &build.strings;
    for exec in build.processes.execs.iter_mut().flatten() {
        if exec.extras().response_files.is_empty() {
            continue;
        }
        let argv: Vec<_> = exec.argv.iter().map(|&word| strings.bytes(word).to_vec()).collect();
        let named = response_file_names(&argv, strings.bytes(exec.exe));
        let is_named = |file: &(u32, StrId)| named.binary_search_by_key(&file.0, |it| it.0).is_ok();
        exec.extras.get_or_insert_default().response_files.retain(is_named);
    }
}

fn file_name(path: &[u8]) -> &[u8] {
    path.rsplit(|&byte| byte == b'/').next().unwrap_or(path)
}

struct Editor<'a> {
    redactor: Redactor,
    places: Places,
    strings: &'a mut Strings,
    done: HashMap<StrId, StrId>,
}

impl Editor<'_> {
    /// `found` is what the text's neighbours give away.
    fn redacted(&mut self, text: StrId, mut found: Vec<Found>) -> StrId {
        found.extend(self.places.in_text(text));
        let redacted = self.redactor.redact(self.strings.bytes(text), found);
        redacted.map_or(text, |redacted| self.strings.intern(&redacted))
    }

    fn one(&mut self, text: &mut StrId) {
        if !self.done.contains_key(text) {
            let redacted = self.redacted(*text, Vec::new());
            self.done.insert(*text, redacted);
        }
        *text = self.done[text];
    }

    fn all<'t>(&mut self, texts: impl Iterator<Item = &'t mut StrId>) {
        texts.for_each(|text| self.one(text));
    }

    fn command_line(&mut self, words: &mut [StrId]) {
        let mut by_word = self.places.in_command(words);
        for (index, word) in words.iter_mut().enumerate() {
            match by_word.remove(&index) {
                Some(found) => *word = self.redacted(*word, found),
                None => self.one(word),
            }
        }
    }
}
