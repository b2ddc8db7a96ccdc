//! The socket by which tracers reach one another. It has no file, so it goes when its tracer does.

use crate::record::control::{Control, has_input};
use nix::unistd::Pid;
use rustix::net::sockopt::socket_peercred;
use rustix::net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType};
use rustix::process::geteuid;
use std::io::{self, ErrorKind};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::time::Duration;

/// Tracers of different versions do not find one another.
const NAME: &str = concat!("buildprof-tracer-", env!("CARGO_PKG_VERSION"), "-1");
/// A host that is stopped or stuck may hold a build up for this long, and only once.
const PATIENCE: Duration = Duration::from_secs(5);

pub struct Door(UnixListener);

impl Door {
    pub fn open() -> io::Result<Self> {
        let address = SocketAddr::from_abstract_name(format!("{NAME}-{}", Pid::this()))?;
        let listener = UnixListener::bind_addr(&address)?;
        listener.set_nonblocking(true)?;
        Ok(Self(listener))
    }

    pub fn make_blocking(&self) -> io::Result<()> {
        self.0.set_nonblocking(false)
    }

    /// Far cheaper than to ask for the next guest, for whom the kernel first makes a socket.
    pub fn has_guest(&self) -> bool {
        has_input(&self.0)
    }

    /// Another user's connection is closed unread.
    pub fn next_guest(&self) -> io::Result<Option<Control>> {
        let (stream, _) = self.0.accept()?;
        stream.set_write_timeout(Some(PATIENCE))?;
        Ok((socket_peercred(&stream)?.uid == geteuid()).then_some(Control(stream)))
    }
}

/// Anyone may take a name, so the kernel has to vouch for who is there.
pub fn knock(host: Pid) -> io::Result<Control> {
    let address = SocketAddrUnix::new_abstract_name(format!("{NAME}-{host}").as_bytes())?;
    // Blocking, it would wait for as long as the host's queue is full.
    let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
    let socket = net::socket_with(AddressFamily::UNIX, SocketType::STREAM, flags, None)?;
    net::connect(&socket, &address)?;
    let peer = socket_peercred(&socket)?;
    if peer.uid != geteuid() || peer.pid.as_raw_pid() != host.as_raw() {
        return Err(ErrorKind::PermissionDenied.into());
    }
    let stream = UnixStream::from(socket);
    stream.set_nonblocking(false)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    Ok(Control(stream))
}
