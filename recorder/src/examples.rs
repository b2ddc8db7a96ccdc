//! Recordings that ship inside the binary.

pub struct Example {
    pub name: &'static str,
    pub about: &'static str,
    pub recording: &'static [u8],
}

impl Example {
    pub fn file_name(&self) -> String {
        format!("{}.buildprof", self.name)
    }
}

pub const ALL: &[Example] = &[Example {
    name: "ripgrep",
    about: "A clean `cargo build --release` of ripgrep",
    recording: include_bytes!("../assets/examples/ripgrep.buildprof"),
}];
