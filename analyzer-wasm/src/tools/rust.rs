//! Cargo, rustc and build scripts.

use super::drivers::jobs_flag;
use super::fixes::{Fix, Remedy, cargo};
use super::{
    Category, Command, Description, FlagKind, Joins, NotableFlag, Role, Slots, SlowFlag, Tool,
    file_name, folder_of, vocabulary,
};

pub(crate) const BUILD_SCRIPT: &str = "build-script";
const TEST: &str = "test-program";

/// Cargo passes `-C lto` only to the crate that is linked, which is where LTO runs.
const SLOW_FLAGS: &[SlowFlag] = &[
    SlowFlag {
        flag: FlagKind::FullLto,
        finding: "full_lto",
        effect: "doing full LTO inside rustc",
        fix: cargo::thin_lto,
        work_factor: 1.5,
    },
    SlowFlag {
        flag: FlagKind::OneCodegenUnit,
        finding: "one_codegen_unit",
        effect: "with one codegen unit",
        fix: cargo::more_codegen_units,
        work_factor: 1.3,
    },
];

pub(super) const TOOLS: &[Tool] = &[
    Tool {
        flags: jobs_flag,
        slots: Some(Slots {
            from_environment: |variable| variable("CARGO_BUILD_JOBS")?.parse().ok(),
            joins: Joins::Always,
            jobserver_variables: &["CARGO_MAKEFLAGS", "MAKEFLAGS", "MFLAGS"],
            held_by_threads: true,
            ..Slots::ONE_FOR_EACH_CORE
        }),
        orders_by_files: true,
        ..Tool::new(&["cargo"], Category::BuildSystem, Role::Scheduler)
            .speaking(&vocabulary::BUILD_SYSTEM)
    },
    Tool {
        flags,
        slow_flags: SLOW_FLAGS,
        compiles_crates: true,
        advice,
        ..Tool::new(&["rustc", "rustdoc", "clippy-driver"], Category::Compile, Role::Worker)
            .speaking(&vocabulary::RUSTC)
            .described(rustc)
            .with_response_files()
    },
    Tool::new(
        &["build-script-build", "build-script-main", "build_script_build", "build_script_main"],
        Category::Script,
        Role::Host,
    )
    .described(|command| Description {
        name: Some(BUILD_SCRIPT.to_owned()),
        ..Description::of(package_of(folder_of(&command.invoked_as)))
    }),
];

/// What Cargo makes of a package's tests and benchmarks.
static TEST_PROGRAM: Tool = Tool::new(&[TEST], Category::Other, Role::Unknown)
    .described(|command| Description::of(without_hash(file_name(&command.invoked_as))));

pub(super) fn identify(argv0: &str) -> Option<(&'static Tool, &str)> {
    let (_, hash) = argv0.rsplit_once('-')?;
    let is_test = is_hash(hash) && matches!(file_name(folder_of(argv0)), "deps" | "out");
    is_test.then_some((&TEST_PROGRAM, TEST))
}

/// Cargo runs such commands one at a time, once all is compiled.
pub(crate) fn runs_tests(command: &Command) -> bool {
    // A runner such as QEMU or Valgrind has the program as an argument.
    let is_runner = || command.operands().any(|word| identify(word).is_some());
    match command.program {
        TEST => true,
        "rustdoc" => command.has("--test"),
        _ => !command.has("--crate-name") && is_runner(),
    }
}

/// The package that a folder belongs to: `build/libc-HASH`, or from Cargo 1.100 `build/libc/HASH/out`.
fn package_of(folder: &str) -> &str {
    let above = folder_of(folder);
    if is_hash(file_name(above)) {
        return file_name(folder_of(above));
    }
    let name = file_name(folder);
    name.rsplit_once('-').map_or(name, |(package, _hash)| package)
}

fn is_hash(text: &str) -> bool {
    text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The value of such an option differs for every crate, even once it is redacted.
pub(crate) fn is_hash_flag(word: &str) -> bool {
    word.starts_with("metadata=") || word.starts_with("extra-filename=")
}

/// Cargo sets it by the terminal, and builds nothing again for it.
pub(crate) fn is_cosmetic_flag(word: &str) -> bool {
    ["--diagnostic-width=", "--json=", "--error-format=", "--color="]
        .iter()
        .any(|it| word.starts_with(it))
}

/// `libc-0123456789abcdef.so` without the hash that Cargo gave it.
pub(super) fn without_hash(name: &str) -> String {
    let (stem, extension) = name.split_at(name.find('.').unwrap_or(name.len()));
    let stem = stem.rsplit_once('-').filter(|(_, hash)| is_hash(hash)).map_or(stem, |it| it.0);
    [stem, extension].concat()
}

pub(super) fn rustc(command: &Command) -> Description {
    let source = command.operands().find(|word| word.ends_with(".rs"));
    let subject = match (command.value("--crate-name"), command.value("--out-dir")) {
        (Some(name), Some(folder)) if name.starts_with("build_script_") => {
            format!("{} build script", package_of(folder))
        }
        (Some("___"), _) => "--print".to_owned(),
        (Some(name), _) if command.has("--test") => format!("{name} tests"),
        (Some(name), _) => name.to_owned(),
        (None, _) => source.map(file_name).or(command.words().next()).unwrap_or("").to_owned(),
    };
    Description { source: source.map(str::to_owned), ..Description::of(subject) }
}

/// The name of the library that a rustc command compiles, which its other versions share.
pub(crate) fn crate_identity<'a>(command: &'a Command) -> Option<&'a str> {
    let kind = command.value("--crate-type")?;
    command.value("--crate-name").filter(|_| kind != "bin")
}

