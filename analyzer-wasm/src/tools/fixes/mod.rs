//! What to do about a finding, in the terms of the build's own system.

pub(crate) mod cargo;
pub(crate) mod headers;
pub(crate) mod order;
pub(crate) mod overhead;
pub(crate) mod rebuilds;

use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Fix {
    pub text: String,
    /// The lines to paste.
    pub snippet: Option<String>,
}

impl Fix {
    pub(crate) fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), snippet: None }
    }

    pub(crate) fn with(self, snippet: impl Into<String>) -> Self {
        Self { snippet: Some(snippet.into()), ..self }
    }
}

/// What to do about one command that holds the build up.
pub(crate) struct Remedy {
    pub fix: Fix,
    /// If not, the fix spreads the same work over more cores.
    pub removes_step: bool,
}

impl Remedy {
    pub fn spreading(fix: Fix) -> Self {
        Self { fix, removes_step: false }
    }

    pub fn removing(fix: Fix) -> Self {
        Self { fix, removes_step: true }
    }
}

/// Where the user writes the build's rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum System {
    CMakeForMake,
    CMakeForNinja,
    Meson,
    Automake,
    Make,
    Ninja,
    /// It works out the order of its jobs itself, as Cargo and Go do.
    Planner,
    Other,
}

impl System {
    /// From a driver's program and the names of its targets, which give a generator away.
    pub fn of<'a>(
        driver: &str,
        mut targets: impl Iterator<Item = std::borrow::Cow<'a, str>>,
    ) -> Self {
        let is_ninja = matches!(driver, "ninja" | "ninja-build" | "samu" | "n2");
        let generator = |target: &str| match is_ninja {
            true if target.contains("CMakeFiles/") => Some(Self::CMakeForNinja),
            true if target.contains(".p/") => Some(Self::Meson),
            false if target.contains("CMakeFiles/") => Some(Self::CMakeForMake),
            false if target.ends_with(".lo") || target.ends_with("-am") => Some(Self::Automake),
            _ => None,
        };
        let plain = match driver {
            "cargo" | "go" | "dune" | "bazel" => return Self::Planner,
            "make" | "gmake" | "bmake" | "remake" => Self::Make,
            _ if is_ninja => Self::Ninja,
            _ => return Self::Other,
        };
        targets.find_map(|target| generator(&target)).unwrap_or(plain)
    }

    pub fn is_cmake(self) -> bool {
        matches!(self, Self::CMakeForMake | Self::CMakeForNinja)
    }
}

/// The CMake or Meson target that an object file is for.
pub(crate) fn target_of(object: &str) -> Option<&str> {
    match object.split_once("CMakeFiles/") {
        Some((_, rest)) => Some(rest.split_once(".dir/")?.0),
        None => Some(super::file_name(object.split_once(".p/")?.0)),
    }
}

/// A name as CMake reads it back.
fn cmake_word(text: &str) -> String {
    if text.chars().all(|it| it.is_ascii_alphanumeric() || "_-+./<>".contains(it)) {
        return text.to_owned();
    }
    format!(
        "\"{}\"",
        text.replace('\\', r"\\").replace('"', "\\\"").replace('$', r"\$").replace(';', r"\;")
    )
}

/// A recorded name must not end the line that it stands in.
fn on_one_line(text: &str) -> String {
    crate::text::printable(text).into()
}
