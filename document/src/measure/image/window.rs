//! The recent part of a pushed stream, so that a reader can look ahead across the cuts.

/// Bytes by their offset in the stream.
#[derive(Default)]
pub(crate) struct Window {
    bytes: Vec<u8>,
    /// The offset of the first of `bytes`.
    start: u64,
}

impl Window {
    /// Adds `chunk`. Bytes before the offset `keep` are no longer needed. They go once they are
    /// half of what is held, so the window is under twice what is needed, plus the chunk.
    pub(crate) fn push(&mut self, chunk: &[u8], keep: u64) {
        let spare = self.index(keep);
        if spare >= self.bytes.len() - spare {
            self.bytes.drain(..spare);
            self.start += spare as u64;
        }
        self.bytes.extend_from_slice(chunk);
    }

    /// The offset of the first byte that is still held.
    pub(crate) fn start(&self) -> u64 {
        self.start
    }

    /// The offset after the last byte.
    pub(crate) fn end(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }

    /// The bytes from `offset` on: none, if the stream has not come so far.
    pub(crate) fn from(&self, offset: u64) -> &[u8] {
        self.between(offset, u64::MAX)
    }

    /// The bytes from `start` to `end`, as far as the stream has come.
    pub(crate) fn between(&self, start: u64, end: u64) -> &[u8] {
        debug_assert!(start >= self.start, "a byte that was let go is read");
        &self.bytes[self.index(start)..self.index(end.max(start))]
    }

    fn index(&self, offset: u64) -> usize {
        offset.saturating_sub(self.start).min(self.bytes.len() as u64) as usize
    }
}
