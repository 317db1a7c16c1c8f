//! The fast loop for blocks that mix literals and matches, where a branch on which comes next would
//! often be guessed wrong. Its table has [whole matches](super::join).
//!
//! So it does not ask which of the two an entry is. It both writes a literal and copies a match, and
//! sends the one that does not apply to where it does no harm:
//!
//! | The entry is | The literal goes to | The match goes to |
//! |---|---|---|
//! | a literal | the output | [`SCRATCH`], which is never output or history |
//! | a whole match | the first byte of the match, which then covers it | the output |
//!
//! Any other entry is left to [`other_item`].

use super::super::cold;
use super::super::repeat::{WIDE, move_wide};
use super::super::table::{Codes, LITERAL_WIDTH};
use super::branching::{leaves_enough, other_item};
use super::reader::{Code, DISTANCE_EXTRA_BITS, Reader, fits};
use crate::Cause;
use crate::bytes::store;
use crate::contract::Stepped;
use crate::filters::flate::window::{HISTORY, LAST_STOP, MAX_MATCH, WINDOW_BYTES, Window};
use core::hint::select_unpredictable;
use core::ops::ControlFlow::{self, Break, Continue};

/// The last bytes of the window, where a copy goes that is no match.
const SCRATCH: usize = WINDOW_BYTES - WIDE;
// Output never reaches it.
const _: () = assert!(LAST_STOP + MAX_MATCH <= SCRATCH);
// A refill serves two entries.
const _: () =
    assert!(fits(2 * (LITERAL_WIDTH + DISTANCE_EXTRA_BITS), LITERAL_WIDTH) && leaves_enough(0));

#[inline(always)]
pub(super) fn run(
    reader: &mut Reader,
    codes: Codes,
    window: Option<&mut Window>,
    at: &mut usize,
    stop: usize,
) -> ControlFlow<Stepped> {
    if window.is_some() {
        return items::<true>(reader, codes, window, at, stop);
    }
    // Once the history is full, every distance is valid, and counting has no use for them.
    items::<true>(reader, codes, None, at, stop.min(HISTORY))?;
    items::<false>(reader, codes, None, at, stop)
}

#[inline(always)]
fn items<const DISTANCES: bool>(
    reader: &mut Reader,
    codes: Codes,
    mut window: Option<&mut Window>,
    at: &mut usize,
    stop: usize,
) -> ControlFlow<Stepped> {
    while *at < stop && reader.refill() {
        if !reader.peek().is_output() {
            cold();
            other_item(reader, codes, &mut window, at)?;
        } else if whole_item::<DISTANCES>(reader, codes, &mut window, at)? && *at < stop {
            whole_item::<DISTANCES>(reader, codes, &mut window, at)?;
        }
    }
    Continue(())
}

/// Decodes a literal or a whole match, and says whether another follows.
#[inline(always)]
fn whole_item<const DISTANCES: bool>(
    reader: &mut Reader,
    codes: Codes,
    window: &mut Option<&mut Window>,
    at: &mut usize,
) -> ControlFlow<Stepped, bool> {
    let code = reader.read_before(codes.literals);
    // Asking first keeps the next look-up ahead of the writing. A processor prefers older instructions,
    // so behind it the look-up would wait for a free unit.
    if reader.peek().is_output() {
        write::<DISTANCES>(code, window, at)?;
        Continue(true)
    } else {
        cold();
        write::<DISTANCES>(code, window, at)?;
        Continue(false)
    }
}

/// The two writes of the table above.
#[inline(always)]
fn write<const DISTANCES: bool>(
    code: Code,
    window: &mut Option<&mut Window>,
    at: &mut usize,
) -> ControlFlow<Stepped> {
    let length = code.entry.output_bytes();
    if DISTANCES {
        let to = select_unpredictable(length == 1, SCRATCH, *at);
        let Some(from) = to.checked_sub(code.number()) else {
            cold();
            return Break(Err(Cause::BadDistance));
        };
        if let Some(window) = window {
            store(*window, *at, [code.entry.byte()]);
            move_wide(window, from, to);
        }
    }
    *at += length;
    Continue(())
}
