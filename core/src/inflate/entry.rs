//! A table entry: what a code means, and how many bits it takes (RFC 1951, 3.2.5).
//!
//! | Bits | Holds |
//! |---|---|
//! | 0–5 | the length of the code and its extra bits |
//! | 8–13 | the length of the code; for a link, the width of the second table |
//! | 6, 7, 14, 31 | the flags |
//! | 16–30 | the literal, the base length or distance, or the start of the second table |

pub(super) const LITERAL: u32 = 1 << 31;
/// Set for a link, for the end of a block, and alone for a code that stands for nothing.
pub(super) const RARE: u32 = 1 << 14;
pub(super) const LINK: u32 = 1 << 7;
pub(super) const END: u32 = 1 << 6;

pub(super) const END_OF_BLOCK: usize = 256;
/// The three alphabets share one numbering: literals and lengths, distances, code lengths.
pub(super) const FIRST_DISTANCE: usize = 288;
pub(super) const FIRST_CODE_LENGTH: usize = FIRST_DISTANCE + 32;

/// The entry of each symbol, before the length of its code is added.
pub(super) static MEANINGS: [u32; 512] = {
    let mut meanings = [RARE; 512];
    let (mut symbol, mut length, mut distance) = (0, 3, 1);
    while symbol < FIRST_CODE_LENGTH as u32 + 19 {
        meanings[symbol as usize] = match symbol {
            0..=255 => LITERAL | symbol << 16,
            256 => RARE | END,
            257..=284 => next_range(&mut length, ((symbol - 257) / 4).saturating_sub(1)),
            285 => 258 << 16,
            288..=317 => next_range(&mut distance, ((symbol - 288) / 2).saturating_sub(1)),
            320..=335 => (symbol - 320) << 16,
            336 => 16 << 16 | 2,
            337 => 17 << 16 | 3,
            338 => 18 << 16 | 7,
            _ => RARE,
        };
        symbol += 1;
    }
    meanings
};

const fn next_range(base: &mut u32, extra_bits: u32) -> u32 {
    let entry = *base << 16 | extra_bits;
    *base += 1 << extra_bits;
    entry
}

#[inline(always)]
pub(super) const fn new(symbol: usize, code_length: u32) -> u32 {
    MEANINGS[symbol % 512] + code_length * 0x101
}

#[inline(always)]
pub(super) const fn total_bits(entry: u32) -> u32 {
    entry & 63
}

#[inline(always)]
pub(super) const fn base(entry: u32) -> usize {
    (entry >> 16) as usize
}

/// The extra bits that follow the code at the start of `buffer`. The fast loop makes the first
/// shift anyway, so this is cheaper than a mask.
#[inline(always)]
pub(super) const fn extra(entry: u32, buffer: u64) -> usize {
    (buffer - buffer.wrapping_shr(entry).wrapping_shl(entry)).wrapping_shr(entry >> 8) as usize
}
