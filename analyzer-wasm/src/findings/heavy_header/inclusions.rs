//! The time that each compile spent in each header: measured by Clang, or estimated from its opens.

use super::super::Context;
use crate::analysis::Analysis;
use crate::model::{Column, FileOp, Id, ProcessId, StrId, Strings};
use crate::phases;
use crate::tools::{CPP, file_name, join_path, language_of};
use foldhash::HashMap;

/// Loading a precompiled header takes the rest of the time that parsing it would. Clang's own
/// figures need no such allowance, since they leave out the templates that it also saves.
const SAVED_BY_CLANG: f64 = 0.85;
/// GCC reads all of a C++ file's tokens first, and then takes so many times as long to parse them.
const PARSING_BY_GCC: f64 = 5.3;

#[derive(Clone, Copy)]
pub(super) struct Inclusion {
    pub header: StrId,
    /// The header that included it. Where that is not measured, the one that it is counted under.
    pub parent: Option<StrId>,
    /// Where it is not measured, the project's header that was opened last before it.
    pub after: Option<StrId>,
    /// What precompiling it would save, without the headers that it includes.
    pub time: f64,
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
                parent: it.parent,
                after: None,
                time: it.own as f64,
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
        let (mut paths, mut compiles) = (Strings::default(), Vec::new());
        let mut kinds = Column::<StrId, Option<(Kind, StrId)>>::filled(None, build.strings.count());
        let mut last_reader =
            Column::<StrId, Option<ProcessId>>::filled(None, build.strings.count());
        for process in parsers {
            let is_gcc = analysis.tool(process) == "cc1plus";
            let factor = if is_gcc { PARSING_BY_GCC } else { SAVED_BY_CLANG };
            let events = analysis.events_of_process(process);
            let (mut inclusions, mut opened_at) =
                (Vec::<Inclusion>::with_capacity(events.len()), 0);
            let (mut system_root, mut after) = (None, None);
            for event in events.iter().map(|&it| build.files.get(it)) {
                let (kind, header) = *kinds[event.path].get_or_insert_with(|| {
                    let path = build.strings.text(event.path);
                    (Kind::of(&path), paths.intern(analysis.relative(&path).as_bytes()))
                });
                // GCC opens a file again to check its indentation.
                let is_again = last_reader[event.path].replace(process) == Some(process);
                if event.op != FileOp::Read || kind == Kind::Other || is_again {
                    continue;
                }
                if kind == Kind::Precompiled {
                    inclusions.clear();
                    break;
                }
                if let Some(last) = inclusions.last_mut() {
                    last.time = factor * event.time.saturating_sub(opened_at) as f64;
                }
                let parent = system_root.filter(|_| kind == Kind::System);
                inclusions.push(Inclusion { header, parent, after, time: 0.0 });
                opened_at = event.time;
                system_root = parent.or((kind != Kind::Project).then_some(header));
                after = if kind == Kind::Project { Some(header) } else { after };
            }
            compiles.push(Compile { process, is_gcc, inclusions });
        }
        Some(Self::new(false, paths, compiles))
    }

    /// How many of these compiles included each header.
    pub fn count_users<'a>(compiles: impl Iterator<Item = &'a Compile>) -> HashMap<StrId, usize> {
        let mut users = HashMap::<StrId, (usize, Option<ProcessId>)>::default();
        for compile in compiles {
            for inclusion in &compile.inclusions {
                let (count, last) = users.entry(inclusion.header).or_default();
                *count += usize::from(last.replace(compile.process) != Some(compile.process));
            }
        }
        users.into_iter().map(|(header, (count, _))| (header, count)).collect()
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
    let (folder, mut name) = path.rsplit_once("/include/")?;
    let is_library = name.starts_with("c++/") || name.contains("/c++/");
    if !is_library && !PLACES.iter().any(|place| path[..=folder.len()].contains(place)) {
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
