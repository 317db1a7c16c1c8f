//! The bit reader. DEFLATE packs bits from the low end of each byte (RFC 1951, 3.1.1).

use crate::bytes::{after, low_bits};
use crate::invariant::Invariant;

/// A refill leaves at least this many bits, unless the input runs out.
pub(super) const REFILLED: u32 = 56;

/// The low `count` bits of `buffer` are unread. Any bits above them are zero, or are the bits that
/// come next in the input, so adding those again does no harm.
#[derive(Clone, Copy)]
pub(super) struct Bits<'a> {
    /// The input of this call.
    pub(super) whole: &'a [u8],
    /// The part of it that is not yet consumed.
    pub(super) input: &'a [u8],
    pub(super) buffer: u64,
    /// At most 63.
    pub(super) count: u32,
}

impl Bits<'_> {
    /// Refills with one load, or returns false if fewer than eight bytes are left. All 64 bits of
    /// the buffer are then true. It reads only the low six bits of `count`.
    #[inline(always)]
    pub(super) fn refill_wide(&mut self) -> bool {
        let Some(&word) = self.input.first_chunk() else { return false };
        self.buffer |= u64::from_le_bytes(word).wrapping_shl(self.count);
        // This is (63 − count) / 8. Adding that many bytes sets the three bits of 56 in `count`.
        let whole_bytes = (!self.count as usize >> 3) & 7;
        self.input = after(self.input, whole_bytes);
        self.count |= REFILLED;
        true
    }

    /// Raises `count` to at least [`REFILLED`], or consumes all the input.
    #[inline(always)]
    pub(super) fn refill(&mut self) {
        if self.refill_wide() {
            return;
        }
        while self.count < REFILLED
            && let Some(&byte) = self.input.split_off_first()
        {
            self.buffer |= u64::from(byte) << self.count;
            self.count += 8;
        }
    }

    /// Reads `count` bits of the buffer, or nothing if it does not have that many.
    #[inline(always)]
    pub(super) fn take_buffered(&mut self, count: u32) -> Option<usize> {
        self.count = self.count.checked_sub(count)?;
        let value = low_bits(self.buffer, count);
        self.buffer = self.buffer.wrapping_shr(count);
        Some(value as usize)
    }

    /// Reads up to 32 bits, or nothing if the input does not have that many.
    #[inline(always)]
    pub(super) fn take(&mut self, count: u32) -> Option<usize> {
        if self.count < count {
            self.refill();
        }
        self.take_buffered(count)
    }

    /// Drops the rest of the byte that is being read.
    pub(super) fn align(&mut self) {
        self.buffer >>= self.count % 8;
        self.count -= self.count % 8;
    }

    /// Puts back the whole bytes that were read ahead, which keeps the count of consumed input
    /// exact. Bytes from an earlier call are never ahead: they were kept only because the item
    /// being read needed more.
    pub(super) fn give_back(&mut self) {
        let consumed = self.whole.len() - self.input.len();
        let bytes = consumed.min(self.count as usize / 8);
        self.input = self.whole.get(consumed - bytes..).by_invariant();
        self.count -= 8 * bytes as u32;
        self.buffer = low_bits(self.buffer, self.count);
    }
}
