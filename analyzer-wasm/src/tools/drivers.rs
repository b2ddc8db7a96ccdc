//! Build systems, other than Cargo and Go.

use super::fixes::{Fix, Remedy};
use super::slots::{Joins, NO_LIMIT, from_make_flags, jobs_given};
use super::{
    Category, Command, Description, FlagKind, HandOff, NotableFlag, Role, RuleSource, Slots, Tool,
    file_name, vocabulary,
};

const fn scheduler(programs: &'static [&'static str]) -> Tool {
    Tool {
        flags: jobs_flag,
        slots: Some(Slots::DASH_J),
        ..Tool::new(programs, Category::BuildSystem, Role::Scheduler)
            .speaking(&vocabulary::SCHEDULER)
            .described(targets)
    }
}

/// A build system that does much of the work in its own process.
const fn host(programs: &'static [&'static str], hand_off: Option<HandOff>) -> Tool {
    Tool {
        hand_off,
        ..Tool::new(programs, Category::BuildSystem, Role::Host)
            .speaking(&vocabulary::BUILD_SYSTEM)
            .described(targets)
    }
}

const BAZEL: &[&str] = &["bazel", "bazelisk", "bazel-real"];

const BAZEL_SERVER: Tool = Tool {
    slots: Some(Slots { flag: "--jobs=", held_by_threads: true, ..Slots::ONE_FOR_EACH_CORE }),
    clears_outputs: true,
    ..scheduler(BAZEL)
};

/// Bazel's server calls itself `bazel(WORKSPACE)`.
pub(super) fn identify(argv0: &str) -> Option<(&'static Tool, &str)> {
    static SERVER: Tool = BAZEL_SERVER.described(|_| Description::of("server"));
    (argv0.starts_with("bazel(") && argv0.ends_with(')')).then_some((&SERVER, "bazel"))
}

