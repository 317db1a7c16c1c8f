//! Reads LZW codes, which are packed from the high end of each byte.

/// The top `count` bits of `buffer` are unread. Bits below them are zero, or are the bits that come
/// next in the input, so adding those again does no harm.
#[derive(Clone, Copy, Default)]
pub(super) struct Unread {
    buffer: u64,
    count: u32,
}

pub(super) struct Codes<'a> {
    input: &'a [u8],
    consumed: usize,
    bits: Unread,
}

impl<'a> Codes<'a> {
    pub(super) fn new(input: &'a [u8], bits: Unread) -> Self {
        Self { input, consumed: 0, bits }
    }

    /// Reads a code of at most 12 bits, or consumes all the input and returns `None`.
    #[inline(always)]
    pub(super) fn read(&mut self, width: u32) -> Option<usize> {
        let bits = &mut self.bits;
        while bits.count < width {
            if let Some(&word) = self.input.get(self.consumed..)?.first_chunk() {
                // Six whole bytes always fit beside part of a code.
                bits.buffer |= u64::from_be_bytes(word) >> bits.count;
                bits.count += 48;
                self.consumed += 6;
                break;
            }
            bits.buffer |= u64::from(*self.input.get(self.consumed)?) << (56 - bits.count);
            bits.count += 8;
            self.consumed += 1;
        }
        let code = (bits.buffer >> (64 - width)) as usize;
        bits.buffer <<= width;
        bits.count -= width;
        Some(code % super::CODES)
    }

    /// How many whole bytes of this call's input were read ahead.
    fn ahead(&self) -> usize {
        self.consumed.min(self.bits.count as usize / 8)
    }

    /// How much input follows the last code.
    pub(super) fn bytes_left(&self) -> usize {
        self.input.len() - self.consumed + self.ahead()
    }

    /// Puts back the bytes that were read ahead, which keeps the count of consumed input exact.
    pub(super) fn give_back(&mut self) {
        let bytes = self.ahead();
        self.consumed -= bytes;
        self.bits.count -= 8 * bytes as u32;
    }

    pub(super) fn consumed(&self) -> usize {
        self.consumed
    }

    /// What to keep for the next call.
    pub(super) fn unread(&self) -> Unread {
        Unread { buffer: self.bits.buffer & !(u64::MAX >> self.bits.count), ..self.bits }
    }
}
