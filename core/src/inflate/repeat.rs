//! Writes literals and matches to the window, if there is one.
//!
//! Callers keep `at` within a burst of `LAST_STOP`, and `distance` from 1 to `at`.

use crate::window::{LAST_STOP, MAX_MATCH, WINDOW_BYTES, Window};

/// Copies move this many bytes at a time, and may write up to two moves past a match.
const WIDE: usize = 16;
/// The most literals that the fast loop writes between two looks at its stopping place.
pub(super) const BURST: usize = 4;
const _: () = assert!(LAST_STOP + BURST + MAX_MATCH + 2 * WIDE <= WINDOW_BYTES);

/// For each short distance: the mask of one period, the factor that repeats it across 16 bytes,
/// and the length of the whole periods in them.
static PERIODS: [(u128, u128, usize); WIDE] = {
    let (mut periods, mut distance) = ([(0, 0, WIDE); WIDE], 1);
    while distance < WIDE {
        let (mut factor, mut byte) = (0, 0);
        while byte < WIDE {
            (factor, byte) = (factor | 1 << (8 * byte), byte + distance);
        }
        periods[distance] = ((1 << (8 * distance)) - 1, factor, WIDE - WIDE % distance);
        distance += 1;
    }
    periods
};

#[inline(always)]
pub(super) fn literal(window: &mut Option<&mut Window>, at: &mut usize, entry: u32) {
    if let Some(place) = window.as_mut().and_then(|window| window.get_mut(*at)) {
        *place = super::entry::base(entry) as u8;
    }
    *at += 1;
}

/// Copies a match. Every loop here ends by `?`, so the result is always `None` and means nothing.
/// The offsets are bounded by constants, so the optimiser drops the checks on the window.
#[inline(always)]
pub(super) fn repeat(window: &mut Window, at: usize, distance: usize, length: usize) -> Option<()> {
    debug_assert!((1..=at).contains(&distance) && at < LAST_STOP + BURST && length <= MAX_MATCH);
    let (from, at) = (at.checked_sub(distance)?, Some(at).filter(|&at| at < LAST_STOP + BURST)?);
    if distance >= WIDE || distance >= length {
        // Each move reads only bytes that are final, or bytes that land past the match.
        for offset in (0..MAX_MATCH).step_by(2 * WIDE) {
            for offset in [offset, offset + WIDE] {
                let bytes: [u8; WIDE] = *window.get(from + offset..)?.first_chunk()?;
                *window.get_mut(at + offset..)?.first_chunk_mut()? = bytes;
            }
            (offset + 2 * WIDE < length).then_some(())?;
        }
        return None;
    } else if distance == 1 {
        let byte = *window.get(from)?;
        for offset in (0..MAX_MATCH).step_by(2 * WIDE) {
            *window.get_mut(at + offset..)?.first_chunk_mut()? = [byte; 2 * WIDE];
            (offset + 2 * WIDE < length).then_some(())?;
        }
        return None;
    }
    let (mask, factor, stride) = PERIODS[distance % WIDE];
    let period = u128::from_le_bytes(*window.get(from..)?.first_chunk()?) & mask;
    let (pattern, stride, mut offset) = (period.wrapping_mul(factor), stride.min(WIDE), 0);
    loop {
        for offset in [offset, offset + stride] {
            *window.get_mut(at + offset..)?.first_chunk_mut()? = pattern.to_le_bytes();
        }
        offset = Some(offset + 2 * stride).filter(|&offset| offset < length.min(MAX_MATCH))?;
    }
}
