//! How much to decode and keep, when an object is not in memory.
//!
//! The pieces that are kept show where earlier lookups were, and so which way this one is going:
//!
//! | Direction | Sign | Kept besides the object |
//! |---|---|---|
//! | `Forward` | a piece ends shortly before it | what lies between, and a stretch ahead |
//! | `Backward` | a piece starts shortly after it | a stretch behind, twice that piece's length |
//! | `Scattered` | neither | a little on each side |
//!
//! What lies behind has to be decoded anyway. What lies ahead is a bet, so it starts small.

use super::Allocated;
use super::cursors::Cursors;
use super::pieces::Pieces;
use crate::recall::{Recall, Sink};
use crate::{Access, Cursor, Index};
use alloc::vec::Vec;
use core::mem;
use core::ops::Range;
use pdfbound_core::{Budget, Error};
use pdfbound_objstm::parts::Chunk;

/// Lookups that are at most this far apart belong together.
const NEAR: u64 = 128 << 10;
/// What a scattered lookup keeps on each side of its object.
const MARGIN: u64 = 1 << 10;
/// The longest stretch that is decoded ahead.
const MAX_AHEAD: u64 = 256 << 10;
/// The pieces have at least one part in this many of the room.
const PIECES_SHARE: usize = 8;
/// The work of choosing a cursor and a stretch, and of allocating a piece.
const READ_WORK: u64 = 128;

#[derive(Clone, Copy)]
enum Direction {
    Forward { earlier_end: u64, earlier_len: u64 },
    Backward { later_len: u64 },
    Scattered,
}

/// The memory of earlier lookups.
pub(super) struct Recent<M> {
    cursors: Cursors<M>,
    pieces: Pieces,
    room: usize,
    /// The memory of one decoder.
    pub(super) decoder_bytes: usize,
    /// Whether the room is too small for even one cursor, which is then kept outside it.
    overdrawn: bool,
    /// What becomes a piece once the read that is under way is checked, and its bytes so far.
    next: Range<u64>,
    next_bytes: Vec<u8>,
}

impl<M: Allocated> Recent<M> {
    /// An empty memory of at most `room` bytes, or as many as the container can use.
    pub(super) fn new(index: &Index<impl AsRef<[u8]>>, room: usize, decoder_bytes: usize) -> Self {
        let cursor_bytes = decoder_bytes + size_of::<Cursor<M>>();
        let useful = match index.access() {
            Access::Held => 0,
            _ => index.decoded_len().saturating_add(cursor_bytes as u64).saturating_mul(4),
        };
        let room = useful.min(room as u64) as usize;
        let most = (room - room / PIECES_SHARE) / cursor_bytes;
        Self {
            cursors: Cursors::new(most),
            pieces: Pieces::default(),
            room,
            decoder_bytes,
            overdrawn: most == 0,
            next: 0..0,
            next_bytes: Vec::new(),
        }
    }

    pub(super) fn room(&self) -> usize {
        self.room
    }

    fn cursors_bytes(&self) -> usize {
        self.cursors.len() * (self.decoder_bytes + size_of::<Cursor<M>>())
    }

    fn room_for_pieces(&self) -> usize {
        if self.overdrawn { self.room } else { self.room - self.cursors_bytes() }
    }

    pub(super) fn trim(&mut self) {
        if self.overdrawn {
            self.cursors.clear();
        }
    }

    /// Of two pieces nearby, the closer one decides.
    fn direction(&self, wanted: &Range<u64>) -> Direction {
        let earlier = self.pieces.before(wanted.start);
        let later = self.pieces.after(wanted.start);
        let behind = earlier.as_ref().map_or(u64::MAX, |piece| wanted.start - piece.end);
        let ahead = later.as_ref().map_or(u64::MAX, |piece| piece.start.saturating_sub(wanted.end));
        match (earlier, later) {
            (Some(piece), _) if behind <= NEAR.min(ahead) => {
                Direction::Forward { earlier_end: piece.end, earlier_len: piece.end - piece.start }
            }
            (_, Some(piece)) if ahead <= NEAR => {
                Direction::Backward { later_len: piece.end - piece.start }
            }
            _ => Direction::Scattered,
        }
    }

