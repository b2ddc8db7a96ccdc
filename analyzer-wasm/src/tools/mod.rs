//! What is known about programs. Each tool is one entry in the table of its family.

mod c_family;
mod command;
mod drivers;
pub(crate) mod fixes;
mod go;
mod languages;
mod linkers;
mod logged;
mod places;
mod response_files;
mod rust;
mod scripts;
mod slots;
mod utilities;
mod vocabulary;
mod zig;

pub(crate) use c_family::{LIBTOOL, lists_its_inputs};
pub(crate) use command::{Command, relative_path};
pub use command::{file_name, folder_of, join_path, split_words};
pub(crate) use drivers::{copies_files, forces_all, runs_workspaces_in_turn};
pub use drivers::{ninja_manifest, writes_profile};
pub use fixes::Fix;
pub(crate) use go::{go_package, is_go_cache_entry};
pub(crate) use languages::{CPP, language_of};
pub(crate) use linkers::{GNU_LD, LTO_IN_LINKER, Linker, linker_of};
pub(crate) use logged::{classify_event, classify_outputs};
pub(crate) use places::{
    extension, is_depfile, is_in_store, is_kbuild_settings, is_kept_command, is_machinery,
    is_of_system,
};
pub use places::{is_compiled, is_installed, is_source_text};
pub use response_files::response_file_names;
pub(crate) use rust::{
    BUILD_SCRIPT, codegen_option, crate_identity, is_cosmetic_flag, is_fetched_crate, is_hash_flag,
    is_optimised, is_ready_early, linked_crates, package_folders, runs_tests,
};
pub(crate) use scripts::is_incidental_variable;
pub use slots::{Jobserver, JobserverAddress, SlotHints, slot_hints};
pub(crate) use slots::{Joins, NO_LIMIT, Slots, jobs_given, sets_make_flags};
pub(crate) use utilities::compares_files;
pub use vocabulary::{NO_WORDS, Operands, Vocabulary, vocabulary_of};

use fixes::Remedy;
use foldhash::HashMap;
use response_files::ResponseFiles;
use serde::Serialize;
use std::sync::LazyLock;

const FAMILIES: &[&[Tool]] = &[
    c_family::TOOLS,
    drivers::TOOLS,
    go::TOOLS,
    languages::TOOLS,
    linkers::TOOLS,
    rust::TOOLS,
    scripts::TOOLS,
    utilities::TOOLS,
    zig::TOOLS,
];

/// The kind of action that a process performs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Category {
    BuildSystem,
    Compile,
    Link,
    Archive,
    Generate,
    Script,
    Files,
    Download,
    Wait,
    Other,
}

impl Category {
    pub const ALL: [Self; 10] = [
        Self::BuildSystem,
        Self::Compile,
        Self::Link,
        Self::Archive,
        Self::Generate,
        Self::Script,
        Self::Files,
        Self::Download,
        Self::Wait,
        Self::Other,
    ];

    /// The name that it has in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::BuildSystem => "build_system",
            Self::Compile => "compile",
            Self::Link => "link",
            Self::Archive => "archive",
            Self::Generate => "generate",
            Self::Script => "script",
            Self::Files => "files",
            Self::Download => "download",
            Self::Wait => "wait",
            Self::Other => "other",
        }
    }
}

/// How a process relates to its children, which decides where jobs begin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Runs its children as jobs, as many at once as it has slots.
    Scheduler,
    /// A shell that runs a script file.
    Script,
    /// A shell that runs a command line, as `sh -c` does.
    Recipe,
    /// Runs one other command.
    Wrapper,
    /// Does work of its own and runs commands in between.
    Host,
    /// Probes the system. All beneath it is one job, unless it is the whole build.
    Configure,
    /// All beneath it is one job, even the `make` that GCC runs for LTO.
    Worker,
    /// Too small to count as a step of a script.
    Utility,
    /// Its children show whether it is a driver.
    Unknown,
}

/// A setting that bears on how long a step takes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct NotableFlag {
    pub kind: FlagKind,
    /// As it was written on the command line.
    pub flag: String,
    pub meaning: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum FlagKind {
    Optimisation,
    DebugInfo,
    /// Link-time optimisation of the whole program on one thread.
    FullLto,
    ParallelLto,
    OneCodegenUnit,
    CodegenUnits,
    Incremental,
    Sanitizer,
    Linker,
    Jobs,
}

