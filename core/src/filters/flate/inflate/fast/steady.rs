//! The fast loop for blocks that mix literals and matches, where a branch on which comes next would
//! often be guessed wrong.
//!
//! So it does not ask what kind a code is. For every code it both writes a literal and copies a
//! match, and sends the one that does not apply to where it does no harm:
//!
//! | The code is | The literal goes to | The match goes to | The output grows by |
//! |---|---|---|---|
//! | a literal | the output | [`SCRATCH`] | one |
//! | a length | the first byte of its match, which the distance then covers | [`SCRATCH`] | the length |
//! | a distance | the byte after the match, which is not output yet | the output | nothing |
//!
//! Neither spare place is ever read as output or as history: both lie at or after the end of the
//! output, and a distance reaches only what lies before it.

use super::super::cold;
use super::super::entry::LENGTH_BIAS;
use super::super::repeat::{WIDE, move_wide, repeat};
use super::super::table::Codes;
use super::reader::{BETWEEN_REFILLS, Code, DISTANCE_BITS, LENGTH_BITS, Reader};
use crate::Cause;
use crate::bytes::store;
use crate::contract::{Flow, Stepped};
use crate::filters::flate::window::{LAST_STOP, MAX_MATCH, WINDOW_BYTES, Window};
use core::hint::select_unpredictable;
use core::ops::ControlFlow::{self, Break, Continue};

/// The last bytes of the window, where a copy goes that is no match.
const SCRATCH: usize = WINDOW_BYTES - WIDE;
// Output never reaches it.
const _: () = assert!(LAST_STOP + MAX_MATCH <= SCRATCH);
// Taken as a distance from there, the number of a literal or a length stays inside the window.
const _: () = assert!(SCRATCH > u16::MAX as usize);
// Of two codes in a row, at most one is a length, and at most one a distance.
const _: () = assert!(LENGTH_BITS + DISTANCE_BITS <= BETWEEN_REFILLS);

/// Whether a block with length codes of these sizes is faster in this loop. A code of n bits is used
/// about once in 2^n items, so they tell how many items are matches.
pub(super) fn suits(length_code_bits: impl Iterator<Item = usize>) -> bool {
    const ALL: u32 = 1 << 15;
    // This loop takes twice the instructions. That pays only on a wide processor.
    const IS_WIDE: bool = cfg!(target_pointer_width = "64");
    let matches: u32 = length_code_bits.map(|bits| ALL >> bits).sum();
    IS_WIDE && (ALL / 16..ALL - ALL / 8).contains(&matches)
}

struct Place<'a> {
    window: Option<&'a mut Window>,
    /// The end of the output. A match counts from its length on, before its distance is read.
    at: usize,
    /// Where the next copy goes: the start of that match if a distance is next, or else [`SCRATCH`].
    copy_to: usize,
}

#[inline(always)]
pub(super) fn run(
    reader: &mut Reader,
    codes: Codes,
    window: Option<&mut Window>,
    at: &mut usize,
    stop: usize,
) -> Stepped {
    let mut place = Place { window, at: *at, copy_to: SCRATCH };
    let mut result = Ok(Flow::Paused);
    if place.at < stop && reader.refill() {
        result = loop {
            let mut last = match place.step(reader, codes) {
                Continue(code) => code,
                Break(result) => break result,
            };
            if place.at < stop {
                last = match place.step(reader, codes) {
                    Continue(code) => code,
                    Break(result) => break result,
                };
                if place.at < stop && reader.refill() {
                    continue;
                }
            }
            // Half a match is left to the careful loop.
            if place.awaits_distance() {
                reader.put_back(last);
            }
            break Ok(Flow::Paused);
        };
    }
    // A match without its distance is no output.
    *at = place.at.min(place.copy_to);
    result
}

impl Place<'_> {
    #[inline(always)]
    fn awaits_distance(&self) -> bool {
        self.copy_to != SCRATCH
    }

    #[inline(always)]
    fn step(&mut self, reader: &mut Reader, codes: Codes) -> ControlFlow<Stepped, Code> {
        if reader.peek().is_rare() {
            cold();
            reader.follow(if self.awaits_distance() { codes.distances } else { codes.literals });
            if reader.peek().is_rare() {
                return Break(reader.read().ending());
            }
        }
        let code = reader.read();
        let number = code.number();
        // This wraps if a distance reaches back before the start of the output.
        let copy_from = self.copy_to.wrapping_sub(number);
        if copy_from > SCRATCH {
            return Break(Err(Cause::BadDistance));
        }
        self.write_literal_and_match(number, copy_from);
        self.advance(code, number);
        Continue(code)
    }

    /// The two writes of the table above. `number` is the literal, and also the distance.
    #[inline(always)]
    fn write_literal_and_match(&mut self, number: usize, copy_from: usize) {
        let Some(window) = &mut self.window else { return };
        store(*window, self.at, [number as u8]);
        // It is negative for a copy to the scratch place, which so always takes the single move.
        let length = self.at as isize - self.copy_to as isize;
        if length <= WIDE as isize && length <= number as isize {
            move_wide(window, copy_from, self.copy_to);
        } else {
            cold();
            repeat(window, self.copy_to, number, length as usize);
        }
    }

    /// The last column of the table above.
    #[inline(always)]
    fn advance(&mut self, code: Code, number: usize) {
        let is_length = code.entry.is_length();
        self.copy_to = select_unpredictable(is_length, self.at, SCRATCH);
        let unless_length = usize::from(code.entry.is_literal());
        self.at += select_unpredictable(is_length, number.wrapping_sub(LENGTH_BIAS), unless_length);
    }
}
