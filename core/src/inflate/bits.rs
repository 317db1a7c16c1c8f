//! The bit reader. DEFLATE packs bits from the low end of each byte (RFC 1951, 3.1.1).

/// The low `count` bits of `buffer` are unread. Any bits above them are zero, or are the bits that
/// come next in the input, so adding those again does no harm.
#[derive(Clone, Copy)]
pub(super) struct Bits<'a> {
    /// The input of this call, and the part of it that is not yet consumed.
    pub(super) whole: &'a [u8],
    pub(super) input: &'a [u8],
    pub(super) buffer: u64,
    /// At most 63.
    pub(super) count: u32,
}

/// The low `count` bits of `value`, for a count under 64.
#[inline(always)]
pub(super) const fn low(value: u64, count: u32) -> u64 {
    value & !u64::MAX.wrapping_shl(count)
}

impl Bits<'_> {
    /// If eight bytes are left, raises `count` to at least 56 and makes all 64 bits of the buffer
    /// true. It reads only the low six bits of `count`.
    #[inline(always)]
    pub(super) fn refill_wide(&mut self) -> bool {
        let Some(&word) = self.input.first_chunk() else { return false };
        self.buffer |= u64::from_le_bytes(word).wrapping_shl(self.count);
        self.input = &self.input[(!self.count as usize >> 3) & 7..];
        self.count |= 56;
        true
    }

    /// Raises `count` to at least 56, or consumes all the input.
    #[inline(always)]
    pub(super) fn refill(&mut self) {
        if !self.refill_wide() {
            while let ([byte, rest @ ..], 0..56) = (self.input, self.count) {
                self.buffer |= u64::from(*byte) << self.count;
                (self.input, self.count) = (rest, self.count + 8);
            }
        }
    }

    /// Reads up to 56 bits, or reads nothing if the input does not have that many.
    #[inline(always)]
    pub(super) fn take(&mut self, count: u32) -> Option<u64> {
        if self.count < count {
            self.refill();
        }
        self.count = self.count.checked_sub(count)?;
        let value = low(self.buffer, count);
        self.buffer >>= count;
        Some(value)
    }

    /// Puts back the whole bytes that were read ahead, which keeps the count of consumed input
    /// exact. Bytes from an earlier call are never ahead: they were kept only because the item
    /// being read needed more.
    pub(super) fn give_back(&mut self) {
        let consumed = self.whole.len() - self.input.len();
        let bytes = consumed.min(self.count as usize / 8);
        self.input = self.whole.get(consumed - bytes..).unwrap_or_default();
        self.count -= 8 * bytes as u32;
        self.buffer = low(self.buffer, self.count);
    }
}
