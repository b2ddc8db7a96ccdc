//! What the local server answers, and to whom.

use super::HostedUi;
use crate::examples;
use anyhow::{Context, Result};
use http_body_util::Full;
use hyper::body::Bytes;
use hyper::header::{self, HeaderMap, HeaderValue};
use hyper::http::{request::Parts, uri::Authority};
use hyper::{Method, Response, StatusCode};
use std::collections::HashMap;
use std::fs;
use std::io::Read;
use std::path::PathBuf;

const PAGE: &[u8] = include_bytes!("../../assets/ui.tar.zst");

/// `connect-src` is open because `#!/?url=` may name any server. No foreign code can run.
const POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; \
    worker-src 'self' blob:; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; \
    font-src 'self' data:; connect-src 'self' http: https: blob: data:; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// What a request shows about the page's progress.
#[derive(Clone, Copy, PartialEq)]
pub enum Visit {
    Refused,
    Other,
    Recording,
}

const HISTORY: &str = "history.json";

pub enum Offer {
    Recording {
        name: String,
        bytes: Vec<u8>,
    },
    /// One project's builds, of which the page opens the latest. Each goes by its address.
    History {
        listing: Vec<u8>,
        recordings: HashMap<String, PathBuf>,
        latest: String,
        tab: Option<&'static str>,
    },
}

pub struct Site {
    /// The first part of every path.
    secret: String,
    files: HashMap<String, Bytes>,
    /// The only files that are ever read, by their addresses.
    kept: HashMap<String, PathBuf>,
    recording_path: String,
    tab: Option<&'static str>,
    hosted: Option<HostedUi>,
}

impl Site {
    pub fn new(offer: Offer, hosted: Option<HostedUi>) -> Result<Self> {
        let mut random = [0; 16];
        getrandom::fill(&mut random).context("cannot get random bytes for the page's address")?;
        let secret = format!("{:032x}", u128::from_le_bytes(random));
        let mut files = match hosted {
            Some(_) => HashMap::new(),
            None => built_in_page().context("the built-in page is damaged")?,
        };
        let (kept, recording_path, tab) = match offer {
            Offer::Recording { name, bytes } => {
                let path = format!("recording/{}", url_safe(&name));
                files.insert(path.clone(), bytes.into());
                (HashMap::new(), path, None)
            }
            Offer::History { listing, recordings, latest, tab } => {
                files.insert(HISTORY.to_owned(), listing.into());
                (recordings, latest, tab)
            }
        };
        Ok(Self { secret, files, kept, recording_path, tab, hosted })
    }

    pub fn page_url(&self, port: u16) -> String {
        let root = format!("http://127.0.0.1:{port}/{}/", self.secret);
        let (page, base) = match &self.hosted {
            Some(ui) => (ui.page(), &*root),
            // Relative, so that a forward from another port works too.
            None => (root.clone(), ""),
        };
        let mut url = format!("{page}#!/?url={base}{}", self.recording_path);
        if self.files.contains_key(HISTORY) {
            url += &format!("&history={base}{HISTORY}");
        }
        url + &self.tab.map_or(String::new(), |tab| format!("&tab={tab}"))
    }

    pub fn answer(&self, request: &Parts) -> (Response<Full<Bytes>>, Visit) {
        let mut response = Response::default();
        let (status, visit) = self.fill(request, &mut response);
        *response.status_mut() = status;
        for (name, value) in [
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (header::REFERRER_POLICY, "no-referrer"),
            (header::CACHE_CONTROL, "no-cache"),
        ] {
            response.headers_mut().insert(name, HeaderValue::from_static(value));
        }
        (response, visit)
    }