/// From a registry, git or a vendored folder. Cargo does not look at the times of its sources.
pub(crate) fn is_fetched_crate(command: &Command) -> bool {
    command.value("--cap-lints").is_some()
}

/// The files of the crates that it depends on, whether or not it uses them.
pub(crate) fn linked_crates<'a>(command: &'a Command) -> impl Iterator<Item = &'a str> {
    let pairs = command.args.windows(2).filter(|pair| pair[0] == "--extern");
    pairs.filter_map(|pair| Some(pair[1].split_once('=')?.1))
}

/// Cargo starts a crate as soon as its dependencies' metadata is in place.
pub(crate) fn is_ready_early(path: &[u8]) -> bool {
    path.ends_with(b".rmeta")
}

/// Where the manifest of the package that a crate root belongs to may be, nearest first.
pub(crate) fn package_folders(source: &str, has_manifest: impl Fn(&str) -> bool) -> Vec<&str> {
    let above = || {
        std::iter::successors(Some(folder_of(source)), |it| Some(folder_of(it)))
            .take_while(|it| it.len() > 1)
    };
    if file_name(source) == "build.rs" {
        return Vec::new();
    }
    let holds_crates = |it: &&str| ["src", "tests", "examples", "benches"].contains(&file_name(it));
    let usual = above().take(3).find(holds_crates).map(folder_of);
    // Without file events, no manifest is known.
    let package = usual.or_else(|| above().find(|folder| has_manifest(folder)));
    above().take(1).chain(package).collect()
}

/// The last `-C name` or `-C name=value`, as its value.
pub(crate) fn codegen_option<'a>(command: &'a Command, name: &str) -> Option<&'a str> {
    let mut previous = "";
    let values = command.words().filter_map(|word| {
        let follows_flag = matches!(std::mem::replace(&mut previous, word), "-C" | "--codegen");
        let option = if follows_flag { word } else { word.strip_prefix("-C")? };
        let (key, value) = option.split_once('=').unwrap_or((option, ""));
        (key == name).then_some(value)
    });
    values.last()
}

pub(crate) fn is_optimised(command: &Command) -> bool {
    command.has("-O") || codegen_option(command, "opt-level").is_some_and(|level| level != "0")
}

fn advice(command: &Command) -> Option<Remedy> {
    let other_way = match is_optimised(command) {
        true => "optimise it less",
        false => "cut down on its macros and generic code",
    };
    let text = format!("Split the crate into crates that compile side by side, or {other_way}.");
    Some(Remedy::spreading(Fix::new(text)))
}

fn flags(command: &Command) -> Vec<NotableFlag> {
    let mut flags = Vec::new();
    let mut note = |name: &str, meaning: fn(&str) -> Option<(FlagKind, &str)>| {
        let Some(value) = codegen_option(command, name) else { return };
        let flag = format!("-C {name}{}{value}", if value.is_empty() { "" } else { "=" });
        flags.extend(meaning(value).map(|(kind, meaning)| NotableFlag::new(kind, flag, meaning)));
    };
    note("opt-level", |level| {
        Some((FlagKind::Optimisation, if level == "0" { "not optimised" } else { "optimised" }))
    });
    note("debuginfo", |level| {
        (!matches!(level, "0" | "none")).then_some((FlagKind::DebugInfo, "debug information"))
    });
    note("lto", |mode| match mode {
        "off" | "no" | "n" | "false" => None,
        "thin" => Some((FlagKind::ParallelLto, "thin link-time optimisation, inside rustc")),
        _ => Some((FlagKind::FullLto, "full link-time optimisation, inside rustc")),
    });
    note("codegen-units", |units| match units {
        "1" => Some((FlagKind::OneCodegenUnit, "code is generated on one thread")),
        _ => Some((FlagKind::CodegenUnits, "threads that generate code")),
    });
    note("incremental", |_| Some((FlagKind::Incremental, "incremental compilation")));
    if command.has("-O") {
        flags.push(NotableFlag::new(FlagKind::Optimisation, "-O", "optimised"));
    }
    flags
}