impl NotableFlag {
    pub(crate) fn new(kind: FlagKind, flag: impl Into<String>, meaning: impl Into<String>) -> Self {
        Self { kind, flag: flag.into(), meaning: meaning.into() }
    }
}

/// A flag that can be why a step runs long on one core.
pub(crate) struct SlowFlag {
    pub flag: FlagKind,
    /// The kind of finding that it gives.
    pub finding: &'static str,
    pub effect: &'static str,
    pub fix: fn(&Command) -> Fix,
    /// With the fix, the step takes so many times the CPU time, on several cores.
    pub work_factor: f64,
}

/// What one command line says. Whatever is left out is taken from the [`Tool`].
#[derive(Default)]
pub(crate) struct Description {
    /// Replaces the program's name.
    pub name: Option<String>,
    /// What it works on: the rest of its label.
    pub subject: String,
    /// The source file that it compiles, as written.
    pub source: Option<String>,
    pub category: Option<Category>,
    pub role: Option<Role>,
}

impl Description {
    fn of(subject: impl Into<String>) -> Self {
        Self { subject: subject.into(), ..Self::default() }
    }

    /// The first file's name, and how many follow.
    fn of_files<'a>(mut paths: impl Iterator<Item = &'a str>) -> Self {
        let first = paths.next().map_or("", file_name);
        match paths.count() {
            0 => Self::of(first),
            more => Self::of(format!("{first} +{more}")),
        }
    }

    fn acting_as(self, category: Category, role: Role) -> Self {
        Self { category: Some(category), role: Some(role), ..self }
    }
}

/// Where the recorder finds a build tool's rules.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RuleSource {
    Makefiles,
    NinjaManifest,
}

/// A tool that can give its work to a daemon.
pub(crate) struct HandOff {
    pub applies: fn(&Command) -> bool,
    pub daemon: &'static str,
    /// How the addresses that it listens on end.
    pub addresses: &'static [&'static str],
    /// The command that ends it, if a build can start it.
    pub stop: Option<StopCommand>,
    /// How to do without it.
    pub way_out: &'static str,
}

type StopCommand = fn(&Command) -> Vec<String>;

pub(crate) struct Tool {
    /// Its names, without target prefix or version.
    pub programs: &'static [&'static str],
    pub category: Category,
    pub role: Role,
    pub describe: fn(&Command) -> Description,
    pub flags: fn(&Command) -> Vec<NotableFlag>,
    /// What to try when this command holds the build up.
    pub advice: fn(&Command) -> Option<Remedy>,
    pub slow_flags: &'static [SlowFlag],
    pub slots: Option<Slots>,
    pub rules: Option<RuleSource>,
    /// A scheduler that makes a job wait for little else than the files which it reads.
    pub orders_by_files: bool,
    /// It removes a step's outputs before it runs the step, so their absence is no cause.
    pub clears_outputs: bool,
    /// It runs no probes, and goes on after a command that fails it.
    pub keeps_going: bool,
    /// What it runs is a program of the project's, in some other language than a shell's.
    pub is_interpreter: bool,
    /// What to try when its own work holds the build up.
    pub overhead_advice: Option<&'static str>,
    /// How to keep it from running one command again and again.
    pub repeat_advice: Option<&'static str>,
    /// It compiles whole crates, of which one build may have several versions.
    pub compiles_crates: bool,
    pub hand_off: Option<HandOff>,
    pub files: FileHabit,
    pub response_files: ResponseFiles,
    pub vocabulary: &'static Vocabulary,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileHabit {
    Ordinary,
    /// Each file that it writes is a copy of the one that it read last.
    Copies,
    /// It changes another step's output in place.
    Edits,
    /// Files whose names start so are its own bookkeeping.
    Keeps(&'static [&'static str]),
}

impl FileHabit {
    pub fn keeps(self, path: &[u8]) -> bool {
        let Self::Keeps(names) = self else { return false };
        let file_name = path.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
        names.iter().any(|name| file_name.starts_with(name.as_bytes()))
    }
}

