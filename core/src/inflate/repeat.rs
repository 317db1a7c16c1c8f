//! Writes literals and matches to the window, if there is one.
//!
//! Callers keep `at` within a burst of `LAST_STOP`, and `distance` from 1 to `at`.

use crate::window::{LAST_STOP, MAX_MATCH, WINDOW_BYTES, Window};

/// Copies move this many bytes at a time, and may write up to one move past a match.
const WIDE: usize = 32;
/// A period shorter than this is repeated by multiplying.
const SHORT: usize = size_of::<u128>();
/// The most literals that the fast loop writes between two looks at its stopping place.
pub(super) const BURST: usize = 4;
const _: () = assert!(LAST_STOP + BURST + MAX_MATCH + WIDE <= WINDOW_BYTES);

/// For each short distance: the mask of one period, the factor that repeats it across 16 bytes,
/// and the length of the whole periods in them.
static PERIODS: [(u128, u128, usize); SHORT] = {
    let (mut periods, mut distance) = ([(0, 0, SHORT); SHORT], 1);
    while distance < SHORT {
        let (mut factor, mut byte) = (0, 0);
        while byte < SHORT {
            (factor, byte) = (factor | 1 << (8 * byte), byte + distance);
        }
        periods[distance] = ((1 << (8 * distance)) - 1, factor, SHORT - SHORT % distance);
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
    if distance >= length.min(WIDE) {
        // Each move reads only bytes that are final, or bytes that land past the match.
        for offset in (0..MAX_MATCH).step_by(WIDE) {
            let bytes: [u8; WIDE] = *window.get(from + offset..)?.first_chunk()?;
            *window.get_mut(at + offset..)?.first_chunk_mut()? = bytes;
            (offset + WIDE < length).then_some(())?;
        }
        return None;
    } else if distance == 1 {
        let byte = *window.get(from)?;
        for offset in (0..MAX_MATCH).step_by(WIDE) {
            *window.get_mut(at + offset..)?.first_chunk_mut()? = [byte; WIDE];
            (offset + WIDE < length).then_some(())?;
        }
        return None;
    }
    // `pattern` starts with `stride` bytes of whole periods. The next move covers what follows them.
    super::cold();
    let mut pattern: [u8; WIDE] = *window.get(from..)?.first_chunk()?;
    let (mut offset, mut stride) = (0, distance);
    if let Some(&(mask, factor, whole)) = PERIODS.get(distance) {
        let start = pattern.first_chunk_mut()?;
        *start = (u128::from_le_bytes(*start) & mask).wrapping_mul(factor).to_le_bytes();
        stride = whole;
    }
    loop {
        *window.get_mut(at + offset..)?.first_chunk_mut()? = pattern;
        offset = Some(offset + stride).filter(|&offset| offset < length.min(MAX_MATCH))?;
    }
}
