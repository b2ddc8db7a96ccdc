//! Serves a build while it runs, from a process that the build never waits for.

use super::address::Address;
use super::feed::Feed;
use super::offer::Offer;
use super::server::{self, Server};
use super::site::Site;
use super::{Args, LINGER_FOR_SCRIPTS, announce_on_stderr, launch_browser};
use crate::record;
use anyhow::{Context, Result};
use std::ffi::CStr;
use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek};
use std::net::TcpListener;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

const TITLE: &CStr = c"bp-live";
/// A server that does not take the recording in this time has stopped.
const PATIENCE: Duration = Duration::from_secs(2);

/// The way to a server that shows the build. Without `finish`, it shows what the spool holds.
pub struct Live(UnixStream);

impl Live {
    /// Prints the page's URL. `earlier_s` gives the times of earlier builds, and runs in the server.
    pub fn start(
        spool: &File,
        name: String,
        args: &Args,
        earlier_s: impl FnOnce() -> Vec<f64>,
    ) -> Result<Self> {
        let listener = server::listen(args.port).context("cannot listen on 127.0.0.1")?;
        let port = listener.local_addr()?.port();
        let mut address = Address::new(args.url.clone())?;
        let feed = Arc::new(Feed::new(spool.try_clone()?));
        let offer = Offer::Live { name, feed: feed.clone() };
        let url = address.page_url(port, &offer);
        announce_on_stderr(&url, port, args);
        let opens_browser = io::stderr().is_terminal() && !args.no_open;
        let (ours, theirs) = UnixStream::pair()?;
        record::run_detached(|| {
            feed.set_earlier(&earlier_s());
            let _redirect = opens_browser.then(|| launch_browser(&url, port, &mut address));
            let needed = [listener.as_raw_fd(), theirs.as_raw_fd(), feed.descriptor()];
            if record::leave_surroundings(TITLE, &needed).is_ok() {
                thread::spawn(move || feed.finish(receive(theirs)));
                let _ = serve(listener, offer, address, args);
            }
        })?;
        ours.set_write_timeout(Some(PATIENCE))?;
        Ok(Self(ours))
    }

    /// Hands over the whole recording, which may hold more than the spool did.
    pub fn finish(mut self, mut recording: &File) {
        let _ = recording.rewind().and_then(|()| io::copy(&mut recording, &mut self.0));
    }
}

fn receive(mut front: UnixStream) -> Option<Vec<u8>> {
    let mut recording = Vec::new();
    front.read_to_end(&mut recording).ok()?;
    (!recording.is_empty()).then_some(recording)
}

fn serve(listener: TcpListener, offer: Offer, address: Address, args: &Args) -> Result<()> {
    let site = Site::new(offer, address)?;
    // More than one tab may be watching.
    Server::new(listener)?.run(site, args.patience(), LINGER_FOR_SCRIPTS);
    Ok(())
}
