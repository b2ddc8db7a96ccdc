//! How to keep a step from running for nothing, and how to declare what it needs, in each system.

use super::{Fix, System, cmake_word, on_one_line, target_of};
use crate::text::shell_line;
use crate::tools::file_name;

pub(crate) fn write_only_if_changed(system: System) -> Fix {
    const TEXT: &str = "Write to a temporary file, and replace the output only if that differs.";
    match system {
        System::CMakeForMake | System::CMakeForNinja => Fix::new(TEXT)
            .with("COMMAND ${CMAKE_COMMAND} -E copy_if_different OUTPUT.tmp OUTPUT\nBYPRODUCTS OUTPUT"),
        System::Ninja => Fix::new(format!("{TEXT} Give its rule `restat`."))
            .with("command = GENERATE > $out.tmp && (cmp -s $out.tmp $out || mv $out.tmp $out)\nrestat = 1"),
        System::Make | System::Automake => {
            Fix::new(TEXT).with("GENERATE > $@.tmp && (cmp -s $@.tmp $@ || mv $@.tmp $@)")
        }
        System::Meson | System::Planner | System::Other => Fix::new(TEXT),
    }
}

pub(crate) fn do_not_force(system: System) -> Fix {
    Fix::new(match system {
        System::CMakeForMake | System::CMakeForNinja => {
            "Use `add_custom_command` with `OUTPUT` and `DEPENDS`, in place of a command in `add_custom_target`."
        }
        System::Meson => "Give it its real inputs, in place of `build_always_stale: true`.",
        System::Ninja => {
            "Give it its real inputs. If one must only come first, list that after `||`."
        }
        _ => {
            "Make its target a file that depends on its real inputs. If a phony target must only come \
             first, list that after `|`."
        }
    })
}

pub(crate) fn make_target(system: System, target: &str) -> Fix {
    let fix =
        Fix::new(format!("Let its command write `{target}`, or name the file that it does write."));
    match system {
        System::CMakeForMake | System::CMakeForNinja if target.contains("CMakeFiles/") => {
            do_not_force(system)
        }
        System::CMakeForMake | System::CMakeForNinja => fix.with(format!(
            "COMMAND ${{CMAKE_COMMAND}} -E touch {}",
            cmake_word(&on_one_line(target))
        )),
        System::Make | System::Automake => fix.with("touch $@"),
        System::Ninja => fix.with("&& touch $out"),
        System::Meson | System::Planner | System::Other => fix,
    }
}

pub(crate) fn watch_what_exists(path: &str) -> Fix {
    Fix::new(format!(
        "Correct the line for `{path}`, whose path is relative to the package, or print it only if the file is there."
    ))
    .with("if path.exists() { println!(\"cargo::rerun-if-changed={}\", path.display()); }")
}

pub(crate) fn reset_time(path: &str) -> Fix {
    Fix::new("Give it the present time, and check the clock of the machine that wrote it.")
        .with(format!("touch -- {}", shell_line(&[on_one_line(path)])))
}

/// A rule that lacks an input. Names are as the rule's own folder sees them.
pub(crate) struct Lack<'a> {
    pub system: System,
    pub target: &'a str,
    pub input: &'a str,
    /// The same, absolute.
    pub path: &'a str,
    /// What it compiles.
    pub source: Option<&'a str>,
    pub links: bool,
    /// Where the rule was written.
    pub place: String,
}

pub(crate) fn declare(lack: &Lack, is_generated: bool) -> Fix {
    let &Lack { system, target, input, source, links, .. } = lack;
    let place = &lack.place;
    let path = cmake_word(&on_one_line(lack.path));
    match (system, source) {
        (System::CMakeForMake | System::CMakeForNinja, Some(source)) => {
            let across = if is_generated {
                " If another folder's target makes it, use `add_dependencies`."
            } else {
                ""
            };
            Fix::new(format!("Name it as an input of that source.{across}")).with(format!(
                "set_property(SOURCE {} APPEND PROPERTY OBJECT_DEPENDS {path})",
                cmake_word(&on_one_line(source))
            ))
        }
        (System::CMakeForMake | System::CMakeForNinja, None) if links => {
            let name = cmake_word(&on_one_line(target_of(target).unwrap_or("TARGET_NAME")));
            Fix::new(format!("Name it as an input of the link of `{target}`."))
                .with(format!("set_property(TARGET {name} APPEND PROPERTY LINK_DEPENDS {path})"))
        }
        (System::CMakeForMake | System::CMakeForNinja, None) => {
            Fix::new(format!("Add it to the `add_custom_command` that makes `{target}`."))
                .with(format!("DEPENDS {path}"))
        }
        (System::Meson, _) => {
            let keyword = match (is_generated, source.is_some(), links) {
                (_, true, _) => "sources",
                (_, _, true) => "link_depends",
                (true, _, _) => "depends",
                (false, _, _) => "depend_files",
            };
            let value = if is_generated {
                "ITS_CUSTOM_TARGET".to_owned()
            } else {
                format!(
                    "files('{}')",
                    on_one_line(lack.path).replace('\\', r"\\").replace('\'', r"\'")
                )
            };
            Fix::new(format!("Add it to the target that makes `{target}`."))
                .with(format!("{keyword}: [{value}],"))
        }
        (System::Ninja, _) => Fix::new(format!(
            "Add it to the implicit inputs in the `build` line of `{target}`, {place}."
        ))
        .with(format!(
            "| {}",
            on_one_line(input).replace('$', "$$").replace(' ', "$ ").replace(':', "$:")
        )),
        (System::Automake, Some(_)) if is_generated => {
            Fix::new("Have it made before any compile, in `Makefile.am`.")
                .with(format!("BUILT_SOURCES += {}", make_word(input)))
        }
        (System::Automake, None) if links => {
            let name =
                file_name(target).replace(|it: char| !it.is_ascii_alphanumeric() && it != '@', "_");
            Fix::new(format!("Add it to the dependencies of `{target}`, in its `Makefile.am`."))
                .with(format!("EXTRA_{name}_DEPENDENCIES = {}", make_word(input)))
        }
        _ => Fix::new(format!("Add it to the prerequisites of `{target}`, {place}."))
            .with(format!("{}: {}", make_word(target), make_word(input))),
    }
}

fn make_word(name: &str) -> String {
    on_one_line(name).replace('$', "$$").replace(' ', r"\ ").replace('#', r"\#").replace(':', r"\:")
}
