//! C, C++ and Fortran compilers, the programs behind them, and their caches.

use super::command::operands_among;
use super::fixes::{Fix, Remedy};
use super::rust::without_hash;
use super::{
    Category, Command, Description, FileHabit, FlagKind, HandOff, NotableFlag, ResponseFiles, Role,
    Tool, file_name, vocabulary,
};

pub(crate) const LIBTOOL: &str = "libtool";

const FRONT_ENDS: &[&str] = &[
    "cc", "c++", "gcc", "g++", "clang", "clang++", "gfortran", "flang", "nvcc", "icx", "icpx",
    "tcc", "emcc", "em++", "cpp", "clang-cl", "icc", "icpc", "ifort", "ifx", "hipcc", "mpicc",
    "mpicxx", "mpic++", "mpiCC", "mpifort", "mpif90", "mpif77", "xgcc", "xg++",
];
const BACK_ENDS: &[&str] = &["cc1", "cc1plus", "cc1obj", "f951", "cc1objplus"];
const CLANG_TOOLS: &[&str] = &["clang-tidy", "clang-format", "clang-scan-deps", "llc", "opt"];
const SOURCE_EXTENSIONS: &[&str] = &[
    "c", "cc", "cpp", "cxx", "c++", "C", "m", "mm", "s", "S", "cu", "f", "F", "f90", "F90", "i",
    "ii", "cppm", "h", "hh", "hpp", "hxx",
];
const TAKING_VALUE: &[&str] = &[
    "-o",
    "-MF",
    "-MT",
    "-MQ",
    "-include",
    "-imacros",
    "-isystem",
    "-I",
    "-D",
    "-x",
    "-dumpbase",
    "-dumpbase-ext",
    "-main-file-name",
    "-include-pch",
    "-iquote",
    "-idirafter",
    "-dependency-file",
];

pub(super) const TOOLS: &[Tool] = &[
    Tool {
        flags,
        advice,
        ..Tool::new(FRONT_ENDS, Category::Compile, Role::Worker)
            .speaking(&vocabulary::C_FAMILY)
            .described(front_end)
            .with_response_files()
    },
    Tool {
        flags,
        ..Tool::new(BACK_ENDS, Category::Compile, Role::Worker)
            .speaking(&vocabulary::C_FAMILY)
            .described(compile)
            .with_response_files()
    },
    Tool::new(&["as", "nasm", "yasm"], Category::Compile, Role::Worker)
        .speaking(&vocabulary::C_FAMILY)
        .described(output)
        .with_response_files(),
    Tool::new(CLANG_TOOLS, Category::Other, Role::Unknown)
        .speaking(&vocabulary::C_FAMILY)
        .with_response_files(),
    Tool {
        files: FileHabit::Keeps(&["stats", "inode-cache", "CACHEDIR.TAG", ".cleaned"]),
        flags,
        response_files: ResponseFiles::AsItsCompiler,
        ..Tool::new(&["ccache"], Category::Compile, Role::Worker)
            .speaking(&vocabulary::COMPILER_LAUNCHER)
            .described(front_end)
    },
    Tool {
        hand_off: Some(HandOff {
            applies: |command| command.operands().next().is_some(),
            daemon: "the sccache server",
            addresses: &["127.0.0.1:4226"],
            stop: Some(|command| super::drivers::client_with(command, ["--stop-server"])),
            way_out: "Or build without sccache: unset RUSTC_WRAPPER or the compiler launcher",
        }),
        response_files: ResponseFiles::AsItsCompiler,
        ..Tool::new(&["sccache"], Category::Compile, Role::Worker)
            .speaking(&vocabulary::COMPILER_DAEMON)
            .described(|command| {
                if command.has("--crate-name") {
                    super::rust::rustc(command)
                } else {
                    compile(command)
                }
            })
    },
    Tool {
        response_files: ResponseFiles::AsItsCompiler,
        ..Tool::new(&["distcc", "icecc"], Category::Compile, Role::Worker)
            .speaking(&vocabulary::COMPILER_LAUNCHER)
            .described(compile)
    },
    Tool {
        response_files: ResponseFiles::AsItsCompiler,
        ..Tool::new(&[LIBTOOL], Category::Script, Role::Worker)
            .speaking(&vocabulary::COMPILER_LAUNCHER)
            .described(libtool)
    },
];

/// Also for a shell that is given the script.
pub(super) fn libtool(command: &Command) -> Description {
    let (category, said) = match command.value("--mode") {
        Some("compile") => (Category::Compile, compile(command)),
        Some("link") => (Category::Link, output(command)),
        mode => (Category::Script, Description::of(mode.unwrap_or_default())),
    };
    Description { name: Some(LIBTOOL.to_owned()), ..said }.acting_as(category, Role::Worker)
}