pub(super) const TOOLS: &[Tool] = &[
    Tool {
        slots: Some(Slots {
            from_environment: from_make_flags,
            joins: Joins::Always,
            jobserver_variables: &["MAKEFLAGS"],
            ..Slots::DASH_J
        }),
        rules: Some(RuleSource::Makefiles),
        overhead_advice: Some(
            "Turn off built-in rules with `make -r`, avoid recursion and costly functions, or \
             generate for Ninja.",
        ),
        repeat_advice: Some("in a Makefile, assign `$(shell ...)` with `:=`, not `=`"),
        ..scheduler(&["make", "gmake", "bmake", "remake"])
    },
    Tool {
        slots: Some(Slots {
            default: Some(ninja_default),
            joins: Joins::IfItOpensIt,
            jobserver_variables: &["MAKEFLAGS"],
            ..Slots::DASH_J
        }),
        rules: Some(RuleSource::NinjaManifest),
        ..scheduler(&["ninja", "ninja-build", "samu"])
    },
    Tool { slots: Some(Slots::ONE_FOR_EACH_CORE), ..scheduler(&["n2", "dune", "tup", "waf"]) },
    scheduler(&["scons", "b2", "redo", "cabal", "xmake", "ctest"]),
    Tool {
        slots: Some(Slots {
            flag: "--concurrency=",
            given: |command| command.value("--concurrency")?.parse().ok(),
            from_environment: |variable| variable("TURBO_CONCURRENCY")?.parse().ok(),
            default: Some(|_| 10),
            ..Slots::DASH_J
        }),
        ..scheduler(&["turbo"])
    },
    Tool::new(&["cmake"], Category::BuildSystem, Role::Configure)
        .speaking(&vocabulary::CONFIGURATOR)
        .described(cmake),
    Tool::new(&["meson"], Category::BuildSystem, Role::Configure)
        .speaking(&vocabulary::CONFIGURATOR)
        .described(meson),
    Tool::new(
        &["configure", "config.status", "autoreconf", "autoconf", "automake", "gn", "qmake"],
        Category::BuildSystem,
        Role::Configure,
    )
    .speaking(&vocabulary::BUILD_SYSTEM),
    Tool { keeps_going: true, ..host(&["npm", "npx", "yarn", "pnpm"], None) },
    host(&["mvn", "ant", "sbt", "just"], None),
    Tool { advice: pip_advice, ..host(&["pip"], None) },
    Tool {
        hand_off: Some(HandOff {
            applies: |command| !command.has("--batch"),
            daemon: "the Bazel server",
            addresses: &[],
            stop: Some(|command| {
                // Its startup options choose the server.
                let options = command.words().take_while(|word| word.starts_with('-'));
                client_with(command, options.chain(["shutdown"]))
            }),
            way_out: "Or run `bazel --batch ...`",
        }),
        ..BAZEL_SERVER
    },
    host(
        &["gradle", "gradlew"],
        Some(HandOff {
            applies: |command| !command.has("--no-daemon"),
            daemon: "the Gradle daemon",
            addresses: &[],
            stop: Some(|command| {
                let home = command.value("--gradle-user-home").or(command.value("-g"));
                client_with(command, home.into_iter().flat_map(|it| ["-g", it]).chain(["--stop"]))
            }),
            way_out: "Or add `--no-daemon`",
        }),
    ),
    host(
        &["buck2"],
        Some(HandOff {
            applies: |command| !command.has("--no-buckd"),
            daemon: "the Buck2 daemon",
            addresses: &[],
            stop: Some(|command| client_with(command, ["kill"])),
            way_out: "Or run `buck2 --no-buckd ...`",
        }),
    ),
    host(
        &["mvnd"],
        Some(HandOff {
            applies: |_| true,
            daemon: "the Maven daemon",
            addresses: &[],
            stop: Some(|command| client_with(command, ["--stop"])),
            way_out: "Or run `mvn`",
        }),
    ),
    Tool {
        hand_off: Some(HandOff {
            applies: |command| {
                let works = ["build", "buildx", "run", "exec", "compose", "bake"];
                command.operands().any(|word| works.contains(&word))
            },
            daemon: "the Docker daemon",
            addresses: &["/docker.sock", "/buildkitd.sock"],
            stop: None,
            way_out: "No flag avoids that: run buildprof inside the container",
        }),
        ..Tool::new(&["docker", "docker-compose", "buildctl"], Category::Other, Role::Worker)
            .speaking(&vocabulary::BUILD_SYSTEM)
    },
];

/// The client's own program with other arguments.
pub(super) fn client_with<'a>(
    client: &Command,
    words: impl IntoIterator<Item = &'a str>,
) -> Vec<String> {
    [client.invoked_as.to_string()].into_iter().chain(words.into_iter().map(String::from)).collect()
}

/// Whether this program writes a profile of the work on its threads without being asked.
pub fn writes_profile(argv0: &[u8]) -> bool {
    let name = argv0.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
    name.starts_with(b"bazel")
        && !name.starts_with(b"bazel(")
        && super::identify(&String::from_utf8_lossy(name), "").0.programs == BAZEL
}

/// For the second pip, which fills a new environment with what a package needs to build.
pub(super) fn pip_advice(command: &Command) -> Option<Remedy> {
    let prefix = command.value("--prefix")?;
    (prefix.contains("pip-build-env-") && command.has("install")).then(|| {
        let text = "pip sets up a new environment for each build: install the package's \
                    `build-system.requires` once, and turn that off.";
        Remedy::removing(Fix::new(text).with("pip install --no-build-isolation ."))
    })
}

/// npm runs a script in one workspace after another, whether or not they need one another.
pub(crate) fn runs_workspaces_in_turn(command: &Command) -> bool {
    let names_several =
        command.words().filter(|it| *it == "-w" || it.starts_with("--workspace=")).count() > 1;
    let npm = command.program == "npm"
        || command.operands().next().is_some_and(|it| it.ends_with("/npm"));
    npm && (names_several
        || command.has("--workspaces")
        || command.has("-ws")
        || command.has("--ws"))
}

