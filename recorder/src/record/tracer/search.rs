//! Looks for words in a part of a file, a piece at a time. A compiler has megabytes of symbols, and
//! fresh memory for all of them would take longer than the search.

use memchr::memmem;
use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;

const PIECE_BYTES: u64 = 64 << 10;

/// Whether each word is within `part`, as far as that can be read.
pub fn holds_each<const N: usize>(file: &File, part: Range<u64>, words: [&[u8]; N]) -> [bool; N] {
    let overlap = words.iter().map(|word| word.len()).max().unwrap_or(0) as u64;
    let (mut piece, mut found) = (Vec::new(), [false; N]);
    for start in part.clone().step_by(PIECE_BYTES as usize) {
        piece.resize((part.end - start).min(PIECE_BYTES + overlap) as usize, 0);
        if file.read_exact_at(&mut piece, start).is_err() {
            break;
        }
        for (word, found) in words.iter().zip(&mut found) {
            *found = *found || memmem::find(&piece, word).is_some();
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_found_across_pieces_and_never_outside_the_part() {
        const WORD: &[u8] = b"san_init";
        let mut rng = fastrand::Rng::with_seed(1);
        let mut found_count = 0;
        for _ in 0..400 {
            let start = rng.u64(20..100);
            let end = start + rng.u64(..3) * PIECE_BYTES + rng.u64(..20);
            let edge = [start, start + PIECE_BYTES, end][rng.usize(..3)];
            let place = edge + 4 - rng.u64(..20);
            let file = tempfile::tempfile().unwrap();
            file.set_len(4 * PIECE_BYTES).unwrap();
            file.write_all_at(WORD, place).unwrap();

            let is_within = start <= place && place + WORD.len() as u64 <= end;
            assert_eq!(holds_each(&file, start..end, [WORD, b"absent"]), [is_within, false]);
            found_count += usize::from(is_within);
        }
        assert!(found_count > 100);
    }

    #[test]
    fn a_part_that_a_header_claims_past_the_end_of_the_file_is_given_up() {
        let file = tempfile::tempfile().unwrap();
        assert_eq!(holds_each(&file, 0..u64::MAX, [b"word"]), [false]);
    }
}