fn sources<'a>(command: &'a Command) -> impl Iterator<Item = &'a str> {
    // These pass the next word on, and it means what it would have without them.
    let words = command.words().filter(|word| !matches!(*word, "-Xclang" | "-Xpreprocessor"));
    operands_among(words, TAKING_VALUE).filter(|word| {
        word.rsplit_once('.').is_some_and(|(_, extension)| SOURCE_EXTENSIONS.contains(&extension))
    })
}

pub(super) fn output(command: &Command) -> Description {
    Description::of(without_hash(command.after("-o").map_or("", file_name)))
}

fn compile(command: &Command) -> Description {
    let Some(first) = sources(command).next() else { return output(command) };
    let makes_no_code = command
        .words()
        .any(|word| matches!(word, "-E" | "-M" | "-MM" | "-fsyntax-only" | "/dev/null"));
    let files = Description::of_files(sources(command)).subject;
    Description {
        source: (!makes_no_code).then(|| first.to_owned()),
        ..Description::of(match scan_flag(command) {
            Some(flag) => format!("{flag} {files}"),
            None => files,
        })
    }
}

/// The flag with which it only lists the headers that its sources include.
fn scan_flag<'a>(command: &'a Command) -> Option<&'a str> {
    command.words().find(|word| matches!(*word, "-M" | "-MM"))
}

/// It tells the build system which files it read.
pub(crate) fn lists_its_inputs(command: &Command) -> bool {
    let is_flag = |word: &str| matches!(word, "-MD" | "-MMD") || word.starts_with("-Wp,-M");
    scan_flag(command).is_some() || command.words().any(is_flag)
}

fn advice(command: &Command) -> Option<Remedy> {
    let is_clang =
        command.program.starts_with("clang") || file_name(&command.exe).starts_with("clang");
    Some(Remedy::spreading(Fix::new(match sources(command).count() {
        0 => return None,
        _ if scan_flag(command).is_some() => {
            let text = "It only lists headers: drop its rule, and let each compile write its own list with `-MMD`.";
            return Some(Remedy::removing(
                Fix::new(text).with("CFLAGS += -MMD\n-include $(wildcard *.d)"),
            ));
        }
        _ if command.value("-x").is_some_and(|language| language.ends_with("-header")) => {
            "The other compiles wait for this header: precompile less, or share one between targets."
        }
        2.. => "It compiles its files one after another: give each a job of its own.",
        _ if is_clang => "Split the file, or see where its time goes with `--compiler-traces`.",
        _ => "Split the file, or see where its time goes with the compiler's `-ftime-report`.",
    })))
}

fn front_end(command: &Command) -> Description {
    let stops_early = command.words().any(|word| matches!(word, "-c" | "-S" | "-E" | "-cc1"));
    if stops_early || sources(command).next().is_some() {
        compile(command)
    } else if command.operands_besides(TAKING_VALUE).next().is_some() {
        let linked = command.after("-o").map_or("a.out", file_name);
        Description::of(without_hash(linked)).acting_as(Category::Link, Role::Worker)
    } else {
        Description::of(command.words().next().unwrap_or_default())
    }
}

/// Clang takes GCC's `-flto=auto` and `-flto=jobserver`, and does them on one thread.
fn is_full_lto(flag: &str, command: &Command) -> bool {
    let is_clang = command.program.contains("clang") || file_name(&command.exe).contains("clang");
    matches!(flag, "-flto" | "-flto=full" | "-flto=1") || is_clang && flag != "-flto=thin"
}

fn flags(command: &Command) -> Vec<NotableFlag> {
    let mut flags = Vec::new();
    if let Some(flag) = command.last_starting("-O") {
        let meaning = if flag == "-O0" { "not optimised" } else { "optimised" };
        flags.push(NotableFlag::new(FlagKind::Optimisation, flag, meaning));
    }
    let is_debug = |word: &&str| matches!(*word, "-g" | "-g0" | "-g1" | "-g2" | "-g3" | "-ggdb");
    if let Some(flag) = command.words().rfind(is_debug).filter(|&flag| flag != "-g0") {
        flags.push(NotableFlag::new(FlagKind::DebugInfo, flag, "debug information"));
    }
    let is_lto = |word: &&str| matches!(*word, "-flto" | "-fno-lto") || word.starts_with("-flto=");
    match command.words().rfind(is_lto) {
        None | Some("-fno-lto") => {}
        Some(flag) if is_full_lto(flag, command) => {
            flags.push(NotableFlag::new(FlagKind::FullLto, flag, "full link-time optimisation"));
        }
        Some(flag) => {
            let meaning = "parallel link-time optimisation";
            flags.push(NotableFlag::new(FlagKind::ParallelLto, flag, meaning));
        }
    }
    if let Some(flag) = command.last_starting("-fsanitize=") {
        flags.push(NotableFlag::new(FlagKind::Sanitizer, flag, "sanitizer"));
    }
    flags
}
