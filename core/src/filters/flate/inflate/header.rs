//! The header of a block with dynamic codes (RFC 1951, 3.2.7), and the tables that it yields.
//!
//! It has three parts: the counts, the lengths of a code for code lengths, and in that code the
//! lengths of the block's two codes. The input may run out anywhere, so each part can go on later.
//!
//! The lengths are not kept as an array. Each symbol that has a code is *listed* with its length,
//! in ascending order, and the tables are built from that list. So a run of zeros is one step.

use super::bits::{Bits, REFILLED};
use super::build::{Coded, build};
use super::entry::{END_OF_BLOCK, Entry, FIRST_CODE_LENGTH, FIRST_DISTANCE};
use super::table::{Codes, DISTANCE_WIDTH, Distances, LITERAL_WIDTH, Literals};
use crate::bytes::{after, low_bits};
use crate::{Cause, work};
use core::cmp::Ordering;

const MAX_LITERAL_CODES: usize = 286;
const MAX_DISTANCE_CODES: usize = 30;
const MAX_CODES: usize = MAX_LITERAL_CODES + MAX_DISTANCE_CODES;
pub(super) const SYMBOL_BYTES: usize = MAX_CODES * size_of::<Coded>();
pub(super) const TABLE_BYTES: usize = SYMBOL_BYTES + size_of::<Literals>() + size_of::<Distances>();

/// HLIT, HDIST and HCLEN.
pub(super) const COUNT_BITS: u32 = 5 + 5 + 4;
/// The order in which the code for code lengths is given.
const ORDER: [u8; 19] = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];
/// The longest code for a code length.
const LENGTH_CODE_BITS: u32 = 7;
/// A *run* is one code length, or a repeat: a code, and at most seven extra bits. Refilling the bit
/// buffer after a set number of runs makes a branch that is easy to predict.
const RUNS_PER_REFILL: u32 = REFILLED / (LENGTH_CODE_BITS + 7);

/// The engine's part of the workspace.
pub(super) struct Tables<'a> {
    /// The list of symbols that have codes, as [`Coded`].
    pub(super) symbols: &'a mut [[u8; 2]; MAX_CODES],
    pub(super) literals: &'a mut Literals,
    /// While a header is read, this holds the code for code lengths.
    pub(super) distances: &'a mut Distances,
}

impl<'a> Tables<'a> {
    #[inline(always)]
    pub(super) fn new(bytes: &'a mut [u8; TABLE_BYTES]) -> Option<Self> {
        let (symbols, cells) = bytes.split_at_mut(SYMBOL_BYTES);
        let (literals, rest) = cells.as_chunks_mut().0.split_first_chunk_mut()?;
        Some(Self {
            symbols: symbols.as_chunks_mut().0.first_chunk_mut()?,
            literals,
            distances: rest.first_chunk_mut()?,
        })
    }

    pub(super) fn codes(&self) -> Codes<'_> {
        Codes { literals: self.literals, distances: self.distances }
    }

    /// Lists `symbol` after the `used` before it, if it has a code. It is written either way, which
    /// saves a branch. The list overflows only in a repeat that passes the last symbol, which
    /// `read_runs` refuses next.
    #[inline(always)]
    fn list(&mut self, used: &mut usize, symbol: usize, code_bits: usize) {
        self.symbols[(*used).min(MAX_CODES - 1)] = Coded::new(symbol, code_bits).to_bytes();
        *used += usize::from(code_bits > 0);
    }

    /// Builds the block's two tables from the first `used` symbols of the list, and says whether it
    /// [has many matches](has_many_matches).
    pub(super) fn build(&mut self, used: usize) -> Result<bool, Cause> {
        let symbols = self.symbols.get(..used).ok_or_else(Cause::internal)?;
        let number = |bytes: &[u8; 2]| Coded::from_bytes(*bytes).symbol();
        let first_distance = symbols.partition_point(|bytes| number(bytes) < FIRST_DISTANCE);
        let (literals, distances) =
            symbols.split_at_checked(first_distance).ok_or_else(Cause::internal)?;
        // A block with no end code could never end.
        let end = literals.binary_search_by_key(&END_OF_BLOCK, number).or(Err(Cause::BadBlock))?;
        build(self.literals, LITERAL_WIDTH, literals)?;
        build(self.distances, DISTANCE_WIDTH, distances)?;
        Ok(has_many_matches(after(literals, end)))
    }
}

/// Whether a block has hundreds of items, and matches are common among them, going by the codes of its
/// end and then of its lengths. A code of n bits is used about once in 2^n items.
fn has_many_matches(end_and_lengths: &[[u8; 2]]) -> bool {
    const ALL: u32 = 1 << 15;
    let mut shares =
        end_and_lengths.iter().map(|&bytes| ALL >> Coded::from_bytes(bytes).code_bits());
    shares.next().is_some_and(|end| end <= ALL / 512) && shares.sum::<u32>() >= ALL / 16
}

