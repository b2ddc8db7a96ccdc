//! Hands a recording to the page, through a server on loopback that lets no one else in.

mod address;
mod browser;
mod feed;
mod hosted;
mod live;
mod offer;
mod peer;
mod server;
mod site;
mod ticket;

pub use hosted::HostedUi;
pub use live::Live;
pub use offer::Offer;

use crate::messages::say;
use address::Address;
use anyhow::{Context, Result, bail};
use server::{Outcome, Server};
use site::Site;
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::time::Duration;
use tempfile::NamedTempFile;
use ticket::Ticket;

/// The same port each time keeps the page's settings, and lets a port forward be set up once.
const USUAL_PORT: u16 = 9417;

/// How long to stay after the last request.
const LINGER: Duration = Duration::from_millis(500);
/// A script may load the URL again, in a browser that remembers nothing.
const LINGER_FOR_SCRIPTS: Duration = Duration::from_secs(15);
/// An open page asks for the history again and again, but in the background only once a minute.
const LINGER_FOR_HISTORY: Duration = Duration::from_secs(90);

/// How a recording gets to a browser.
#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Do not launch a browser
    #[arg(long)]
    pub no_open: bool,
    /// Use the page hosted at this URL instead of the built-in one
    #[arg(long, value_name = "UI")]
    pub url: Option<HostedUi>,
    /// Serve on this port, or on a free one if it is busy
    #[arg(long, value_name = "N", default_value_t = USUAL_PORT)]
    pub port: u16,
    /// How long to wait for a browser; 0 waits for ever
    #[arg(long, value_name = "SECONDS", default_value_t = 600)]
    pub wait: u64,
}

impl Args {
    fn patience(&self) -> Option<Duration> {
        (self.wait > 0).then(|| Duration::from_secs(self.wait))
    }
}

/// On a terminal, shows a new recording and returns once the page has it. Otherwise says how to.
///
/// A failure here is only a warning, since the exit status belongs to the build.
pub fn after_recording(path: &Path, args: &Args, quiet: bool) {
    if !path.is_file() {
        return;
    }
    if io::stderr().is_terminal() && !args.no_open {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let shown = fs::read(path)
            .with_context(|| format!("cannot read {}", path.display()))
            .and_then(|bytes| {
                show(Offer::Recording { name: name.into(), bytes }, args, Announce::OnStderr)
            });
        match shown {
            Ok(()) => return,
            Err(error) => say(format_args!("{error:#}")),
        }
    } else if quiet {
        return;
    }
    let path = if path.as_os_str().as_encoded_bytes().starts_with(b"-") {
        Path::new(".").join(path)
    } else {
        path.to_owned()
    };
    let path = path.to_string_lossy();
    let word = shlex::try_quote(&path).unwrap_or_default();
    say(format_args!("to explore it: buildprof open {word}"));
}

/// Where the page's URL is printed.
#[derive(Clone, Copy, PartialEq)]
pub enum Announce {
    OnStdout,
    OnStderr,
}

/// Serves until the page has a recording or is done with a history, the wait is over or the user
/// interrupts.
pub fn show(offer: Offer, args: &Args, announce: Announce) -> Result<()> {
    let (name, is_history) = match &offer {
        Offer::Recording { name, .. } | Offer::Live { name, .. } => (name.clone(), false),
        Offer::History { .. } => ("the history".to_owned(), true),
    };
    let listener = server::listen(args.port).context("cannot listen on 127.0.0.1")?;
    let port = listener.local_addr()?.port();
    let mut address = Address::new(args.url.clone())?;
    let url = address.page_url(port, &offer);
    let server = Server::new(listener)?;
    if announce == Announce::OnStdout {
        writeln!(io::stdout(), "{url}").context("cannot print the URL")?;
        say_how_to_reach(port, args);
    } else {
        announce_on_stderr(&url, port, args);
    }
    let _redirect = (!args.no_open).then(|| launch_browser(&url, port, &mut address));
    let site = Site::new(offer, address)?;
    let wait = args.patience();
    let limit = wait.map(|_| format!(" up to {} s", args.wait)).unwrap_or_default();
    let then = if is_history { ", then serving it the history while it is open" } else { "" };
    say(format_args!("waiting{limit} for the page to load{then} (Ctrl-C stops)"));

    let scripted = announce == Announce::OnStdout && !io::stdout().is_terminal();
    let linger = match (is_history, scripted) {
        (true, _) => LINGER_FOR_HISTORY,
        (false, true) => LINGER_FOR_SCRIPTS,
        (false, false) => LINGER,
    };
    match (server.run(site, wait, linger), &args.url) {
        (Outcome::Delivered | Outcome::Interrupted, _) => Ok(()),
        (Outcome::NobodyCame, None) => bail!("no browser loaded {name} within {} s", args.wait),
        (Outcome::NobodyCame, Some(ui)) => bail!(
            "no browser loaded {name} within {} s. A hosted page needs the browser's permission \
             to fetch from this machine: allow local network access in the site settings of {}, \
             or drop the file on the page",
            args.wait,
            ui.origin()
        ),
    }
}

fn announce_on_stderr(url: &str, port: u16, args: &Args) {
    say(format_args!("the page is at {url}"));
    say_how_to_reach(port, args);
}

fn say_how_to_reach(port: u16, args: &Args) {
    if ![0, USUAL_PORT, port].contains(&args.port) {
        say(format_args!("port {} is not free, so this is port {port}", args.port));
    }
    if let Some(command) = browser::port_forward(port) {
        say(format_args!("run this on your own machine, then open the URL there:\n  {command}"));
    }
    if args.url.is_some() {
        say("if the browser asks to reach this device or the local network, allow it");
    }
}

fn launch_browser(url: &str, port: u16, address: &mut Address) -> Option<NamedTempFile> {
    let mut launch = || {
        address.ticket = browser::is_elsewhere().then(|| Ticket::new(port, url)).transpose()?;
        browser::launch(url, address.ticket.as_ref())
    };
    launch().map_err(|error| say(format_args!("{error:#}; open the URL yourself"))).ok()?
}
