//! Reads one code after another, with three tricks that shorten the wait for each.
//!
//! - **Looking ahead.** An entry says which table the next code is in, so the next entry is loaded
//!   before anyone branches on this one. A branch that is guessed wrong does not hold it up.
//! - **A scaled buffer.** The two lowest bits of the buffer are already read. Masking it then gives
//!   the offset of a four-byte cell, with no multiplication in the load.
//! - **No checks.** The loops take at most [`BETWEEN_REFILLS`] bits between refills.
//!
//! This is the buffer just after a refill. Reading a code shifts it to the right.
//!
//! ```text
//!  63                                                                0
//! │ true, but not counted │ counted: the codes to come    │ read (2) │
//!                         ◀──────── count % 64, 56 or more ──────────▶
//! ```
//!
//! So the count includes the two bits of the scale. Its bits above the sixth are noise, because whole
//! entries are subtracted from it. Looking ahead may use the bits that are not counted: they are the
//! input's own, and the next refill loads and counts the same ones.

use super::super::bits::{Bits, REFILLED};
use super::super::entry::Entry;
use super::super::table::{self, Cell, Codes, Table, WIDTH};
use crate::Cause;
use crate::bytes::{after, load};
use crate::contract::{Flow, Stepped};
use core::hint::select_unpredictable;

const SCALE: u32 = size_of::<Cell>().ilog2();

/// The longest code with the most extra bits.
#[allow(dead_code, reason = "Rust 1.88 does not count a use in an assertion")]
pub(super) const LENGTH_BITS: u32 = 15 + 5;
#[allow(dead_code, reason = "as above")]
pub(super) const DISTANCE_BITS: u32 = 15 + 13;
#[allow(dead_code, reason = "as above")]
pub(super) const BETWEEN_REFILLS: u32 = 64 - SCALE - WIDTH;
const _: () = assert!(SCALE + DISTANCE_BITS <= u32::BITS);
// A refill counts `REFILLED` bits, and makes all 64 true for looking ahead.
const _: () = assert!(SCALE + BETWEEN_REFILLS <= REFILLED);

pub(super) struct Reader<'a> {
    /// Its buffer is scaled. Only the low six bits of its count are true, which saves a mask.
    bits: Bits<'a>,
    codes: Codes<'a>,
    /// The first table's entry for the next code.
    next: Entry,
}

/// A code that has been read, with its extra bits.
#[derive(Clone, Copy)]
pub(super) struct Code {
    pub(super) entry: Entry,
    /// The scaled buffer before it was read.
    buffer: u64,
}

impl Code {
    /// The distance, or the length with its bias. For a literal, its low byte is the literal.
    #[inline(always)]
    pub(super) fn number(self) -> usize {
        self.entry.number_in(self.buffer as u32 >> SCALE)
    }

    /// What a code that is still rare after [`Reader::follow`] does to its block.
    #[inline(always)]
    pub(super) fn ending(self) -> Stepped {
        if self.entry.is_end() { Ok(Flow::Done) } else { Err(Cause::BadCode) }
    }
}

impl<'a> Reader<'a> {
    /// Makes room in the buffer for scaling it, and says whether there is that and enough input.
    #[inline(always)]
    pub(super) fn can_start(bits: &mut Bits) -> bool {
        bits.give_back();
        bits.count + SCALE < 64 && bits.input.len() >= size_of::<u64>()
    }

    /// Needs [`can_start`](Self::can_start). It works on a copy, which stays in registers.
    #[inline(always)]
    pub(super) fn new(mut bits: Bits<'a>, codes: Codes<'a>) -> Self {
        bits.buffer <<= SCALE;
        bits.count += SCALE;
        bits.refill_wide();
        Self { bits, codes, next: first(codes.literals, bits.buffer) }
    }

    /// Writes the place that was reached back to `bits`.
    #[inline(always)]
    pub(super) fn finish(self, bits: &mut Bits) {
        let unread = self.bits.input.len();
        bits.input = after(bits.input, bits.input.len().saturating_sub(unread));
        bits.buffer = self.bits.buffer >> SCALE;
        bits.count = self.bits.count % 64 - SCALE;
    }

    /// False, with nothing changed, if fewer than eight bytes are left.
    #[inline(always)]
    pub(super) fn refill(&mut self) -> bool {
        self.bits.refill_wide()
    }

    /// The entry of the next code. It may be a link.
    #[inline(always)]
    pub(super) fn peek(&self) -> Entry {
        self.next
    }

    /// If the next entry is a link, replaces it by the one that it leads to. It is in `table`.
    #[inline(always)]
    pub(super) fn follow(&mut self, table: &Table) {
        if self.next.is_link() {
            self.next = table::follow(table, self.next, self.bits.buffer >> SCALE);
        }
    }

    /// Reads the next code. A link takes no bits, so one in the literals' table is still next.
    #[inline(always)]
    pub(super) fn read(&mut self) -> Code {
        let Codes { literals, distances } = self.codes;
        self.read_before(select_unpredictable(self.next.is_length(), distances, literals))
    }

    /// The same, for a caller who knows the `table` of the code after it.
    #[inline(always)]
    pub(super) fn read_before(&mut self, table: &Table) -> Code {
        let code = Code { entry: self.next, buffer: self.bits.buffer };
        self.bits.buffer = self.bits.buffer.wrapping_shr(code.entry.total_bits_unmasked());
        self.bits.count = self.bits.count.wrapping_sub(code.entry.total_bits_unmasked());
        self.next = first(table, self.bits.buffer);
        code
    }

    /// Puts back the last code read, which was read since the last refill.
    #[inline(always)]
    pub(super) fn put_back(&mut self, last: Code) {
        self.bits.buffer = last.buffer;
        self.bits.count = self.bits.count.wrapping_add(last.entry.total_bits_unmasked());
        self.next = last.entry;
    }
}

#[inline(always)]
fn first(table: &Table, scaled_buffer: u64) -> Entry {
    const OFFSET_MASK: usize = ((1 << WIDTH) - 1) << SCALE;
    Entry::from_bytes(load(table.as_flattened(), scaled_buffer as usize & OFFSET_MASK))
}
