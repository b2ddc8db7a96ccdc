//! The `go` command and the tools that it runs.

use super::{
    Category, Command, Description, FileHabit, Role, Slots, Tool, file_name, folder_of, vocabulary,
};

pub(super) const TOOLS: &[Tool] = &[Tool {
    slots: Some(Slots {
        flag: "-p ",
        given: |command| command.value("-p")?.parse().ok(),
        from_environment: |variable| {
            let flags = variable("GOFLAGS").unwrap_or_default();
            let count =
                flags.split(' ').rev().find_map(|flag| flag.strip_prefix("-p=")?.parse().ok());
            count.or_else(|| variable("GOMAXPROCS")?.parse().ok())
        },
        held_by_threads: true,
        ..Slots::ONE_FOR_EACH_CORE
    }),
    orders_by_files: true,
    ..Tool::new(&["go"], Category::BuildSystem, Role::Scheduler).speaking(&vocabulary::GO_COMMAND)
}];

/// Their names are too common to tell them by, so their folder must be Go's as well.
static INTERNAL_TOOLS: &[Tool] = &[
    Tool::new(&["compile", "asm", "vet"], Category::Compile, Role::Worker)
        .speaking(&vocabulary::GO_TOOL)
        .described(package)
        .with_response_files(),
    Tool::new(&["cgo"], Category::Generate, Role::Worker)
        .speaking(&vocabulary::GO_TOOL)
        .described(package)
        .with_response_files(),
    Tool::new(&["link"], Category::Link, Role::Worker)
        .speaking(&vocabulary::GO_TOOL)
        .described(super::c_family::output)
        .with_response_files(),
    Tool {
        files: FileHabit::Edits,
        ..Tool::new(&["buildid", "pack"], Category::Archive, Role::Worker)
            .speaking(&vocabulary::GO_TOOL)
    },
];

pub(super) fn identify(argv0: &str) -> Option<(&'static Tool, &str)> {
    let name = file_name(argv0);
    let in_go_folder = folder_of(folder_of(argv0)).ends_with("/pkg/tool");
    let tool = INTERNAL_TOOLS.iter().find(|tool| in_go_folder && tool.programs.contains(&name))?;
    Some((tool, name))
}

pub(crate) fn go_package<'a>(command: &'a Command) -> Option<&'a str> {
    command.after("-p").or(command.after("-importpath"))
}

fn package(command: &Command) -> Description {
    let package = go_package(command);
    let source = command.operands().find(|word| word.ends_with(".go"));
    Description {
        source: source.filter(|_| command.program == "compile").map(str::to_owned),
        ..Description::of(package.or(command.words().next()).unwrap_or_default())
    }
}

/// Such as `go-build/3f/3fa0…-d`, wherever the cache is.
pub(crate) fn is_go_cache_entry(path: &str) -> bool {
    const HASH_DIGITS: usize = 64;
    let hash = file_name(path).strip_suffix("-a").or(file_name(path).strip_suffix("-d"));
    hash.is_some_and(|it| it.len() == HASH_DIGITS && it.starts_with(file_name(folder_of(path))))
}
