//! Who is at the other end of a connection on loopback.

use std::fs;
use std::net::SocketAddr;

const TABLES: [&str; 2] = ["/proc/net/tcp", "/proc/net/tcp6"];

/// The user who owns the socket that connected from `peer` to our `port`, if this kernel has it.
pub fn user_of(peer: SocketAddr, port: u16) -> Option<u32> {
    let SocketAddr::V4(peer) = peer else { return None };
    // The table of IPv6 has an IPv4 address as the last part of a longer one.
    let from = format!("{:08X}:{:04X}", u32::from_ne_bytes(peer.ip().octets()), peer.port());
    let to = format!(":{port:04X}");
    for table in TABLES.iter().filter_map(|path| fs::read_to_string(path).ok()) {
        for line in table.lines() {
            let fields = Vec::from_iter(line.split_whitespace());
            // A socket that nobody holds any more has no inode, and counts as root's.
            if let [_, local, remote, _, _, _, _, user, _, inode, ..] = fields[..]
                && local.ends_with(&from)
                && remote.ends_with(&to)
                && inode != "0"
            {
                return user.parse().ok();
            }
        }
    }
    None
}
