//! The fast loop that branches on each code's kind, and so does the least work. One refill serves a
//! burst of literals and a length, and another the distance.

use super::super::build::MAX_CODE_BITS;
use super::super::cold;
use super::super::repeat::{BURST, repeat};
use super::super::table::{Codes, DISTANCE_WIDTH, LITERAL_WIDTH};
use super::reader::{Code, DISTANCE_BITS, LENGTH_BITS, Reader, fits};
use crate::Cause;
use crate::bytes::store;
use crate::contract::{Flow, Stepped};
use crate::filters::flate::window::Window;
use core::ops::ControlFlow::{self, Break, Continue};

const _: () = assert!(fits(BURST as u32 * LITERAL_WIDTH, LITERAL_WIDTH));
const _: () = assert!(leaves_enough((BURST as u32 - 1) * LITERAL_WIDTH));
const _: () = assert!(fits(DISTANCE_BITS, LITERAL_WIDTH));

/// Whether [`other_item`] may be called once `bits` bits of a refill are read.
#[allow(dead_code, reason = "Rust 1.88 does not count a use in an assertion")]
pub(super) const fn leaves_enough(bits: u32) -> bool {
    fits(bits + LENGTH_BITS, DISTANCE_WIDTH) && fits(bits + MAX_CODE_BITS, LITERAL_WIDTH)
}

/// The table has no whole matches.
#[inline(always)]
pub(super) fn run(
    reader: &mut Reader,
    codes: Codes,
    mut window: Option<&mut Window>,
    at: &mut usize,
    stop: usize,
) -> ControlFlow<Stepped> {
    'items: while *at < stop && reader.refill() {
        for _ in 0..BURST {
            if !reader.peek().is_output() {
                other_item(reader, codes, &mut window, at)?;
                continue 'items;
            }
            write_literal(&mut window, at, reader.read_before(codes.literals));
        }
    }
    Continue(())
}

/// Decodes an item whose first entry is a length, or is rare. A refill must follow.
#[inline(always)]
pub(super) fn other_item(
    reader: &mut Reader,
    codes: Codes,
    window: &mut Option<&mut Window>,
    at: &mut usize,
) -> ControlFlow<Stepped> {
    if reader.peek().is_rare() {
        cold();
        reader.follow(codes.literals);
        if reader.peek().is_rare() {
            return Break(reader.read_before(codes.literals).ending());
        } else if reader.peek().is_output() {
            write_literal(window, at, reader.read_before(codes.literals));
            return Continue(());
        }
    }
    let length = reader.read_before(codes.distances);
    if !reader.refill() {
        reader.put_back(length);
        return Break(Ok(Flow::Paused));
    }
    let length = length.number();

    if reader.peek().is_rare() {
        cold();
        reader.follow(codes.distances);
        if reader.peek().is_rare() {
            return Break(reader.read_before(codes.literals).ending());
        }
    }
    let distance = reader.read_before(codes.literals).number();
    if distance > *at {
        return Break(Err(Cause::BadDistance));
    }
    if let Some(window) = window {
        repeat(window, *at, distance, length);
    }
    *at += length;
    Continue(())
}

#[inline(always)]
fn write_literal(window: &mut Option<&mut Window>, at: &mut usize, code: Code) {
    if let Some(window) = window {
        store(*window, *at, [code.entry.byte()]);
    }
    *at += 1;
}
