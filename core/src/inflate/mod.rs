//! The inflate engine: raw DEFLATE (RFC 1951), block by block.
//!
//! The items that this file shares with the crate are the engine seam. `zlib.rs` uses nothing
//! else, and `miniz.rs` offers the same items.

mod bits;
mod careful;
mod entry;
mod fast;
mod header;
mod repeat;
mod table;

use crate::stage::{Flow, Stepped, copy};
use crate::window::Output;
use crate::{Cause, work};
use bits::Bits;
use header::{Header, MAX_CODES, Tables};

/// Whether `run` works without a window.
pub(crate) const CAN_COUNT: bool = true;
/// The engine's part of the workspace.
pub(crate) type Memory = [u8; header::TABLE_BYTES];
/// The bit buffer, five bytes of state, and the symbols of the block's codes.
pub(crate) type Saved = [u8; 8 + 5 + 2 * MAX_CODES];

/// What the engine reads next.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    BlockHeader,
    StoredLength,
    Stored(u16),
    Counts,
    LengthCode,
    Lengths,
    Fixed,
    Dynamic,
}

#[derive(Clone, Default)]
pub(crate) struct Engine {
    state: State,
    final_block: bool,
    buffer: u64,
    count: u32,
    header: Header,
}

impl Engine {
    /// Decodes `input` to `out`, and advances both. `NeedsInput` means that all of `input` is
    /// consumed; otherwise no byte is consumed beyond those used.
    pub(crate) fn run(&mut self, input: &mut &[u8], out: &mut Output, own: &mut Memory) -> Stepped {
        let mut tables = Tables::new(own).ok_or(Cause::MemoryTooSmall)?;
        let mut bits = Bits { whole: input, input, buffer: self.buffer, count: self.count };
        let result = self.blocks(&mut bits, out, &mut tables);
        if result != Ok(Flow::NeedsInput) {
            bits.give_back();
        }
        (*input, self.buffer, self.count) = (bits.input, bits.buffer, bits.count);
        result
    }

    fn blocks(&mut self, bits: &mut Bits, out: &mut Output, tables: &mut Tables) -> Stepped {
        loop {
            let flow = match self.state {
                State::Stored(left) => self.stored(bits, out, left),
                State::Fixed => fast::decode(bits, &table::FIXED, out)?,
                State::Dynamic => fast::decode(bits, tables.cells, out)?,
                before => {
                    let Some(next) = self.read_header(bits, tables).transpose() else {
                        return Ok(Flow::NeedsInput);
                    };
                    out.work += match (before, next) {
                        (State::BlockHeader, _) => work::BLOCK,
                        (State::Lengths, _) | (_, Err(_)) => self.header.work(),
                        _ => 0,
                    };
                    self.state = next?;
                    continue;
                }
            };
            if flow != Flow::Done || self.final_block {
                return Ok(flow);
            }
            self.state = State::BlockHeader;
        }
    }

    /// Reads one part of a block's header (3.2.3, 3.2.4), and returns the next state. `None` asks
    /// for input.
    fn read_header(&mut self, bits: &mut Bits, to: &mut Tables) -> Result<Option<State>, Cause> {
        Ok(match self.state {
            State::StoredLength => match bits.take(bits.count % 8).and_then(|_| bits.take(32)) {
                Some(both) if both as u16 != !(both >> 16) as u16 => return Err(Cause::BadBlock),
                both => both.map(|both| State::Stored(both as u16)),
            },
            State::Counts => {
                let Some(counts) = bits.take(14) else { return Ok(None) };
                self.header = Header::new(counts as usize)?;
                Some(State::LengthCode)
            }
            State::LengthCode => self.header.read_length_code(bits, to)?.then_some(State::Lengths),
            State::Lengths if !self.header.read_lengths(bits, to)? => None,
            State::Lengths => {
                self.header.build(to).map(|()| Some(State::Dynamic)).ok_or(Cause::BadBlock)?
            }
            _ => {
                let Some(header) = bits.take(3) else { return Ok(None) };
                self.final_block = header & 1 == 1;
                let types = [State::StoredLength, State::Fixed, State::Counts];
                Some(*types.get(header as usize >> 1).ok_or(Cause::BadBlock)?)
            }
        })
    }

    fn stored(&mut self, bits: &mut Bits, out: &mut Output, left: u16) -> Flow {
        bits.give_back();
        let count = bits.input.len().min(out.stop.saturating_sub(out.at)).min(left.into());
        if let Some(free) = out.window.as_mut().and_then(|window| window.get_mut(out.at..)) {
            copy(free, &bits.input[..count]);
        }
        (bits.input, out.at) = (&bits.input[count..], out.at + count);
        self.state = State::Stored(left - count as u16);
        match self.state {
            State::Stored(0) => Flow::Done,
            _ if bits.input.is_empty() => Flow::NeedsInput,
            _ => Flow::Paused,
        }
    }

    /// Whether the input so far ends with a whole block, on a byte boundary.
    pub(crate) fn between_blocks(&self) -> bool {
        self.state == State::BlockHeader && self.count == 0
    }

    /// Works anywhere but inside a block's header.
    pub(crate) fn save(&self, tables: &Memory, to: &mut Saved) -> Option<()> {
        let (kind, number) = match self.state {
            State::BlockHeader => (0, 0),
            State::Stored(left) => (1, left),
            State::Fixed => (2, 0),
            State::Dynamic => (3, self.header.used as u16),
            _ => return None,
        };
        let [low, high] = number.to_le_bytes();
        copy(to, &self.buffer.to_le_bytes());
        copy(&mut to[8..], &[self.count as u8, self.final_block.into(), kind, low, high]);
        copy(&mut to[8 + 5..], tables.get(..2 * self.header.used).unwrap_or_default());
        Some(())
    }

    pub(crate) fn load(&mut self, tables: &mut Memory, from: &Saved) -> Option<()> {
        let (buffer, rest) = from.split_first_chunk()?;
        let (&[count, final_block, kind, low, high], symbols) = rest.split_first_chunk()?;
        let number = u16::from_le_bytes([low, high]);
        (self.count, self.final_block) = (u32::from(count % 64), final_block != 0);
        self.buffer = bits::low(u64::from_le_bytes(*buffer), self.count);
        let states = [State::BlockHeader, State::Stored(number), State::Fixed, State::Dynamic];
        self.state = *states.get(usize::from(kind))?;
        if self.state == State::Dynamic {
            copy(tables, symbols);
            self.header.used = number.into();
            self.header.build(&mut Tables::new(tables)?)?;
        }
        Some(())
    }
}

/// Tells the optimiser that a branch is seldom taken.
#[cold]
fn cold() {}
