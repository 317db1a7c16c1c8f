//! The resume point of a Flate stage.

use super::window::HISTORY;
use super::{Phase, Wrapper, Zlib, engine};
use crate::bytes::copy;

/// The length of the history, the engine's state, and the history.
pub(crate) const BYTES: usize = 2 + size_of::<engine::Saved>() + HISTORY;

impl Zlib {
    /// Writes a resume point, if the stream is in its body and the engine can.
    pub(crate) fn save(&self, memory: &[u8], point: &mut [u8; BYTES]) -> Option<()> {
        if !matches!(self.phase, Phase::Body(_)) || self.held.len > 0 {
            return None;
        }
        let (window, tables) = memory.split_last_chunk()?;
        let history = window.get(self.position.saturating_sub(HISTORY)..self.position)?;
        let (length, rest) = point.split_first_chunk_mut()?;
        let (state, rest) = rest.split_first_chunk_mut()?;
        self.engine.save(tables, state)?;
        *length = (copy(rest, history) as u16).to_le_bytes();
        Some(())
    }

    pub(crate) fn load(&mut self, memory: &mut [u8], point: &[u8; BYTES]) -> Option<()> {
        let (window, tables) = memory.split_last_chunk_mut()?;
        let (length, rest) = point.split_first_chunk()?;
        let (state, rest) = rest.split_first_chunk()?;
        self.position = copy(window, rest.get(..u16::from_le_bytes(*length).into())?);
        self.phase = Phase::Body(Wrapper::Resumed);
        self.engine.load(tables, state)
    }
}