    fn fill(&self, request: &Parts, response: &mut Response<Full<Bytes>>) -> (StatusCode, Visit) {
        if !names_loopback(&request.headers) {
            return (StatusCode::FORBIDDEN, Visit::Refused);
        }
        let Some(path) = self.behind_secret(request.uri.path()) else {
            return (StatusCode::NOT_FOUND, Visit::Refused);
        };
        let read_kept = || Some(fs::read(self.kept.get(path)?).ok()?.into());
        let Some(content) = self.files.get(path).cloned().or_else(read_kept) else {
            return (StatusCode::NOT_FOUND, Visit::Other);
        };
        let is_recording = path == self.recording_path || self.kept.contains_key(path);
        let is_private = is_recording || path == HISTORY;
        let headers = response.headers_mut();
        let foreign = is_private && !self.allow_origin(&request.headers, headers);
        match request.method {
            _ if foreign => (StatusCode::FORBIDDEN, Visit::Refused),
            Method::GET | Method::HEAD => {
                let kind = content_type(if is_recording { "" } else { path });
                headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(kind));
                *response.body_mut() = Full::new(content);
                let fetched = is_recording && request.method == Method::GET;
                (StatusCode::OK, if fetched { Visit::Recording } else { Visit::Other })
            }
            Method::OPTIONS => (StatusCode::NO_CONTENT, Visit::Other),
            _ => (StatusCode::METHOD_NOT_ALLOWED, Visit::Other),
        }
    }

    fn behind_secret<'a>(&self, path: &'a str) -> Option<&'a str> {
        let (given, rest) = path.strip_prefix('/')?.split_once('/')?;
        let matches = constant_time_eq::constant_time_eq(given.as_bytes(), self.secret.as_bytes());
        matches.then_some(if rest.is_empty() { "index.html" } else { rest })
    }

    /// Whether the request's origin is ours or the hosted page's, which gets CORS headers.
    fn allow_origin(&self, request: &HeaderMap, response: &mut HeaderMap) -> bool {
        let Some(origin) = request.get(header::ORIGIN) else { return true };
        if self.hosted.as_ref().is_none_or(|ui| origin != ui.origin()) {
            let host = request.get(header::HOST).map(HeaderValue::as_bytes);
            return origin.as_bytes().strip_prefix(b"http://") == host;
        }
        response.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin.clone());
        for (name, value) in [
            ("access-control-allow-methods", "GET, HEAD"),
            ("access-control-allow-private-network", "true"),
        ] {
            response.insert(name, HeaderValue::from_static(value));
        }
        true
    }
}

/// Stops a site whose name was pointed at 127.0.0.1. Any port will do, as a forward may change it.
fn names_loopback(headers: &HeaderMap) -> bool {
    let host = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    host.is_some_and(|host| ["127.0.0.1", "localhost", "[::1]"].contains(&host.host()))
}

fn built_in_page() -> Result<HashMap<String, Bytes>> {
    let mut files = HashMap::new();
    let mut archive = tar::Archive::new(ruzstd::decoding::StreamingDecoder::new(PAGE)?);
    for entry in archive.entries()? {
        let mut entry = entry?;
        if entry.header().entry_type().is_file() {
            let path = entry.path()?.to_string_lossy().trim_start_matches("./").to_owned();
            let mut content = Vec::new();
            entry.read_to_end(&mut content)?;
            files.insert(path, content.into());
        }
    }
    for example in examples::ALL {
        files.insert(format!("examples/{}", example.file_name()), example.recording.into());
    }
    Ok(files)
}

/// A name that reads the same in a URL, a URL inside a URL, and a shell.
fn url_safe(name: &str) -> String {
    let safe = |c: char| if c.is_ascii_alphanumeric() || "-.".contains(c) { c } else { '_' };
    name.chars().map(safe).collect()
}

fn content_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js" | "mjs") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("txt") => "text/plain; charset=utf-8",
        Some("json") => "application/json",
        Some("wasm") => "application/wasm",
        Some("svg") => "image/svg+xml",
        Some("png") => "image/png",
        Some("woff2") => "font/woff2",
        _ => "application/octet-stream",
    }
}
