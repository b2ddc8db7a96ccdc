//! Shells, interpreters, and programs that only run another.

use super::{Category, Command, Description, ResponseFiles, Role, Tool, file_name, vocabulary};

const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh", "ksh", "ash", "mksh", "fish"];
const INTERPRETERS: &[&str] = &["python", "pypy", "perl", "ruby", "node", "lua", "tclsh"];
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
    Tool::new(SHELLS, Category::Script, Role::Script).speaking(&vocabulary::SHELL).described(shell),
    Tool {
        is_interpreter: true,
        advice: super::drivers::pip_advice,
        ..Tool::new(INTERPRETERS, Category::Script, Role::Unknown)
            .speaking(&vocabulary::INTERPRETER)
            .described(interpreter)
    },
    Tool {
        response_files: ResponseFiles::Leading(java_option_count),
        ..Tool::new(&["java"], Category::Script, Role::Unknown)
            .speaking(&vocabulary::INTERPRETER)
            .described(interpreter)
    },
    Tool::new(WRAPPERS, Category::Script, Role::Wrapper).speaking(&vocabulary::WRAPPER),
    Tool {
        keeps_going: true,
        ..Tool::new(&["xargs", "parallel"], Category::Script, Role::Unknown)
            .speaking(&vocabulary::WRAPPER)
    },
];

fn shell(command: &Command) -> Description {
    let mut flags = command.words().take_while(|word| word.starts_with('-') || *word == "pipefail");
    let inline = flags.any(|flag| !flag.starts_with("--") && flag.contains('c'));
    let first = command.operands().find(|&word| word != "pipefail").unwrap_or_default();
    if inline {
        let words: Vec<&str> = first.split_whitespace().take(24).collect();
        Description::of(words.join(" ")).acting_as(Category::Script, Role::Recipe)
    } else if matches!(file_name(first), "libtool" | "doltlibtool") {
        super::c_family::libtool(command)
    } else {
        Description::of(file_name(first))
    }
}

/// How many arguments are for `java` itself, rather than for the program that it runs.
fn java_option_count(arguments: &[Vec<u8>]) -> usize {
    const TAKING_VALUE: &str = "-cp -classpath --class-path -p --module-path --add-modules \
        --add-opens --add-exports --add-reads --patch-module --enable-native-access --source";
    let mut previous: &[u8] = b"";
    for (index, word) in arguments.iter().enumerate() {
        let is_file = word.starts_with(b"@");
        let is_value = TAKING_VALUE.split(' ').any(|flag| flag.as_bytes() == previous);
        let is_option = word.starts_with(b"-") && !word.starts_with(b"--module=");
        let names_program = matches!(previous, b"-jar" | b"-m" | b"--module")
            || !(is_file || is_value || is_option);
        // The main class may be in a file, so nothing after the first files is certain.
        if names_program || previous.starts_with(b"@") && !is_file {
            return index;
        }
        previous = word;
    }
    arguments.len()
}

fn interpreter(command: &Command) -> Description {
    let first = command.operands_besides(&["-cp", "-classpath", "--add-opens"]).next();
    let inline =
        ["-c", "-e"].into_iter().find(|flag| first.is_some() && command.after(flag) == first);
    if let Some(tool) =
        first.filter(|_| inline.is_none()).and_then(|it| installed_tool(command, it))
    {
        return tool;
    }
    Description::of(inline.or(first.map(file_name)).unwrap_or_default())
}

/// A compiler that is written in the language, or any program that npm installed, goes by its own
/// name.
fn installed_tool(command: &Command, script: &str) -> Option<Description> {
    let name = file_name(script);
    let name = [".js", ".cjs", ".mjs"].iter().find_map(|it| name.strip_suffix(it)).unwrap_or(name);
    let is_compiler = super::identify(name, "").0.category == Category::Compile;
    if !is_compiler && !script.contains("node_modules/.bin/") {
        return None;
    }
    let subject =
        command.operands().skip_while(|&word| word != script).nth(1).map_or("", file_name);
    let said = Description { name: Some(name.to_owned()), ..Description::of(subject) };
    Some(if is_compiler { said.acting_as(Category::Compile, Role::Worker) } else { said })
}

/// It differs from one shell or terminal to the next, and no build goes by it.
pub(crate) fn is_incidental_variable(name: &str) -> bool {
    const NAMES: &str = "_ PWD OLDPWD SHLVL COLUMNS LINES DISPLAY WINDOWID TMUX TMUX_PANE STY \
        GPG_TTY LS_COLORS COLORTERM INVOCATION_ID JOURNAL_STREAM";
    const STARTS: [&str; 6] = ["SSH_", "TERM", "XDG_SESSION_", "DBUS_", "VSCODE_", "BUILDPROF_"];
    NAMES.split(' ').any(|it| it == name) || STARTS.iter().any(|start| name.starts_with(start))
}
