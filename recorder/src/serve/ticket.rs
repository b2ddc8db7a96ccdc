//! A way in for a browser that cannot read our files, as under VS Code Remote or WSL.
//!
//! Its address is on a command line, which any user can read. So it is good once, and only for a
//! connection that this user made, as VS Code's and SSH's forwards are.

use super::address::random_name;
use super::{browser, peer};
use anyhow::Result;
use std::cell::Cell;
use std::net::SocketAddr;

pub struct Ticket {
    path: String,
    port: u16,
    /// Where it leads, until it is used.
    destination: Cell<Option<String>>,
}

impl Ticket {
    pub fn new(port: u16, page_url: &str) -> Result<Self> {
        // Relative if it can be, since a forward may have another port.
        let destination = page_url.strip_prefix(&origin(port)).unwrap_or(page_url).to_owned();
        Ok(Self {
            path: format!("/open/{}", random_name()?),
            port,
            destination: Some(destination).into(),
        })
    }

    pub fn url(&self) -> String {
        origin(self.port) + &self.path
    }

    pub fn redeem(&self, path: &str, peer: SocketAddr) -> Option<String> {
        let is_trusted = || match peer::user_of(peer, self.port) {
            // WSL's relay from Windows runs as root, or outside this kernel.
            Some(user) => user == 0 || user == rustix::process::geteuid().as_raw(),
            None => browser::is_in_wsl(),
        };
        (path == self.path && is_trusted()).then(|| self.destination.take())?
    }
}

fn origin(port: u16) -> String {
    format!("http://127.0.0.1:{port}")
}
