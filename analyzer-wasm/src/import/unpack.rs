//! Undoes gzip and zstd.

use super::{ImportError, limits};
use flate2::bufread::MultiGzDecoder;
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};
use std::io::{self, Read};

/// Past this the size is measured before any more is kept, so that a refusal costs no memory.
const UNMEASURED_BYTES: u64 = 128 << 20;
/// Real traces unpack to about twenty times their size. Refusing far more keeps a refusal quick.
pub const MAX_EXPANSION: u64 = 200;
const ZSTD_MAGIC: &[u8] = b"\x28\xb5\x2f\xfd";

pub struct Unpacked {
    pub bytes: Vec<u8>,
    /// If not, `bytes` is what came before the cut or the damage.
    pub whole: bool,
}

pub fn is_packed(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x1f\x8b\x08") || bytes.starts_with(ZSTD_MAGIC)
}

pub fn unpack(packed: &[u8]) -> Result<Unpacked, ImportError> {
    let mut bytes = Vec::new();
    let mut reader = open(packed).take(UNMEASURED_BYTES);
    let mut whole = reader.read_to_end(&mut bytes).is_ok();
    if reader.limit() == 0 {
        let in_proportion = UNMEASURED_BYTES + MAX_EXPANSION * packed.len() as u64;
        let most = in_proportion.min(limits::MAX_FILE_BYTES) + 1;
        reader.set_limit(most - UNMEASURED_BYTES);
        whole = io::copy(&mut reader, &mut io::sink()).is_ok();
        let size = most - reader.limit();
        limits::check_file_size(size)?;
        if size > in_proportion {
            return Err(ImportError::ExpandsTooFar);
        }
        bytes = Vec::with_capacity(size as usize);
        whole &= open(packed).take(size).read_to_end(&mut bytes).is_ok();
    }
    Ok(Unpacked { bytes, whole })
}

fn open(packed: &[u8]) -> Box<dyn Read + '_> {
    if packed.starts_with(ZSTD_MAGIC) {
        Box::new(Zstd { rest: packed, decoder: FrameDecoder::new(), damaged: false })
    } else {
        Box::new(MultiGzDecoder::new(packed))
    }
}

/// Unlike the library's own reader, this reads several frames, and gives up the last window of a
/// frame that was cut, which for a small file is all of it.
struct Zstd<'a> {
    rest: &'a [u8],
    decoder: FrameDecoder,
    damaged: bool,
}

impl Read for Zstd<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        /// An empty last block, and room for a checksum.
        const FRAME_END: &[u8] = &[1, 0, 0, 0, 0, 0, 0];
        const ONE_BLOCK: BlockDecodingStrategy = BlockDecodingStrategy::UptoBlocks(1);
        while self.decoder.can_collect() == 0 {
            if self.damaged {
                return Err(io::ErrorKind::InvalidData.into());
            } else if !self.decoder.is_finished() {
                self.damaged = self.decoder.decode_blocks(&mut self.rest, ONE_BLOCK).is_err();
                if self.damaged {
                    self.decoder.decode_blocks(FRAME_END, ONE_BLOCK).map_err(io::Error::other)?;
                }
            } else if self.rest.is_empty() {
                return Ok(0);
            } else {
                self.decoder.reset(&mut self.rest).map_err(io::Error::other)?;
            }
        }
        self.decoder.read(out)
    }
}
