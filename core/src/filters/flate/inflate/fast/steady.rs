//! The fast loop for blocks that mix literals and matches, where a branch on which comes next would
//! often be guessed wrong. Here every code takes the same steps, and those that do not apply to it
//! do no harm:
//!
//! | Step | A literal | A length | A distance |
//! |---|---|---|---|
//! | store its number as a byte at `at` | is the output | its match covers that | past the output |
//! | move bytes to `start`, from its number back | to [`IDLE`] | to [`IDLE`] | is the match |
//! | advance `at` | by one | by the length | not at all |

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

/// A place in the window that output never reaches, and from which no number reaches back too far.
const IDLE: usize = WINDOW_BYTES - WIDE;
const _: () = assert!(LAST_STOP + MAX_MATCH <= IDLE && IDLE > u16::MAX as usize);
// Of two codes in a row, at most one is a length, and at most one a distance.
const _: () = assert!(LENGTH_BITS + DISTANCE_BITS <= BETWEEN_REFILLS);

struct Place<'a> {
    window: Option<&'a mut Window>,
    /// The end of the output. A match counts from its length on, before its distance is read.
    at: usize,
    /// Where that match starts, if a distance is next. Otherwise [`IDLE`].
    start: usize,
}

#[inline(always)]
pub(super) fn run(
    reader: &mut Reader,
    codes: Codes,
    window: Option<&mut Window>,
    at: &mut usize,
    stop: usize,
) -> Stepped {
    let mut place = Place { window, at: *at, start: IDLE };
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
            if place.start != IDLE {
                reader.put_back(last);
            }
            break Ok(Flow::Paused);
        };
    }
    // A match without its distance is no output.
    *at = place.at.min(place.start);
    result
}

impl Place<'_> {
    #[inline(always)]
    fn step(&mut self, reader: &mut Reader, codes: Codes) -> ControlFlow<Stepped, Code> {
        if reader.peek().is_rare() {
            cold();
            reader.follow(if self.start == IDLE { codes.literals } else { codes.distances });
            if reader.peek().is_rare() {
                return Break(reader.read().ending());
            }
        }
        let code = reader.read();
        let number = code.number();
        let from = self.start.wrapping_sub(number);
        if from > IDLE {
            return Break(Err(Cause::BadDistance));
        }
        if let Some(window) = &mut self.window {
            store(*window, self.at, [number as u8]);
            // This is negative unless a match waits.
            let length = self.at as isize - self.start as isize;
            if length <= WIDE as isize && length <= number as isize {
                move_wide(window, from, self.start);
            } else {
                cold();
                repeat(window, self.start, number, length as usize);
            }
        }
        let is_length = code.entry.is_length();
        self.start = select_unpredictable(is_length, self.at, IDLE);
        let unless_length = usize::from(code.entry.is_literal());
        self.at += select_unpredictable(is_length, number.wrapping_sub(LENGTH_BIAS), unless_length);
        Continue(code)
    }
}
