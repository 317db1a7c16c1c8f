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

use super::SharedBytes;
use super::cursors::Cursors;
use super::pieces::Pieces;
use crate::index_parts::{Account, Cursor, Feed, Flow, Progress};
use crate::{Access, Budget, Cause, Error, Index, Workspace};
use std::ops::Range;
use std::{fmt, mem};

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
#[derive(Debug)]
pub(super) struct Recent {
    cursors: Cursors,
    pieces: Pieces,
    room: usize,
    cursor_bytes: usize,
    /// Whether the room is too small for even one cursor, which is then kept outside it.
    overdrawn: bool,
}

/// A read that is under way, by the current cursor.
pub(super) struct Read {
    /// The position of the next byte that the cursor gives.
    position: u64,
    /// The part of the object that was not in memory.
    wanted: Range<u64>,
    /// What becomes a piece, once the read is checked.
    kept: Range<u64>,
    piece: Vec<u8>,
}

impl Recent {
    /// An empty memory of at most `room` bytes, or as many as the container can use.
    pub(super) fn new(index: &Index<SharedBytes>, room: usize, decoder_bytes: usize) -> Self {
        let cursor_bytes = decoder_bytes + size_of::<Cursor<Workspace>>();
        let useful = match index.access() {
            Access::Held => 0,
            _ => index.decoded_len().saturating_add(cursor_bytes as u64).saturating_mul(4),
        };
        let room = useful.min(room as u64) as usize;
        let most = (room - room / PIECES_SHARE) / cursor_bytes;
        let (cursors, pieces) = (Cursors::new(most), Pieces::default());
        Self { cursors, pieces, room, cursor_bytes, overdrawn: most == 0 }
    }

    pub(super) fn room(&self) -> usize {
        self.room
    }

    pub(super) fn memory_bytes(&self) -> usize {
        self.cursors.len() * self.cursor_bytes + self.pieces.memory_bytes()
    }

    pub(super) fn trim(&mut self) {
        if self.overdrawn {
            self.cursors.clear();
        }
    }

    pub(super) fn recall(&mut self, range: Range<u64>) -> &[u8] {
        self.pieces.recall(range)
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

    /// Begins to read `wanted`, whose first byte is not in memory.
    pub(super) fn begin(
        &mut self,
        index: &Index<SharedBytes>,
        wanted: Range<u64>,
        budget: &Budget<'_>,
        account: &mut Account,
    ) -> Result<Read, Error> {
        let direction = self.direction(&wanted);
        let follows = matches!(direction, Direction::Forward { .. });
        let rests_at = self.cursors.choose(index, wanted.start, follows, NEAR)?.rests_at();
        // Nothing behind the place where decoding begins is worth a longer way round.
        let resumes_at = index.resumes_at(wanted.start);
        let begins_at = rests_at.filter(|&at| at <= wanted.start).unwrap_or(0).max(resumes_at);
        if begins_at == 0 && index.access() == Access::FullPass {
            account.summary.passes = 1;
        }

        let for_cursors = if self.overdrawn { 0 } else { self.cursors.len() * self.cursor_bytes };
        let room = self.room - for_cursors;
        let stretch = self.stretch(&wanted, direction, room as u64);
        let mut kept = stretch.start.max(begins_at)..stretch.end.min(index.decoded_len());
        let len = (kept.end - kept.start) as usize;
        let looked_at = self.pieces.make_room(len, room);
        budget.charge_work(READ_WORK + looked_at)?;
        let mut piece = Vec::new();
        if !self.pieces.has_room(len, room) || piece.try_reserve_exact(len).is_err() {
            kept = wanted.end..wanted.end;
        }

        let position = kept.start.min(wanted.start);
        self.cursors.current_mut().ok_or(Cause::OutOfOrder)?.seek(index, position..kept.end)?;
        Ok(Read { position, wanted, kept, piece })
    }

    pub(super) fn wants(&self) -> Option<Range<u64>> {
        self.cursors.current().map(Cursor::wants)
    }

    /// Goes on with `read`, and appends what is wanted to `object`.
    pub(super) fn read(
        &mut self,
        index: &Index<SharedBytes>,
        read: &mut Read,
        budget: &Budget<'_>,
        input: &[u8],
        object: &mut Vec<u8>,
        account: &mut Account,
    ) -> Progress {
        let cursor = self.cursors.current_mut().ok_or(Cause::OutOfOrder)?;
        let mut feed = Feed::new(budget, input, cursor.wants())?;
        let progress = cursor.read(index, &mut feed, |bytes| {
            object.extend_from_slice(within(bytes, read.position, &read.wanted));
            read.piece.extend_from_slice(within(bytes, read.position, &read.kept));
            read.position += bytes.len() as u64;
            true
        });
        account.summary.redecoded_bytes += cursor.take_decoded();
        if progress? == Flow::Unfinished {
            return Ok(Flow::Unfinished);
        }
        if !read.piece.is_empty() {
            self.pieces.add(read.kept.start, mem::take(&mut read.piece));
        }
        Ok(Flow::Finished)
    }
}

/// Those of `bytes`, which begin at `position`, that lie in `range`.
fn within<'a>(bytes: &'a [u8], position: u64, range: &Range<u64>) -> &'a [u8] {
    let place = |at: u64| at.saturating_sub(position).min(bytes.len() as u64) as usize;
    &bytes[place(range.start)..place(range.end)]
}

impl fmt::Debug for Read {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Read({:?}, at {})", self.wanted, self.position)
    }
}
