//! A table entry: what a code means, and how many bits it takes (RFC 1951, 3.2.5 and 3.2.7).

/// The three alphabets share one numbering: literals and lengths from 0, distances from 288, and
/// code lengths from 320. So a symbol's number alone gives its entry.
pub(super) const END_OF_BLOCK: usize = 256;
const FIRST_LENGTH: usize = 257;
pub(super) const FIRST_DISTANCE: usize = 288;
pub(super) const FIRST_CODE_LENGTH: usize = FIRST_DISTANCE + 32;

/// What a cell of a table holds. A *number* is a match's length, its distance or a code length: a
/// base, plus the extra bits that follow the code.
///
/// | Bits | Hold |
/// |---|---|
/// | 0–5 | the length of the code and its extra bits; for a link, 0 |
/// | 8–13 | the length of the code; for a link, the width of the second table |
/// | 6, 7, 14, 15, 31 | the flags |
/// | 16–30 | the value: a literal, the base of a number, or the start of a second table |
///
/// A shift reads only the low six bits of its count, so the two lengths need no mask there.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry(u32);

/// Added to the base of each match length, for the sake of `fast/steady.rs`. That loop takes every
/// code's number as a distance, and for a literal or a length copies bytes to an unused place. From
/// a short distance it would read what the last such copy wrote, which is slow. A literal needs no
/// bias: its flag is the top bit of its value.
pub(super) const LENGTH_BIAS: usize = 64;

const LITERAL: u32 = 1 << 31;
const LENGTH: u32 = 1 << 15;
/// Set for a link, for the end of a block, and alone for a code that stands for nothing.
const RARE: u32 = 1 << 14;
const LINK: u32 = 1 << 7;
const END: u32 = 1 << 6;

/// What a code stands for.
pub(super) enum Meaning {
    Literal(u8),
    /// A length, a distance or a code length: `base`, plus the extra bits that follow the code.
    Number {
        base: usize,
        extra_bits: u32,
    },
    EndOfBlock,
    Nothing,
}

/// The entry of each symbol, before the length of its code is added. Lengths 286 and 287 and
/// distances 30 and 31 have fixed codes, but stand for nothing.
static SYMBOLS: [Entry; 512] = {
    let mut entries = [Entry(RARE); 512];
    let mut byte = 0;
    while byte < 256 {
        entries[byte] = Entry(LITERAL | (byte as u32) << 16);
        byte += 1;
    }
    entries[END_OF_BLOCK] = Entry(RARE | END);

    // Lengths start at 3, and gain an extra bit every four symbols. The last is 258 alone.
    number_ranges(entries.split_at_mut(FIRST_LENGTH).1, LENGTH, 28, LENGTH_BIAS as u32 + 3, 4);
    entries[FIRST_LENGTH + 28] = Entry(LENGTH | Entry::number(LENGTH_BIAS as u32 + 258, 0).0);
    // Distances start at 1, and gain an extra bit every two symbols.
    number_ranges(entries.split_at_mut(FIRST_DISTANCE).1, 0, 30, 1, 2);

    // Code lengths stand for themselves, and `header.rs` reads the extra bits of the three repeats.
    let mut symbol = 0;
    while symbol < 19 {
        entries[FIRST_CODE_LENGTH + symbol] = Entry::number(symbol as u32, 0);
        symbol += 1;
    }
    entries
};

/// Gives `count` symbols adjoining ranges from `base` on. They come in groups of `group`. The first
/// two groups have no extra bits, and each later one has one more.
const fn number_ranges(entries: &mut [Entry], flag: u32, count: u32, mut base: u32, group: u32) {
    let mut symbol = 0;
    while symbol < count {
        let extra_bits = (symbol / group).saturating_sub(1);
        entries[symbol as usize] = Entry(flag | Entry::number(base, extra_bits).0);
        base += 1 << extra_bits;
        symbol += 1;
    }
}

impl Entry {
    /// For the one-bit codes that an incomplete code leaves out. It stands for nothing.
    pub(super) const UNUSED: Self = Self(RARE | 1 << 8 | 1);

    const fn number(base: u32, extra_bits: u32) -> Self {
        Self(base << 16 | extra_bits)
    }

    #[inline(always)]
    pub(super) const fn new(symbol: usize, code_bits: u32) -> Self {
        Self(SYMBOLS[symbol % SYMBOLS.len()].0 + (code_bits << 8) + code_bits)
    }

    /// Leads to a second table at `start`, which `width` more bits index.
    pub(super) const fn link(start: usize, width: u32) -> Self {
        Self(RARE | LINK | (start as u32) << 16 | width << 8)
    }

    #[inline(always)]
    pub(super) const fn from_bytes(bytes: [u8; 4]) -> Self {
        Self(u32::from_ne_bytes(bytes))
    }

    #[inline(always)]
    pub(super) const fn to_bytes(self) -> [u8; 4] {
        self.0.to_ne_bytes()
    }

    /// The meaning of an entry that is not a link.
    #[inline(always)]
    pub(super) const fn meaning(self) -> Meaning {
        if self.is_literal() {
            Meaning::Literal(self.value() as u8)
        } else if !self.is_rare() {
            let extra_bits = self.total_bits_unmasked() % 64 - self.code_bits();
            let bias = if self.is_length() { LENGTH_BIAS } else { 0 };
            Meaning::Number { base: self.value() - bias, extra_bits }
        } else if self.is_end() {
            Meaning::EndOfBlock
        } else {
            Meaning::Nothing
        }
    }

    #[inline(always)]
    pub(super) const fn is_literal(self) -> bool {
        self.0 & LITERAL != 0
    }

    #[inline(always)]
    pub(super) const fn is_length(self) -> bool {
        self.0 & LENGTH != 0
    }

    /// Whether this is neither a literal nor a number.
    #[inline(always)]
    pub(super) const fn is_rare(self) -> bool {
        self.0 & RARE != 0
    }

    #[inline(always)]
    pub(super) const fn is_link(self) -> bool {
        self.0 & LINK != 0
    }

    #[inline(always)]
    pub(super) const fn is_end(self) -> bool {
        self.0 & END != 0
    }

    /// For a literal, only the low byte counts.
    #[inline(always)]
    pub(super) const fn value(self) -> usize {
        (self.0 >> 16) as usize
    }

    #[inline(always)]
    pub(super) const fn code_bits(self) -> u32 {
        (self.0 >> 8) % 64
    }

    /// The length of the code and its extra bits, in the low six bits. The rest is noise.
    #[inline(always)]
    pub(super) const fn total_bits_unmasked(self) -> u32 {
        self.0
    }

    /// The number whose code and extra bits start `buffer`. A length comes with [`LENGTH_BIAS`].
    #[inline(always)]
    pub(super) const fn number_in(self, buffer: u32) -> usize {
        let own_bits = buffer & !u32::MAX.wrapping_shl(self.0);
        self.value() + own_bits.wrapping_shr(self.0 >> 8) as usize
    }
}
