//! The table of LZW strings.
//!
//! A string is cut into pieces of eight bytes, and its *tail* is the last, of one to eight. An entry
//! keeps the tail, and the code of the string before the tail. So strings are written a piece at a
//! time, from the end. Where all that is left is one byte repeated, as in the blank parts of an
//! image, it is filled in at once. Counting needs only each string's length, and keeps no tails.

use crate::CHUNK_BYTES;
use crate::bytes::store;
use crate::invariant::Invariant;
use core::ops::Range;

pub(super) const CODES: usize = 4096;
const PIECE: usize = 8;
/// Says that any bytes before the tail all equal the first. No string has this code.
const RUN: usize = super::CLEAR;
/// The size of the output buffer.
pub(super) const BUFFER: usize = 32 * 1024;
/// No string is longer than the table, and writing a tail may spill past one.
pub(super) const SLACK: usize = CODES + PIECE;
const _: () = assert!(BUFFER <= CHUNK_BYTES);

/// A [`Head`] for each code, as bytes, so that lending a workspace takes no `unsafe`.
pub(super) type Heads = [[u8; 4]; CODES];
/// The tail of each code, padded with zeros.
pub(super) type Tails = [[u8; PIECE]; CODES];

/// | Bits | Hold |
/// |---|---|
/// | 0–11 | the index of the string's last byte |
/// | 12–23 | the code of the string before the tail, or [`RUN`] |
/// | 24–31 | the string's first byte |
#[derive(Clone, Copy)]
struct Head(u32);

impl Head {
    fn from_bytes(bytes: [u8; 4]) -> Self {
        Self(u32::from_ne_bytes(bytes))
    }

    fn of_byte(byte: u8) -> Self {
        Self(u32::from(byte) << 24).with_before_tail(RUN)
    }

    fn last_index(self) -> usize {
        self.0 as usize % CODES
    }

    fn before_tail(self) -> usize {
        (self.0 >> 12) as usize % CODES
    }

    fn first_byte(self) -> u8 {
        (self.0 >> 24) as u8
    }

    fn one_longer(self) -> Self {
        Self(self.0 + 1)
    }

    fn with_before_tail(self, code: usize) -> Self {
        Self(self.0 & 0xff00_0fff | (code as u32) << 12)
    }
}

/// What decoding needs, and counting does not.
pub(super) struct Strings<'a> {
    buffer: &'a mut [u8; BUFFER],
    tails: &'a mut Tails,
}

impl<'a> Strings<'a> {
    /// `None` if the plan lent no room for them.
    #[inline(always)]
    pub(super) fn new(bytes: &'a mut [u8]) -> Option<Self> {
        let (buffer, tails) = bytes.split_first_chunk_mut()?;
        Some(Self { buffer, tails: tails.as_chunks_mut().0.first_chunk_mut()? })
    }
}

pub(super) struct Table<'a> {
    pub(super) heads: &'a mut Heads,
    pub(super) strings: Option<Strings<'a>>,
}

impl Table<'_> {
    #[inline(always)]
    fn head(&self, code: usize) -> Head {
        Head::from_bytes(self.heads[code % CODES])
    }

    #[inline(always)]
    fn set(&mut self, code: usize, head: Head, tail: u64) {
        self.heads[code % CODES] = head.0.to_ne_bytes();
        if let Some(strings) = &mut self.strings {
            strings.tails[code % CODES] = tail.to_le_bytes();
        }
    }

    #[inline(always)]
    pub(super) fn add_single_bytes(&mut self) {
        for code in 0..256 {
            self.set(code, Head::of_byte(code as u8), code as u64);
        }
    }

    /// Makes entry `code` from the string of `prefix` and the first byte of the string of `source`.
    #[inline(always)]
    pub(super) fn add(&mut self, code: usize, prefix: usize, source: usize) {
        let head = self.head(prefix).one_longer();
        let Some(strings) = &self.strings else { return self.set(code, head, 0) };
        let byte = u64::from(self.head(source).first_byte());
        let old_tail = strings.tails[prefix % CODES];
        let (head, tail) = match head.last_index() % PIECE {
            // The prefix's tail is full, so the byte starts a new one.
            0 if head.before_tail() == RUN && old_tail == [head.first_byte(); PIECE] => {
                (head, byte)
            }
            0 => (head.with_before_tail(prefix), byte),
            used => (head, u64::from_le_bytes(old_tail) | byte << (8 * used)),
        };
        self.set(code, head, tail);
    }

    /// Writes the string of `code` at `at`, if there is a buffer, and returns its length.
    #[inline(always)]
    pub(super) fn write(&mut self, mut code: usize, at: usize) -> usize {
        let mut head = self.head(code);
        let length = head.last_index() + 1;
        let Some(strings) = &mut self.strings else { return length };
        let mut offset = head.last_index() / PIECE * PIECE;
        loop {
            store(strings.buffer, at + offset, strings.tails[code % CODES]);
            if offset == 0 {
                return length;
            } else if head.before_tail() == RUN {
                fill(strings.buffer, at..at + offset, head.first_byte());
                return length;
            }
            offset -= PIECE;
            code = head.before_tail();
            head = Head::from_bytes(self.heads[code]);
        }
    }
}

/// Out of line, so that the loop over the codes keeps its registers.
#[cold]
#[inline(never)]
fn fill(buffer: &mut [u8; BUFFER], places: Range<usize>, byte: u8) {
    buffer.get_mut(places).by_invariant().fill(byte);
}
