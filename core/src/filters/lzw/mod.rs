//! `LZWDecode` (ISO 32000-1, 7.4.4.2).
//!
//! Each code names a string in the table, and completes a new entry: the string of the code before
//! it, and the first byte of its own.

mod codes;
mod table;

use crate::contract::{Call, Flow, Stepped};
use crate::{Cause, work};
use codes::{Codes, Unread};
use table::{BUFFER, CODES, Heads, SLACK, Strings, Table, Tails};

const CLEAR: usize = 256;
const END: usize = 257;
const MAX_WIDTH: u32 = CODES.ilog2();

/// The buffer and the tails come first, if they are needed, and the heads last.
pub(crate) const fn workspace_bytes(count_only: bool) -> usize {
    size_of::<Heads>() + if count_only { 0 } else { BUFFER + size_of::<Tails>() }
}

#[derive(Clone, Copy)]
pub(crate) struct Lzw {
    /// How many codes early the width grows: 0 or 1.
    early_change: usize,
    /// Whether the table has its single bytes.
    started: bool,
    unread: Unread,
    /// The entry that the next code completes. After a clear it is `END`: the first code completes
    /// nothing, and the entry of `END` is never read.
    next: usize,
    previous: usize,
}

impl Lzw {
    pub(crate) fn new(early_change: bool) -> Self {
        let early_change = early_change.into();
        Self { early_change, started: false, unread: Unread::default(), next: END, previous: 0 }
    }

    pub(crate) fn step(&mut self, call: &mut Call, memory: &mut [u8]) -> Stepped {
        let (strings, heads) = memory.split_at_mut(memory.len().saturating_sub(size_of::<Heads>()));
        let heads = heads.as_chunks_mut().0.first_chunk_mut().ok_or_else(Cause::internal)?;
        // A stage that only counts is given no room for strings. The loop is compiled for each case.
        match Strings::new(strings) {
            Some(strings) => self.run(call, Table { heads, strings: Some(strings) }),
            None => self.run(call, Table { heads, strings: None }),
        }
    }

    #[inline(always)]
    fn run(&mut self, call: &mut Call, mut table: Table) -> Stepped {
        if !self.started {
            self.started = true;
            table.add_single_bytes();
            call.work += work::TABLES;
        }
        // Copies stay in registers.
        let mut state = *self;
        let mut codes = Codes::new(call.input, self.unread);
        let mut written = 0;
        let result = state.decode(call, &mut codes, &mut table, &mut written);
        *self = state;
        call.output = 0..written;

        // Whole bytes that were read ahead go back, unless the next code needs them all.
        let starved = result == Ok(Flow::NeedsInput);
        if !starved {
            codes.give_back();
        }
        self.unread = codes.unread();
        call.take(codes.consumed());
        if starved { call.starved(Ok(Flow::Done)) } else { result }
    }

    #[inline(always)]
    fn decode(
        &mut self,
        call: &mut Call,
        codes: &mut Codes,
        table: &mut Table,
        written: &mut usize,
    ) -> Stepped {
        let stop = call.room.min(BUFFER - SLACK);
        loop {
            // Codes keep one width until a clear, or until `next` reaches `widens_at`.
            let width = (((self.next + self.early_change) | CLEAR).ilog2() + 1).min(MAX_WIDTH);
            let widens_at =
                if width == MAX_WIDTH { CODES } else { (1 << width) - self.early_change };
            loop {
                if *written >= stop {
                    return Ok(Flow::Paused);
                }
                let Some(code) = codes.read(width) else { return Ok(Flow::NeedsInput) };
                if code == CLEAR {
                    self.next = END;
                    self.previous = 0;
                    call.work += work::LZW_CLEAR;
                    break;
                } else if code == END {
                    return Ok(Flow::Done);
                } else if code > self.next {
                    return Err(Cause::BadCode);
                } else if self.next < CODES {
                    // A code may name the entry that it completes, whose first byte is known.
                    let source = if code == self.next { self.previous } else { code };
                    table.add(self.next, self.previous, source);
                    self.next += 1;
                } else if call.lenient {
                    call.tolerated.get_or_insert((Cause::LzwTableFull, codes.bytes_left()));
                } else {
                    return Err(Cause::LzwTableFull);
                }
                *written += table.write(code, *written);
                self.previous = code;
                if self.next == widens_at {
                    break;
                }
            }
        }
    }
}
