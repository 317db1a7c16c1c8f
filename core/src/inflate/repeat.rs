//! Writes literals and matches to the window, if there is one.
//!
//! Callers keep `at` within a burst of `LAST_STOP`, and `distance` from 1 to `at`.

use crate::window::{LAST_STOP, MAX_MATCH, WINDOW_BYTES, Window};

/// Copies move this many bytes at a time, and may write up to two moves past a match.
const WIDE: usize = 16;
/// The most literals that the fast loop writes between two looks at its stopping place.
pub(super) const BURST: usize = 3;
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
fn load(window: &Window, at: usize) -> [u8; WIDE] {
    let bytes = window.get(at..).and_then(<[u8]>::first_chunk);
    bytes.copied().unwrap_or_default()
}

#[inline(always)]
fn store(window: &mut Window, at: usize, bytes: [u8; WIDE]) {
    if let Some(place) = window.get_mut(at..).and_then(<[u8]>::first_chunk_mut) {
        *place = bytes;
    }
}

#[inline(always)]
pub(super) fn literal(window: &mut Option<&mut Window>, at: &mut usize, entry: u32) {
    if let Some(place) = window.as_mut().and_then(|window| window.get_mut(*at)) {
        *place = super::entry::base(entry) as u8;
    }
    *at += 1;
}

#[inline(always)]
pub(super) fn repeat(window: &mut Option<&mut Window>, at: usize, distance: usize, length: usize) {
    let (Some(window), mut at, end) = (window, at, at + length) else { return };
    let mut from = at.wrapping_sub(distance);
    if distance >= length.min(WIDE) {
        // Each move reads only bytes that are final, or bytes that land past the match.
        loop {
            store(window, at, load(window, from));
            store(window, at + WIDE, load(window, from + WIDE));
            (at, from) = (at + 2 * WIDE, from + 2 * WIDE);
            if at >= end {
                return;
            }
        }
    }
    let (mask, factor, stride) = PERIODS[distance % WIDE];
    let pattern = (u128::from_le_bytes(load(window, from)) & mask).wrapping_mul(factor);
    while at < end {
        store(window, at, pattern.to_le_bytes());
        store(window, at + stride, pattern.to_le_bytes());
        at += 2 * stride;
    }
}
