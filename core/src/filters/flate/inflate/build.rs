//! Fills a decoding table from the lengths of its codes (RFC 1951, 3.2.2).
//!
//! Codes go to symbols in order of length, and then of symbol, each one more than the last. They
//! arrive from their high bit on, and the bit reader puts the first bit lowest. So a code indexes a
//! table with its bits reversed. `table.rs` describes the first table and the second tables.
//!
//! A build counts the codes of each length, checks the counts, sorts the symbols into the order of
//! their codes, and fills the first table and then the second tables.
//!
//! The table is not cleared. A code is *complete* if every string of bits begins with one of its
//! codes, so a complete code writes every cell that a look-up can reach. For the two incomplete
//! codes that are allowed, see `fill_first_table`.

use super::entry::{Entry, FIRST_DISTANCE};
use super::table::{Cell, Codes, LITERAL_WIDTH, width};
use crate::Cause;
use crate::bytes::{copy, low_bits};
use crate::invariant::Invariant;
use core::ops::Range;

pub(super) const MAX_CODE_BITS: u32 = 15;
/// The size of the largest alphabet: the 288 literals and lengths, which are numbered first.
const MAX_SYMBOLS: usize = FIRST_DISTANCE;

/// A symbol that has a code: its number times 16, plus the length of the code.
#[derive(Clone, Copy, Default)]
pub(super) struct Coded(u16);

impl Coded {
    #[inline(always)]
    pub(super) fn new(symbol: usize, code_bits: usize) -> Self {
        Self((symbol << 4 | code_bits) as u16)
    }

    #[inline(always)]
    pub(super) fn from_bytes(bytes: [u8; 2]) -> Self {
        Self(u16::from_le_bytes(bytes))
    }

    #[inline(always)]
    pub(super) fn to_bytes(self) -> [u8; 2] {
        self.0.to_le_bytes()
    }

    #[inline(always)]
    pub(super) fn symbol(self) -> usize {
        usize::from(self.0 >> 4)
    }

    #[inline(always)]
    pub(super) fn code_bits(self) -> usize {
        usize::from(self.0 % 16)
    }
}

/// Fills `table` for `symbols`, which are [`Coded`], of one alphabet and in ascending order.
/// `width` bits index its first table.
pub(super) fn build(table: &mut [Cell], width: u32, symbols: &[[u8; 2]]) -> Result<(), Cause> {
    let mut ranks = [0; MAX_SYMBOLS];
    let histogram = Histogram::of(symbols, &mut ranks);
    if !histogram.is_valid() {
        return Err(Cause::BadBlock);
    }
    let mut sorted = [0; MAX_SYMBOLS];
    histogram.sort(symbols, &ranks, &mut sorted);
    let mut filler = Filler {
        cells: table,
        width: width.min(LITERAL_WIDTH),
        histogram: &histogram,
        symbols: &sorted,
        code: 0,
    };
    filler.fill_first_table();
    filler.fill_second_tables();
    Ok(())
}

/// How many codes there are of each length.
struct Histogram([u32; MAX_CODE_BITS as usize + 1]);

impl Histogram {
    /// A symbol's rank is the number of those before it whose codes are as long.
    #[inline(always)]
    fn of(symbols: &[[u8; 2]], ranks: &mut [u16; MAX_SYMBOLS]) -> Self {
        let mut counts = [0; MAX_CODE_BITS as usize + 1];
        for (&symbol, rank) in symbols.iter().zip(ranks) {
            let count = &mut counts[Coded::from_bytes(symbol).code_bits()];
            *rank = *count as u16;
            *count += 1;
        }
        Self(counts)
    }

    #[inline(always)]
    fn count(&self, code_bits: u32) -> usize {
        self.0[code_bits as usize % self.0.len()] as usize
    }

    /// The length of the shortest code, or 1 if there is none.
    #[inline(always)]
    fn shortest(&self) -> u32 {
        (1..MAX_CODE_BITS + 1).find(|&bits| self.count(bits) > 0).unwrap_or(1)
    }

    /// A code must be complete, or be empty, or be one code of one bit. 3.2.7 allows those two for
    /// distances. Like zlib, this also allows a block whose only literal code is its end.
    #[inline(always)]
    fn is_valid(&self) -> bool {
        // Of all strings of 15 bits, a code of n bits begins one in 2^n.
        const WHOLE: usize = 1 << MAX_CODE_BITS;
        let used: usize =
            (1..MAX_CODE_BITS + 1).map(|bits| self.count(bits) * (WHOLE >> bits)).sum();
        used == WHOLE || used == 0 || (used == WHOLE / 2 && self.count(1) == 1)
    }

    /// Puts the symbols in the order of their codes, by a counting sort.
    #[inline(always)]
    fn sort(
        &self,
        symbols: &[[u8; 2]],
        ranks: &[u16; MAX_SYMBOLS],
        sorted: &mut [u16; MAX_SYMBOLS],
    ) {
        let mut places = [0; MAX_CODE_BITS as usize + 1];
        for bits in 1..MAX_CODE_BITS as usize {
            places[bits + 1] = places[bits] + self.0[bits];
        }
        for (&symbol, &rank) in symbols.iter().zip(ranks) {
            let coded = Coded::from_bytes(symbol);
            set(
                sorted,
                places[coded.code_bits()] as usize + usize::from(rank),
                coded.symbol() as u16,
            );
        }
    }
}

