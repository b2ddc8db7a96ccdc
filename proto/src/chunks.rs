//! Gathers packets into Perfetto's compressed chunks.

use crate::perfetto::TracePacket;
use crate::plain;
use crate::shortcut::RunKind;
use crate::wire::{MAX_PACKET_BYTES, begin_frame};
use flate2::{Compression, write::ZlibEncoder};
use prost::Message;
use std::io::{self, Write};

/// What is pending when the build ends is compressed while its user waits.
const USUAL_CHUNK_BYTES: usize = 128 << 10;
/// Keeps a chunk under Perfetto's 512 KB even when it does not compress.
pub const CHUNK_BYTES: usize = 480 << 10;
const LEVEL: Compression = Compression::new(4);

pub struct Chunks<W> {
    out: W,
    pending: Vec<u8>,
}

impl<W: Write> Chunks<W> {
    pub fn new(out: W) -> Self {
        Self { out, pending: Vec::new() }
    }

    pub fn push(&mut self, packet: &TracePacket) -> io::Result<()> {
        let length = packet.encoded_len();
        if length > MAX_PACKET_BYTES {
            return Err(io::Error::other(format!("a record of {length} bytes is too large")));
        }
        self.make_room(length)?;
        if length > CHUNK_BYTES {
            return self.write_uncompressed(packet);
        }
        begin_frame(length, &mut self.pending);
        packet.encode_raw(&mut self.pending);
        Ok(())
    }

    pub fn push_plain_event(
        &mut self,
        time_ns: u64,
        kind: RunKind,
        path_iid: u64,
    ) -> io::Result<()> {
        self.make_room(plain::MOST_BYTES)?;
        plain::encode(time_ns, kind, path_iid, &mut self.pending);
        Ok(())
    }

    fn make_room(&mut self, length: usize) -> io::Result<()> {
        if self.pending.len() + length > USUAL_CHUNK_BYTES {
            self.flush()?;
        }
        Ok(())
    }

    pub fn write_uncompressed(&mut self, packet: &TracePacket) -> io::Result<()> {
        let mut bytes = Vec::new();
        begin_frame(packet.encoded_len(), &mut bytes);
        packet.encode_raw(&mut bytes);
        self.out.write_all(&bytes)
    }

    pub fn flush(&mut self) -> io::Result<()> {
        if !self.pending.is_empty() {
            let mut encoder = ZlibEncoder::new(Vec::new(), LEVEL);
            encoder.write_all(&self.pending)?;
            self.pending.clear();
            let compressed_packets = Some(encoder.finish()?);
            self.write_uncompressed(&TracePacket { compressed_packets, ..Default::default() })?;
        }
        self.out.flush()
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.flush()?;
        Ok(self.out)
    }
}
