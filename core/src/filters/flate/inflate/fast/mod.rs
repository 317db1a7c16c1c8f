//! The symbol loops for when input and room are to spare. They give the results of `careful.rs`.
//!
//! Finding a code takes a table look-up, which cannot start until the code before it is found. That
//! chain sets the pace, with the branches that the processor guesses wrong. `reader.rs` keeps the
//! chain short. Over it, `branching.rs` does the least work. The feature `simd` adds `steady.rs`,
//! which has the fewest branches, and `join.rs`, which saves it look-ups.
//!
//! Each loop runs while eight bytes of input are left and the output is before its stop. It breaks
//! with `Done` at the end of the block, and any other end is a pause. On entry and on every exit, the bits
//! stand between two items, or just past a faulty one.

mod branching;
#[cfg(feature = "simd")]
mod join;
mod reader;
#[cfg(feature = "simd")]
mod steady;

use super::bits::Bits;
use super::header::Tables;
use super::table::{Codes, Distances, Literals};
use crate::contract::{Flow, Stepped};
use crate::filters::flate::window::{LAST_STOP, Output, Window};
use reader::Reader;

/// Which loop a block's symbols go through. Either gives the same results.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Loop {
    #[default]
    Branching,
    /// The same, until a call brings enough input to repay joining the block's matches.
    #[cfg(feature = "simd")]
    NotYetSteady,
    /// The table has whole matches, which the branching loop does not know.
    #[cfg(feature = "simd")]
    Steady,
}

/// For a literal, the steady loop takes thrice the instructions. That pays only on a wide processor, and
/// other builds leave it out.
#[cfg(feature = "simd")]
const IS_WIDE: bool = cfg!(target_pointer_width = "64");

#[cfg(feature = "simd")]
impl Loop {
    /// In tests and in fuzzing, short inputs are to reach the steady loop too.
    const REPAYING_BYTES: usize = if cfg!(debug_assertions) { 16 } else { 1536 };

    pub(super) fn suiting(has_many_matches: bool) -> Self {
        if IS_WIDE && has_many_matches { Self::NotYetSteady } else { Self::Branching }
    }

    /// Makes the table ready for the loop.
    pub(super) fn prepare(&mut self, tables: &mut Tables, input: &[u8], out: &Output) {
        if IS_WIDE && *self == Self::NotYetSteady && input.len() >= Self::REPAYING_BYTES {
            join::join(tables.literals, tables.distances, out.window.is_some());
            *self = Self::Steady;
        }
    }
}

#[cfg(not(feature = "simd"))]
impl Loop {
    pub(super) fn suiting(_: bool) -> Self {
        Self::Branching
    }

    pub(super) fn prepare(&mut self, _: &mut Tables, _: &[u8], _: &Output) {}
}

pub(super) fn decode(which: Loop, bits: &mut Bits, codes: Codes, out: &mut Output) -> Stepped {
    if !Reader::can_start(bits) {
        return Ok(Flow::Paused);
    }
    // Each case is a function of its own, so that it has the registers to itself.
    let run = match (which, out.window.is_some()) {
        #[cfg(feature = "simd")]
        (Loop::Steady, true) if IS_WIDE => run::<true, true>,
        #[cfg(feature = "simd")]
        (Loop::Steady, false) if IS_WIDE => run::<true, false>,
        (_, true) => run::<false, true>,
        (_, false) => run::<false, false>,
    };
    run(bits, codes.literals, codes.distances, out.window.as_deref_mut(), &mut out.at, out.stop)
}

#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi2")))]
fn run<const STEADY: bool, const WRITES: bool>(
    bits: &mut Bits,
    literals: &Literals,
    distances: &Distances,
    window: Option<&mut Window>,
    position: &mut usize,
    stop: usize,
) -> Stepped {
    let window = match window {
        None if WRITES => return Ok(Flow::Paused),
        window => window.filter(|_| WRITES),
    };
    // Copies stay in registers.
    let codes = Codes { literals, distances };
    let mut reader = Reader::new(*bits, literals);
    let mut at = *position;
    let stop = stop.min(LAST_STOP);
    let result = match STEADY {
        #[cfg(feature = "simd")]
        true => steady::run(&mut reader, codes, window, &mut at, stop),
        _ => branching::run(&mut reader, codes, window, &mut at, stop),
    };
    reader.finish(bits);
    *position = at;
    result.break_value().unwrap_or(Ok(Flow::Paused))
}
