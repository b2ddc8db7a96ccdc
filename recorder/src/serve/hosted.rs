//! The address of a page that someone else serves.

use hyper::Uri;
use std::str::FromStr;

#[derive(Clone)]
pub struct HostedUi {
    origin: String,
    path_and_query: String,
}

impl HostedUi {
    /// Spelled as a browser sends it in the `Origin` header.
    pub fn origin(&self) -> &str {
        &self.origin
    }

    pub fn page(&self) -> String {
        format!("{}{}", self.origin, self.path_and_query)
    }
}

impl FromStr for HostedUi {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "expected an http:// or https:// URL";
        let uri: Uri = text.parse().map_err(|_| EXPECTED)?;
        let (scheme, default_port) = match uri.scheme_str() {
            Some("http") => ("http", 80),
            Some("https") => ("https", 443),
            _ => return Err(EXPECTED),
        };
        let host = uri.host().filter(|host| !host.is_empty()).ok_or(EXPECTED)?.to_lowercase();
        let port = uri.port_u16().filter(|&port| port != default_port);
        let port = port.map(|port| format!(":{port}")).unwrap_or_default();
        // The page's own links are relative, so a folder needs its slash.
        let path = uri.path();
        let slash = if path.ends_with('/') || path.ends_with(".html") { "" } else { "/" };
        let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
        Ok(Self {
            origin: format!("{scheme}://{host}{port}"),
            path_and_query: format!("{path}{slash}{query}"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::HostedUi;

    #[test]
    fn spells_the_origin_as_a_browser_does() {
        for (given, origin, rest) in [
            ("HTTPS://Example.org:443", "https://example.org", "/"),
            ("http://example.org:443/v0.1", "http://example.org:443", "/v0.1/"),
            ("http://[::1]:81/ui/index.html?a=b#!/", "http://[::1]:81", "/ui/index.html?a=b"),
        ] {
            let ui: HostedUi = given.parse().unwrap();
            assert_eq!((ui.origin(), ui.page()), (origin, format!("{origin}{rest}")));
        }
    }

    #[test]
    fn refuses_what_is_no_web_address() {
        for given in ["", "example.org", "/ui/", "file:///ui/", "javascript:1", "http://a b/"] {
            assert!(given.parse::<HostedUi>().is_err(), "{given}");
        }
    }
}
