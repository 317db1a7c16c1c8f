//! Builds decoding tables from code lengths (RFC 1951, 3.2.2).
//!
//! The next few bits of input index a table. A longer code goes through a link to a second table.

use super::bits::low;
use super::entry::{self, FIRST_DISTANCE, LINK, RARE};

const MAX_CODE_LENGTH: usize = 15;

/// The place of a table among the cells, and how many bits index it.
pub(super) struct Table {
    start: usize,
    pub(super) width: u32,
}

// 2342 and 402 are the most entries that a complete code can need at these widths, second tables
// included. zlib's `enough` program finds them, for 288 and 32 symbols.
pub(super) const LITERALS: Table = Table { start: 0, width: 11 };
/// While a header is being read, this holds the code for code lengths.
pub(super) const DISTANCES: Table = Table { start: 2342, width: 8 };
/// Both tables of a block. They are bytes, so that lending a workspace takes no `unsafe`.
pub(super) type Cells = [[u8; 4]; 2342 + 402];

/// A symbol that has a code: its number times 16, plus the length of the code.
pub(super) type Coded = [u8; 2];

#[inline(always)]
pub(super) fn coded(symbol: usize, length: usize) -> Coded {
    ((symbol << 4 | length) as u16).to_le_bytes()
}

#[inline(always)]
pub(super) fn split(coded: Coded) -> (usize, usize) {
    let both = usize::from(u16::from_le_bytes(coded));
    (both >> 4, both & 15)
}

impl Table {
    #[inline(always)]
    pub(super) fn first(self, cells: &Cells, buffer: u64) -> u32 {
        u32::from_ne_bytes(cells[self.start + low(buffer, self.width) as usize])
    }

    /// Follows `entry` if it is a link.
    #[inline(always)]
    pub(super) fn follow(self, cells: &Cells, entry: u32, buffer: u64) -> u32 {
        let index = entry::base(entry) + low(buffer >> self.width, entry >> 8) as usize;
        let second = cells.get(self.start + index).filter(|_| entry & LINK != 0);
        second.map_or(entry, |&cell| u32::from_ne_bytes(cell))
    }

    /// Adds fixed codes for runs of symbols, which are in the order of their codes.
    const fn fix(self, cells: &mut Cells, mut runs: &[(usize, usize, u32)]) {
        let mut code = 0;
        while let &[(mut symbol, end, length), ref rest @ ..] = runs {
            while symbol < end {
                let mut index = code;
                while index < 1 << self.width {
                    cells[self.start + index] = entry::new(symbol, length).to_ne_bytes();
                    index += 1 << length;
                }
                (symbol, code) = (symbol + 1, next_code(code, length));
            }
            runs = rest;
        }
    }
}

/// The fixed codes of 3.2.6.
pub(super) static FIXED: Cells = {
    let mut cells = [[0; 4]; size_of::<Cells>() / 4];
    LITERALS.fix(&mut cells, &[(256, 280, 7), (0, 144, 8), (280, 288, 8), (144, 256, 9)]);
    DISTANCES.fix(&mut cells, &[(FIRST_DISTANCE, FIRST_DISTANCE + 32, 5)]);
    cells
};

/// Adds one to a code of `length` bits. Codes are kept as they arrive, with their bits reversed,
/// so making one longer changes nothing.
#[inline(always)]
const fn next_code(code: usize, length: u32) -> usize {
    let carry = 1 << ((code ^ ((1 << length) - 1)) | 1).ilog2();
    (code & (carry - 1)) | carry
}

/// Fills a table for `symbols`, which are in ascending order.
///
/// The code must be complete, or have no code at all, or one code of one bit. 3.2.7 allows those
/// two for distances. Like zlib, this also allows a block whose only literal code is its end.
pub(super) fn build(table: Table, cells: &mut Cells, symbols: &[Coded]) -> Option<()> {
    let (cells, width) = (cells.get_mut(table.start..)?, table.width.min(LITERALS.width));
    let mut counts = [0u16; MAX_CODE_LENGTH + 1];
    symbols.iter().for_each(|&symbol| counts[split(symbol).1] += 1);
    let (mut starts, mut total, mut space, mut longest) = ([0u16; MAX_CODE_LENGTH + 1], 0, 0, 1);
    for length in 1..=MAX_CODE_LENGTH {
        (starts[length], total) = (total, total + counts[length]);
        space += u32::from(counts[length]) << (MAX_CODE_LENGTH - length);
        longest = if counts[length] > 0 { length as u32 } else { longest };
    }
    if space != 1 << MAX_CODE_LENGTH && (longest > 1 || total > 1) {
        return None;
    }
    let mut sorted = [0u16; FIRST_DISTANCE];
    for (symbol, length) in symbols.iter().map(|&symbol| split(symbol)) {
        *sorted.get_mut(usize::from(starts[length]))? = symbol as u16;
        starts[length] += 1;
    }
    let mut sorted = sorted.iter().map(|&symbol| usize::from(symbol));

    // The table starts one bit wide and doubles, so each short code is written once.
    let mut code = 0;
    cells.get_mut(..2)?.fill((RARE | 1).to_ne_bytes());
    for length in 1..width + 1 {
        for symbol in sorted.by_ref().take(counts[length as usize % 16].into()) {
            *cells.get_mut(code)? = entry::new(symbol, length).to_ne_bytes();
            code = next_code(code, length);
        }
        if length < width {
            let (old, new) = cells.split_at_mut_checked(1 << length)?;
            new.get_mut(..old.len())?.copy_from_slice(old);
        }
    }

    // Long codes with the same first bits are neighbours, and share a second table.
    let (mut prefix, mut second) = (usize::MAX, 0..1 << width);
    for length in width + 1..longest + 1 {
        for (left, symbol) in (1..counts[length as usize % 16] + 1).rev().zip(&mut sorted) {
            if low(code as u64, width) as usize != prefix {
                prefix = low(code as u64, width) as usize;
                let (mut bits, mut filled) = (length - width, u32::from(left));
                while filled < 1 << bits && width + bits < longest {
                    bits += 1;
                    filled = 2 * filled + u32::from(counts[(width + bits) as usize % 16]);
                }
                second = second.end..second.end + (1 << bits);
                let link = RARE | LINK | (second.start as u32) << 16 | bits << 8;
                *cells.get_mut(prefix)? = link.to_ne_bytes();
            }
            let (mut index, entry) = (second.start + (code >> width), entry::new(symbol, length));
            while index < second.end {
                *cells.get_mut(index)? = entry.to_ne_bytes();
                index += 1 << (length - width);
            }
            code = next_code(code, length);
        }
    }
    Some(())
}
