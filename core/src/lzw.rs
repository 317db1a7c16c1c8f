//! `LZWDecode` (ISO 32000-1, 7.4.4.2).
//!
//! An entry keeps the last one to eight bytes of its string, and the code of the part before them,
//! so strings are written eight bytes at a time. Counting needs only each entry's length.

use crate::stage::{Call, Flow};
use crate::{CHUNK_BYTES, Cause, work};

const CODES: usize = 4096;
const CLEAR: usize = 256;
const END: usize = 257;
/// No string is longer than the table, and a write may spill eight bytes past one.
const SLACK: usize = CODES + 8;
const BUFFER: usize = 32 * 1024;
const _: () = assert!(BUFFER <= CHUNK_BYTES);

/// For each code: the string's length less one, the code of the part before its tail, and its
/// first byte, at bits 0, 12 and 24. When counting, the length less one alone.
type Heads = [[u8; 4]; CODES];
type Tails = [[u8; 8]; CODES];

/// The buffer and the tails come first, if they are needed, and the heads last.
pub(crate) const fn workspace_bytes(count_only: bool) -> usize {
    size_of::<Heads>() + if count_only { 0 } else { BUFFER + size_of::<Tails>() }
}

#[derive(Clone, Copy)]
pub(crate) struct Lzw {
    early_change: usize,
    started: bool,
    /// The top `count` bits are unread. Bits below them are zero, or are the next in the input.
    buffer: u64,
    count: usize,
    /// The entry that the next code completes. After a clear it is `END`: the first code completes
    /// nothing, and the entry of `END` is never read.
    next: usize,
    previous: usize,
}

impl Lzw {
    pub(crate) fn new(early_change: bool) -> Self {
        let early_change = early_change.into();
        Self { early_change, started: false, buffer: 0, count: 0, next: END, previous: 0 }
    }

    pub(crate) fn step(&mut self, call: &mut Call<'_>, memory: &mut [u8]) -> Result<Flow, Cause> {
        let (rest, heads) =
            memory.split_last_chunk_mut::<{ size_of::<Heads>() }>().ok_or(Cause::MemoryTooSmall)?;
        let heads: &mut Heads =
            heads.as_chunks_mut().0.first_chunk_mut().ok_or(Cause::MemoryTooSmall)?;
        let strings = rest.split_first_chunk_mut().and_then(|(buffer, tails)| {
            Some(Strings { buffer, tails: tails.as_chunks_mut().0.first_chunk_mut()? })
        });
        match strings {
            Some(strings) => self.decode(call, heads, strings),
            None => self.decode(call, heads, Lengths),
        }
    }

    #[inline(never)]
    fn decode(
        &mut self,
        call: &mut Call<'_>,
        heads: &mut Heads,
        mut table: impl Table,
    ) -> Result<Flow, Cause> {
        if !core::mem::replace(&mut self.started, true) {
            (0..CLEAR).for_each(|byte| table.add_literal(heads, byte));
            call.work += work::TABLES;
        }
        let Self { mut buffer, mut count, mut next, mut previous, .. } = *self;
        let (input, stop) = (call.input, call.room.min(BUFFER - SLACK));
        let (mut read, mut written, mut overfull) = (0, 0, None);
        let result = 'codes: loop {
            // Codes keep one width until `next` reaches `widens_at`.
            let width = ((next + self.early_change) | 256).ilog2().min(11) as usize + 1;
            let widens_at = if width == 12 { CODES } else { (1 << width) - self.early_change };
            loop {
                if written >= stop {
                    break 'codes Ok(Flow::Paused);
                }
                if count < width {
                    if let Some(&word) = input.get(read..).and_then(<[u8]>::first_chunk) {
                        buffer |= u64::from_be_bytes(word) >> count;
                        (read, count) = (read + 6, count + 48);
                    } else if let Some(&byte) = input.get(read) {
                        buffer |= u64::from(byte) << (56 - count);
                        (read, count) = (read + 1, count + 8);
                        continue;
                    } else {
                        break 'codes Ok(Flow::NeedsInput);
                    }
                }
                let code = (buffer >> (64 - width)) as usize % CODES;
                (buffer, count) = (buffer << width, count - width);
                if code == CLEAR {
                    (next, call.work) = (END, call.work + work::LZW_CLEAR);
                    previous = 0;
                    break;
                } else if code == END {
                    break 'codes Ok(Flow::Done);
                } else if code > next {
                    break 'codes Err(Cause::BadCode);
                } else if next < CODES {
                    // A code may name the entry that it completes, whose first byte is known.
                    table.add(
                        heads,
                        next,
                        previous % CODES,
                        if code == next { previous % CODES } else { code },
                    );
                    next += 1;
                } else if call.lenient {
                    overfull.get_or_insert(read - count / 8);
                } else {
                    break 'codes Err(Cause::LzwTableFull);
                }
                written += table.write(heads, code, written);
                previous = code;
                if next == widens_at {
                    break;
                }
            }
        };
        // Whole bytes that were read ahead go back, unless the next code needs them all.
        let starved = result == Ok(Flow::NeedsInput);
        let ahead = if starved { 0 } else { read.min(count / 8) };
        (read, count) = (read - ahead, count - 8 * ahead);
        *self = Self { buffer: buffer & !(u64::MAX >> count), count, next, previous, ..*self };
        call.tolerated = overfull.map(|read| (Cause::LzwTableFull, input.len() - read));
        call.take(read);
        call.output = 0..written;
        if starved { call.starved(Ok(Flow::Done)) } else { result }
    }
}