    /// The stretch around `wanted` that is worth keeping. It takes at most three quarters of `room`,
    /// so that small pieces in constant use survive it.
    fn stretch(&self, wanted: &Range<u64>, direction: Direction, room: u64) -> Range<u64> {
        let most = room / 4 * 3;
        // Each run needs a piece, and has the one before it for a while. Fonts and the like need some.
        let for_one_run = room / (2 * self.cursors.len() as u64 + 1);
        let (behind, ahead) = match direction {
            Direction::Forward { earlier_end, earlier_len } => (
                (wanted.start - earlier_end).min(for_one_run / 2),
                (4 * earlier_len).min(MAX_AHEAD).min(for_one_run),
            ),
            Direction::Backward { later_len } => (2 * later_len + NEAR, 0),
            Direction::Scattered => (MARGIN, MARGIN),
        };
        match most.checked_sub(wanted.end - wanted.start) {
            Some(spare) => {
                let ahead = ahead.min(spare);
                wanted.start.saturating_sub(behind.min(spare - ahead))..wanted.end + ahead
            }
            // The object is too large to keep.
            None => wanted.end..wanted.end,
        }
    }
}

impl<M: Allocated> Recall for Recent<M> {
    type Memory = M;

    fn cursor(&self) -> Option<&Cursor<M>> {
        self.cursors.current()
    }

    fn reading(&mut self) -> Option<(&mut Cursor<M>, impl Sink)> {
        let Self { cursors, next, next_bytes, .. } = self;
        let keep = |chunk: Chunk<'_>| next_bytes.extend_from_slice(chunk.within(next.clone()));
        Some((cursors.current_mut()?, keep))
    }

    fn choose_for_header(
        &mut self,
        index: &Index<impl AsRef<[u8]>>,
        position: u64,
        budget: &Budget<'_>,
    ) -> Result<(), Error> {
        let count = self.cursors.len();
        self.cursors.choose(index, position, false, 0)?;
        if self.cursors.len() > count {
            // A new cursor takes its room from the pieces.
            budget.charge_work(self.pieces.make_room(0, self.room_for_pieces()))?;
        }
        Ok(())
    }

    fn choose_for_body(
        &mut self,
        index: &Index<impl AsRef<[u8]>>,
        wanted: Range<u64>,
        budget: &Budget<'_>,
    ) -> Result<Range<u64>, Error> {
        let direction = self.direction(&wanted);
        let follows = matches!(direction, Direction::Forward { .. });
        let rests_at = self.cursors.choose(index, wanted.start, follows, NEAR)?.rests_at();
        // Nothing behind the place where decoding begins is worth a longer way round.
        let resumes_at = index.resumes_at(wanted.start);
        let begins_at = rests_at.filter(|&at| at <= wanted.start).unwrap_or(0).max(resumes_at);

        let room = self.room_for_pieces();
        let stretch = self.stretch(&wanted, direction, room as u64);
        self.next = stretch.start.max(begins_at)..stretch.end.min(index.decoded_len());
        self.next_bytes = Vec::new();
        let len = (self.next.end - self.next.start) as usize;
        let looked_at = self.pieces.make_room(len, room);
        budget.charge_work(READ_WORK + looked_at)?;
        if !self.pieces.has_room(len, room) || self.next_bytes.try_reserve_exact(len).is_err() {
            self.next = wanted.end..wanted.end;
        }
        Ok(self.next.start.min(wanted.start)..self.next.end)
    }

    fn confirm(&mut self) {
        if !self.next_bytes.is_empty() {
            self.pieces.add(self.next.start, mem::take(&mut self.next_bytes));
        }
    }

    fn known(&mut self, range: Range<u64>) -> &[u8] {
        self.pieces.recall(range)
    }

    fn memory_bytes(&self) -> usize {
        self.cursors_bytes() + self.pieces.memory_bytes()
    }
}
