//! Where the page is, and the secret that every request must know.

use super::HostedUi;
use super::offer::{HISTORY, LIVE, Offer};
use super::ticket::Ticket;
use anyhow::{Context, Result};

pub struct Address {
    /// The first part of every path.
    secret: String,
    pub hosted: Option<HostedUi>,
    pub ticket: Option<Ticket>,
}

impl Address {
    pub fn new(hosted: Option<HostedUi>) -> Result<Self> {
        Ok(Self { secret: random_name()?, hosted, ticket: None })
    }

    pub fn page_url(&self, port: u16, offer: &Offer) -> String {
        let root = format!("http://127.0.0.1:{port}/{}/", self.secret);
        let (page, base) = match &self.hosted {
            Some(ui) => (ui.page(), &*root),
            // Relative, so that a forward from another port works too.
            None => (root.clone(), ""),
        };
        let more = match offer {
            Offer::Recording { .. } => String::new(),
            Offer::Live { .. } => format!("&live={base}{LIVE}"),
            Offer::History { tab: None, .. } => format!("&history={base}{HISTORY}"),
            Offer::History { tab: Some(tab), .. } => format!("&history={base}{HISTORY}&tab={tab}"),
        };
        format!("{page}#!/?url={base}{}{more}", offer.path())
    }

    pub fn behind_secret<'a>(&self, path: &'a str) -> Option<&'a str> {
        let (given, rest) = path.strip_prefix('/')?.split_once('/')?;
        let matches = constant_time_eq::constant_time_eq(given.as_bytes(), self.secret.as_bytes());
        matches.then_some(if rest.is_empty() { "index.html" } else { rest })
    }
}

pub fn random_name() -> Result<String> {
    let mut random = [0; 16];
    getrandom::fill(&mut random).context("cannot get random bytes for the page's address")?;
    Ok(format!("{:032x}", u128::from_le_bytes(random)))
}
