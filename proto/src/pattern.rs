//! Packets that differ in two numbers alone, as most of a process's file events do. Comparing one
//! with the packet before it is several times quicker than decoding it.

const MOST_BYTES: usize = 48;
const WORD_BYTES: usize = size_of::<u64>();
/// The bit of a varint's byte that says whether another follows.
const CONTINUES: u8 = 0x80;

/// Has room to read a whole word from a packet's last byte.
type Window = [u8; MOST_BYTES + WORD_BYTES];

pub struct Pattern {
    pub length: usize,
    example: [u8; MOST_BYTES],
    /// The bits in which a packet must equal the example.
    fixed: [u8; MOST_BYTES],
    /// Each varint's offset, and its bits in the word that starts there.
    numbers: [(usize, u64); 2],
}

impl Pattern {
    /// The two varints start at these offsets. There is none if they or the packet are too long.
    #[inline(never)]
    pub fn new(packet: &[u8], offsets: [usize; 2]) -> Option<Self> {
        let length = packet.len();
        let (mut example, mut fixed) = ([0; MOST_BYTES], [0; MOST_BYTES]);
        example.get_mut(..length)?.copy_from_slice(packet);
        fixed[..length].fill(u8::MAX);
        let mut numbers = [(0, 0); 2];
        for (number, offset) in numbers.iter_mut().zip(offsets) {
            let mut bytes = packet.get(offset..)?.iter().take(WORD_BYTES);
            let count = bytes.position(|&byte| byte < CONTINUES)? + 1;
            fixed[offset..offset + count].fill(CONTINUES);
            *number = (offset, u64::MAX >> (8 * (WORD_BYTES - count)));
        }
        Some(Self { length, example, fixed, numbers })
    }

    /// The two numbers of the first packet, if it matches and a whole window is left.
    #[inline(always)]
    pub fn numbers_of(&self, packets: &[u8]) -> Option<[u64; 2]> {
        let window: &Window = packets.first_chunk()?;
        let mut difference = 0;
        for offset in (0..MOST_BYTES).step_by(WORD_BYTES) {
            let changed = word_at(window, offset)? ^ word_at(&self.example, offset)?;
            difference |= changed & word_at(&self.fixed, offset)?;
        }
        let [(first, first_bits), (second, second_bits)] = self.numbers;
        let words = [word_at(window, first)? & first_bits, word_at(window, second)? & second_bits];
        (difference == 0).then_some([varint_in(words[0]), varint_in(words[1])])
    }
}

#[inline(always)]
fn word_at(bytes: &[u8], offset: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

/// Closes the gaps between the groups of 7 bits: first in pairs, then in fours, then all eight.
#[inline(always)]
fn varint_in(word: u64) -> u64 {
    let pairs = word & 0x007f_007f_007f_007f | (word & 0x7f00_7f00_7f00_7f00) >> 1;
    let fours = pairs & 0x0000_3fff_0000_3fff | (pairs & 0x3fff_0000_3fff_0000) >> 2;
    fours & 0x0fff_ffff | (fours & 0x0fff_ffff_0000_0000) >> 4
}
