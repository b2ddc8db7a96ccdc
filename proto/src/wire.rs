//! Constants and framing that the writer and the reader agree on.

use prost::encoding::{decode_varint, encode_varint};
use std::io::{self, Read};

/// The first packet of every recording: it clears the sequence's state and declares the root track.
pub const MAGIC: &[u8] = b"\x0a\x14\x50\x01\x68\x01\xe2\x03\x0d\x08\x01\x12\x09buildprof";

pub const SEQUENCE: u32 = 1;
pub const STATE_CLEARED: u32 = 1;
pub const NEEDS_STATE: u32 = 2;
pub const MERGE_BY_KEY: u32 = 3;

pub const ROOT_TRACK: u64 = 1;
pub const SAMPLES_TRACK: u64 = 2;
/// A process's track is this plus its id.
pub const FIRST_PROCESS_TRACK: u64 = 16;
pub const FIRST_PHASE_TRACK: u64 = 1 << 33;

pub const FILE_CATEGORY: &[u8] = b"file";
pub const PATH: &[u8] = b"path";
pub const TO: &[u8] = b"to";
pub const FLAGS: &[u8] = b"flags";
pub const DETAIL: &[u8] = b"detail";

/// The kernel allows 6 MiB of arguments, which leaves room for response files.
pub const MAX_PACKET_BYTES: usize = 16 << 20;
/// Longer than a working directory joined to the longest path that a call accepts.
pub const MAX_INTERNED_BYTES: usize = 16 << 10;

const PACKET_TAG: u8 = 0x0a;
const MAX_VARINT_BYTES: usize = 10;

pub fn begin_frame(length: usize, out: &mut Vec<u8>) {
    out.push(PACKET_TAG);
    encode_varint(length as u64, out);
}

pub enum FrameError<'a> {
    /// The bytes end inside a packet, of which this much is there.
    Cut(&'a [u8]),
    Malformed,
}

/// The first packet and what follows it, if its length fits in a byte.
#[inline(always)]
pub fn split_short_frame(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let [PACKET_TAG, length @ ..0x80, rest @ ..] = bytes else { return None };
    rest.split_at_checked(usize::from(*length))
}

/// Takes one packet off the front of `bytes`.
pub fn take_frame<'a>(bytes: &mut &'a [u8]) -> Result<&'a [u8], FrameError<'a>> {
    let Some((&PACKET_TAG, mut rest)) = bytes.split_first() else {
        return Err(FrameError::Malformed);
    };
    let could_be_cut = rest.len() < MAX_VARINT_BYTES;
    let length = match decode_varint(&mut rest) {
        Ok(length) if length <= MAX_PACKET_BYTES as u64 => length as usize,
        Err(_) if could_be_cut => return Err(FrameError::Cut(&[])),
        _ => return Err(FrameError::Malformed),
    };
    let (packet, after) = rest.split_at_checked(length).ok_or(FrameError::Cut(rest))?;
    *bytes = after;
    Ok(packet)
}

/// Fills `out` with the next packet and its frame, or with as much as shows that there is none.
pub fn read_frame(source: &mut dyn Read, out: &mut Vec<u8>) -> io::Result<()> {
    out.clear();
    source.take(1).read_to_end(out)?;
    while out.len() <= MAX_VARINT_BYTES && source.take(1).read_to_end(out)? > 0 {
        if let Ok(length) = decode_varint(&mut &out[1..]) {
            source.take(length.min(MAX_PACKET_BYTES as u64)).read_to_end(out)?;
            break;
        }
    }
    Ok(())
}

/// The compressed bytes in what is left of a cut packet, if it held compressed packets.
pub fn compressed_remains(packet: &[u8]) -> Option<&[u8]> {
    let mut rest = packet.strip_prefix(b"\x92\x03")?;
    decode_varint(&mut rest).ok()?;
    Some(rest)
}
