//! What a recording itself shows to be harmless: the names of the files that were really used, the
//! programs that ran and the targets that were built.

use buildprof_analyzer::model::{Build, Exec, FileOp, Status, StrId};
use buildprof_analyzer::tools::{Operands, file_name, vocabulary_of};
use std::collections::HashSet;

/// These name nothing of the project's. `...` is Go's "and all below".
const COMMON_NAMES: [&str; 6] = ["", ".", "..", "...", "dev", "null"];
/// The flags of make and ninja whose value is no target.
const NOT_BEFORE_TARGETS: [&str; 8] = ["-f", "-C", "-I", "-o", "-W", "-E", "--eval", "-t"];
const LONGEST_PLAIN_NAME: usize = 16;

#[derive(Default)]
pub struct Evidence {
    /// Every part of every recorded path.
    names: HashSet<String>,
    /// The runs of letters and digits in those, since `-lshop` and `--crate-name shop` are made of them.
    pieces: HashSet<String>,
    written: HashSet<String>,
    programs: HashSet<String>,
    targets: HashSet<String>,
    pub has_file_events: bool,
}

impl Evidence {
    pub fn gather(build: &Build) -> Self {
        let mut evidence = Self { has_file_events: build.meta.file_events, ..Self::default() };
        evidence.names.extend(COMMON_NAMES.map(str::to_owned));
        let (used, written) = recorded_paths(build);
        for path in used {
            evidence.add_path(&build.strings.text(path));
        }
        for path in written {
            evidence.written.insert(file_name(&build.strings.text(path)).to_owned());
        }
        for process in build.processes.ids() {
            let execs = &build.processes.execs[process];
            execs.iter().for_each(|exec| evidence.add_program(build, exec));
            if let (Some(last), Status::Exited(0)) = (execs.last(), build.processes.status[process])
            {
                evidence.add_targets(build, last);
            }
        }
        evidence
    }

    fn add_path(&mut self, path: &str) {
        for name in path.split('/') {
            if !self.names.contains(name) {
                self.names.insert(name.to_owned());
                self.pieces.extend(pieces_of(name).map(str::to_owned));
                let library = name.strip_prefix("lib").and_then(|rest| pieces_of(rest).next());
                self.pieces.extend(library.map(str::to_owned));
            }
        }
    }

    /// A link gives a program another name than its file's, but so does `exec -a`, with any text.
    fn add_program(&mut self, build: &Build, exec: &Exec) {
        for &word in exec.argv.first().into_iter().chain(exec.extras().interpreter.first()) {
            let path = build.strings.text(word);
            let name = file_name(&path);
            let is_plain = name.len() <= LONGEST_PLAIN_NAME
                && name.chars().all(|it| it.is_ascii_lowercase() || "-_.+".contains(it));
            let is_tool = !name.contains(' ') && vocabulary_of(&path).is_some();
            if is_plain || is_tool || self.names.contains(name) {
                self.programs.insert(name.to_owned());
            }
        }
    }

    /// What make built without an error is named in a Makefile. Since a rule may match any name,
    /// the name must also look like a target's.
    fn add_targets(&mut self, build: &Build, exec: &Exec) {
        let vocabulary =
            exec.argv.first().and_then(|&program| vocabulary_of(&build.strings.text(program)));
        if !vocabulary.is_some_and(|it| it.operands == Operands::Targets)
            || !exec.extras().interpreter.is_empty()
        {
            return;
        }
        for pair in exec.argv.windows(2) {
            let (previous, word) = (build.strings.text(pair[0]), build.strings.text(pair[1]));
            let is_operand = !word.starts_with('-') && !NOT_BEFORE_TARGETS.contains(&&*previous);
            if is_operand && self.looks_like_target(&word) {
                self.targets.insert(word.into_owned());
            }
        }
    }

    pub fn looks_like_target(&self, text: &str) -> bool {
        let is_name = text.chars().all(|it| it.is_ascii_alphanumeric() || "-_./+:".contains(it));
        is_name && pieces_of(text).all(|it| self.has_piece(it) || is_plain_word(it))
    }

    /// Whether it says nothing that the recorded paths do not.
    pub fn is_path(&self, text: &str) -> bool {
        text.split('/').all(|name| self.names.contains(name))
    }

    pub fn is_program_name(&self, name: &str) -> bool {
        // A compiler behind a cache may never run, and a shell has its own `echo`.
        let is_bare = name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'+');
        self.programs.contains(name) || is_bare && vocabulary_of(name).is_some()
    }

    pub fn is_target(&self, text: &str) -> bool {
        self.targets.contains(text)
    }

    pub fn has_piece(&self, piece: &str) -> bool {
        self.pieces.contains(piece)
    }

    pub fn was_written(&self, name: &str) -> bool {
        self.written.contains(name)
    }
}

pub fn pieces_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric()).filter(|piece| !piece.is_empty())
}

/// Such as `docs` or `stage2`.
fn is_plain_word(piece: &str) -> bool {
    let letters = piece.trim_end_matches(|it: char| it.is_ascii_digit());
    let is_short = letters.len() <= LONGEST_PLAIN_NAME && piece.len() - letters.len() <= 2;
    is_short && letters.chars().all(|it| it.is_ascii_lowercase())
}

/// The paths that were used, and those of them that were written.
fn recorded_paths(build: &Build) -> (HashSet<StrId>, HashSet<StrId>) {
    let mut used: HashSet<StrId> = build.processes.cwd.iter().copied().collect();
    let mut written = HashSet::new();
    used.insert(build.meta.cwd);
    used.extend(build.rulebooks.iter().map(|book| book.folder));
    for exec in build.processes.execs.iter().flatten() {
        used.extend([exec.exe, exec.cwd]);
        // The kernel itself opened the script.
        used.extend(exec.argv.first().filter(|_| !exec.extras().interpreter.is_empty()));
    }
    for event in build.files.iter() {
        used.insert(event.to);
        // A symbolic link may hold any text.
        if event.op != FileOp::Symlink {
            used.insert(event.path);
        }
        match event.op {
            FileOp::Write | FileOp::Stdout => written.insert(event.path),
            FileOp::Rename => written.insert(event.to),
            _ => false,
        };
    }
    (used, written)
}
