//! The header's entries, packed. Most take one or two bytes.
//!
//! An entry is an object's number and its start in the decoded stream. The *guess* is that the
//! number is one more than the last, and that the start moves on by as much as it last did. An
//! entry is kept as its difference from that guess, in variable-length integers of seven bits a
//! byte, low bits first:
//!
//! 1. the start's difference, doubled, plus 1 if the number's difference is not zero;
//! 2. only in that case, the number's difference.
//!
//! Guessing begins anew in each block of 128 bytes, so a lookup finds a block by bisection and
//! unpacks no other. A block opens with the index of its first entry, and its count of entries.

use pdfbound_objstm::parts::Entry;

pub(crate) const BLOCK_BYTES: usize = 128;
const HEAD_BYTES: usize = 5;

type Block = [u8; BLOCK_BYTES];

/// What the entries so far say about the next. Arithmetic wraps, the same way in both directions.
#[derive(Clone, Copy, Default)]
struct Guess {
    number: u64,
    start: u64,
    last_start: u64,
}

impl Guess {
    fn learn(&mut self, entry: Entry) {
        let size = entry.start.wrapping_sub(self.last_start);
        self.number = entry.number.wrapping_add(1);
        self.start = entry.start.wrapping_add(size);
        self.last_start = entry.start;
    }
}

/// Maps the differences 0, -1, 1, -2, ... to 0, 1, 2, 3, ..., so that small ones are short.
fn difference(value: u64, guess: u64) -> u64 {
    let signed = value.wrapping_sub(guess) as i64;
    ((signed << 1) ^ (signed >> 63)) as u64
}

/// Undoes [`difference`].
fn corrected(guess: u64, difference: u64) -> u64 {
    guess.wrapping_add((difference >> 1) ^ (difference & 1).wrapping_neg())
}

/// Writes `value` at `at`, and says where it ends. `None` if the block is too short.
fn write_integer(block: &mut Block, mut at: usize, mut value: u64) -> Option<usize> {
    while value >= 0x80 {
        *block.get_mut(at)? = value as u8 | 0x80;
        value >>= 7;
        at += 1;
    }
    *block.get_mut(at)? = value as u8;
    Some(at + 1)
}

#[inline(always)]
fn read_integer(bytes: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    let mut shift = 0;
    loop {
        let byte = *bytes.split_off_first()?;
        value |= u64::from(byte & 0x7f).checked_shl(shift)?;
        if byte < 0x80 {
            return Some(value);
        }
        shift += 7;
    }
}

/// The block that is being filled.
pub(crate) struct Packer {
    block: Block,
    len: usize,
    first: u32,
    count: u8,
    guess: Guess,
}

impl Packer {
    /// An empty block, for the entries from index `first` on.
    pub(crate) fn new(first: u32) -> Self {
        Self { block: [0; BLOCK_BYTES], len: HEAD_BYTES, first, count: 0, guess: Guess::default() }
    }

    /// Adds the next entry, or returns `None` if the block is full. An empty block takes any entry.
    pub(crate) fn add(&mut self, entry: Entry) -> Option<()> {
        // Starts are below 2^54, so doubling a difference loses no bit.
        let start = difference(entry.start, self.guess.start);
        let number = difference(entry.number, self.guess.number);
        let mut end =
            write_integer(&mut self.block, self.len, start << 1 | u64::from(number != 0))?;
        if number != 0 {
            end = write_integer(&mut self.block, end, number)?;
        }
        self.len = end;
        self.count += 1;
        self.guess.learn(entry);
        Some(())
    }

    /// The index of the entry after its last.
    pub(crate) fn end(&self) -> u32 {
        self.first + u32::from(self.count)
    }

    pub(crate) fn to_block(&self) -> Block {
        let mut block = self.block;
        let [a, b, c, d] = self.first.to_ne_bytes();
        block[..HEAD_BYTES].copy_from_slice(&[a, b, c, d, self.count]);
        block
    }
}

/// The entries of one block.
pub(crate) struct Unpacker<'a> {
    bytes: &'a [u8],
    index: u32,
    left: u8,
    guess: Guess,
}

impl<'a> Unpacker<'a> {
    fn new([a, b, c, d, count, bytes @ ..]: &'a Block) -> Self {
        let index = u32::from_ne_bytes([*a, *b, *c, *d]);
        Self { bytes, index, left: *count, guess: Guess::default() }
    }

    /// Passes over the entries before `index`, and says how many there were.
    pub(crate) fn skip_to(&mut self, index: u32) -> u64 {
        let count = index.saturating_sub(self.index) as usize;
        self.take(count).count() as u64
    }
}

impl Iterator for Unpacker<'_> {
    type Item = Entry;

    #[inline(always)]
    fn next(&mut self) -> Option<Entry> {
        self.left = self.left.checked_sub(1)?;
        let word = read_integer(&mut self.bytes)?;
        let number = if word & 1 == 1 { read_integer(&mut self.bytes)? } else { 0 };
        let entry = Entry {
            index: self.index,
            number: corrected(self.guess.number, number),
            start: corrected(self.guess.start, word >> 1),
        };
        self.index = self.index.wrapping_add(1);
        self.guess.learn(entry);
        Some(entry)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Table<'a>(&'a [Block]);

impl<'a> Table<'a> {
    pub(crate) fn new(region: &'a [u8]) -> Self {
        Self(region.as_chunks().0)
    }

    /// Every entry.
    pub(crate) fn entries(self) -> impl Iterator<Item = Entry> {
        self.0.iter().flat_map(Unpacker::new)
    }

    /// The block that has the entry at `index`, if any does.
    pub(crate) fn block_with(self, index: u32) -> Option<Unpacker<'a>> {
        self.last_block(|block| block.index <= index)
    }

    /// An index before which no entry has `number`, in a table whose numbers ascend.
    pub(crate) fn skip_to_number(self, number: u64) -> u32 {
        let begins_by =
            |mut block: Unpacker| block.next().is_some_and(|head| head.number <= number);
        self.last_block(begins_by).map_or(0, |block| block.index)
    }

    fn last_block(self, is_early: impl Fn(Unpacker) -> bool) -> Option<Unpacker<'a>> {
        let count = self.0.partition_point(|block| is_early(Unpacker::new(block)));
        self.0.get(count.checked_sub(1)?).map(Unpacker::new)
    }
}