/// How far a part of the header got.
pub(super) enum Progress {
    Finished,
    NeedsInput,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Header {
    /// HLIT + 257.
    literal_codes: usize,
    /// That, and HDIST + 1.
    all_codes: usize,
    /// HCLEN + 4.
    length_codes: usize,
    /// How many lengths have been read, of the part that is being read.
    done: usize,
    /// The lengths of the code for code lengths, three bits a symbol.
    length_code: u64,
    /// The last code length.
    previous: usize,
    /// How many symbols have codes.
    pub(super) used: usize,
    /// What building the tables has shown.
    pub(super) has_many_matches: bool,
}

impl Header {
    /// Takes the first [`COUNT_BITS`] of the header.
    pub(super) fn new(counts: usize) -> Result<Self, Cause> {
        let literal_codes = 257 + counts % 32;
        let distance_codes = 1 + (counts >> 5) % 32;
        let length_codes = 4 + (counts >> 10);
        if literal_codes > MAX_LITERAL_CODES || distance_codes > MAX_DISTANCE_CODES {
            return Err(Cause::BadBlock);
        }
        let all_codes = literal_codes + distance_codes;
        Ok(Self { literal_codes, all_codes, length_codes, ..Self::default() })
    }

    /// Reads the code for code lengths, and builds its table.
    pub(super) fn read_length_code(
        &mut self,
        bits: &mut Bits,
        tables: &mut Tables,
    ) -> Result<Progress, Cause> {
        for &symbol in ORDER.get(self.done..self.length_codes).ok_or_else(Cause::internal)? {
            let Some(code_bits) = bits.take(3) else { return Ok(Progress::NeedsInput) };
            self.length_code |= (code_bits as u64) << (3 * symbol);
            self.done += 1;
        }
        let mut used = 0;
        for symbol in 0..ORDER.len() {
            let code_bits = (self.length_code >> (3 * symbol)) as usize % 8;
            tables.list(&mut used, FIRST_CODE_LENGTH + symbol, code_bits);
        }
        // Unlike the other two, this code must be complete. The incomplete codes that `build` lets
        // through have no symbol or one.
        if used < 2 {
            return Err(Cause::BadBlock);
        }
        build(
            tables.distances,
            LENGTH_CODE_BITS,
            tables.symbols.get(..used).ok_or_else(Cause::internal)?,
        )?;
        self.done = 0;
        Ok(Progress::Finished)
    }

    /// Reads the lengths of the block's codes, and lists the symbols that have one.
    pub(super) fn read_lengths(
        &mut self,
        bits: &mut Bits,
        tables: &mut Tables,
    ) -> Result<Progress, Cause> {
        // Copies stay in registers.
        let mut header = *self;
        let mut input = *bits;
        let result = header.read_runs(&mut input, tables);
        *self = header;
        *bits = input;
        result
    }

    #[inline(always)]
    fn read_runs(&mut self, bits: &mut Bits, tables: &mut Tables) -> Result<Progress, Cause> {
        loop {
            bits.refill();
            for _ in 0..RUNS_PER_REFILL {
                match self.done.cmp(&self.all_codes) {
                    Ordering::Less => {}
                    Ordering::Equal => return Ok(Progress::Finished),
                    // A run may pass from the first code to the second, but not beyond that.
                    Ordering::Greater => return Err(Cause::BadBlock),
                }
                if let Progress::NeedsInput = self.read_run(bits, tables)? {
                    return Ok(Progress::NeedsInput);
                }
            }
        }
    }

    /// Reads one code length, or one run of them, whole or not at all.
    #[inline(always)]
    fn read_run(&mut self, bits: &mut Bits, tables: &mut Tables) -> Result<Progress, Cause> {
        // This code is complete and has no links, so every cell holds a symbol from 0 to 18.
        let index = low_bits(bits.buffer, LENGTH_CODE_BITS) as usize;
        let entry = Entry::from_bytes(tables.distances[index]);
        let symbol = entry.symbol().wrapping_sub(FIRST_CODE_LENGTH);
        if symbol < 16 {
            if bits.take_buffered(entry.bits()).is_none() {
                return Ok(Progress::NeedsInput);
            }
            self.add(tables, symbol);
            return Ok(Progress::Finished);
        }
        let (shortest, extra_bits) = match symbol {
            16 => (3, 2),
            17 => (3, 3),
            _ => (11, 7),
        };
        let Some(both) = bits.take_buffered(entry.code_bits() + extra_bits) else {
            return Ok(Progress::NeedsInput);
        };
        let run = shortest + (both >> entry.code_bits());
        // 16 repeats the previous length, and 17 and 18 repeat zero.
        if symbol != 16 {
            self.previous = 0;
            self.done += run;
        } else if self.done == 0 {
            return Err(Cause::BadBlock);
        } else {
            for _ in 0..run {
                self.add(tables, self.previous);
            }
        }
        Ok(Progress::Finished)
    }

    /// Takes the length of the next symbol's code.
    #[inline(always)]
    fn add(&mut self, tables: &mut Tables, code_bits: usize) {
        let symbol = match self.done.checked_sub(self.literal_codes) {
            Some(distance) => FIRST_DISTANCE + distance,
            None => self.done,
        };
        tables.list(&mut self.used, symbol, code_bits);
        self.previous = code_bits;
        self.done += 1;
    }

    /// What reading the header and building its tables cost.
    pub(super) fn work(&self) -> u64 {
        let joining = if self.has_many_matches { work::JOINING } else { 0 };
        work::TABLES
            + joining
            + self.used as u64 * work::CODE
            + self.done as u64 * work::CODE_LENGTH
    }
}
