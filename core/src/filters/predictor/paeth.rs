//! The Paeth filter (PNG specification, 9.4) predicts whichever of `left`, `up` and `corner` is
//! nearest to `left + up − corner`. Ties go to `left`, and then to `up`.
//!
//! Each pixel waits for the one to its left, so time goes by the steps that need `left`. But `up`
//! and `corner` are known a row ahead, and with those fixed the prediction is simple:
//!
//! ```text
//! left:         ──────────┬─────────────────┬─────────────────┬──────────▶
//! prediction:      left   │ min(up, corner) │ max(up, corner) │   left
//!                       start             split          start + span
//! ```
//!
//! So a first pass finds those bounds for a block of bytes, with no step waiting for another, and a
//! second only compares `left` with them. A test tries all 2^24 neighbours against the definition.

use crate::bytes::{after, front_mut, load};
use crate::invariant::Invariant;
use core::hint::select_unpredictable;

/// A whole number of pixels, for each size that has a loop of its own.
const BLOCK: usize = 96;
/// Fewer bytes than this do not repay two passes.
const SHORT: usize = 10;

/// `above` is at least as long as `row`, whose pixels have `pixel` bytes.
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi2")))]
#[inline(never)]
pub(super) fn undo(pixel: usize, row: &mut [u8], above: &[u8]) {
    // The first pixel has zeros for `left` and `corner`, and so its prediction is `up`.
    let first = pixel.min(row.len());
    super::png::add_up(front_mut(row, first), above);

    if row.len() - first < SHORT {
        for at in first..row.len().min(above.len()) {
            let behind = |bytes: &[u8]| bytes.get(at - first).copied().by_invariant();
            row[at] = row[at].wrapping_add(nearest(behind(row), above[at], behind(above)));
        }
        return;
    }
    let mut block = Block::EMPTY;
    let mut at = first;
    while at < row.len() {
        let count = BLOCK.min(row.len() - at);
        let (done, rest) = row.split_at_mut(at);
        let own = front_mut(rest, count);
        let (up, corner) = (after(above, at), after(above, at - first));
        block.prepare(own, up, corner);
        let left = after(done, at - first);
        // Only a row that is cut short ends inside a pixel.
        match first {
            3 if count.is_multiple_of(3) => block.by_pixels::<3>(load(left, 0), own),
            4 if count.is_multiple_of(4) => block.by_pixels::<4>(load(left, 0), own),
            6 if count.is_multiple_of(6) => block.by_pixels::<6>(load(left, 0), own),
            _ => block.by_lanes(left, own),
        }
        at += count;
    }
}

/// The prediction, as the specification defines it.
#[inline(always)]
fn nearest(left: u8, up: u8, corner: u8) -> u8 {
    let estimate = i32::from(left) + i32::from(up) - i32::from(corner);
    let [to_left, to_up, to_corner] = [left, up, corner].map(|it| estimate.abs_diff(it.into()));
    let unless_left = select_unpredictable(to_up <= to_corner, up, corner);
    select_unpredictable(to_left <= to_up.min(to_corner), left, unless_left)
}

/// For each byte: the bounds of the figure above, and what the byte is in the two middle ranges.
struct Block {
    start: [i16; BLOCK],
    span: [u16; BLOCK],
    split: [i16; BLOCK],
    /// In the low range, and in the high one, as the low and high byte. If they were two loads, the
    /// optimiser would make only one, after the comparison, and the next pixel would wait for it.
    if_middle: [u16; BLOCK],
}

impl Block {
    const EMPTY: Self =
        Self { start: [0; BLOCK], span: [0; BLOCK], split: [0; BLOCK], if_middle: [0; BLOCK] };

    #[inline(always)]
    fn prepare(&mut self, stored: &[u8], up: &[u8], corner: &[u8]) {
        for at in 0..BLOCK.min(stored.len()).min(up.len()).min(corner.len()) {
            let if_low = stored[at].wrapping_add(up[at].min(corner[at]));
            let if_high = stored[at].wrapping_add(up[at].max(corner[at]));
            self.if_middle[at] = u16::from_le_bytes([if_low, if_high]);
            let (up, corner) = (i16::from(up[at]), i16::from(corner[at]));
            // `left` ties with `up` where it equals it, and with `corner` at `far`. It loses only
            // strictly between the two.
            let far = 3 * corner - 2 * up;
            self.start[at] = up.min(far) + 1;
            self.span[at] = up.abs_diff(far).saturating_sub(1);
            // `up` ties with `corner` where `left` is half of `3 * corner − up`, and wins the tie.
            self.split[at] = (3 * corner - up + 1 + i16::from(up < corner)) >> 1;
        }
    }

    #[inline(always)]
    fn undo_byte(&self, at: usize, stored: u8, left: i16) -> i16 {
        // This changes no `at`. It spares a build for size from proving that.
        let at = at.min(BLOCK - 1);
        let is_low = left < self.split[at];
        let in_middle = ((left - self.start[at]) as u16) < self.span[at];
        let both = self.if_middle[at];
        let if_middle = select_unpredictable(is_low, both & 0xff, both >> 8) as i16;
        select_unpredictable(in_middle, if_middle, (i16::from(stored) + left) & 0xff)
    }

    /// For whole pixels of `N` bytes, which go through the block side by side.
    #[inline(always)]
    fn by_pixels<const N: usize>(&self, left: [u8; N], bytes: &mut [u8]) {
        let mut left = left.map(i16::from);
        let pixels = bytes.as_chunks_mut::<N>().0;
        for index in 0..pixels.len().min(BLOCK / N) {
            for lane in 0..N {
                left[lane] = self.undo_byte(N * index + lane, pixels[index][lane], left[lane]);
                pixels[index][lane] = left[lane] as u8;
            }
        }
    }

    /// For any pixel size. It takes one byte of the pixel to the `left` through the block at a time.
    #[inline(always)]
    fn by_lanes(&self, left: &[u8], bytes: &mut [u8]) {
        for (lane, &first) in left.iter().enumerate().take(bytes.len()) {
            let mut byte = i16::from(first);
            let mut at = lane;
            while at < bytes.len().min(BLOCK) {
                byte = self.undo_byte(at, bytes[at], byte);
                bytes[at] = byte as u8;
                at += left.len();
            }
        }
    }
}
