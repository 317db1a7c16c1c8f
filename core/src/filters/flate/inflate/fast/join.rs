//! Puts whole matches in a block's table, so that one look-up finds a length and its distance.
//!
//! A length whose code and extra bits take n bits fills every 2^n-th cell of the first table. The
//! higher bits of a cell's index are the bits that follow it in the input. Where those hold all of a
//! distance's code, the cell can stand for both. Every other cell stays as it is.

use super::super::entry::Entry;
use super::super::repeat::WIDE;
use super::super::table::{DISTANCE_WIDTH, Distances, LITERAL_WIDTH, Literals};
use core::hint::select_unpredictable;

/// The most bits of a length that is joined. A longer one leaves room for few distances.
const LENGTH_WIDTH: u32 = 7;

/// If the output is written, each whole match is one that a single move makes: at most [`WIDE`] bytes
/// long, and no longer than its distance.
pub(super) fn join(literals: &mut Literals, distances: &Distances, writes: bool) {
    // Listing the first cell of each length takes no branch, which would be guessed wrong.
    let mut first_cells = [0u8; 1 << LENGTH_WIDTH];
    let mut count = 0;
    for (index, &cell) in literals.iter().enumerate().take(1 << LENGTH_WIDTH) {
        let entry = Entry::from_bytes(cell);
        let is_first = (entry.bits() <= LENGTH_WIDTH) & (index.wrapping_shr(entry.bits()) == 0);
        first_cells[count % (1 << LENGTH_WIDTH)] = index as u8;
        count += usize::from(entry.is_number() & is_first);
    }
    for &index in first_cells.iter().take(count) {
        let length = Entry::from_bytes(literals[usize::from(index)]).number_in(index.into());
        if !writes {
            join_length(literals, distances, index, length, 0);
        } else if length <= WIDE {
            join_length(literals, distances, index, length, length);
        }
    }
}

/// Joins the `length` whose first cell is at `index` with each distance that fits, from `nearest` on.
#[inline(always)]
fn join_length(
    literals: &mut Literals,
    distances: &Distances,
    index: u8,
    length: usize,
    nearest: usize,
) {
    let mut index = usize::from(index);
    let entry = Entry::from_bytes(literals[index]);
    let room = LITERAL_WIDTH - entry.bits();
    // The bits after the length's own, as far as they index the first table of distances.
    let mut following = 0;
    while index < 1 << LITERAL_WIDTH {
        let distance = Entry::from_bytes(distances[following % (1 << DISTANCE_WIDTH)]);
        let fits = distance.is_number_within(room) & (distance.number_in(0) >= nearest);
        literals[index] =
            select_unpredictable(fits, entry.join(length, distance), entry).to_bytes();
        index += 1 << entry.bits();
        following += 1;
    }
}
