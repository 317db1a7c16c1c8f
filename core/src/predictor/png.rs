//! The five PNG row filters (PNG specification, section 9).

use core::hint::select_unpredictable;

pub(super) const SUB: u8 = 1;
const UP: u8 = 2;
const AVERAGE: u8 = 3;
pub(super) const PAETH: u8 = 4;

/// Undoes filter `tag` on `row`. `above` is at least as long. An unknown tag changes nothing.
#[inline(always)]
pub(super) fn undo(tag: u8, pixel: usize, row: &mut [u8], above: &[u8]) {
    match tag {
        SUB => by_size(pixel, row, above, |left, _, _| left),
        UP => row.iter_mut().zip(above).for_each(|(byte, up)| *byte = byte.wrapping_add(*up)),
        AVERAGE => by_size(pixel, row, above, |left, up, _| (left + up) >> 1),
        PAETH => by_size(pixel, row, above, paeth),
        _ => {}
    }
}

/// Whichever neighbour is nearest to `left + up − corner`; ties go to `left`, then to `up`.
#[inline(always)]
fn paeth(left: i16, up: i16, corner: i16) -> i16 {
    // Comparing the three distances comes down to two comparisons with one threshold.
    let (low, high, threshold) = (left.min(up), left.max(up), 3 * corner - left - up);
    select_unpredictable(
        threshold <= low,
        high,
        select_unpredictable(high <= threshold, low, corner),
    )
}

/// Predicts a byte from those to its left, above it, and above the left one.
trait Predict: Fn(i16, i16, i16) -> i16 {}
impl<F: Fn(i16, i16, i16) -> i16> Predict for F {}

#[inline(never)]
fn by_size(pixel: usize, row: &mut [u8], above: &[u8], predict: impl Predict) {
    let done = match pixel {
        1 => whole_pixels::<1>(row, above, &predict),
        3 => whole_pixels::<3>(row, above, &predict),
        4 => whole_pixels::<4>(row, above, &predict),
        _ => 0,
    };
    for at in done..row.len() {
        let get = |bytes: &[u8], at: usize| bytes.get(at).map_or(0, |&byte| i16::from(byte));
        let left = at.wrapping_sub(pixel);
        row[at] = (get(row, at) + predict(get(row, left), get(above, at), get(above, left))) as u8;
    }
}

/// Keeps the neighbours in registers. Returns how many bytes it undid.
#[inline(always)]
fn whole_pixels<const N: usize>(row: &mut [u8], above: &[u8], predict: impl Predict) -> usize {
    let (mut left, mut corner) = ([0; N], [0; N]);
    for (pixel, up) in row.as_chunks_mut::<N>().0.iter_mut().zip(above.as_chunks::<N>().0) {
        let (own, up) = (pixel.map(i16::from), up.map(i16::from));
        left = core::array::from_fn(|i| (own[i] + predict(left[i], up[i], corner[i])) & 0xff);
        (*pixel, corner) = (left.map(|sample| sample as u8), up);
    }
    row.len() - row.len() % N
}

/// Undoes `Up` rows of up to eight bytes, as in a cross-reference stream, a word at a time. `out`
/// begins with the row above. It returns how many rows it did: it stops at another tag, and a
/// word before the end of either side.
pub(super) fn narrow_rows(mut input: &[u8], out: &mut [u8], length: usize) -> usize {
    const HIGH: u64 = u64::from_ne_bytes([0x80; 8]);
    let (mut above, mut rows) = (out.first_chunk().map_or(0, |&word| u64::from_ne_bytes(word)), 0);
    while let (Some(&[UP, ref word @ ..]), 1..=8) = (input.first_chunk::<9>(), length)
        && let Some(place) = out.get_mut((rows + 1) * length..).and_then(<[u8]>::first_chunk_mut)
    {
        let word = u64::from_ne_bytes(*word);
        above = ((above & !HIGH) + (word & !HIGH)) ^ ((above ^ word) & HIGH);
        (*place, input, rows) = (above.to_ne_bytes(), &input[1 + length..], rows + 1);
    }
    rows
}
