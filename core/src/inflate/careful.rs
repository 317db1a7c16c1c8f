//! The symbol loop that is right at any byte of input (RFC 1951, 3.2.3).

use super::bits::Bits;
use super::entry::{self, END, LITERAL, RARE};
use super::repeat::{literal, repeat};
use super::table::{Cells, DISTANCES, LITERALS};
use crate::stage::{Flow, Stepped};
use crate::{Cause, window::Output};

/// Decodes symbols until the output reaches its stop, the input runs out or the block ends (`Done`).
///
/// A match takes at most 48 bits, and is read whole or not at all, so no state lies between calls.
/// Missing bits read as zeros. They can only choose an entry that needs more bits than there are.
pub(super) fn decode(bits: &mut Bits, cells: &Cells, out: &mut Output) -> Stepped {
    while out.at < out.stop {
        bits.refill();
        let first = LITERALS.follow(cells, LITERALS.first(cells, bits.buffer), bits.buffer);
        let after = bits.buffer >> entry::total_bits(first);

        let second = DISTANCES.follow(cells, DISTANCES.first(cells, after), after);
        let second = if first & (LITERAL | RARE) == 0 { second } else { 0 };
        let Some(taken) = bits.take(entry::total_bits(first) + entry::total_bits(second)) else {
            return Ok(Flow::NeedsInput);
        };
        if first & LITERAL != 0 {
            literal(&mut out.window, &mut out.at, first);
        } else if first & END != 0 {
            return Ok(Flow::Done);
        } else if (first | second) & RARE != 0 {
            return Err(Cause::BadCode);
        } else {
            let length = entry::base(first) + entry::extra(first, taken);
            let distance = entry::base(second) + entry::extra(second, after);
            if distance > out.at {
                return Err(Cause::BadDistance);
            }
            out.window.as_mut().map(|window| repeat(window, out.at, distance, length));
            out.at += length;
        }
    }
    Ok(Flow::Paused)
}