/// `make -B`.
pub(crate) fn forces_all(command: &Command) -> bool {
    const PLAIN_LETTERS: &str = "BbdeiknpqrRsStvw";
    let has_letter = |word: &str| {
        let letters = word.strip_prefix('-').unwrap_or_default().chars();
        letters.take_while(|&it| PLAIN_LETTERS.contains(it)).any(|it| it == 'B')
    };
    matches!(command.program, "make" | "gmake" | "remake")
        && command.words().any(|word| word == "--always-make" || has_letter(word))
}

fn ninja_default(cores: u32) -> u32 {
    if cores <= 2 { cores + 1 } else { cores.saturating_add(2) }
}

/// The file that a Ninja with these arguments reads, once it is in its folder.
pub fn ninja_manifest(argv: &[Vec<u8>]) -> Vec<u8> {
    const TAKING_VALUE: &[u8] = b"Cdfjkltw";
    let mut manifest: &[u8] = b"build.ninja";
    let mut words = argv.iter().skip(1).take_while(|word| *word != b"--");
    while let Some(word) = words.next() {
        let Some(letters) = word.strip_prefix(b"-").filter(|it| !it.starts_with(b"-")) else {
            continue;
        };
        let Some(at) = letters.iter().position(|it| TAKING_VALUE.contains(it)) else { continue };
        let value = match &letters[at + 1..] {
            [] => words.next().map_or(&[][..], Vec::as_slice),
            attached => attached,
        };
        if letters[at] == b'f' {
            manifest = value;
        }
    }
    manifest.to_vec()
}

pub(super) fn jobs_flag(command: &Command) -> Vec<NotableFlag> {
    let flag = |jobs| match jobs {
        NO_LIMIT => NotableFlag::new(FlagKind::Jobs, "-j", "any number of jobs at once"),
        _ => NotableFlag::new(FlagKind::Jobs, format!("-j{jobs}"), "jobs at once"),
    };
    jobs_given(command).map(flag).into_iter().collect()
}

fn targets(command: &Command) -> Description {
    const TAKING_VALUE: &[&str] =
        &["-C", "-f", "-l", "-d", "-k", "-g", "--root", "--output_base", "--output_user_root"];
    let folder = command.value("-C").map(file_name);
    let targets = command.operands_besides(TAKING_VALUE);
    let targets = targets
        .filter(|word| !word.contains('=') && !word.contains(' ') && word.parse::<u32>().is_err());
    Description::of(folder.into_iter().chain(targets).take(2).collect::<Vec<_>>().join(" "))
}

fn cmake(command: &Command) -> Description {
    if let Some(action) = command.after("-E") {
        let (category, role) = match action {
            "sleep" => (Category::Wait, Role::Utility),
            "env" | "chdir" | "time" | "cmake_link_script" => (Category::Script, Role::Wrapper),
            _ if action.starts_with("cmake_") => (Category::BuildSystem, Role::Utility),
            _ => (Category::Files, Role::Utility),
        };
        Description::of(action).acting_as(category, role)
    } else if let Some(script) = command.after("-P") {
        Description::of(file_name(script)).acting_as(Category::Script, Role::Host)
    } else if let Some(mode) = command.words().find(|word| ["--build", "--install"].contains(word))
    {
        Description::of(mode).acting_as(Category::BuildSystem, Role::Host)
    } else if command.has("--check-build-system") {
        Description::of("--check-build-system")
    } else {
        Description::of("configure")
    }
}

/// Each file that it writes is a copy of the one that it read last.
pub(crate) fn copies_files(command: &Command) -> bool {
    command.program == "cmake" && command.after("-E").is_some_and(|it| it.starts_with("copy"))
}

fn meson(command: &Command) -> Description {
    match command.operands().next() {
        Some(action) if command.has("--internal") => {
            Description::of(action).acting_as(Category::Script, Role::Wrapper)
        }
        Some(action @ ("compile" | "test" | "install")) => {
            Description::of(action).acting_as(Category::BuildSystem, Role::Unknown)
        }
        _ => Description::of("setup"),
    }
}
