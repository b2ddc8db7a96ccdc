//! A recording that is still being written, as the page asks for it.

use hyper::StatusCode;
use hyper::body::Bytes;
use std::fs::File;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::fs::FileExt;
use std::sync::OnceLock;

const MOST_BYTES_AT_ONCE: u64 = 1 << 20;

pub struct Feed {
    spool: File,
    /// As JSON, how long earlier builds of the command took.
    earlier: OnceLock<Bytes>,
    whole: OnceLock<Bytes>,
}

impl Feed {
    pub fn new(spool: File) -> Self {
        Self { spool, earlier: OnceLock::new(), whole: OnceLock::new() }
    }

    pub fn descriptor(&self) -> RawFd {
        self.spool.as_raw_fd()
    }

    pub fn set_earlier(&self, walls_s: &[f64]) {
        self.earlier.get_or_init(|| serde_json::Value::from(walls_s).to_string().into());
    }

    /// Without a recording, the spool stands for it.
    pub fn finish(&self, recording: Option<Vec<u8>>) {
        self.whole.get_or_init(|| recording.unwrap_or_else(|| self.read(0, u64::MAX)).into());
    }

    /// There is none until the build has ended.
    pub fn whole(&self) -> Option<Bytes> {
        self.whole.get().cloned()
    }

    /// `earlier.json`, or `from/N` for the bytes from that offset on.
    pub fn answer(&self, path: &str) -> Result<Bytes, StatusCode> {
        if self.whole.get().is_some() {
            return Err(StatusCode::GONE);
        }
        let found = match path.strip_prefix("from/").map(str::parse) {
            Some(Ok(offset)) => Some(self.read(offset, MOST_BYTES_AT_ONCE).into()),
            None if path == "earlier.json" => self.earlier.get().cloned(),
            _ => None,
        };
        found.ok_or(StatusCode::NOT_FOUND)
    }

    /// It leaves the file's position alone, which the recorder shares.
    fn read(&self, offset: u64, most: u64) -> Vec<u8> {
        let length = self.spool.metadata().map_or(0, |metadata| metadata.len());
        let mut bytes = vec![0; length.saturating_sub(offset).min(most) as usize];
        self.spool.read_exact_at(&mut bytes, offset).map_or(Vec::new(), |()| bytes)
    }
}
