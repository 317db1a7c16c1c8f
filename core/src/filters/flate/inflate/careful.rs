//! The symbol loop that is right at any byte of input. It follows RFC 1951, 3.2.3.

use super::bits::Bits;
use super::entry::Meaning;
use super::repeat::repeat;
use super::table::{Codes, Table, look_up};
use crate::Cause;
use crate::bytes::store;
use crate::contract::{Flow, Stepped};
use crate::filters::flate::window::Output;

/// What a block is made of.
enum Item {
    Literal(u8),
    Match { length: usize, distance: usize },
    EndOfBlock,
    BadCode,
}

/// Decodes until the output reaches its stop, the input runs out or the block ends (`Done`).
pub(super) fn decode(bits: &mut Bits, codes: Codes, out: &mut Output) -> Stepped {
    while out.at < out.stop {
        // An item takes at most 48 bits, which a refill supplies. It is read from a copy, and so
        // whole or not at all: no state lies between calls.
        bits.refill();
        let mut ahead = *bits;
        let Some(item) = read_item(&mut ahead, codes) else { return Ok(Flow::NeedsInput) };
        *bits = ahead;

        match item {
            Item::Literal(byte) => {
                if let Some(window) = out.window.as_deref_mut() {
                    store(window, out.at, [byte]);
                }
                out.at += 1;
            }
            Item::Match { length, distance } => {
                if distance > out.at {
                    return Err(Cause::BadDistance);
                }
                if let Some(window) = out.window.as_deref_mut() {
                    repeat(window, out.at, distance, length);
                }
                out.at += length;
            }
            Item::EndOfBlock => return Ok(Flow::Done),
            Item::BadCode => return Err(Cause::BadCode),
        }
    }
    Ok(Flow::Paused)
}

/// `None` if the bits run out.
fn read_item(bits: &mut Bits, codes: Codes) -> Option<Item> {
    let length = match read_code(bits, codes.literals)? {
        Meaning::Literal(byte) => return Some(Item::Literal(byte)),
        Meaning::EndOfBlock => return Some(Item::EndOfBlock),
        Meaning::Nothing => return Some(Item::BadCode),
        Meaning::Number { base, extra_bits } => base + bits.take_buffered(extra_bits)?,
    };
    let distance = match read_code(bits, codes.distances)? {
        Meaning::Number { base, extra_bits } => base + bits.take_buffered(extra_bits)?,
        Meaning::Literal(_) | Meaning::EndOfBlock | Meaning::Nothing => return Some(Item::BadCode),
    };
    Some(Item::Match { length, distance })
}

/// Missing bits read as zeros. They can only choose a code that is longer than the bits at hand.
#[inline(always)]
fn read_code(bits: &mut Bits, table: &Table) -> Option<Meaning> {
    let entry = look_up(table, bits.buffer);
    bits.take_buffered(entry.code_bits())?;
    Some(entry.meaning())
}
