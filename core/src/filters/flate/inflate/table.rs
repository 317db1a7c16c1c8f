//! A decoding table, and how a code is looked up in it. `build.rs` fills it.
//!
//! A table is an array of *cells*, each with one entry (`entry.rs`). The next [`WIDTH`] bits of
//! input, the first of them lowest, index the *first table* at its front. A code of up to that many
//! bits fills every cell whose index has the code as its low bits. For a longer code the cell has a
//! *link* to a *second table*, further on in the array, which the following bits index.
//!
//! An entry in a second table has the whole length of its code, so following a link takes no bits.

use super::entry::Entry;
use crate::bytes::low_bits;
use crate::invariant::Invariant;

/// One more bit would make links rarer, but most blocks in PDFs are too short to repay the filling.
pub(super) const WIDTH: u32 = 10;
/// Room for a first table and its second tables. A complete code of 288 symbols needs at most
/// 1,334 cells at this width, as zlib's `enough` program finds. The other cells are spare, and
/// count towards the size of the workspace, which is public.
pub(super) const CELLS: usize = 1372;

/// An [`Entry`] as bytes, so that lending a workspace takes no `unsafe`.
pub(super) type Cell = [u8; 4];
pub(super) type Table = [Cell; CELLS];

/// The two codes of a block.
#[derive(Clone, Copy)]
pub(super) struct Codes<'a> {
    /// Literals, lengths and the end of the block.
    pub(super) literals: &'a Table,
    pub(super) distances: &'a Table,
}

/// The entry for the code that starts `buffer`.
#[inline(always)]
pub(super) fn look_up(table: &Table, buffer: u64) -> Entry {
    let first = Entry::from_bytes(table[low_bits(buffer, WIDTH) as usize]);
    if first.is_link() { follow(table, first, buffer) } else { first }
}

/// The same, given the `link` that the first table has for it.
#[inline(always)]
pub(super) fn follow(table: &Table, link: Entry, buffer: u64) -> Entry {
    let index = link.value() + low_bits(buffer >> WIDTH, link.code_bits()) as usize;
    Entry::from_bytes(table.get(index).copied().by_invariant())
}
