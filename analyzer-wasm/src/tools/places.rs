//! What a file is to a build, by its path.

use super::file_name;

const SYSTEM_FOLDERS: &[&str] = &[
    "/bin/",
    "/boot/",
    "/dev/",
    "/etc/",
    "/gnu/store/",
    "/lib/",
    "/lib32/",
    "/lib64/",
    "/nix/store/",
    "/proc/",
    "/run/",
    "/sbin/",
    "/snap/",
    "/sys/",
    "/usr/",
    "/var/cache/",
];
/// Images for containers keep projects in these.
const PROJECT_FOLDERS: &[&str] = &["/usr/src/", "/usr/local/src/", "/dev/shm/", "/run/media/"];
/// Where tools keep what they fetched, wherever that is.
const STORES: &[&str] = &[
    "/registry/src/",
    "/git/checkouts/",
    "/.rustup/",
    "/pkg/mod/",
    "/site-packages/",
    "/node_modules/",
    "/.cache/",
    "/.ccache/",
    "/.git/",
    "/.m2/",
    "/.gradle/",
    "/.config/",
];
const COMPILED: &[&str] =
    &["o", "obj", "lo", "a", "la", "so", "rlib", "rmeta", "gch", "pch", "pcm", "pyc"];
const SOURCE_TEXTS: &[&str] = &[
    "h", "hh", "hpp", "hxx", "inc", "def", "in", "txt", "json", "py", "js", "ts", "java", "S",
    "cmake", "tcc", "inl", "ipp",
];
/// What configuring leaves in a build's folder.
const CONFIGURED_FOLDERS: &[&str] = &[
    "/CMakeFiles/",
    "/meson-private/",
    "/meson-info/",
    "/.deps/",
    "/.fingerprint/",
    "/incremental/",
];
const CONFIGURED_FILES: &[&str] = &[
    "CMakeCache.txt",
    "build.ninja",
    ".ninja_log",
    ".ninja_deps",
    "config.status",
    "libtool",
    "depcomp",
    "compile",
    "install-sh",
    "missing",
    "ylwrap",
    "ar-lib",
    "test-driver",
];

/// It belongs to the system, a toolchain or a cache.
pub fn is_installed(path: &str) -> bool {
    is_of_system(path) || is_in_store(path)
}

pub(crate) fn is_of_system(path: &str) -> bool {
    let is_in = |folders: &[&str]| folders.iter().any(|folder| path.starts_with(folder));
    is_in(SYSTEM_FOLDERS) && !is_in(PROJECT_FOLDERS)
}

pub(crate) fn is_in_store(path: &str) -> bool {
    STORES.iter().any(|store| path.contains(store))
}

pub(crate) fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map_or("", |it| it.1)
}

/// What a compiler or an archiver makes.
pub fn is_compiled(path: &str) -> bool {
    COMPILED.contains(&extension(path)) || file_name(path).contains(".so.")
}

/// The kind of file that generators write.
pub fn is_source_text(path: &str) -> bool {
    SOURCE_TEXTS.contains(&extension(path)) || super::language_of(path).is_some()
}

/// It is part of the build system's own machinery.
pub(crate) fn is_machinery(path: &str) -> bool {
    CONFIGURED_FOLDERS.iter().any(|folder| path.contains(folder))
        || CONFIGURED_FILES.contains(&file_name(path))
}

/// A compiler's list of the files that it read.
pub(crate) fn is_depfile(path: &str) -> bool {
    matches!(extension(path), "d" | "dep" | "Po" | "Tpo" | "Plo" | "TPlo")
}

/// Where kbuild keeps the command that made a target.
pub(crate) fn is_kept_command(path: &str) -> bool {
    file_name(path).starts_with('.') && path.ends_with(".cmd")
}

/// Kbuild takes this header out of each depfile, and lists a file for each setting in its place.
pub(crate) fn is_kbuild_settings(path: &str) -> bool {
    file_name(path) == "autoconf.h"
}