/// What decoding and counting do differently. `add` makes entry `next` from the string of `prefix`
/// and the first byte of `source`. `write` returns the length of a string.
trait Table {
    fn add_literal(&mut self, heads: &mut Heads, byte: usize);
    fn add(&mut self, heads: &mut Heads, next: usize, prefix: usize, source: usize);
    fn write(&mut self, heads: &Heads, code: usize, at: usize) -> usize;
}

struct Lengths;

impl Table for Lengths {
    fn add_literal(&mut self, heads: &mut Heads, byte: usize) {
        heads[byte % CODES] = [0; 4];
    }

    #[inline(always)]
    fn add(&mut self, heads: &mut Heads, next: usize, prefix: usize, _: usize) {
        heads[next % CODES] = (u32::from_ne_bytes(heads[prefix % CODES]) + 1).to_ne_bytes();
    }

    #[inline(always)]
    fn write(&mut self, heads: &Heads, code: usize, _: usize) -> usize {
        u32::from_ne_bytes(heads[code % CODES]) as usize + 1
    }
}

struct Strings<'a> {
    buffer: &'a mut [u8; BUFFER],
    tails: &'a mut Tails,
}

impl Table for Strings<'_> {
    fn add_literal(&mut self, heads: &mut Heads, byte: usize) {
        heads[byte % CODES] = ((byte as u32) << 24).to_ne_bytes();
        self.tails[byte % CODES] = (byte as u64).to_le_bytes();
    }

    #[inline(always)]
    fn add(&mut self, heads: &mut Heads, next: usize, prefix: usize, source: usize) {
        let byte = u64::from(u32::from_ne_bytes(heads[source % CODES]) >> 24);
        let head = u32::from_ne_bytes(heads[prefix % CODES]) + 1;
        let (head, tail) = match head % 8 {
            0 => (head & 0xff00_0fff | (prefix as u32) << 12, byte),
            used => (head, u64::from_le_bytes(self.tails[prefix % CODES]) | byte << (8 * used)),
        };
        (heads[next % CODES], self.tails[next % CODES]) = (head.to_ne_bytes(), tail.to_le_bytes());
    }

    #[inline(always)]
    fn write(&mut self, heads: &Heads, mut code: usize, at: usize) -> usize {
        let last = u32::from_ne_bytes(heads[code % CODES]) as usize % CODES;
        let mut offset = last & !7;
        loop {
            if let Some(place) =
                self.buffer.get_mut(at + offset..).and_then(<[u8]>::first_chunk_mut)
            {
                *place = self.tails[code % CODES];
            }
            if offset == 0 {
                return last + 1;
            }
            (offset, code) = (offset - 8, u32::from_ne_bytes(heads[code % CODES]) as usize >> 12);
        }
    }
}
