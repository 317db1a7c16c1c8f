//! Copies a match within the window (RFC 1951, 3.2.3).
//!
//! The result is that of copying a byte at a time, so a match that is longer than its distance
//! repeats a period. Bytes move [`WIDE`] at a time, and the last moves spill past the match, onto
//! bytes that are not output yet.

use crate::bytes::{load, store};
use crate::filters::flate::window::{LAST_STOP, MAX_MATCH, WINDOW_BYTES, Window};

pub(super) const WIDE: usize = 32;
/// The most literals that a fast loop writes between two looks at its stopping place.
pub(super) const BURST: usize = 4;
const _: () = assert!(LAST_STOP + BURST + MAX_MATCH + WIDE <= WINDOW_BYTES);

/// Writes `length` bytes at `at`, from `distance` bytes before.
#[inline(always)]
pub(super) fn repeat(window: &mut Window, at: usize, distance: usize, length: usize) {
    debug_assert!((1..=at).contains(&distance) && at < LAST_STOP + BURST && length <= MAX_MATCH);
    // Callers see to all that. Bounding the numbers here lets the optimiser drop each move's checks.
    let (Some(from), true) = (at.checked_sub(distance), at < LAST_STOP + BURST) else { return };
    if length <= WIDE && length <= distance {
        // The match is whole in one move, and none of it is copied from itself.
        move_wide(window, from, at);
    } else {
        repeat_long(window, at, distance, length);
    }
}

#[inline(always)]
pub(super) fn move_wide(window: &mut Window, from: usize, to: usize) {
    let bytes: [u8; WIDE] = load(window, from);
    store(window, to, bytes);
}

/// For a match that takes several moves, or repeats a period.
#[inline(always)]
fn repeat_long(window: &mut Window, at: usize, distance: usize, length: usize) {
    // The bound changes nothing. It too is for the optimiser.
    let from = at.wrapping_sub(distance).min(LAST_STOP + BURST);
    if distance >= WIDE {
        // Each move reads only bytes that are final, or bytes that land past the match.
        for_each_move(length, |offset| move_wide(window, from + offset, at + offset));
    } else if distance == 1 {
        let [byte] = load(window, from);
        for_each_move(length, |offset| store(window, at + offset, [byte; WIDE]));
    } else {
        super::cold();
        repeat_period(window, at, distance, length.min(MAX_MATCH));
    }
}

/// Calls `make` with the offset of each move. They go in growing groups, since a move too many
/// costs less than a branch that is guessed wrong.
#[inline(always)]
fn for_each_move(length: usize, mut make: impl FnMut(usize)) {
    make(0);
    make(WIDE);
    if length > 2 * WIDE {
        make(2 * WIDE);
        make(3 * WIDE);
        if length > 4 * WIDE {
            for step in 4..MAX_MATCH.div_ceil(WIDE) {
                make(step * WIDE);
            }
        }
    }
}

/// For a distance under [`WIDE`].
#[inline(always)]
fn repeat_period(window: &mut Window, at: usize, distance: usize, length: usize) {
    if let Some(period) = SHORT_PERIODS.get(distance) {
        let once = u128::from_le_bytes(load(window, at - distance)) & period.mask;
        let pattern = once.wrapping_mul(period.factor).to_le_bytes();
        tile(window, at, length, pattern, period.stride);
    } else {
        let pattern: [u8; WIDE] = load(window, at - distance);
        tile(window, at, length, pattern, distance);
    }
}

/// `pattern` starts with `stride` bytes of whole periods. Each move covers the rest of the last.
#[inline(always)]
fn tile<const N: usize>(
    window: &mut Window,
    at: usize,
    length: usize,
    pattern: [u8; N],
    stride: usize,
) {
    let mut offset = 0;
    while offset < length {
        store(window, at + offset, pattern);
        offset += stride;
    }
}

/// How to repeat a period across a `u128` with one multiplication.
#[derive(Clone, Copy)]
struct Period {
    /// Keeps the first period.
    mask: u128,
    /// Has a one at the start of each period.
    factor: u128,
    /// The length of the whole periods in the product.
    stride: usize,
}

const SHORT: usize = size_of::<u128>();

/// By distance. There is no distance of 0.
static SHORT_PERIODS: [Period; SHORT] = {
    let mut periods = [Period { mask: 0, factor: 0, stride: SHORT }; SHORT];
    let mut distance = 1;
    while distance < SHORT {
        periods[distance].mask = (1 << (8 * distance)) - 1;
        periods[distance].stride = SHORT - SHORT % distance;
        let mut start = 0;
        while start < SHORT {
            periods[distance].factor |= 1 << (8 * start);
            start += distance;
        }
        distance += 1;
    }
    periods
};
