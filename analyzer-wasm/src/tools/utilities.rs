//! File utilities, generators, archivers and downloaders.

use super::{Category, Command, Description, FileHabit, Role, Tool, file_name, vocabulary};

const FILE_UTILITIES: &[&str] = &[
    "mv",
    "rm",
    "ln",
    "mkdir",
    "rmdir",
    "touch",
    "chmod",
    "find",
    "ls",
    "tee",
    "cmp",
    "diff",
    "mktemp",
    "readlink",
    "realpath",
    "stat",
    "sort",
    "uniq",
    "head",
    "tail",
    "cut",
    "tr",
    "wc",
    "grep",
    "egrep",
    "awk",
    "gawk",
    "mawk",
    "dd",
    "md5sum",
    "sha1sum",
    "sha256sum",
];
const SMALL_UTILITIES: &[&str] = &[
    "echo",
    "printf",
    "true",
    "false",
    "test",
    "[",
    "expr",
    "basename",
    "dirname",
    "uname",
    "date",
    "pwd",
    "which",
    "nproc",
    "seq",
    "id",
    "hostname",
    "getconf",
    "pkg-config",
    "pkgconf",
];
const GENERATORS: &[&str] = &[
    "bison", "yacc", "flex", "lex", "m4", "uic", "rcc", "gperf", "msgfmt", "bindgen", "cbindgen",
    "doxygen", "ocamllex", "ocamldep",
];
const ARCHIVERS: &[&str] = &["tar", "zip", "unzip", "gzip", "bzip2", "xz", "zstd"];
const DOWNLOADERS: &[&str] =
    &["curl", "wget", "aria2c", "scp", "git-remote-http", "git-remote-https"];

pub(super) const TOOLS: &[Tool] = &[
    Tool::new(&["cat"], Category::Files, Role::Utility)
        .speaking(&vocabulary::FILE_UTILITY)
        .described(|command| Description::of_files(command.operands())),
    Tool::new(FILE_UTILITIES, Category::Files, Role::Utility)
        .speaking(&vocabulary::FILE_UTILITY)
        .described(last_operand),
    Tool {
        files: FileHabit::Copies,
        ..Tool::new(&["cp", "install", "rsync"], Category::Files, Role::Utility)
            .speaking(&vocabulary::FILE_UTILITY)
            .described(last_operand)
    },
    Tool {
        files: FileHabit::Edits,
        ..Tool::new(&["sed", "patch"], Category::Files, Role::Utility)
            .speaking(&vocabulary::FILE_UTILITY)
            .described(last_operand)
    },
    Tool::new(SMALL_UTILITIES, Category::Other, Role::Utility),
    Tool::new(GENERATORS, Category::Generate, Role::Worker).described(last_operand),
    Tool::new(
        &["protoc", "moc", "swig", "llvm-tblgen", "clang-tblgen"],
        Category::Generate,
        Role::Worker,
    )
    .described(last_operand)
    .with_response_files(),
    Tool::new(ARCHIVERS, Category::Archive, Role::Worker).described(archive),
    Tool::new(&["jar"], Category::Archive, Role::Worker)
        .speaking(&vocabulary::OTHER_COMPILER)
        .described(archive)
        .with_response_files(),
    Tool::new(DOWNLOADERS, Category::Download, Role::Worker).described(|command| {
        let url = command.operands().find(|word| word.contains("://")).unwrap_or_default();
        // A query or a user name may hold a secret, which a label would spread.
        let address = file_name(url.split(['?', '#']).next().unwrap_or_default());
        Description::of(address.rsplit('@').next().unwrap_or_default())
    }),
    Tool::new(&["git"], Category::Other, Role::Worker).speaking(&vocabulary::GIT).described(git),
    Tool::new(&["sleep"], Category::Wait, Role::Utility).speaking(&vocabulary::TIMER),
    Tool::new(&["flock", "lockfile"], Category::Wait, Role::Wrapper).speaking(&vocabulary::WRAPPER),
];

pub(super) fn last_operand(command: &Command) -> Description {
    Description::of(command.operands().last().map_or("", file_name))
}

fn archive(command: &Command) -> Description {
    let archive = command.operands().map(file_name).find(|name| name.contains('.'));
    Description::of(archive.unwrap_or_default())
}

fn git(command: &Command) -> Description {
    let action = command.operands_besides(&["-C", "-c"]).next().unwrap_or_default();
    let downloads = matches!(action, "clone" | "fetch" | "pull" | "ls-remote");
    Description { category: downloads.then_some(Category::Download), ..Description::of(action) }
}

/// As a recipe does that leaves an unchanged output alone. Few tools need their command parsed.
pub(crate) fn compares_files<'a>(tool: &str, command: impl Fn() -> Option<Command<'a>>) -> bool {
    match tool {
        "cmp" => true,
        "cmake" => command().is_some_and(|it| it.has("copy_if_different")),
        _ => false,
    }
}
