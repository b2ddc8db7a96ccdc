//! Accepts connections until the page has what it needs.

use super::site::{Site, Visit};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use std::cell::Cell;
use std::convert::Infallible;
use std::net::{self, Ipv4Addr, SocketAddr};
use std::rc::Rc;
use std::time::Duration;
use std::{future, io};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::{self, Runtime};
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::task::{JoinSet, LocalSet};
use tokio::time::{self, Instant};

pub enum Outcome {
    Delivered,
    Interrupted,
    NobodyCame,
}

pub struct Server {
    listener: TcpListener,
    interrupts: Signal,
    runtime: Runtime,
}

/// How long a page may take between two of the files that it keeps.
const LINGER_FOR_PAGE: Duration = Duration::from_secs(10);
const BUILD_CHECK_PERIOD: Duration = Duration::from_millis(200);

/// Listens on `port`, or on any port if that one cannot be had.
pub fn listen(port: u16) -> io::Result<net::TcpListener> {
    let bind = |port| net::TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    bind(port).or_else(|_| bind(0))
}

impl Server {
    pub fn new(listener: net::TcpListener) -> io::Result<Self> {
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        listener.set_nonblocking(true)?;
        let listener = runtime.block_on(async { TcpListener::from_std(listener) })?;
        let interrupts = runtime.block_on(async { signal(SignalKind::interrupt()) })?;
        Ok(Self { listener, interrupts, runtime })
    }

    /// Serves until all is quiet for `linger` after the recording was delivered, or for `wait` if
    /// nobody asks for it. For a build that still runs, the wait starts at its end.
    pub fn run(mut self, site: Site, wait: Option<Duration>, linger: Duration) -> Outcome {
        let site = Rc::new(site);
        let downloads = Rc::new(Cell::new(0));
        LocalSet::new().block_on(&self.runtime, async {
            let mut connections = JoinSet::new();
            let (mut deadline, mut is_waiting) = (None, false);
            let (mut delivered, mut wants_page) = (false, false);
            loop {
                if !is_waiting && !site.is_build_running() {
                    is_waiting = true;
                    deadline = deadline.or(wait.and_then(|wait| Instant::now().checked_add(wait)));
                }
                tokio::select! {
                    accepted = self.listener.accept() => match accepted {
                        Ok((stream, peer)) => {
                            connections.spawn_local(serve(stream, peer, site.clone(), downloads.clone()));
                        }
                        // Out of descriptors, until some connections end.
                        Err(_) => time::sleep(Duration::from_millis(100)).await,
                    },
                    Some(Ok(visit)) = connections.join_next() => {
                        delivered |= visit == Visit::Recording;
                        wants_page = visit == Visit::WantsPage || wants_page && visit != Visit::HasPage;
                        if delivered && visit != Visit::Refused {
                            let least = if wants_page { LINGER_FOR_PAGE } else { Duration::ZERO };
                            deadline = Some(Instant::now() + linger.max(least));
                        }
                    }
                    () = time::sleep(BUILD_CHECK_PERIOD), if !is_waiting => {}
                    () = reach(deadline), if downloads.get() == 0 => {
                        if downloads.get() == 0 {
                            return if delivered { Outcome::Delivered } else { Outcome::NobodyCame };
                        }
                    }
                    _ = self.interrupts.recv() => return Outcome::Interrupted,
                }
            }
        })
    }
}

async fn reach(deadline: Option<Instant>) {
    match deadline {
        Some(deadline) => time::sleep_until(deadline).await,
        None => future::pending().await,
    }
}

/// Answers one request. Without keep-alive, the connection's end shows that all was sent.
async fn serve(
    stream: TcpStream,
    peer: SocketAddr,
    site: Rc<Site>,
    downloads: Rc<Cell<u32>>,
) -> Visit {
    let seen = Cell::new(Visit::Refused);
    let service = service_fn(|request| {
        let (response, visit) = site.answer(&request.into_parts().0, peer);
        seen.set(visit);
        downloads.set(downloads.get() + u32::from(visit == Visit::Recording));
        future::ready(Ok::<_, Infallible>(response))
    });
    let mut http = http1::Builder::new();
    http.keep_alive(false).half_close(true).timer(TokioTimer::new());
    let sent = http.serve_connection(TokioIo::new(stream), service).await;
    downloads.set(downloads.get() - u32::from(seen.get() == Visit::Recording));
    if sent.is_ok() { seen.get() } else { Visit::Refused }
}
