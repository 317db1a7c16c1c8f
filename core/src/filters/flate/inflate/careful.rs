//! The symbol loop that is right at any byte of input. It follows RFC 1951, 3.2.3.

use super::bits::Bits;
use super::entry::Entry;
use super::repeat::repeat;
use super::table::{Cell, Codes, look_up};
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
    let (first, number) = read_entry(bits, codes.literals)?;
    if first.is_literal() {
        Some(Item::Literal(first.byte()))
    } else if first.is_output() {
        Some(Item::Match { length: first.output_bytes(), distance: number })
    } else if first.is_number() {
        let (second, distance) = read_entry(bits, codes.distances)?;
        Some(if second.is_number() {
            Item::Match { length: number, distance }
        } else {
            Item::BadCode
        })
    } else {
        Some(if first.is_end() { Item::EndOfBlock } else { Item::BadCode })
    }
}

/// The next entry, and its number if it has one. Missing bits read as zeros. They can only choose an
/// entry that is longer than the bits at hand.
#[inline(always)]
fn read_entry<const CELLS: usize>(
    bits: &mut Bits,
    table: &[Cell; CELLS],
) -> Option<(Entry, usize)> {
    let entry = look_up(table, bits.buffer);
    let own_bits = bits.take_buffered(entry.bits())?;
    Some((entry, entry.number_in(own_bits as u32)))
}
