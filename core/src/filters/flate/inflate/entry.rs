//! A table entry: what a code means, and how many bits it takes (RFC 1951, 3.2.5 and 3.2.7).

/// The three alphabets share one numbering: literals and lengths from 0, distances from 288, and
/// code lengths from 320. So a symbol's number alone gives its entry.
pub(super) const END_OF_BLOCK: usize = 256;
const FIRST_LENGTH: usize = 257;
pub(super) const FIRST_DISTANCE: usize = 288;
pub(super) const FIRST_CODE_LENGTH: usize = FIRST_DISTANCE + 32;

/// What a cell of a table holds. A *number* is a match's length or its distance: the base of a range,
/// plus the extra bits that follow the code. A code length is a number too, which only its symbol gives.
/// A *whole match* is a length with its extra bits and the distance after it. Only `join` makes one.
///
/// | Entry | Bits 0–5 | 6 and 7 | 8–15 | 16–22 | 23–31 |
/// |---|---|---|---|---|---|
/// | literal | all its bits | | the byte | 0, for [`NO_RANGE`] | 1 |
/// | whole match | all its bits | | those before the distance's extra bits | the distance's range | the length |
/// | number | all its bits | `NUMBER` | those before its extra bits | its range | |
/// | end of block, or nothing | all its bits | `RARE` | `END`, or 0 | | |
/// | link | 0 | `RARE` | `LINK`, and the second table's width | where that table starts, in 16–31 | |
///
/// A shift reads only the low bits of its count, so the two counts of bits need no mask there.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry(u32);

const NUMBER: u32 = 1 << 6;
const RARE: u32 = 1 << 7;
const LINK: u32 = 1 << 14;
const END: u32 = 1 << 15;
const RANGE_SHIFT: u32 = 16;
const OUTPUT_SHIFT: u32 = 23;

/// The numbers that a symbol stands for: `base`, plus extra bits that `mask` covers.
#[derive(Clone, Copy)]
struct Range {
    base: u32,
    mask: u32,
}

/// A symbol's place in [`RANGES`].
const fn range_of(symbol: usize) -> usize {
    symbol - END_OF_BLOCK
}

/// What a literal has for a range. `fast/steady.rs` copies from that far back to an unused place. From
/// nearer it would read what the last such copy wrote, which is slow.
const NO_RANGE: Range = Range { base: 64, mask: 0 };

/// Lengths 286 and 287 and distances 30 and 31 have fixed codes, but stand for nothing.
const LENGTHS: usize = 29;
const DISTANCES: usize = 30;
const CODE_LENGTHS: usize = 19;

static RANGES: [Range; 1 << (OUTPUT_SHIFT - RANGE_SHIFT)] = {
    let mut ranges = [NO_RANGE; 1 << (OUTPUT_SHIFT - RANGE_SHIFT)];
    // Lengths start at 3, and gain an extra bit every four symbols. The last is 258 alone.
    adjoin(ranges.split_at_mut(range_of(FIRST_LENGTH)).1, LENGTHS - 1, 3, 4);
    ranges[range_of(FIRST_LENGTH + LENGTHS - 1)] = Range { base: 258, mask: 0 };
    // Distances start at 1, and gain an extra bit every two symbols.
    adjoin(ranges.split_at_mut(range_of(FIRST_DISTANCE)).1, DISTANCES, 1, 2);
    // Code lengths have none. `header.rs` reads the extra bits of the three repeats.
    ranges
};

/// Makes `count` adjoining ranges from `base` on. They come in groups of `group`. The first two groups
/// have no extra bits, and each later one has one more.
const fn adjoin(ranges: &mut [Range], count: usize, mut base: u32, group: usize) {
    let mut place = 0;
    while place < count {
        let size = 1 << (place / group).saturating_sub(1);
        ranges[place] = Range { base, mask: size - 1 };
        base += size;
        place += 1;
    }
}

/// The entry of each symbol for a code of no bits, and what each bit of its code adds to that.
static SYMBOLS: [[u32; 2]; 512] = {
    let mut symbols = [[RARE, 1]; 512];
    let mut byte = 0;
    while byte < END_OF_BLOCK {
        symbols[byte][0] = 1 << OUTPUT_SHIFT | (byte as u32) << 8;
        byte += 1;
    }
    symbols[END_OF_BLOCK][0] = RARE | END;
    numbers(&mut symbols, FIRST_LENGTH, LENGTHS);
    numbers(&mut symbols, FIRST_DISTANCE, DISTANCES);
    numbers(&mut symbols, FIRST_CODE_LENGTH, CODE_LENGTHS);
    symbols
};

