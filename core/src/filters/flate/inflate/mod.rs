//! The inflate engine: raw DEFLATE (RFC 1951), block by block.
//!
//! The items that this file shares with the crate are the engine seam. The wrapper uses nothing
//! else, and `miniz.rs` offers the same items.
//!
//! `careful.rs` is the format, in terms of `bits.rs`, `entry.rs` and `table.rs`. `header.rs` and
//! `build.rs` make its tables, and `fast/` gives its results in less time.

mod bits;
mod build;
mod careful;
#[cfg(feature = "checkpoints")]
mod checkpoint;
mod entry;
mod fast;
mod header;
mod repeat;
mod table;

#[cfg(feature = "checkpoints")]
pub(crate) use checkpoint::Saved;

use crate::bytes::copy;
use crate::contract::{Flow, Stepped};
use crate::filters::flate::window::Output;
use crate::{Cause, work};
use bits::Bits;
use core::fmt;
use fast::Loop;
use header::{COUNT_BITS, Header, Progress, Tables};
use table::Codes;

/// Whether `run` works without a window.
pub(crate) const CAN_COUNT: bool = true;
/// The engine's part of the workspace.
pub(crate) type Memory = [u8; header::TABLE_BYTES];

/// What the engine reads next. There is a state for each place where the input may run out.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    /// BFINAL and BTYPE (3.2.3).
    #[default]
    BlockHeader,
    /// LEN and NLEN (3.2.4).
    StoredLength,
    Stored {
        left: u16,
    },
    /// The three parts of a dynamic block's header (3.2.7).
    Counts,
    LengthCode,
    Lengths,
    /// Symbols, in the fixed codes (3.2.6) or in the block's own.
    Fixed,
    Dynamic,
}

#[derive(Clone, Default)]
pub(crate) struct Engine {
    state: State,
    final_block: bool,
    /// What the bit reader holds between calls.
    buffer: u64,
    count: u32,
    header: Header,
    /// For the dynamic block that is being read.
    fast_loop: Loop,
}

impl Engine {
    /// Decodes `input` to `out`, and advances both. `NeedsInput` means that all of `input` is
    /// consumed; otherwise no byte is consumed beyond those used.
    pub(crate) fn run(&mut self, input: &mut &[u8], out: &mut Output, own: &mut Memory) -> Stepped {
        let mut tables = Tables::new(own).ok_or_else(Cause::internal)?;
        let mut bits = Bits { whole: input, input, buffer: self.buffer, count: self.count };
        let result = self.blocks(&mut bits, out, &mut tables);
        if result != Ok(Flow::NeedsInput) {
            bits.give_back();
        }
        *input = bits.input;
        self.buffer = bits.buffer;
        self.count = bits.count;
        result
    }

    fn blocks(&mut self, bits: &mut Bits, out: &mut Output, tables: &mut Tables) -> Stepped {
        loop {
            // `None` says that a part of a header was read, and the block goes on.
            let flow = match self.state {
                State::BlockHeader => self.block_header(bits, out)?,
                State::StoredLength => self.stored_length(bits)?,
                State::Counts | State::LengthCode | State::Lengths => {
                    let result = self.dynamic_header(bits, tables);
                    if result.is_err() || self.state == State::Dynamic {
                        out.work += self.header.work();
                    }
                    result?
                }
                State::Stored { left } => Some(self.stored(bits, out, left)?),
                State::Fixed => Some(symbols(Loop::Branching, bits, build::FIXED, out)?),
                State::Dynamic => {
                    self.fast_loop.prepare(tables, bits.input, out);
                    Some(symbols(self.fast_loop, bits, tables.codes(), out)?)
                }
            };
            match flow {
                None => {}
                Some(Flow::Done) if !self.final_block => self.state = State::BlockHeader,
                Some(flow) => return Ok(flow),
            }
        }
    }

    fn block_header(&mut self, bits: &mut Bits, out: &mut Output) -> Result<Option<Flow>, Cause> {
        let Some(header) = bits.take(3) else { return Ok(Some(Flow::NeedsInput)) };
        out.work += work::BLOCK;
        self.final_block = header & 1 == 1;
        self.state = match header >> 1 {
            0 => State::StoredLength,
            1 => State::Fixed,
            2 => State::Counts,
            _ => return Err(Cause::BadBlock),
        };
        Ok(None)
    }

    fn stored_length(&mut self, bits: &mut Bits) -> Result<Option<Flow>, Cause> {
        bits.align();
        let Some(both) = bits.take(32) else { return Ok(Some(Flow::NeedsInput)) };
        let (length, complement) = (both as u16, (both >> 16) as u16);
        if length != !complement {
            return Err(Cause::BadBlock);
        }
        self.state = State::Stored { left: length };
        Ok(None)
    }

    /// Reads as many of the three parts as the input has.
    fn dynamic_header(&mut self, bits: &mut Bits, to: &mut Tables) -> Result<Option<Flow>, Cause> {
        if self.state == State::Counts
            && let Some(counts) = bits.take(COUNT_BITS)
        {
            self.header = Header::new(counts)?;
            self.state = State::LengthCode;
        }
        if self.state == State::LengthCode
            && let Progress::Finished = self.header.read_length_code(bits, to)?
        {
            self.state = State::Lengths;
        }
        if self.state == State::Lengths
            && let Progress::Finished = self.header.read_lengths(bits, to)?
        {
            self.header.has_many_matches = to.build(self.header.used)?;
            self.fast_loop = Loop::suiting(self.header.has_many_matches);
            self.state = State::Dynamic;
            return Ok(None);
        }
        Ok(Some(Flow::NeedsInput))
    }

    fn stored(&mut self, bits: &mut Bits, out: &mut Output, left: u16) -> Stepped {
        bits.give_back();
        let count = bits.input.len().min(out.stop.saturating_sub(out.at)).min(left.into());
        let bytes = bits.input.split_off(..count).ok_or_else(Cause::internal)?;
        if let Some(window) = out.window.as_deref_mut() {
            copy(window.get_mut(out.at..).ok_or_else(Cause::internal)?, bytes);
        }
        out.at += count;
        let left = left - count as u16;
        self.state = State::Stored { left };
        if left == 0 {
            Ok(Flow::Done)
        } else if bits.input.is_empty() {
            Ok(Flow::NeedsInput)
        } else {
            Ok(Flow::Paused)
        }
    }

    /// Whether the input so far ends with a whole block, on a byte boundary.
    pub(crate) fn between_blocks(&self) -> bool {
        self.state == State::BlockHeader && self.count == 0
    }
}

/// Shows the loop of the latest dynamic block, which is how a test knows what it has tested.
impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.fast_loop.fmt(f)
    }
}

/// Decodes a block's symbols: fast while that is possible, and then with care.
fn symbols(which: Loop, bits: &mut Bits, codes: Codes, out: &mut Output) -> Stepped {
    // An empty block, as a flush makes, would not repay starting the fast loop.
    let first = table::look_up(codes.literals, bits.buffer);
    if first.is_end() && bits.take_buffered(first.bits()).is_some() {
        return Ok(Flow::Done);
    }
    match fast::decode(which, bits, codes, out)? {
        Flow::Done => Ok(Flow::Done),
        Flow::Paused | Flow::NeedsInput => careful::decode(bits, codes, out),
    }
}

/// Tells the optimiser that a branch is seldom taken.
#[cold]
fn cold() {}
