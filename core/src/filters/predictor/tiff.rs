//! TIFF predictor 2 (TIFF 6.0, section 14): a sample is stored as its difference from the same
//! colour of the pixel to its left.

use super::{Rows, png};
use crate::bytes::{add_lanes, copy, front, low_bits};

/// Undoes the prediction of `row`, which may be cut short. `above` is only there to be as long.
pub(super) fn undo(rows: Rows, row: &mut [u8], above: &[u8]) {
    let stored_last = row.last().copied();
    match rows.bits {
        1 => by_words::<1>(rows.colors, row),
        2 => by_words::<2>(rows.colors, row),
        4 => by_words::<4>(rows.colors, row),
        8 => png::undo(png::SUB, rows.pixel_bytes(), row, above),
        _ => by_words::<16>(rows.colors, row),
    }
    // The bits that pad a whole row to a byte are no samples, and stay as they were stored.
    let padding = (rows.samples * u32::from(rows.bits)).wrapping_neg() % 8;
    if row.len() == rows.length()
        && let (Some(stored), Some(last)) = (stored_last, row.last_mut())
    {
        *last = (*last >> padding << padding) | low_bits(stored.into(), padding) as u8;
    }
}

/// Samples of `BITS` bits fill a row from the high end of each byte, so 64 bits of it are one
/// big-endian word, in which "to the left" is "higher".
fn by_words<const BITS: u32>(colors: u32, row: &mut [u8]) {
    let pixel_bits = colors * BITS;
    let (words, rest) = row.as_chunks_mut::<8>();
    let mut previous = 0;
    for at in 0..words.len() {
        previous = undo_word::<BITS>(words[at], front(words, at), previous, pixel_bits);
        words[at] = previous.to_be_bytes();
    }
    if !rest.is_empty() {
        let mut padded = [0; 8];
        copy(&mut padded, rest);
        copy(rest, &undo_word::<BITS>(padded, words, previous, pixel_bits).to_be_bytes());
    }
}

/// `before` is the row so far, already undone, and `previous` is its last word.
#[inline(always)]
fn undo_word<const BITS: u32>(
    stored: [u8; 8],
    before: &[[u8; 8]],
    previous: u64,
    pixel_bits: u32,
) -> u64 {
    let stored = u64::from_be_bytes(stored);
    if pixel_bits >= 64 {
        // The 64 bits that lie a pixel to the left are all in two earlier words. Left of the row's
        // start there are zeros.
        let back = |words: u32| match before.len().checked_sub(words as usize) {
            Some(at) if at < before.len() => u128::from(u64::from_be_bytes(before[at])),
            _ => 0,
        };
        let both = back(pixel_bits / 64 + 1) << 64 | back(pixel_bits / 64);
        return add_lanes::<BITS>(stored, (both >> (pixel_bits % 64)) as u64);
    }
    // The word's first pixel adds the last of the word before. Then each adds all the pixels to its
    // left, as a running sum whose reach doubles with every step.
    let mut word = add_lanes::<BITS>(stored, previous << (64 - pixel_bits));
    for doublings in 0..(64 / BITS).ilog2() {
        let reach = pixel_bits << doublings;
        if reach >= 64 {
            break;
        }
        word = add_lanes::<BITS>(word, word >> reach);
    }
    word
}
