//! The time that each compile spent in each header: measured by Clang, or estimated from its opens.

use super::super::Context;
use crate::analysis::Analysis;
use crate::model::{Column, FileOp, Id, ProcessId, StrId, Strings};
use crate::phases;
use crate::tools::{CPP, file_name, join_path, language_of};
use memchr::memmem;

/// Loading a precompiled header takes the rest of the time that parsing it would. Clang's own
/// figures need no such allowance, since they leave out the templates that it also saves.
const SAVED_BY_CLANG: f64 = 0.85;
/// GCC reads all of a C++ file's tokens first, and then takes so many times as long to parse them.
const PARSING_BY_GCC: f64 = 5.3;

/// There is one for most file events of a C++ build, so it is small: [`NONE`] stands for no header.
#[derive(Clone, Copy)]
pub(super) struct Inclusion {
    pub header: StrId,
    /// The header that included it. Where that is not measured, the one that it is counted under.
    parent: StrId,
    /// Where it is not measured, the project's header that was opened last before it.
    after: StrId,
    /// What precompiling it would save, without the headers that it includes.
    pub time: f32,
}

const NONE: StrId = StrId::EMPTY;

impl Inclusion {
    pub fn parent(&self) -> Option<StrId> {
        (self.parent != NONE).then_some(self.parent)
    }

    pub fn after(&self) -> Option<StrId> {
        (self.after != NONE).then_some(self.after)
    }
}

pub(super) struct Compile {
    pub process: ProcessId,
    pub is_gcc: bool,
    pub inclusions: Vec<Inclusion>,
}

pub(super) struct Inclusions {
    pub is_measured: bool,
    /// Relative to the build's folder, if they lie within.
    pub paths: Strings,
    pub compiles: Vec<Compile>,
    /// Whether each header is installed, worked out once.
    installed: Column<StrId, bool>,
}

impl Inclusions {
    pub fn of(context: &Context) -> Option<Self> {
        let (paths, parses) = phases::header_parses(context.analysis);
        if parses.is_empty() {
            return Self::from_opens(context);
        }
        let mut compiles = Vec::new();
        for parses in parses.chunk_by(|one, other| one.process == other.process) {
            let inclusion = |it: &phases::HeaderParse| Inclusion {
                header: it.header,
                parent: it.parent.unwrap_or(NONE),
                after: NONE,
                time: it.own as f32,
            };
            let inclusions = parses.iter().map(inclusion).collect();
            compiles.push(Compile { process: parses[0].process, is_gcc: false, inclusions });
        }
        Some(Self::new(true, paths, compiles))
    }

    fn new(is_measured: bool, paths: Strings, compiles: Vec<Compile>) -> Self {
        let is_installed = |index| system_name(&paths.text(StrId::from_index(index))).is_some();
        let installed = (0..paths.count()).map(is_installed).collect();
        Self { is_measured, paths, compiles, installed }
    }

    pub fn is_system(&self, header: StrId) -> bool {
        self.installed[header]
    }

    /// A header's time is that until the next one is opened. C's headers are too cheap to matter.
    fn from_opens(context: &Context) -> Option<Self> {
        let (analysis, build) = (context.analysis, context.analysis.build());
        let has_source = |&it: &ProcessId| analysis.source(it).is_some();
        let parses_cpp = |&it: &ProcessId| {
            analysis.source(it).and_then(language_of) == Some(CPP)
                && !analysis.children(it).iter().any(has_source)
        };
        let parsers = Vec::from_iter(build.processes.ids().filter(parses_cpp));
        if parsers.iter().map(|&it| context.own_work(it)).sum::<f64>() < context.threshold {
            return None;
        }
        let mut opens = Opens {
            analysis,
            paths: Strings::default(),
            known: Column::filled(None, build.strings.count()),
        };
        let compiles = parsers.into_iter().map(|process| opens.of_compile(process)).collect();
        Some(Self::new(false, opens.paths, compiles))
    }

    /// `<vector>` or `table.h`.
    pub fn short_name(&self, header: StrId) -> String {
        let path = self.paths.text(header);
        system_name(&path).map_or(file_name(&path).to_owned(), |name| format!("<{name}>"))
    }

    /// As it would follow `#include`.
    pub fn spelling(&self, analysis: &Analysis, header: StrId) -> String {
        let (path, build) = (self.paths.text(header), analysis.build());
        match system_name(&path) {
            Some(name) => format!("<{name}>"),
            None => format!("\"{}\"", join_path(&build.strings.text(build.meta.cwd), &path)),
        }
    }
}

