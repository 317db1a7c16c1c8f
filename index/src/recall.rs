//! What a lookup keeps from earlier ones. That decides what it costs, and never its result.

use crate::{Cursor, Index};
use core::ops::Range;
use pdfbound_core::{Budget, Error, Memory};
use pdfbound_objstm::parts::Chunk;

/// Takes decoded bytes.
pub trait Sink: FnMut(Chunk<'_>) {}
impl<F: FnMut(Chunk<'_>)> Sink for F {}

/// The decoders of an [`IndexedLookup`](crate::IndexedLookup), and any decoded data that it keeps.
/// With no allocator that is one [`Cursor`], and no data.
pub trait Recall {
    /// What each decoder works in.
    type Memory: Memory;

    /// The cursor that was chosen last, if any was.
    fn cursor(&self) -> Option<&Cursor<Self::Memory>>;

    /// The same cursor, to be read, with a sink for what it decodes of a stretch. Those bytes are
    /// provisional until [`confirm`](Self::confirm).
    fn reading(&mut self) -> Option<(&mut Cursor<Self::Memory>, impl Sink)>;

    /// Chooses a cursor for a scan of the header from `position`.
    fn choose_for_header(
        &mut self,
        _index: &Index<impl AsRef<[u8]>>,
        _position: u64,
        _budget: &Budget<'_>,
    ) -> Result<(), Error> {
        Ok(())
    }

    /// Chooses a cursor for `wanted`, and gives the stretch around that which it is to decode.
    fn choose_for_body(
        &mut self,
        _index: &Index<impl AsRef<[u8]>>,
        wanted: Range<u64>,
        _budget: &Budget<'_>,
    ) -> Result<Range<u64>, Error> {
        Ok(wanted)
    }

    /// Says that the whole stretch has been decoded, and has passed its check.
    fn confirm(&mut self) {}

    /// As much of the beginning of `range` as it has kept.
    fn known(&mut self, _range: Range<u64>) -> &[u8] {
        &[]
    }

    /// The memory that it has in use.
    fn memory_bytes(&self) -> usize;
}

impl<M: Memory> Recall for Cursor<M> {
    type Memory = M;

    fn cursor(&self) -> Option<&Self> {
        Some(self)
    }

    fn reading(&mut self) -> Option<(&mut Self, impl Sink)> {
        Some((self, |_: Chunk<'_>| {}))
    }

    fn memory_bytes(&self) -> usize {
        Self::memory_bytes(self)
    }
}
