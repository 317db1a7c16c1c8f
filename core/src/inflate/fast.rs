//! The symbol loop for when input and room are to spare. It gives the results of `careful.rs`.

use super::bits::Bits;
use super::entry::{self, END, LITERAL, RARE};
use super::output::{BURST, Output};
use super::table::{Distances, LITERAL_WIDTH, Literals};
use crate::Cause;
use crate::window::LAST_STOP;

// After a refill 56 bits may be dropped and 64 may be looked at.
const LONGEST_MATCH_BITS: u32 = (15 + 5) + (15 + 13);
const _: () = assert!(LONGEST_MATCH_BITS + LITERAL_WIDTH <= 64);
const _: () = assert!(BURST as u32 * LITERAL_WIDTH <= LONGEST_MATCH_BITS);

/// Decodes symbols while eight bytes of input are left and `position` is before `stop`, and says
/// whether the block ended. On entry and on every exit, `bits` stands between two symbols, or just
/// past a faulty one.
#[inline(never)]
pub(super) fn decode(
    shared: &mut Bits<'_>,
    (literals, distances): (Literals<'_>, Distances<'_>),
    output: &mut impl Output,
    position: &mut usize,
    stop: usize,
) -> Result<bool, Cause> {
    let (mut bits, mut at, stop) = (*shared, *position, stop.min(LAST_STOP));
    if !bits.refill_wide() {
        return Ok(false);
    }
    // The next entry is always loaded before the refill and the copy, so that they overlap.
    let mut next = literals.first(bits.buffer);
    let result = 'symbols: loop {
        if at >= stop || !bits.refill_wide() {
            break Ok(false);
        }
        if next & LITERAL != 0 {
            for written in 1..=BURST {
                output.literal(at, entry::base(next) as u8);
                at += 1;
                skip(&mut bits, next);
                next = literals.first(bits.buffer);
                if written == BURST {
                    continue 'symbols;
                } else if next & LITERAL == 0 {
                    break;
                }
            }
            if !bits.refill_wide() {
                break Ok(false);
            }
        }
        if next & RARE != 0 {
            next = literals.follow(next, bits.buffer);
            if next & RARE != 0 {
                skip(&mut bits, next);
                break if next & END != 0 { Ok(true) } else { Err(Cause::BadCode) };
            } else if next & LITERAL != 0 {
                output.literal(at, entry::base(next) as u8);
                at += 1;
                skip(&mut bits, next);
                next = literals.first(bits.buffer);
                continue;
            }
        }
        let length = entry::base(next) + entry::extra(next, bits.buffer);
        skip(&mut bits, next);
        let mut far = distances.first(bits.buffer);
        if far & RARE != 0 {
            far = distances.follow(far, bits.buffer);
            if far & RARE != 0 {
                skip(&mut bits, far);
                break Err(Cause::BadCode);
            }
        }
        let distance = entry::base(far) + entry::extra(far, bits.buffer);
        skip(&mut bits, far);
        next = literals.first(bits.buffer);
        if distance > at {
            break Err(Cause::BadDistance);
        }
        output.repeat(at, distance, length);
        at += length;
    };
    (*shared, *position) = (Bits { count: bits.count % 64, ..bits }, at);
    result
}

/// Subtracts the whole entry, which saves masking it. Only the low six bits of `count` stay true.
#[inline(always)]
fn skip(bits: &mut Bits<'_>, entry: u32) {
    bits.buffer = bits.buffer.wrapping_shr(entry);
    bits.count = bits.count.wrapping_sub(entry);
}
