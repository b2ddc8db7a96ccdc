//! Real projects to edit and to audit.

use crate::sources;
use anyhow::Result;
use std::path::PathBuf;

/// Each script runs in a folder beside `source`.
pub struct Project {
    pub title: &'static str,
    pub source: fn() -> Result<PathBuf>,
    pub configure: &'static str,
    pub build: &'static str,
}

const XZ: Project = Project {
    title: "XZ Utils, autotools",
    source: || sources::debian("xz-utils"),
    configure: "../source/configure --disable-nls --disable-doc",
    build: "make -j2",
};

const YAML_CPP: Project = Project {
    title: "yaml-cpp, CMake and Ninja",
    source: || sources::debian("yaml-cpp"),
    configure: "cmake -G Ninja -DYAML_CPP_BUILD_TESTS=OFF ../source",
    build: "ninja -j2",
};

const WEBP: Project = Project {
    title: "libwebp, CMake and make",
    source: || sources::debian("libwebp"),
    configure: "cmake -DCMAKE_BUILD_TYPE=Debug ../source",
    build: "make -j2",
};

const XKBCOMMON: Project = Project {
    title: "libxkbcommon, Meson",
    source: || sources::debian("libxkbcommon"),
    configure: "CC=cc meson setup -Denable-x11=false -Denable-wayland=false -Denable-docs=false \
                -Denable-xkbregistry=false . ../source",
    build: "ninja -j2",
};

const REDIS: Project = Project {
    title: "Redis at -O0, recursive make",
    source: || sources::debian("redis"),
    configure: "cp -pR ../source/. .",
    build: "make -j2 MALLOC=libc OPTIMIZATION=-O0 OPT=-O0 LUA_DEBUG=yes",
};

/// The published crate has its siblings as dependencies, which this makes members again.
const RIPGREP: Project = Project {
    title: "ripgrep, a Cargo workspace",
    source: sources::ripgrep,
    configure: r#"cp -pR ../source/. .
        printf '\n[workspace]\nexclude = ["vendor", "members"]\n[patch.crates-io]\n' >> Cargo.toml
        mkdir members
        for name in globset ignore $(cd vendor; echo grep grep-*); do
            cp -pR vendor/$name members
            echo "$name = { path = 'members/$name' }" >> Cargo.toml
        done"#,
    build: "env CARGO_INCREMENTAL=0 cargo build --offline -j2",
};

const BUSYBOX: Project = Project {
    title: "BusyBox, kbuild",
    source: || sources::debian("busybox"),
    configure: "cp -pR ../source/. .; make defconfig",
    build: "make -j2 CONFIG_EXTRA_CFLAGS=-Og",
};

pub const EDITED: &[Project] = &[
    XZ,
    YAML_CPP,
    RIPGREP,
    WEBP,
    XKBCOMMON,
    REDIS,
    BUSYBOX,
    Project { title: "ripgrep, incremental", build: "cargo build --offline -j2", ..RIPGREP },
];

pub const AUDITED: &[Project] = &[
    XZ,
    YAML_CPP,
    WEBP,
    XKBCOMMON,
    REDIS,
    Project {
        title: "libffi, autotools",
        source: || sources::debian("libffi"),
        configure: "../source/configure --disable-docs",
        ..XZ
    },
    BUSYBOX,
];
