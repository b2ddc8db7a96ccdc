//! The addresses on which the processes of other buildprof tracers are listening.

use super::residents::{Resident, all_traced};
use crate::record::procfs::{self, Text};
use crate::record::tracer::TITLE;
use crate::record::tracer::paths::{Name, as_path};
use foldhash::HashMap;
use nix::unistd::Pid;
use std::fs;
use std::net::{IpAddr, SocketAddr};

#[derive(Clone, Copy)]
pub struct Listener {
    pub daemon: Pid,
    pub tracer: Pid,
}

#[derive(PartialEq)]
pub enum Address {
    Network(SocketAddr),
    /// A socket file's device and inode.
    File((u64, u64)),
    Abstract(Vec<u8>),
}

#[derive(Default)]
pub struct Listeners(Vec<(Address, Listener)>);

impl Address {
    /// From the form that a recording has. It asks the file system.
    pub fn parse(text: &[u8]) -> Option<Self> {
        match text.strip_prefix(b"unix:") {
            Some([b'@', name @ ..]) => Some(Self::Abstract(name.to_vec())),
            Some(path) => procfs::identity(as_path(path)).map(Self::File),
            None => network(text).map(Self::Network),
        }
    }

    pub fn is_local(text: &[u8]) -> bool {
        let is_ours = |host: IpAddr| host.is_loopback() || host.is_unspecified();
        text.starts_with(b"unix:") || network(text).is_some_and(|address| is_ours(address.ip()))
    }

    fn leads_to(&self, listening: &Self) -> bool {
        match (self, listening) {
            (Self::Network(to), Self::Network(at)) => {
                let is_any = to.ip().is_unspecified() || at.ip().is_unspecified();
                to.port() == at.port() && (is_any || to.ip() == at.ip())
            }
            _ => self == listening,
        }
    }
}

fn network(text: &[u8]) -> Option<SocketAddr> {
    let address: SocketAddr = str::from_utf8(text).ok()?.parse().ok()?;
    Some(SocketAddr::new(address.ip().to_canonical(), address.port()))
}

impl Listeners {
    pub fn now() -> Self {
        let mut holders = HashMap::default();
        for Resident { pid, tracer, .. } in
            all_traced().into_iter().filter(|it| is_other_buildprof(it.tracer))
        {
            for inode in procfs::open_files(pid).iter().filter_map(|file| socket_inode(file)) {
                // A child may have inherited it.
                holders.entry(inode).or_insert(Listener { daemon: pid, tracer });
            }
        }
        if holders.is_empty() {
            return Self::default();
        }
        let table = |name| {
            String::from_utf8_lossy(&fs::read(format!("/proc/net/{name}")).unwrap_or_default())
                .into_owned()
        };
        let mut listeners = Vec::new();
        for (inode, address) in (table("tcp") + &table("tcp6")).lines().filter_map(listening_tcp) {
            listeners.extend(holders.get(&inode).map(|&it| (Address::Network(address), it)));
        }
        for (inode, name) in table("unix").lines().filter_map(listening_unix) {
            let Some(&listener) = holders.get(&inode) else { continue };
            let address = match name.strip_prefix('@') {
                Some(name) => Some(Address::Abstract(name.trim_end_matches('@').into())),
                None => {
                    procfs::identity(Name::in_cwd(name).reach(listener.daemon)).map(Address::File)
                }
            };
            listeners.extend(address.map(|address| (address, listener)));
        }
        Self(listeners)
    }

    pub fn behind(&self, address: &[u8]) -> Option<Listener> {
        let address = (!self.0.is_empty()).then(|| Address::parse(address))??;
        self.0.iter().find(|(listening, _)| address.leads_to(listening)).map(|&(_, it)| it)
    }
}

fn is_other_buildprof(tracer: Pid) -> bool {
    let has_title = |name: Text| name.as_str().trim().as_bytes() == TITLE.to_bytes();
    tracer != Pid::this() && Text::read(tracer, "comm").is_ok_and(has_title)
}

fn socket_inode(file: &[u8]) -> Option<u64> {
    str::from_utf8(file).ok()?.strip_prefix("socket:[")?.strip_suffix(']')?.parse().ok()
}

/// The host is in words of 32 bits, each printed as this machine reads it.
fn listening_tcp(line: &str) -> Option<(u64, SocketAddr)> {
    const LISTEN: &str = "0A";
    let [_, local, _, LISTEN, _, _, _, _, _, inode, ..] =
        Vec::from_iter(line.split_whitespace())[..]
    else {
        return None;
    };
    let (host, port) = local.split_once(':')?;
    let mut bytes = Vec::new();
    for word in host.as_bytes().chunks(8) {
        bytes.extend(u32::from_str_radix(str::from_utf8(word).ok()?, 16).ok()?.to_ne_bytes());
    }
    let version_6 = || Some(IpAddr::from(<[u8; 16]>::try_from(&bytes[..]).ok()?).to_canonical());
    let host = <[u8; 4]>::try_from(&bytes[..]).ok().map(IpAddr::from).or_else(version_6)?;
    Some((inode.parse().ok()?, SocketAddr::new(host, u16::from_str_radix(port, 16).ok()?)))
}

/// The name is as it was given to `bind`, and may hold spaces.
fn listening_unix(line: &str) -> Option<(u64, &str)> {
    const ACCEPTS: &str = "00010000";
    let [_, _, _, ACCEPTS, _, _, rest] = Vec::from_iter(line.splitn(7, ' '))[..] else {
        return None;
    };
    let (inode, name) = rest.trim_start().split_once(' ')?;
    Some((inode.parse().ok()?, name))
}
