//! Strict redaction: what is not known to be harmless is replaced, whatever it looks like.

mod arguments;
mod command_lines;
mod evidence;
#[cfg(test)]
mod tests;

use super::aliases::Aliases;
use arguments::Arguments;
use buildprof_analyzer::model::{Build, Exec, Extras, FileOp, Phase, Processes, StrId, Strings};
use buildprof_analyzer::tools::daemon_address_ending;
use command_lines::Reader;
use evidence::Evidence;
use std::collections::HashMap;
use std::net::SocketAddr;

/// The names of these tools' phases are their own. Another profiler's are the project's functions.
const COMPILERS: [&str; 4] = ["clang", "lld", "mold", "rustc"];
/// An imported label's kind of action is read from these.
const VERBS: [&str; 8] =
    ["build", "vet", "link", "link-install", "Building", "Compiling", "Executing", "Linking"];
/// It must fit any place in a warning's sentence.
const NOTICE_DETAIL: &str = "[redacted]";

pub fn keep_only_harmless(build: &mut Build, aliases: &mut Aliases) {
    let arguments = Arguments::new(Evidence::gather(build), aliases);
    // Spelled out, so that a new table cannot be overlooked. Warnings are buildprof's own words, and
    // folders and programs' files are recorded paths.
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
        environment: _,
        commits: _,
        stages,
        daemons: _,
        notices,
        warnings: _,
    } = build;
    let Processes { execs, name, cwd: _, parent: _, pid: _, start: _, end: _, status: _, usage: _ } =
        processes;
    let mut filter = Filter { arguments, strings, details: HashMap::new() };

    filter.command_line(&mut meta.command, &mut []);
    for exec in execs.iter_mut().flatten() {
        let Exec { argv, extras, exe: _, cwd: _, start: _ } = exec;
        let Extras { interpreter, response_files, binds, slots: _ } =
            &mut **extras.get_or_insert_default();
        for (seen, real) in binds {
            filter.edit(seen, Arguments::path);
            filter.edit(real, Arguments::path);
        }
        filter.command_line(argv, response_files);
        filter.command_line(interpreter, &mut []);
    }
    for (&op, target) in files.op.iter().zip(files.path.iter_mut()) {
        if op == FileOp::Symlink {
            filter.edit(target, Arguments::path);
        }
    }
    // Ninja logs nothing but the paths of the files that it made.
    if meta.format != "Ninja log" {
        name.iter_mut().for_each(|name| filter.edit(name, label));
    }
    phases.iter_mut().for_each(|phase| filter.phase(phase));
    calls.iter_mut().for_each(|calls| filter.edit(&mut calls.name, Arguments::path));
    connects.iter_mut().for_each(|connect| filter.edit(&mut connect.address, address));
    for book in rulebooks {
        book.names.iter_mut().for_each(|name| filter.edit(name, Arguments::target));
    }
    // A rule or a build script may name anything, and only a file that was there is a recorded path.
    for stamp in stamps {
        filter.edit(&mut stamp.declared_as, Arguments::path);
        if stamp.modified.is_none() {
            filter.edit(&mut stamp.path, Arguments::path);
        }
    }
    for watch in watches {
        watch.variables.clear();
        watch.paths.iter_mut().for_each(|path| filter.edit(path, Arguments::path));
    }
    stages.iter_mut().for_each(|stage| filter.edit(&mut stage.name, Arguments::path));
    for notice in notices.iter_mut().filter(|notice| !notice.detail.is_empty()) {
        notice.detail = NOTICE_DETAIL.to_owned();
    }
}

struct Filter<'a> {
    arguments: Arguments<'a>,
    strings: &'a mut Strings,
    /// What became of each detail of a phase, since few are distinct.
    details: HashMap<StrId, StrId>,
}

impl<'a> Filter<'a> {
    fn edit(
        &mut self,
        text: &mut StrId,
        filtered: impl FnOnce(&mut Arguments<'a>, &str) -> String,
    ) {
        let original = self.strings.text(*text);
        let filtered = filtered(&mut self.arguments, &original);
        // A path that stays keeps its bytes, even if they are not UTF-8.
        if filtered != original {
            *text = self.strings.intern(filtered.as_bytes());
        }
    }

    fn command_line(&mut self, words: &mut [StrId], response_files: &mut [(u32, StrId)]) {
        let Some((program, words)) = words.split_first_mut() else { return };
        let mut reader = Reader::after(&self.strings.text(*program), &self.arguments);
        self.edit(program, Arguments::program);
        response_files.sort_by_key(|(index, _)| *index);
        let mut response_files = response_files.iter_mut().peekable();
        for (index, word) in (1..).zip(words) {
            while let Some((_, content)) = response_files.next_if(|file| file.0 <= index) {
                self.edit(content, |arguments, text| reader.clone().response_file(text, arguments));
            }
            self.edit(word, |arguments, text| reader.argument(text, arguments));
        }
    }

    fn phase(&mut self, phase: &mut Phase) {
        let source = self.strings.text(phase.source);
        let is_of_compiler = COMPILERS.contains(&&*source);
        if !is_of_compiler && source != "hotpath" {
            self.edit(&mut phase.source, Arguments::path);
        }
        if !is_of_compiler {
            self.edit(&mut phase.name, Arguments::path);
        } else if matches!(self.strings.bytes(phase.name), b"RunPass" | b"RunLoopPass") {
            // The detail is the name of one of LLVM's passes.
            return;
        }
        let original = phase.detail;
        match self.details.get(&original) {
            Some(&filtered) => phase.detail = filtered,
            None => {
                self.edit(&mut phase.detail, detail);
                self.details.insert(original, phase.detail);
            }
        }
    }
}

fn label(arguments: &mut Arguments, text: &str) -> String {
    let kept =
        |word: &str| if VERBS.contains(&word) { word.to_owned() } else { arguments.path(word) };
    text.split(' ').map(kept).collect::<Vec<_>>().join(" ")
}

/// A header's time is read from its path, or from a range in it such as `<./a.h:3:15, col:29>`.
fn detail(arguments: &mut Arguments, text: &str) -> String {
    match text.strip_prefix('<').and_then(|range| range.split_once(':')) {
        Some((file, rest)) => format!("<{}:{}>", arguments.path(file), arguments.path(rest)),
        None => arguments.path(text),
    }
}

/// A network address has its stand-in already. A socket keeps what shows a well-known daemon.
fn address(arguments: &mut Arguments, text: &str) -> String {
    match text.strip_prefix("unix:") {
        Some(path) if arguments.evidence.is_path(path) => text.to_owned(),
        Some(path) => {
            format!("unix:{}{}", arguments.path(path), daemon_address_ending(text).unwrap_or(""))
        }
        None if text.parse::<SocketAddr>().is_ok() => text.to_owned(),
        None => arguments.path(text),
    }
}