/// A bit that comes before a number's extra bits is in both of its counts.
const EARLY_BIT: u32 = 1 << 8 | 1;

const fn numbers(symbols: &mut [[u32; 2]], first: usize, count: usize) {
    let mut symbol = first;
    while symbol < first + count {
        let range = range_of(symbol);
        let extra_bits = RANGES[range].mask.count_ones();
        symbols[symbol] = [(range as u32) << RANGE_SHIFT | NUMBER | extra_bits, EARLY_BIT];
        symbol += 1;
    }
}

impl Entry {
    /// For the one-bit codes that an incomplete code leaves out. It stands for nothing.
    pub(super) const UNUSED: Self = Self(RARE | 1);

    #[inline(always)]
    pub(super) const fn new(symbol: usize, code_bits: u32) -> Self {
        let [entry, each_bit] = SYMBOLS[symbol % SYMBOLS.len()];
        Self(entry + each_bit * code_bits)
    }

    /// Leads to a second table at `start`, which `width` more bits index.
    pub(super) const fn link(start: usize, width: u32) -> Self {
        Self(RARE | LINK | (start as u32) << 16 | width << 8)
    }

    /// The whole match of this entry, which stands for `length`, and `distance`. It is noise unless
    /// both are numbers.
    #[cfg(feature = "simd")]
    #[inline(always)]
    pub(super) const fn join(self, length: usize, distance: Self) -> Self {
        let own = self.bits() * EARLY_BIT + ((length as u32) << OUTPUT_SHIFT);
        Self(distance.0.wrapping_add(own - NUMBER))
    }

    #[inline(always)]
    pub(super) const fn from_bytes(bytes: [u8; 4]) -> Self {
        Self(u32::from_ne_bytes(bytes))
    }

    #[inline(always)]
    pub(super) const fn to_bytes(self) -> [u8; 4] {
        self.0.to_ne_bytes()
    }

    /// Whether this is a literal or a whole match.
    #[inline(always)]
    pub(super) const fn is_output(self) -> bool {
        self.0 & (NUMBER | RARE) == 0
    }

    #[inline(always)]
    pub(super) const fn is_literal(self) -> bool {
        self.output_bytes() == 1 && self.is_output()
    }

    #[inline(always)]
    pub(super) const fn is_number(self) -> bool {
        self.0 & NUMBER != 0
    }

    /// Whether this entry of the distances' table is a number whose code has at most `bits` bits.
    #[cfg(feature = "simd")]
    #[inline(always)]
    pub(super) const fn is_number_within(self, bits: u32) -> bool {
        // One comparison serves, since the rotation makes `RARE` the highest bit.
        (self.0 & (0xff00 | RARE)).rotate_right(8) <= bits
    }

    /// Whether this is a link, the end of a block, or nothing.
    #[inline(always)]
    pub(super) const fn is_rare(self) -> bool {
        self.0 & RARE != 0
    }

    #[inline(always)]
    pub(super) const fn is_link(self) -> bool {
        self.is_rare() && self.0 & LINK != 0
    }

    #[inline(always)]
    pub(super) const fn is_end(self) -> bool {
        self.is_rare() && self.0 & END != 0
    }

    /// All the bits that it takes, in the low six bits. The rest is noise.
    #[inline(always)]
    pub(super) const fn bits_unmasked(self) -> u32 {
        self.0
    }

    #[inline(always)]
    pub(super) const fn bits(self) -> u32 {
        self.0 % 64
    }

    /// The byte of a literal.
    #[inline(always)]
    pub(super) const fn byte(self) -> u8 {
        (self.0 >> 8) as u8
    }

    /// The length of a literal or a whole match.
    #[inline(always)]
    pub(super) const fn output_bytes(self) -> usize {
        (self.0 >> OUTPUT_SHIFT) as usize
    }

    /// For a number, the length of its code. For a link, the width of its table.
    #[inline(always)]
    pub(super) const fn code_bits(self) -> u32 {
        (self.0 >> 8) % 64
    }

    /// The symbol of a number.
    #[inline(always)]
    pub(super) const fn symbol(self) -> usize {
        END_OF_BLOCK + (self.0 >> RANGE_SHIFT) as usize
    }

    /// Where a link's table starts.
    #[inline(always)]
    pub(super) const fn start(self) -> usize {
        (self.0 >> 16) as usize
    }

    /// The number, or the distance of the whole match, whose bits start `buffer`.
    #[inline(always)]
    pub(super) const fn number_in(self, buffer: u32) -> usize {
        let Range { base, mask } = RANGES[(self.0 >> RANGE_SHIFT) as usize % RANGES.len()];
        base as usize + (buffer.wrapping_shr(self.0 >> 8) & mask) as usize
    }
}
