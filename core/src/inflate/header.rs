//! The header of a block with dynamic codes (RFC 1951, 3.2.7), and the tables that it yields.

use super::bits::Bits;
use super::entry::{self, END_OF_BLOCK, FIRST_CODE_LENGTH, FIRST_DISTANCE};
use super::table::{self, Cells, Coded, DISTANCES, LITERALS};
use crate::{Cause, work};

const MAX_LITERAL_CODES: usize = 286;
const MAX_DISTANCE_CODES: usize = 30;
pub(super) const MAX_CODES: usize = MAX_LITERAL_CODES + MAX_DISTANCE_CODES;
pub(super) const TABLE_BYTES: usize = 2 * MAX_CODES + size_of::<Cells>();

/// A code of seven bits, and seven extra.
const LONGEST_LENGTH_BITS: u32 = 14;
const ORDER: [u8; 19] = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];

/// The engine's part of the workspace.
pub(super) struct Tables<'a> {
    /// The symbols that have codes. They are all that a resume point needs of the tables.
    pub(super) symbols: &'a mut [Coded; MAX_CODES],
    pub(super) cells: &'a mut Cells,
}

impl<'a> Tables<'a> {
    #[inline(always)]
    pub(super) fn new(bytes: &'a mut [u8; TABLE_BYTES]) -> Option<Self> {
        let (symbols, cells) = bytes.split_at_mut(2 * MAX_CODES);
        let symbols = symbols.as_chunks_mut().0.first_chunk_mut()?;
        Some(Self { symbols, cells: cells.as_chunks_mut().0.first_chunk_mut()? })
    }
}

/// False if the input ran out. The method is then called again.
type Finished = Result<bool, Cause>;

#[derive(Clone, Copy, Default)]
pub(super) struct Header {
    literal_codes: usize,
    all_codes: usize,
    length_codes: usize,
    /// How many lengths have been read, of the list that is being read.
    done: usize,
    /// The lengths of the code for code lengths, three bits a symbol.
    packed: u64,
    previous: usize,
    /// How many symbols have codes.
    pub(super) used: usize,
}

impl Header {
    /// Takes the 14 bits of HLIT, HDIST and HCLEN.
    pub(super) fn new(counts: usize) -> Result<Self, Cause> {
        let (literal_codes, distance_codes) = (257 + counts % 32, 1 + (counts >> 5) % 32);
        if literal_codes > MAX_LITERAL_CODES || distance_codes > MAX_DISTANCE_CODES {
            return Err(Cause::BadBlock);
        }
        let (all_codes, length_codes) = (literal_codes + distance_codes, 4 + (counts >> 10));
        Ok(Self { literal_codes, all_codes, length_codes, ..Self::default() })
    }

    pub(super) fn read_length_code(&mut self, bits: &mut Bits, tables: &mut Tables) -> Finished {
        for &symbol in ORDER.get(self.done..self.length_codes).unwrap_or_default() {
            let Some(length) = bits.take(3) else { return Ok(false) };
            (self.packed, self.done) = (self.packed | length << (3 * symbol), self.done + 1);
        }
        let mut used = 0;
        for symbol in 0..ORDER.len() {
            let length = (self.packed >> (3 * symbol)) as usize % 8;
            tables.symbols[used % 32] = table::coded(FIRST_CODE_LENGTH + symbol, length);
            used += usize::from(length > 0);
        }
        // Unlike the other two, this code must be complete.
        let built = table::build(DISTANCES, tables.cells, &tables.symbols[..used % 32]);
        built.filter(|()| used > 1).ok_or(Cause::BadBlock)?;
        self.done = 0;
        Ok(true)
    }

    pub(super) fn read_lengths(&mut self, bits: &mut Bits, tables: &mut Tables) -> Finished {
        // Copies stay in registers.
        let (mut input, Self { mut done, mut used, mut previous, .. }) = (*bits, *self);
        let mut add = |index: usize, length: usize| {
            let gap =
                (FIRST_DISTANCE - self.literal_codes) * usize::from(index >= self.literal_codes);
            tables.symbols[used.min(MAX_CODES - 1)] = table::coded(index + gap, length);
            used += usize::from(length > 0);
        };
        let result = loop {
            if done >= self.all_codes {
                break if done == self.all_codes { Ok(true) } else { Err(Cause::BadBlock) };
            } else if input.count < LONGEST_LENGTH_BITS {
                input.refill();
            }
            let entry = DISTANCES.first(tables.cells, input.buffer);
            let Some(taken) = input.take(entry::total_bits(entry)) else { break Ok(false) };
            let run = 3 + entry::extra(entry, taken);
            match entry::base(entry) {
                length @ 0..16 => {
                    add(done, length);
                    (previous, done) = (length, done + 1);
                }
                16 if done == 0 => break Err(Cause::BadBlock),
                16 => {
                    (done..done + run).for_each(|index| add(index, previous));
                    done += run;
                }
                17 => (previous, done) = (0, done + run),
                _ => (previous, done) = (0, done + run + 8),
            }
        };
        (*bits, *self) = (input, Self { done, used, previous, ..*self });
        result
    }

    pub(super) fn build(&self, tables: &mut Tables) -> Option<()> {
        let symbols = tables.symbols.get(..self.used)?;
        let before = |limit: usize| symbols.partition_point(|&coded| table::split(coded).0 < limit);
        let (literals, distances) = symbols.split_at_checked(before(FIRST_DISTANCE))?;
        // A block with no end code could never end.
        (table::split(*literals.get(before(END_OF_BLOCK))?).0 == END_OF_BLOCK).then_some(())?;
        table::build(LITERALS, tables.cells, literals)?;
        table::build(DISTANCES, tables.cells, distances)
    }

    /// What reading the header and building its tables cost.
    pub(super) fn work(&self) -> u64 {
        work::TABLES + self.used as u64 * work::CODE_LENGTH + self.done as u64 * work::SKIP
    }
}
