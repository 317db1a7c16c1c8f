//! The bit reader. DEFLATE packs bits from the low end of each byte (RFC 1951, 3.1.1).

/// The low `count` bits of `buffer` are unread. Any bits above them are zero, or are the bits that
/// come next in the input, so adding those again does no harm.
#[derive(Clone, Copy)]
pub(super) struct Bits<'a> {
    pub(super) input: &'a [u8],
    /// How many bytes of `input` are consumed.
    pub(super) at: usize,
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
        let word = self.input.get(self.at..self.at.wrapping_add(8)).and_then(<[u8]>::first_chunk);
        let Some(&word) = word else { return false };
        self.buffer |= u64::from_le_bytes(word).wrapping_shl(self.count);
        self.at += (!self.count as usize >> 3) & 7;
        self.count |= 56;
        true
    }

    /// Raises `count` to at least 56, or consumes all the input.
    #[inline(always)]
    pub(super) fn refill(&mut self) {
        if !self.refill_wide() {
            while let (Some(&byte), 0..56) = (self.input.get(self.at), self.count) {
                self.buffer |= u64::from(byte) << self.count;
                (self.at, self.count) = (self.at + 1, self.count + 8);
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
        let bytes = self.at.min(self.count as usize / 8);
        (self.at, self.count) = (self.at - bytes, self.count - 8 * bytes as u32);
        self.buffer = low(self.buffer, self.count);
    }
}
