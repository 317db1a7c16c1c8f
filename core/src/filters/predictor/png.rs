//! The five PNG row filters (PNG specification, section 9).
//!
//! A byte is stored as its difference from a prediction, made from three neighbours: the byte a
//! pixel to its `left`, the byte `up` from it, and the `corner` that is left of that. Neighbours
//! outside the image are zero.

use super::paeth;
use crate::bytes::{add_lanes, after, front, load};
use core::cell::Cell;

pub(super) const SUB: u8 = 1;
pub(super) const UP: u8 = 2;
const AVERAGE: u8 = 3;
pub(super) const PAETH: u8 = 4;

/// Whether each pixel of a row with this tag has to wait for the one to its left.
pub(super) fn is_serial(tag: u8) -> bool {
    matches!(tag, SUB | AVERAGE | PAETH)
}

/// Undoes filter `tag` on `row`, whose pixels have `pixel` bytes. `above` is at least as long. An
/// unknown tag changes nothing.
#[inline(always)]
pub(super) fn undo(tag: u8, pixel: usize, row: &mut [u8], above: &[u8]) {
    match tag {
        SUB => undo_serial(pixel, row, above, |stored, left, _| stored.wrapping_add(left)),
        UP => add_up(row, above),
        AVERAGE => undo_serial(pixel, row, above, average),
        PAETH => paeth::undo(pixel, row, above),
        _ => {}
    }
}

#[inline(always)]
pub(super) fn add_up(row: &mut [u8], above: &[u8]) {
    for (byte, up) in row.iter_mut().zip(above) {
        *byte = byte.wrapping_add(*up);
    }
}

#[inline(always)]
fn average(stored: u8, left: u8, up: u8) -> u8 {
    stored.wrapping_add(((u32::from(left) + u32::from(up)) / 2) as u8)
}

/// Gives a byte from what is `stored`, its `left` and its `up`.
trait Undo: Fn(u8, u8, u8) -> u8 {}
impl<F: Fn(u8, u8, u8) -> u8> Undo for F {}

#[inline(never)]
fn undo_serial(pixel: usize, row: &mut [u8], above: &[u8], undo: impl Undo) {
    // Only a row that is cut short ends inside a pixel.
    match pixel {
        1 => by_pixels::<1>(row, above, undo),
        2 if row.len().is_multiple_of(2) => by_pixels::<2>(row, above, undo),
        3 if row.len().is_multiple_of(3) => by_pixels::<3>(row, above, undo),
        4 if row.len().is_multiple_of(4) => by_pixels::<4>(row, above, undo),
        6 if row.len().is_multiple_of(6) => by_pixels::<6>(row, above, undo),
        8 if row.len().is_multiple_of(8) => by_pixels::<8>(row, above, undo),
        _ => by_bytes(pixel, row, above, undo),
    }
}

/// For whole pixels of `N` bytes. It keeps the pixel to the left in registers.
#[inline(always)]
fn by_pixels<const N: usize>(row: &mut [u8], above: &[u8], undo: impl Undo) {
    let mut left = [0; N];
    for (pixel, up) in row.as_chunks_mut::<N>().0.iter_mut().zip(above.as_chunks::<N>().0) {
        for lane in 0..N {
            left[lane] = undo(pixel[lane], left[lane], up[lane]);
            pixel[lane] = left[lane];
        }
    }
}

/// For any pixel size.
#[inline(always)]
fn by_bytes(pixel: usize, row: &mut [u8], above: &[u8], undo: impl Undo) {
    // Cells let the row be read a pixel behind where it is written.
    let row = Cell::from_mut(row).as_slice_of_cells();
    for (byte, &up) in front(row, pixel).iter().zip(above) {
        byte.set(undo(byte.get(), 0, up));
    }
    let rest = after(row, pixel).iter().zip(after(above, pixel));
    for ((byte, &up), left) in rest.zip(row) {
        byte.set(undo(byte.get(), left.get(), up));
    }
}

/// The longest row that [`narrow_up_rows`] takes.
pub(super) const NARROW: usize = size_of::<u64>();

/// Undoes `Up` rows of up to [`NARROW`] bytes, as in a cross-reference stream, each as one word.
/// `out` begins with the row above. It returns how many rows it did: it stops at another tag, and a
/// word before the end of either side. What a word holds past its row, the next row covers.
#[inline(never)] // Its loop then has the registers to itself.
pub(super) fn narrow_up_rows(mut input: &[u8], out: &mut [u8], length: usize) -> usize {
    if length > NARROW || out.len() < NARROW {
        return 0;
    }
    let mut above = u64::from_ne_bytes(load(out, 0));
    let mut rows = 0;
    while let Some(&[UP, ref stored @ ..]) = input.first_chunk::<{ 1 + NARROW }>()
        && let Some(place) = out.get_mut((rows + 1) * length..).and_then(<[u8]>::first_chunk_mut)
    {
        above = add_lanes::<8>(above, u64::from_ne_bytes(*stored));
        *place = above.to_ne_bytes();
        input = after(input, 1 + length);
        rows += 1;
    }
    rows
}