/// Turns the compiles' opens into inclusions.
struct Opens<'a> {
    analysis: &'a Analysis,
    paths: Strings,
    known: Column<StrId, Option<Opened>>,
}

#[derive(Clone, Copy)]
struct Opened {
    kind: Kind,
    header: StrId,
    last_reader: Option<ProcessId>,
}

impl Opens<'_> {
    #[inline(never)]
    fn of_compile(&mut self, process: ProcessId) -> Compile {
        let (analysis, files) = (self.analysis, &self.analysis.build().files);
        let is_gcc = analysis.tool(process) == "cc1plus";
        let factor = if is_gcc { PARSING_BY_GCC } else { SAVED_BY_CLANG };
        let events = analysis.events_of_process(process);
        let mut inclusions = Vec::<Inclusion>::with_capacity(events.len());
        let (mut opened_at, mut system_root, mut after) = (0, NONE, NONE);
        for &event in events {
            let Opened { kind, header, last_reader } = self.open(files.path[event], process);
            // GCC opens a file again to check its indentation.
            let is_again = last_reader == Some(process);
            if files.op[event] != FileOp::Read || kind == Kind::Other || is_again {
                continue;
            }
            if kind == Kind::Precompiled {
                inclusions.clear();
                break;
            }
            if let Some(last) = inclusions.last_mut() {
                last.time = (factor * files.time[event].saturating_sub(opened_at) as f64) as f32;
            }
            let parent = if kind == Kind::System { system_root } else { NONE };
            inclusions.push(Inclusion { header, parent, after, time: 0.0 });
            opened_at = files.time[event];
            if kind == Kind::Project {
                (system_root, after) = (NONE, header);
            } else if parent == NONE {
                system_root = header;
            }
        }
        Compile { process, is_gcc, inclusions }
    }

    /// Gives the file as it was before this open.
    #[inline(always)]
    fn open(&mut self, path: StrId, reader: ProcessId) -> Opened {
        let before = self.known[path].unwrap_or_else(|| self.unopened(path));
        self.known[path] = Some(Opened { last_reader: Some(reader), ..before });
        before
    }

    #[inline(never)]
    fn unopened(&mut self, path: StrId) -> Opened {
        let path = self.analysis.build().strings.text(path);
        let header = self.paths.intern(self.analysis.relative(&path).as_bytes());
        Opened { kind: Kind::of(&path), header, last_reader: None }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// One of the large ones in C++'s library, such as `<vector>`.
    Standard,
    /// It is counted under the system header before it, which most likely included it.
    System,
    Project,
    Precompiled,
    Other,
}

impl Kind {
    fn of(path: &str) -> Self {
        let extension = file_name(path).rsplit_once('.').map(|it| it.1);
        match (system_name(path), extension) {
            (_, Some("gch" | "pch")) => Self::Precompiled,
            (Some(name), None) if !name.contains('/') && !is_minor(name) => Self::Standard,
            (Some(_), _) => Self::System,
            (None, Some("h" | "hh" | "hpp" | "hxx" | "h++")) => Self::Project,
            _ => Self::Other,
        }
    }
}

/// The parts of C++'s library that the others all include.
fn is_minor(name: &str) -> bool {
    const MINOR: &str = "array bit compare concepts exception initializer_list iosfwd limits new \
        streambuf string_view system_error tuple type_traits typeinfo utility version";
    let is_of_c =
        name.starts_with('c') && !["chrono", "complex", "condition_variable"].contains(&name);
    is_of_c || MINOR.split(' ').any(|minor| minor == name)
}

/// What stands between `<` and `>` for a header that is installed.
pub(super) fn system_name(path: &str) -> Option<&str> {
    const PLACES: [&str; 6] =
        ["/usr/", "/opt/", "/nix/store/", "/sysroot/", "/lib/gcc/", "/lib/clang/"];
    const INCLUDE: &str = "/include/";
    // The standard search takes longer to prepare than a short path does to search.
    let contains =
        |text: &str, part: &str| memmem::find(text.as_bytes(), part.as_bytes()).is_some();
    let slash = memmem::rfind(path.as_bytes(), INCLUDE.as_bytes())?;
    let (folder, mut name) = (&path[..=slash], &path[slash + INCLUDE.len()..]);
    let is_library = || name.starts_with("c++/") || contains(name, "/c++/");
    if !PLACES.iter().any(|place| contains(folder, place)) && !is_library() {
        return None;
    }
    if let Some((_, rest)) = name.split_once('/').filter(|it| it.0.contains("-linux-")) {
        name = rest;
    }
    match name.strip_prefix("c++/") {
        Some(versioned) => Some(versioned.split_once('/')?.1),
        None => Some(name),
    }
}