/// Gives out the codes in order, and writes their entries.
struct Filler<'a> {
    cells: &'a mut [Cell],
    /// How many bits index the first table.
    width: u32,
    histogram: &'a Histogram,
    /// The symbols that have no code yet, in order.
    symbols: &'a [u16],
    /// The next code, at the top of 16 bits. The RFC appends a zero when codes grow a bit longer.
    /// Here that zero is in place already.
    code: u16,
}

impl<'a> Filler<'a> {
    /// The table starts as wide as the shortest code, and doubles by a copy. So each code is
    /// written once, when the table is as wide as the code is long. A copy may take along cells
    /// that hold old data. Those belong to longer codes, which overwrite them or put a link there.
    #[inline(always)]
    fn fill_first_table(&mut self) {
        // An incomplete code starts one bit wide, so doubling takes these to every unused cell.
        set(self.cells, 0, Entry::UNUSED.to_bytes());
        set(self.cells, 1, Entry::UNUSED.to_bytes());
        for bits in self.histogram.shortest().min(self.width)..self.width + 1 {
            for &symbol in self.take_symbols(bits) {
                set(self.cells, reversed(self.code), Entry::new(symbol.into(), bits).to_bytes());
                self.code = next_code(self.code, bits);
            }
            if bits < self.width {
                let (old, new) = self.cells.split_at_mut_checked(1 << bits).by_invariant();
                copy(new.as_flattened_mut(), old.as_flattened());
            }
        }
    }

    /// Long codes with the same first bits come one after another, and share a second table.
    #[inline(always)]
    fn fill_second_tables(&mut self) {
        let mut linked_prefix = None;
        // The cells of the newest table. Each second table follows the one before it.
        let mut second = 0..1 << self.width;
        for bits in self.width + 1..MAX_CODE_BITS + 1 {
            let symbols = self.take_symbols(bits);
            for (done, &symbol) in symbols.iter().enumerate() {
                let prefix = low_bits(reversed(self.code) as u64, self.width) as usize;
                if linked_prefix != Some(prefix) {
                    linked_prefix = Some(prefix);
                    let width = self.second_width(bits, symbols.len() - done);
                    second = second.end..second.end + (1 << width);
                    set(self.cells, prefix, Entry::link(second.start, width).to_bytes());
                }
                let own = second.start + (reversed(self.code) >> self.width)..second.end;
                spread(self.cells, own, bits - self.width, Entry::new(symbol.into(), bits));
                self.code = next_code(self.code, bits);
            }
        }
    }

    /// The width of a second table that starts with `left` codes of `bits` bits still to come: the
    /// least at which the next codes fill it.
    #[inline(always)]
    fn second_width(&self, mut bits: u32, left: usize) -> u32 {
        // Cells taken at this width. One more bit doubles them, and admits the next longer codes.
        let mut filled = left;
        while filled < 1 << (bits - self.width) && bits < MAX_CODE_BITS {
            bits += 1;
            filled = 2 * filled + self.histogram.count(bits);
        }
        bits - self.width
    }

    #[inline(always)]
    fn take_symbols(&mut self, code_bits: u32) -> &'a [u16] {
        self.symbols.split_off(..self.histogram.count(code_bits)).by_invariant()
    }
}

#[inline(always)]
const fn set<T: Copy>(items: &mut [T], index: usize, item: T) {
    debug_assert!(index < items.len(), "a table is too small");
    if index < items.len() {
        items[index] = item;
    }
}

/// Writes the entry of a code of `bits` bits to the first of `places`, and to each later one whose
/// index has the same low bits.
#[inline(always)]
const fn spread(cells: &mut [Cell], places: Range<usize>, bits: u32, entry: Entry) {
    let mut index = places.start;
    while index < places.end {
        set(cells, index, entry.to_bytes());
        index += 1 << bits;
    }
}

/// The bits of a code in the order in which they arrive.
#[inline(always)]
const fn reversed(code: u16) -> usize {
    let [low, high] = code.to_le_bytes();
    REVERSED[high as usize] as usize | (REVERSED[low as usize] as usize) << 8
}

/// Few processors have an instruction for this.
static REVERSED: [u8; 256] = {
    let mut table = [0; 256];
    let mut byte = 0;
    while byte < table.len() {
        table[byte] = (byte as u8).reverse_bits();
        byte += 1;
    }
    table
};

/// The code after one of `bits` bits, both at the top of 16 bits. After the last it wraps.
#[inline(always)]
const fn next_code(code: u16, bits: u32) -> u16 {
    code.wrapping_add(1 << (16 - bits))
}

/// The fixed codes of 3.2.6.
pub(super) static FIXED: Codes = Codes {
    literals: &fixed(&[(256..280, 7), (0..144, 8), (280..288, 8), (144..256, 9)]),
    distances: &fixed(&[(FIRST_DISTANCE..FIRST_DISTANCE + 32, 5)]),
};

/// Gives codes to runs of symbols. Each run comes with the length of its codes, shortest first. No
/// fixed code is longer than its table is wide, so there are no second tables.
const fn fixed<const CELLS: usize>(mut runs: &[(Range<usize>, u32)]) -> [Cell; CELLS] {
    let mut table = [[0; 4]; CELLS];
    let mut code = 0;
    while let [(symbols, bits), rest @ ..] = runs {
        let mut symbol = symbols.start;
        while symbol < symbols.end {
            spread(&mut table, reversed(code)..1 << width(CELLS), *bits, Entry::new(symbol, *bits));
            code = next_code(code, *bits);
            symbol += 1;
        }
        runs = rest;
    }
    table
}
