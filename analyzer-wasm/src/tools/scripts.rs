//! Shells, interpreters, and programs that only run another.

use super::{Category, Command, Description, Role, Tool, file_name};

const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh", "ksh", "ash", "mksh", "fish"];
const INTERPRETERS: &[&str] = &["python", "pypy", "perl", "ruby", "node", "lua", "tclsh", "java"];
const WRAPPERS: &[&str] = &[
    "env",
    "nice",
    "ionice",
    "time",
    "timeout",
    "nohup",
    "setsid",
    "stdbuf",
    "taskset",
    "sudo",
    "fakeroot",
    "bear",
    "chrt",
    "unshare",
    "bwrap",
    "linux-sandbox",
    "process-wrapper",
];

pub(super) const TOOLS: &[Tool] = &[
    Tool::new(SHELLS, Category::Script, Role::Script).described(shell),
    Tool::new(INTERPRETERS, Category::Script, Role::Unknown).described(interpreter),
    Tool::new(WRAPPERS, Category::Script, Role::Wrapper),
    Tool::new(&["xargs", "parallel"], Category::Script, Role::Unknown),
];

fn shell(command: &Command) -> Description {
    let mut flags = command.words().take_while(|word| word.starts_with('-') || *word == "pipefail");
    let inline = flags.any(|flag| !flag.starts_with("--") && flag.contains('c'));
    let first = command.operands().find(|&word| word != "pipefail").unwrap_or_default();
    if inline {
        let words: Vec<&str> = first.split_whitespace().take(24).collect();
        Description::of(words.join(" ")).acting_as(Category::Script, Role::Recipe)
    } else {
        Description::of(file_name(first))
    }
}

fn interpreter(command: &Command) -> Description {
    let first = command.operands_besides(&["-cp", "-classpath", "--add-opens"]).next();
    let inline =
        ["-c", "-e"].into_iter().find(|flag| first.is_some() && command.after(flag) == first);
    Description::of(inline.or(first.map(file_name)).unwrap_or_default())
}
