//! The symbol loop for when input and room are to spare. It gives the results of `careful.rs`.

use super::bits::Bits;
use super::cold;
use super::entry::{self, END, LITERAL, RARE};
use super::repeat::{BURST, literal, repeat};
use super::table::{Cells, DISTANCES, LITERALS};
use crate::Cause;
use crate::stage::{Flow, Stepped};
use crate::window::{LAST_STOP, Output, Window};

// After a refill, 56 bits may be dropped and 64 looked at. A match drops at most 48, and so does a
// burst of literals; the next entry is looked up after either.
const _: () =
    assert!((15 + 5) + (15 + 13) + LITERALS.width <= 64 && BURST as u32 * LITERALS.width <= 48);

/// Runs the fast loop, compiled once with a window and once without, and then the careful one.
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi2")))]
pub(super) fn decode(bits: &mut Bits, cells: &Cells, out: &mut Output) -> Stepped {
    let flow = match out.window.as_deref_mut() {
        Some(window) => run(bits, cells, Some(window), (&mut out.at, out.stop))?,
        None => run(bits, cells, None, (&mut out.at, out.stop))?,
    };
    if flow == Flow::Done { Ok(flow) } else { super::careful::decode(bits, cells, out) }
}

/// Decodes symbols while eight bytes of input are left and `position` is before `stop`. On entry
/// and on every exit, `shared` stands between two symbols, or just past a faulty one.
#[inline(always)]
fn run(
    shared: &mut Bits,
    cells: &Cells,
    mut window: Option<&mut Window>,
    (position, stop): (&mut usize, usize),
) -> Stepped {
    let (mut bits, mut at, stop) = (*shared, *position, stop.min(LAST_STOP));
    bits.refill_wide();
    // The next entry is always loaded before the refill and the copy, so that they overlap.
    let mut next = LITERALS.first(cells, bits.buffer);
    let result = 'symbols: loop {
        if at >= stop || !bits.refill_wide() {
            break Ok(Flow::Paused);
        }
        if next & LITERAL != 0 {
            for written in 1..=BURST {
                literal(&mut window, &mut at, next);
                next = LITERALS.first(cells, skip(&mut bits, next));
                if written == BURST {
                    continue 'symbols;
                } else if next & LITERAL == 0 {
                    break;
                }
            }
            if !bits.refill_wide() {
                break Ok(Flow::Paused);
            }
        }
        if next & RARE != 0 {
            cold();
            next = LITERALS.follow(cells, next, bits.buffer);
            if next & RARE != 0 {
                skip(&mut bits, next);
                break if next & END != 0 { Ok(Flow::Done) } else { Err(Cause::BadCode) };
            } else if next & LITERAL != 0 {
                literal(&mut window, &mut at, next);
                next = LITERALS.first(cells, skip(&mut bits, next));
                continue;
            }
        }
        let length = entry::base(next) + entry::extra(next, bits.buffer);
        let mut far = DISTANCES.first(cells, skip(&mut bits, next));
        if far & RARE != 0 {
            cold();
            far = DISTANCES.follow(cells, far, bits.buffer);
            if far & RARE != 0 {
                skip(&mut bits, far);
                break Err(Cause::BadCode);
            }
        }
        let distance = entry::base(far) + entry::extra(far, bits.buffer);
        next = LITERALS.first(cells, skip(&mut bits, far));
        if distance > at {
            break Err(Cause::BadDistance);
        }
        window.as_mut().map(|window| repeat(window, at, distance, length));
        at += length;
    };
    (*shared, *position) = (Bits { count: bits.count % 64, ..bits }, at);
    result
}

/// Subtracts the whole entry, which saves masking it. Only the low six bits of `count` stay true.
#[inline(always)]
fn skip(bits: &mut Bits, entry: u32) -> u64 {
    bits.buffer = bits.buffer.wrapping_shr(entry);
    bits.count = bits.count.wrapping_sub(entry);
    bits.buffer
}
