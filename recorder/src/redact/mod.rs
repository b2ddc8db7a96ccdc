//! Replaces what is private in a build with stand-ins, the same one everywhere, so that the same
//! paths stay the same and the analysis is unchanged.

mod aliases;
mod patterns;
mod redactor;
#[cfg(test)]
mod tests;

pub use patterns::Kind;

use buildprof_analyzer::model::{Build, Exec, Processes, StrId, Strings};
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

pub struct Outcome {
    /// Each original and its stand-in, by kind.
    pub replaced: BTreeMap<Kind, Vec<(String, String)>>,
    /// Replaced names that are also common words, and so were left in other places.
    pub ambiguous: BTreeSet<String>,
}

/// The originals stay in the table of strings, but nothing refers to them, so they are not written.
pub fn redact(build: &mut Build, private: &Private) -> anyhow::Result<Outcome> {
    let redactor = Redactor::learn(build, private)?;
    // Spelled out, so that a new table cannot be overlooked.
    let Build {
        meta,
        strings,
        processes,
        files,
        samples: _,
        phases,
        calls,
        connects,
        notices,
        warnings,
    } = build;
    let Processes { execs, cwd, name, parent: _, pid: _, start: _, end: _, status: _, usage: _ } =
        processes;
    let mut editor =
        Editor { redactor, strings, done: HashMap::new(), takes_value: HashMap::new() };
    editor.command_line(&mut meta.command);
    for Exec { argv, exe, cwd, interpreter, response_files, start: _ } in execs.iter_mut().flatten()
    {
        editor.command_line(argv);
        editor.command_line(interpreter);
        editor.all(
            [exe, cwd].into_iter().chain(response_files.iter_mut().map(|(_, content)| content)),
        );
    }
    editor.all(cwd.iter_mut().chain(name.iter_mut()).chain([&mut meta.cwd]));
    editor.all(files.path.iter_mut().chain(files.to.iter_mut()));
    editor.all(phases.iter_mut().flat_map(|phase| [&mut phase.name, &mut phase.detail]));
    editor.all(calls.iter_mut().map(|calls| &mut calls.name));
    editor.all(connects.iter_mut().map(|connect| &mut connect.address));
    let details = notices.iter_mut().map(|notice| &mut notice.detail);
    for text in details.chain(warnings.iter_mut().map(|warning| &mut warning.message)) {
        if let Some(redacted) = editor.redactor.redact(b"", text.as_bytes()) {
            *text = String::from_utf8_lossy(&redacted).into();
        }
    }
    let Redactor { aliases, mut ambiguous, .. } = editor.redactor;
    let replaced = aliases.into_lists();
    ambiguous.retain(|name| replaced.values().flatten().any(|(original, _)| original == name));
    Ok(Outcome { replaced, ambiguous })
}

struct Editor<'a> {
    redactor: Redactor,
    strings: &'a mut Strings,
    /// By the flag that came before the text, if that matters, and the text.
    done: HashMap<(StrId, StrId), StrId>,
    takes_value: HashMap<StrId, bool>,
}

impl Editor<'_> {
    fn redacted(&mut self, flag: StrId, text: StrId) -> StrId {
        *self.done.entry((flag, text)).or_insert_with(|| {
            let redacted = self.redactor.redact(self.strings.bytes(flag), self.strings.bytes(text));
            redacted.map_or(text, |redacted| self.strings.intern(&redacted))
        })
    }

    fn all<'t>(&mut self, texts: impl Iterator<Item = &'t mut StrId>) {
        texts.for_each(|text| *text = self.redacted(StrId::EMPTY, *text));
    }

    fn command_line(&mut self, words: &mut [StrId]) {
        let mut flag = StrId::EMPTY;
        for word in words {
            let original = std::mem::replace(word, self.redacted(flag, *word));
            let takes_value = self.takes_value.entry(original);
            let takes_value = takes_value
                .or_insert_with(|| patterns::takes_private_value(self.strings.bytes(original)));
            flag = if *takes_value { original } else { StrId::EMPTY };
        }
    }
}
