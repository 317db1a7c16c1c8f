//! The engine's part of a resume point. It has the symbols of the block's codes, and the tables are
//! built again from those.

use super::build::Coded;
use super::entry::FIRST_CODE_LENGTH;
use super::fast::Loop;
use super::header::{SYMBOL_BYTES, Tables};
use super::{Engine, Memory, State};
use crate::bytes::{after, copy, load, low_bits, store};

/// The bit buffer, five bytes of state, and the symbols of the block's codes.
pub(crate) type Saved = [u8; SAVED_SYMBOLS + SYMBOL_BYTES];
const SAVED_STATE: usize = 8;
const SAVED_SYMBOLS: usize = SAVED_STATE + 5;

impl Engine {
    /// Works anywhere but inside a block's header.
    pub(crate) fn save(&self, own: &Memory, to: &mut Saved) -> Option<()> {
        let (kind, number) = match self.state {
            State::BlockHeader => (0, 0),
            State::Stored { left } => (1, left),
            State::Fixed => (2, 0),
            State::Dynamic => (3, self.header.used as u16),
            State::StoredLength | State::Counts | State::LengthCode | State::Lengths => {
                return None;
            }
        };
        let [low, high] = number.to_le_bytes();
        store(to, 0, self.buffer.to_le_bytes());
        store(to, SAVED_STATE, [self.count as u8, self.final_block.into(), kind, low, high]);
        if self.state == State::Dynamic {
            copy(to.get_mut(SAVED_SYMBOLS..)?, own.get(..2 * self.header.used)?);
        }
        Some(())
    }

    /// `from` may hold anything at all. If it is no resume point, this fails or decodes noise.
    pub(crate) fn load(&mut self, own: &mut Memory, from: &Saved) -> Option<()> {
        let [count, final_block, kind, low, high] = load(from, SAVED_STATE);
        let number = u16::from_le_bytes([low, high]);
        self.count = u32::from(count % 64);
        self.buffer = low_bits(u64::from_le_bytes(load(from, 0)), self.count);
        self.final_block = final_block != 0;
        self.state = match kind {
            0 => State::BlockHeader,
            1 => State::Stored { left: number },
            2 => State::Fixed,
            3 => State::Dynamic,
            _ => return None,
        };
        if self.state == State::Dynamic {
            copy(own, after(from, SAVED_SYMBOLS));
            self.header.used = number.into();
            let mut tables = Tables::new(own)?;
            if !tables.could_be_listed(self.header.used) {
                return None;
            }
            self.fast_loop = Loop::suiting(tables.build(self.header.used).ok()?);
        }
        Some(())
    }
}

impl Tables<'_> {
    /// Whether the first `used` symbols ascend, have codes, and are of the block's two alphabets,
    /// as `build` takes for granted.
    fn could_be_listed(&self, used: usize) -> bool {
        let Some(symbols) = self.symbols.get(..used) else { return false };
        let coded = symbols.iter().map(|&bytes| Coded::from_bytes(bytes));
        coded.clone().is_sorted_by(|a, b| a.symbol() < b.symbol())
            && coded.into_iter().all(|it| it.code_bits() > 0 && it.symbol() < FIRST_CODE_LENGTH)
    }
}
