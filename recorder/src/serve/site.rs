//! What the local server answers, and to whom.

use super::address::Address;
use super::feed::Feed;
use super::offer::{HISTORY, LIVE, Offer};
use anyhow::{Context, Result};
use http_body_util::Full;
use hyper::body::Bytes;
use hyper::header::{self, HeaderMap, HeaderValue};
use hyper::http::{request::Parts, uri::Authority};
use hyper::{Method, Response, StatusCode};
use std::collections::HashMap;
use std::fs;
use std::io::Read;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

const PAGE: &[u8] = include_bytes!("../../assets/ui.tar.zst");

const PAGE_FILES: &str = "assets.json";
const PAGE_KEPT: &str = "kept";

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
    /// It wants all of the page's files, for when we are gone, and will say when it has them.
    WantsPage,
    HasPage,
}

pub struct Site {
    address: Address,
    files: HashMap<String, Bytes>,
    /// The only files that are ever read, by their addresses.
    kept: HashMap<String, PathBuf>,
    recording_path: String,
    feed: Option<Arc<Feed>>,
}

impl Site {
    pub fn new(offer: Offer, address: Address) -> Result<Self> {
        let files = match address.hosted {
            Some(_) => HashMap::new(),
            None => built_in_page().context("the built-in page is damaged")?,
        };
        let recording_path = offer.path();
        let mut site = Self { address, files, kept: HashMap::new(), recording_path, feed: None };
        match offer {
            Offer::Recording { bytes, .. } => {
                site.files.insert(site.recording_path.clone(), bytes.into());
            }
            Offer::Live { feed, .. } => site.feed = Some(feed),
            Offer::History { listing, recordings, .. } => {
                site.files.insert(HISTORY.to_owned(), listing.into());
                site.kept = recordings;
            }
        }
        Ok(site)
    }

    pub fn is_build_running(&self) -> bool {
        self.feed.as_ref().is_some_and(|feed| feed.whole().is_none())
    }

    pub fn answer(&self, request: &Parts, peer: SocketAddr) -> (Response<Full<Bytes>>, Visit) {
        let mut response = Response::default();
        let (status, visit) = self.fill(request, peer, &mut response);
        *response.status_mut() = status;
        for (name, value) in [
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (header::REFERRER_POLICY, "no-referrer"),
            (header::CACHE_CONTROL, "no-store"),
        ] {
            response.headers_mut().insert(name, HeaderValue::from_static(value));
        }
        (response, visit)
    }

    fn fill(
        &self,
        request: &Parts,
        peer: SocketAddr,
        response: &mut Response<Full<Bytes>>,
    ) -> (StatusCode, Visit) {
        if !names_loopback(&request.headers) {
            return (StatusCode::FORBIDDEN, Visit::Refused);
        }
        let ticket = self.address.ticket.as_ref().filter(|_| request.method == Method::GET);
        let page = ticket.and_then(|ticket| ticket.redeem(request.uri.path(), peer));
        if let Some(page) = page.and_then(|page| HeaderValue::try_from(page).ok()) {
            response.headers_mut().insert(header::LOCATION, page);
            return (StatusCode::SEE_OTHER, Visit::Other);
        }
        let Some(path) = self.address.behind_secret(request.uri.path()) else {
            return (StatusCode::NOT_FOUND, Visit::Refused);
        };
        let is_recording = path == self.recording_path || self.kept.contains_key(path);
        let is_private = is_recording || path == HISTORY || path.starts_with(LIVE);
        if is_private && !self.allow_origin(&request.headers, response.headers_mut()) {
            return (StatusCode::FORBIDDEN, Visit::Refused);
        }
        let content = match self.content(path) {
            Ok(content) => content,
            Err(status) => return (status, Visit::Other),
        };
        let visit = match path {
            _ if request.method != Method::GET => Visit::Other,
            _ if is_recording => Visit::Recording,
            PAGE_FILES => Visit::WantsPage,
            PAGE_KEPT => Visit::HasPage,
            _ => Visit::Other,
        };
        match request.method {
            Method::GET | Method::HEAD => {
                let kind =
                    HeaderValue::from_static(content_type(if is_recording { "" } else { path }));
                response.headers_mut().insert(header::CONTENT_TYPE, kind);
                *response.body_mut() = Full::new(content);
                (StatusCode::OK, visit)
            }
            Method::OPTIONS => (StatusCode::NO_CONTENT, visit),
            _ => (StatusCode::METHOD_NOT_ALLOWED, visit),
        }
    }

    fn content(&self, path: &str) -> Result<Bytes, StatusCode> {
        let found = match (&self.feed, path.strip_prefix(LIVE)) {
            (Some(feed), Some(part)) => return feed.answer(part),
            (Some(feed), None) if path == self.recording_path => feed.whole(),
            _ if path == PAGE_KEPT => Some(Bytes::new()),
            _ => self.files.get(path).cloned(),
        };
        let read_kept = || Some(fs::read(self.kept.get(path)?).ok()?.into());
        found.or_else(read_kept).ok_or(StatusCode::NOT_FOUND)
    }

    /// Whether the request's origin is ours or the hosted page's, which gets CORS headers.
    fn allow_origin(&self, request: &HeaderMap, response: &mut HeaderMap) -> bool {
        let Some(origin) = request.get(header::ORIGIN) else { return true };
        if self.address.hosted.as_ref().is_none_or(|ui| origin != ui.origin()) {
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
    Ok(files)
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
