//! A decoding table, and how a code is looked up in it. `build.rs` fills it.
//!
//! A table is an array of *cells*, each with one entry (`entry.rs`). The next bits of input, the first
//! of them lowest and as many as the table's [`width`], index the *first table* at its front. A code of
//! up to that many bits fills every cell whose index has the code as its low bits. For a longer code the
//! cell has a *link* to a *second table*, further on in the array, which the following bits index.
//!
//! An entry in a second table has the whole length of its code, so following a link takes no bits.

use super::entry::Entry;
use crate::bytes::low_bits;
use crate::invariant::Invariant;

/// An [`Entry`] as bytes, so that lending a workspace takes no `unsafe`.
pub(super) type Cell = [u8; 4];

/// Each has room for a first table and its second tables. The sizes are the most that a complete code
/// of 288 or 32 symbols needs at these widths, as zlib's `enough` program finds.
pub(super) type Literals = [Cell; LITERAL_CELLS];
pub(super) type Distances = [Cell; DISTANCE_CELLS];
pub(super) const LITERAL_CELLS: usize = 2342;
pub(super) const DISTANCE_CELLS: usize = 402;
/// 11 and 8. Wider tables would make links rarer, but most blocks are too short to repay the filling.
pub(super) const LITERAL_WIDTH: u32 = width(LITERAL_CELLS);
pub(super) const DISTANCE_WIDTH: u32 = width(DISTANCE_CELLS);

/// The bits that index the first table, in an array of this many cells.
pub(super) const fn width(cells: usize) -> u32 {
    cells.ilog2()
}

/// The two codes of a block.
#[derive(Clone, Copy)]
pub(super) struct Codes<'a> {
    /// Literals, lengths and the end of the block.
    pub(super) literals: &'a Literals,
    pub(super) distances: &'a Distances,
}

/// The entry for the code that starts `buffer`.
#[inline(always)]
pub(super) fn look_up<const CELLS: usize>(table: &[Cell; CELLS], buffer: u64) -> Entry {
    let first = Entry::from_bytes(table[low_bits(buffer, const { width(CELLS) }) as usize]);
    if first.is_link() { follow(table, first, buffer) } else { first }
}

/// The same, given the `link` that the first table has for it.
#[inline(always)]
pub(super) fn follow<const CELLS: usize>(table: &[Cell; CELLS], link: Entry, buffer: u64) -> Entry {
    let within = low_bits(buffer >> const { width(CELLS) }, link.code_bits());
    Entry::from_bytes(table.get(link.start() + within as usize).copied().by_invariant())
}
