//! `LZWDecode` (ISO 32000-1, 7.4.4.2).
//!
//! An entry keeps the last one to eight bytes of its string, and the code of the part before them,
//! so strings are written eight bytes at a time. Counting needs only each entry's length.

use crate::stage::{Call, Flow, Stepped};
use crate::{CHUNK_BYTES, Cause, work};

const CODES: usize = 4096;
const CLEAR: usize = 256;
const END: usize = 257;
/// No string is longer than the table, and a write may spill eight bytes past one.
const SLACK: usize = CODES + 8;
const BUFFER: usize = 32 * 1024;
const _: () = assert!(BUFFER <= CHUNK_BYTES);

/// For each code: the string's length less one, the code of the part before its tail, and its
/// first byte, at bits 0, 12 and 24.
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

    pub(crate) fn step(&mut self, call: &mut Call, memory: &mut [u8]) -> Stepped {
        let (strings, heads) = memory.split_at_mut(memory.len().saturating_sub(size_of::<Heads>()));
        let heads = heads.as_chunks_mut().0.first_chunk_mut().ok_or(Cause::MemoryTooSmall)?;
        let (buffer, tails) = strings.split_at_mut_checked(BUFFER).unwrap_or_default();
        // The loop is compiled twice: with strings, and for lengths alone.
        match buffer.first_chunk_mut().zip(tails.as_chunks_mut().0.first_chunk_mut()) {
            Some(strings) => self.decode(call, Table { heads, strings: Some(strings) }),
            None => self.decode(call, Table { heads, strings: None }),
        }
    }

    #[inline(always)]
    fn decode(&mut self, call: &mut Call, mut table: Table) -> Stepped {
        if !core::mem::replace(&mut self.started, true) {
            (0..CLEAR).for_each(|byte| table.set(byte, (byte as u32) << 24, byte as u64));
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
                    (next, previous, call.work) = (END, 0, call.work + work::LZW_CLEAR);
                    break;
                } else if code == END {
                    break 'codes Ok(Flow::Done);
                } else if code > next {
                    break 'codes Err(Cause::BadCode);
                } else if next < CODES {
                    // A code may name the entry that it completes, whose first byte is known.
                    table.add(next, previous, if code == next { previous } else { code });
                    next += 1;
                } else if call.lenient {
                    overfull.get_or_insert(read - count / 8);
                } else {
                    break 'codes Err(Cause::LzwTableFull);
                }
                written += table.write(code, written);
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

struct Table<'a> {
    heads: &'a mut Heads,
    strings: Option<(&'a mut [u8; BUFFER], &'a mut Tails)>,
}

impl Table<'_> {
    #[inline(always)]
    fn set(&mut self, code: usize, head: u32, tail: u64) {
        self.heads[code % CODES] = head.to_ne_bytes();
        self.strings.iter_mut().for_each(|(_, tails)| tails[code % CODES] = tail.to_le_bytes());
    }

    /// Makes entry `next` from the string of `prefix` and the first byte of `source`.
    #[inline(always)]
    fn add(&mut self, next: usize, prefix: usize, source: usize) {
        let head = u32::from_ne_bytes(self.heads[prefix % CODES]) + 1;
        let Some((_, tails)) = &self.strings else { return self.set(next, head, 0) };
        let byte = u64::from(u32::from_ne_bytes(self.heads[source % CODES]) >> 24);
        let (head, tail) = match head % 8 {
            0 => (head & 0xff00_0fff | (prefix as u32) << 12, byte),
            used => (head, u64::from_le_bytes(tails[prefix % CODES]) | byte << (8 * used)),
        };
        self.set(next, head, tail);
    }

    /// Writes the string of `code` at `at`, from its end, and returns its length.
    #[inline(always)]
    fn write(&mut self, mut code: usize, at: usize) -> usize {
        let last = u32::from_ne_bytes(self.heads[code % CODES]) as usize % CODES;
        let mut offset = last & !7;
        while let Some((buffer, tails)) = &mut self.strings {
            if let Some(place) = buffer.get_mut(at + offset..).and_then(<[u8]>::first_chunk_mut) {
                *place = tails[code % CODES];
            }
            let Some(earlier) = offset.checked_sub(8) else { break };
            (offset, code) = (earlier, u32::from_ne_bytes(self.heads[code % CODES]) as usize >> 12);
        }
        last + 1
    }
}