impl Tool {
    const fn new(programs: &'static [&'static str], category: Category, role: Role) -> Self {
        Self {
            programs,
            category,
            role,
            describe: |command| Description::of(command.operands().next().map_or("", file_name)),
            flags: |_| Vec::new(),
            advice: |_| None,
            slow_flags: &[],
            slots: None,
            rules: None,
            orders_by_files: false,
            clears_outputs: false,
            keeps_going: false,
            is_interpreter: false,
            overhead_advice: None,
            repeat_advice: None,
            compiles_crates: false,
            hand_off: None,
            files: FileHabit::Ordinary,
            response_files: ResponseFiles::Never,
            vocabulary: &NO_WORDS,
        }
    }

    const fn described(self, describe: fn(&Command) -> Description) -> Self {
        Self { describe, ..self }
    }

    const fn speaking(self, vocabulary: &'static Vocabulary) -> Self {
        Self { vocabulary, ..self }
    }

    const fn with_response_files(self) -> Self {
        Self { response_files: ResponseFiles::Anywhere, ..self }
    }
}

pub(crate) static UNKNOWN: Tool = Tool::new(&[], Category::Other, Role::Unknown);

/// The tool that `argv[0]` names, and that name without folder, target prefix or version.
pub(crate) fn identify<'a>(argv0: &'a str, exe: &str) -> (&'static Tool, &'a str) {
    static BY_NAME: LazyLock<HashMap<&str, &Tool>> = LazyLock::new(|| {
        let tools = FAMILIES.iter().copied().flatten();
        tools.flat_map(|tool| tool.programs.iter().map(move |&name| (name, tool))).collect()
    });
    for by_path in [drivers::identify, go::identify, rust::identify, zig::identify] {
        if let Some(found) = by_path(argv0) {
            return found;
        }
    }
    // A login shell's name starts with a dash.
    let name = file_name(argv0).trim_start_matches('-').trim_end_matches(".opt");
    let name = if file_name(exe) == "ccache" { "ccache" } else { name };
    // MinGW's compilers come in a flavour for each kind of threads.
    let unflavoured = name.trim_end_matches("-posix").trim_end_matches("-win32");
    let unversioned =
        unflavoured.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
    let without_target = |name: &'a str| {
        let prefixed = name.matches('-').count() >= 2
            || ["llvm-", "musl-", "gcc-", "avr-"].iter().any(|prefix| name.starts_with(prefix));
        name.rsplit('-').next().filter(|_| prefixed)
    };
    let known = |name: &'a str| Some((*BY_NAME.get(name)?, name));
    let cross_tool = || {
        let (tool, name) = known(without_target(unversioned)?)?;
        let builds =
            matches!(tool.category, Category::Compile | Category::Link | Category::Archive);
        (builds || linkers::INSPECTORS.contains(&name)).then_some((tool, name))
    };
    known(name).or_else(|| known(unversioned)).or_else(cross_tool).unwrap_or((&UNKNOWN, name))
}

/// It only asks a tool what it is, as Cargo asks rustc before each build.
pub(crate) fn is_version_probe(command: &Command) -> bool {
    let asks =
        |word: &str| matches!(word, "-vV" | "--version" | "-V=full") || word.starts_with("--print");
    command.words().any(asks)
}

pub fn is_build_script(argv0: &[u8]) -> bool {
    let name = argv0.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
    name.starts_with(b"build-script-") || name.starts_with(b"build_script_")
}

pub fn rule_source(argv0: &[u8]) -> Option<RuleSource> {
    identify(str::from_utf8(argv0).ok()?, "").0.rules
}

/// The daemon behind a well-known socket, whichever program connects to it.
pub(crate) fn daemon_at(address: &str) -> Option<&'static HandOff> {
    let mut hand_offs =
        FAMILIES.iter().copied().flatten().filter_map(|tool| tool.hand_off.as_ref());
    hand_offs.find(|hand_off| hand_off.addresses.iter().any(|ending| address.ends_with(ending)))
}

/// The part of a socket's address that shows which daemon listens on it, if any does.
pub fn daemon_address_ending(address: &str) -> Option<&'static str> {
    daemon_at(address)?.addresses.iter().copied().find(|ending| address.ends_with(ending))
}
