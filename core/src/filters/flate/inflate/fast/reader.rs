//! Reads one code after another, with three tricks that shorten the wait for each.
//!
//! - **Looking ahead.** The next entry is loaded as soon as this one's bits are gone, before a refill. A
//!   refill so never holds it up.
//! - **A scaled buffer.** The two lowest bits of the buffer are already read. Masking it then gives
//!   the offset of a four-byte cell, with no multiplication in the load.
//! - **No checks.** The loops show with [`fits`] that the bits of a refill last until the next.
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
use super::super::build::MAX_CODE_BITS;
use super::super::entry::Entry;
use super::super::table::{self, Cell, Literals};
use crate::Cause;
use crate::bytes::{after, load};
use crate::contract::{Flow, Stepped};

const SCALE: u32 = size_of::<Cell>().ilog2();

/// The longest code with the most extra bits.
#[allow(dead_code, reason = "Rust 1.88 does not count a use in an assertion")]
pub(super) const LENGTH_BITS: u32 = MAX_CODE_BITS + 5;
#[allow(dead_code, reason = "as above")]
pub(super) const DISTANCE_BITS: u32 = MAX_CODE_BITS + DISTANCE_EXTRA_BITS;
#[allow(dead_code, reason = "as above")]
pub(super) const DISTANCE_EXTRA_BITS: u32 = 13;
const _: () = assert!(SCALE + DISTANCE_BITS <= u32::BITS);

/// Whether one refill serves for reading `bits` bits, and then looking `ahead`. It counts `REFILLED`
/// bits, and makes all 64 true.
#[allow(dead_code, reason = "as above")]
pub(super) const fn fits(bits: u32, ahead: u32) -> bool {
    SCALE + bits <= REFILLED && SCALE + bits + ahead <= u64::BITS
}

pub(super) struct Reader<'a> {
    /// Its buffer is scaled. Only the low six bits of its count are true, which saves a mask.
    bits: Bits<'a>,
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
    /// The length or the distance.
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
    pub(super) fn new(mut bits: Bits<'a>, literals: &Literals) -> Self {
        bits.buffer <<= SCALE;
        bits.count += SCALE;
        bits.refill_wide();
        Self { bits, next: first(literals, bits.buffer) }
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
    pub(super) fn follow<const CELLS: usize>(&mut self, table: &[Cell; CELLS]) {
        if self.next.is_link() {
            self.next = table::follow(table, self.next, self.bits.buffer >> SCALE);
        }
    }

    /// Reads the next code, and looks the one after it up in `table`.
    #[inline(always)]
    pub(super) fn read_before<const CELLS: usize>(&mut self, table: &[Cell; CELLS]) -> Code {
        let code = Code { entry: self.next, buffer: self.bits.buffer };
        self.bits.buffer = self.bits.buffer.wrapping_shr(code.entry.bits_unmasked());
        self.bits.count = self.bits.count.wrapping_sub(code.entry.bits_unmasked());
        self.next = first(table, self.bits.buffer);
        code
    }

    /// Puts back the last code read, which was read since the last refill.
    #[inline(always)]
    pub(super) fn put_back(&mut self, last: Code) {
        self.bits.buffer = last.buffer;
        self.bits.count = self.bits.count.wrapping_add(last.entry.bits_unmasked());
        self.next = last.entry;
    }
}

#[inline(always)]
fn first<const CELLS: usize>(table: &[Cell; CELLS], scaled_buffer: u64) -> Entry {
    let offset_mask: usize = const { ((1 << table::width(CELLS)) - 1) << SCALE };
    Entry::from_bytes(load(table.as_flattened(), scaled_buffer as usize & offset_mask))
}
