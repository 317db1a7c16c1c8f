//! The five PNG row filters (PNG specification, section 9).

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
        AVERAGE => {
            by_size(pixel, row, above, |left, up, _| ((u16::from(left) + u16::from(up)) / 2) as u8)
        }
        PAETH => by_size(pixel, row, above, paeth),
        _ => {}
    }
}

/// Whichever neighbour is nearest to `left + up − corner`; ties go to `left`, then to `up`.
#[inline(always)]
fn paeth(left: u8, up: u8, corner: u8) -> u8 {
    let (low, high) = (left.min(up), left.max(up));
    // Comparing the three distances comes down to two comparisons with one threshold.
    let threshold = 3 * i16::from(corner) - i16::from(left) - i16::from(up);
    let nearer = if i16::from(high) <= threshold { low } else { corner };
    if threshold <= i16::from(low) { high } else { nearer }
}

#[inline(never)]
fn by_size(pixel: usize, row: &mut [u8], above: &[u8], predict: impl Fn(u8, u8, u8) -> u8) {
    let done = match pixel {
        1 => whole_pixels::<1>(row, above, &predict),
        3 => whole_pixels::<3>(row, above, &predict),
        4 => whole_pixels::<4>(row, above, &predict),
        _ => 0,
    };
    for at in done..row.len() {
        let get = |bytes: &[u8], at: usize| bytes.get(at).copied().unwrap_or(0);
        let before = at.wrapping_sub(pixel);
        row[at] =
            row[at].wrapping_add(predict(get(row, before), get(above, at), get(above, before)));
    }
}

/// Keeps the neighbours in registers. Returns how many bytes it undid.
#[inline(always)]
fn whole_pixels<const N: usize>(
    row: &mut [u8],
    above: &[u8],
    predict: impl Fn(u8, u8, u8) -> u8,
) -> usize {
    let (mut left, mut corner) = ([0; N], [0; N]);
    for (pixel, &up) in row.as_chunks_mut::<N>().0.iter_mut().zip(above.as_chunks::<N>().0) {
        left = core::array::from_fn(|i| pixel[i].wrapping_add(predict(left[i], up[i], corner[i])));
        (*pixel, corner) = (left, up);
    }
    row.len() - row.len() % N
}
