//! Where decoded symbols go: into the window, or nowhere when only the length is wanted.
//!
//! Callers keep `at` within a few bytes of `LAST_STOP`, and `distance` from 1 to `at`.

use crate::window::{LAST_STOP, MAX_MATCH, WINDOW_BYTES, Window};

/// Copies move this many bytes at a time, and may write up to two moves past a match.
const WIDE: usize = 16;
/// The most literals that the fast loop writes between two looks at its stopping place.
pub(super) const BURST: usize = 3;
const _: () = assert!(LAST_STOP + BURST + MAX_MATCH + 2 * WIDE <= WINDOW_BYTES);

pub(super) trait Output {
    fn literal(&mut self, _at: usize, _byte: u8) {}
    fn repeat(&mut self, _at: usize, _distance: usize, _length: usize) {}
}

pub(super) struct Nowhere;

impl Output for Nowhere {}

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

impl Output for Window {
    #[inline(always)]
    fn literal(&mut self, at: usize, byte: u8) {
        if let Some(place) = self.get_mut(at) {
            *place = byte;
        }
    }

    #[inline(always)]
    fn repeat(&mut self, mut at: usize, distance: usize, length: usize) {
        let (mut from, end) = (at.wrapping_sub(distance), at + length);
        if distance >= length.min(WIDE) {
            // Each move reads only bytes that are final, or bytes that land past the match.
            loop {
                store(self, at, load(self, from));
                store(self, at + WIDE, load(self, from + WIDE));
                (at, from) = (at + 2 * WIDE, from + 2 * WIDE);
                if at >= end {
                    return;
                }
            }
        }
        let (mask, factor, stride) = PERIODS[distance % WIDE];
        let pattern = (u128::from_le_bytes(load(self, from)) & mask).wrapping_mul(factor);
        while at < end {
            store(self, at, pattern.to_le_bytes());
            store(self, at + stride, pattern.to_le_bytes());
            at += 2 * stride;
        }
    }
}
