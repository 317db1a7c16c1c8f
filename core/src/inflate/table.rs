//! Builds decoding tables from code lengths (RFC 1951, 3.2.2).
//!
//! The next few bits of input index a table. A longer code goes through a link to a second table.

use super::bits::low;
use super::entry::{self, FIRST_DISTANCE, LINK, RARE};
use crate::Cause;

const MAX_CODE_LENGTH: usize = 15;
pub(super) const LITERAL_WIDTH: u32 = 11;
const DISTANCE_WIDTH: u32 = 8;
/// The most entries that any complete code needs at these widths, second tables included. zlib's
/// `enough` program finds them, for 288 and 32 symbols.
pub(super) const LITERAL_ENTRIES: usize = 2342;
pub(super) const DISTANCE_ENTRIES: usize = 402;

/// The workspace is bytes, so that lending it takes no `unsafe`.
pub(super) type Cell = [u8; 4];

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

#[derive(Clone, Copy)]
pub(super) struct Table<'a, const ENTRIES: usize, const MAX_WIDTH: u32> {
    pub(super) cells: &'a [Cell; ENTRIES],
    /// The first table is only as wide as the longest code needs.
    pub(super) width: u32,
}

pub(super) type Distances<'a> = Table<'a, DISTANCE_ENTRIES, DISTANCE_WIDTH>;
/// The codes of a block: literals and lengths, and distances.
pub(super) type Codes<'a> = (Table<'a, LITERAL_ENTRIES, LITERAL_WIDTH>, Distances<'a>);

impl<const ENTRIES: usize, const MAX_WIDTH: u32> Table<'_, ENTRIES, MAX_WIDTH> {
    #[inline(always)]
    pub(super) fn first(self, buffer: u64) -> u32 {
        let mask = low(low(u64::MAX, self.width), MAX_WIDTH);
        u32::from_ne_bytes(self.cells[(buffer & mask) as usize])
    }

    /// Follows `entry` if it is a link.
    #[inline(always)]
    pub(super) fn follow(self, entry: u32, buffer: u64) -> u32 {
        if entry & LINK == 0 {
            return entry;
        }
        let index = entry::base(entry) + low(buffer >> MAX_WIDTH, entry >> 8) as usize;
        self.cells.get(index).map_or(RARE, |&cell| u32::from_ne_bytes(cell))
    }
}

/// The fixed codes of 3.2.6.
pub(super) static FIXED: Codes = {
    const LITERALS: [Run; 4] = [(256, 280, 7), (0, 144, 8), (280, 288, 8), (144, 256, 9)];
    const DISTANCES: [Run; 1] = [(FIRST_DISTANCE, FIRST_DISTANCE + 32, 5)];
    let literals = Table { cells: &const { fixed(9, &LITERALS) }, width: 9 };
    (literals, Table { cells: &const { fixed(5, &DISTANCES) }, width: 5 })
};

/// A range of symbols, and the length of their codes.
type Run = (usize, usize, u32);

/// `runs` is in the order of the codes.
const fn fixed<const ENTRIES: usize>(width: u32, mut runs: &[Run]) -> [Cell; ENTRIES] {
    let (mut cells, mut code) = ([[0; 4]; ENTRIES], 0);
    while let &[(mut symbol, end, length), ref rest @ ..] = runs {
        while symbol < end {
            let mut index = code;
            while index < 1 << width {
                cells[index] = entry::new(symbol, length).to_ne_bytes();
                index += 1 << length;
            }
            (symbol, code) = (symbol + 1, next_code(code, length));
        }
        runs = rest;
    }
    cells
}

/// Adds one to a code of `length` bits. Codes are kept as they arrive, with their bits reversed,
/// so making one longer changes nothing.
#[inline(always)]
const fn next_code(code: usize, length: u32) -> usize {
    let carry = 1 << ((code ^ ((1 << length) - 1)) | 1).ilog2();
    (code & (carry - 1)) | carry
}

/// Fills `cells` for `symbols`, which are in ascending order, and returns the table's width.
///
/// The code must be complete. The exceptions, from 3.2.7, are no code and one code of one bit.
pub(super) fn build<const ENTRIES: usize>(
    symbols: &[Coded],
    cells: &mut [Cell; ENTRIES],
) -> Result<u32, Cause> {
    let max_width = if ENTRIES == LITERAL_ENTRIES { LITERAL_WIDTH } else { DISTANCE_WIDTH };
    let mut counts = [0u16; MAX_CODE_LENGTH + 1];
    symbols.iter().for_each(|&symbol| counts[split(symbol).1] += 1);
    let (mut starts, mut total, mut space, mut longest) = ([0u16; MAX_CODE_LENGTH + 1], 0, 0, 1);
    for length in 1..=MAX_CODE_LENGTH {
        (starts[length], total) = (total, total + counts[length]);
        space += u32::from(counts[length]) << (MAX_CODE_LENGTH - length);
        longest = if counts[length] > 0 { length as u32 } else { longest };
    }
    if space != 1 << MAX_CODE_LENGTH && (longest > 1 || total > 1) {
        return Err(Cause::BadBlock);
    }
    let mut sorted = [0u16; FIRST_DISTANCE];
    for (symbol, length) in symbols.iter().map(|&symbol| split(symbol)) {
        *sorted.get_mut(usize::from(starts[length])).ok_or(Cause::BadBlock)? = symbol as u16;
        starts[length] += 1;
    }
    let mut sorted = sorted.iter().map(|&symbol| usize::from(symbol));

    // The table starts one bit wide and doubles, so each short code is written once.
    let (width, mut code) = (longest.min(max_width), 0);
    cells[..2].fill((RARE | 1).to_ne_bytes());
    for length in 1..width + 1 {
        for symbol in sorted.by_ref().take(counts[length as usize % 16].into()) {
            cells[low(code as u64, max_width) as usize] = entry::new(symbol, length).to_ne_bytes();
            code = next_code(code, length);
        }
        if length < width {
            let (old, new) = cells.split_at_mut_checked(1 << length).ok_or(Cause::BadBlock)?;
            new.get_mut(..old.len()).ok_or(Cause::BadBlock)?.copy_from_slice(old);
        }
    }

    // Long codes with the same first bits are neighbours, and share a second table.
    let (mut prefix, mut second) = (usize::MAX, 0..1 << width);
    for length in width + 1..longest + 1 {
        for (left, symbol) in (1..counts[length as usize % 16] + 1).rev().zip(&mut sorted) {
            if low(code as u64, max_width) as usize != prefix {
                prefix = low(code as u64, max_width) as usize;
                let (mut bits, mut filled) = (length - width, u32::from(left));
                while filled < 1 << bits && width + bits < longest {
                    bits += 1;
                    filled = 2 * filled + u32::from(counts[(width + bits) as usize % 16]);
                }
                second = second.end..second.end + (1 << bits);
                let link = RARE | LINK | (second.start as u32) << 16 | bits << 8;
                cells[prefix] = link.to_ne_bytes();
            }
            let (mut index, entry) = (second.start + (code >> width), entry::new(symbol, length));
            while index < second.end {
                *cells.get_mut(index).ok_or(Cause::BadBlock)? = entry.to_ne_bytes();
                index += 1 << (length - width);
            }
            code = next_code(code, length);
        }
    }
    Ok(width)
}
