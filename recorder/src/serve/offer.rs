//! What a server is there to hand out.

use super::feed::Feed;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

pub const HISTORY: &str = "history.json";
pub const LIVE: &str = "live/";

pub enum Offer {
    Recording {
        name: String,
        bytes: Vec<u8>,
    },
    /// A build that still runs, and in the end its recording.
    Live {
        name: String,
        feed: Arc<Feed>,
    },
    /// One project's builds, of which the page opens the latest. Each goes by its address.
    History {
        listing: Vec<u8>,
        recordings: HashMap<String, PathBuf>,
        latest: String,
        tab: Option<&'static str>,
    },
}

impl Offer {
    /// That of the recording which the page opens.
    pub fn path(&self) -> String {
        match self {
            Self::Recording { name, .. } | Self::Live { name, .. } => {
                format!("recording/{}", url_safe(name))
            }
            Self::History { latest, .. } => latest.clone(),
        }
    }
}

/// A name that a browser asks for as it stands, whether it is in a URL or in a URL inside a URL.
fn url_safe(name: &str) -> String {
    let mut safe = String::new();
    for byte in name.bytes() {
        match byte {
            b'-' | b'.' => safe.push(byte.into()),
            _ if byte.is_ascii_alphanumeric() => safe.push(byte.into()),
            _ if byte.is_ascii() => safe.push('_'),
            _ => safe += &format!("%{byte:02X}"),
        }
    }
    safe
}
