//! The symbol loops for when input and room are to spare. They give the results of `careful.rs`.
//!
//! Finding a code takes a table look-up, which cannot start until the code before it is found. That
//! chain sets the pace, with the branches that the processor guesses wrong. `reader.rs` keeps the
//! chain short. Over it, `branching.rs` does the least work. The feature `simd` adds `steady.rs`,
//! which has the fewest branches.
//!
//! Each loop runs while eight bytes of input are left and the output is before its stop. It returns
//! `Done` at the end of the block, and otherwise `Paused`. On entry and on every exit, the bits
//! stand between two items, or just past a faulty one.

mod branching;
mod reader;
#[cfg(feature = "simd")]
mod steady;

use super::bits::Bits;
use super::table::{Codes, Table};
use crate::contract::{Flow, Stepped};
use crate::filters::flate::window::{LAST_STOP, Output, Window};
use reader::Reader;

/// Which loop suits a block.
#[derive(Clone, Copy, Default)]
pub(super) enum Loop {
    #[default]
    Branching,
    #[cfg(feature = "simd")]
    Steady,
}

impl Loop {
    /// Chooses from the sizes of a block's length codes. Either loop is right for any block.
    #[cfg_attr(not(feature = "simd"), expect(unused_variables))]
    pub(super) fn suiting(length_code_bits: impl Iterator<Item = usize>) -> Self {
        #[cfg(feature = "simd")]
        if steady::suits(length_code_bits) {
            return Self::Steady;
        }
        Self::Branching
    }
}

pub(super) fn decode(which: Loop, bits: &mut Bits, codes: Codes, out: &mut Output) -> Stepped {
    if !Reader::can_start(bits) {
        return Ok(Flow::Paused);
    }
    // Each case is a function of its own, so that it has the registers to itself.
    let run = match (which, out.window.is_some()) {
        (Loop::Branching, true) => run::<false, true>,
        (Loop::Branching, false) => run::<false, false>,
        #[cfg(feature = "simd")]
        (Loop::Steady, true) => run::<true, true>,
        #[cfg(feature = "simd")]
        (Loop::Steady, false) => run::<true, false>,
    };
    run(bits, codes.literals, codes.distances, out.window.as_deref_mut(), &mut out.at, out.stop)
}

#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi2")))]
fn run<const STEADY: bool, const WRITES: bool>(
    bits: &mut Bits,
    literals: &Table,
    distances: &Table,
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
    let mut reader = Reader::new(*bits, codes);
    let mut at = *position;
    let stop = stop.min(LAST_STOP);
    let result = match STEADY {
        #[cfg(feature = "simd")]
        true => steady::run(&mut reader, codes, window, &mut at, stop),
        _ => branching::run(&mut reader, codes, window, &mut at, stop),
    };
    reader.finish(bits);
    *position = at;
    result
}
