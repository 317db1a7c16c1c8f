//! Decoded data that was used lately. All of it has been checked against the index.

use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

/// Keeps the scan for the oldest piece short.
const MAX_PIECES: usize = 1024;
/// What a piece takes besides its bytes, in a list that doubles.
const OVERHEAD: usize = 2 * size_of::<Piece>();

struct Piece {
    start: u64,
    bytes: Vec<u8>,
    used_at: u64,
}

impl Piece {
    fn range(&self) -> Range<u64> {
        self.start..self.start + self.bytes.len() as u64
    }

    fn memory_bytes(&self) -> usize {
        self.bytes.capacity() + OVERHEAD
    }
}

/// The pieces are in order of position. They may overlap, but none lies inside another.
#[derive(Default)]
pub(super) struct Pieces {
    pieces: Vec<Piece>,
    memory_bytes: usize,
    clock: u64,
}

impl Pieces {
    pub(super) fn memory_bytes(&self) -> usize {
        self.memory_bytes
    }

    /// The count of pieces that start at or before `position`.
    fn rank(&self, position: u64) -> usize {
        self.pieces.partition_point(|piece| piece.start <= position)
    }

    /// The last piece that starts at or before `position`.
    pub(super) fn before(&self, position: u64) -> Option<Range<u64>> {
        self.pieces[..self.rank(position)].last().map(Piece::range)
    }

    /// The first piece that starts after `position`.
    pub(super) fn after(&self, position: u64) -> Option<Range<u64>> {
        self.pieces.get(self.rank(position)).map(Piece::range)
    }

    /// As much of the beginning of `range` as one piece has.
    pub(super) fn recall(&mut self, range: Range<u64>) -> &[u8] {
        let rank = self.rank(range.start);
        match self.pieces[..rank].last_mut() {
            Some(piece) if piece.range().contains(&range.start) => {
                self.clock += 1;
                piece.used_at = self.clock;
                let end = range.end.min(piece.range().end);
                &piece.bytes[(range.start - piece.start) as usize..(end - piece.start) as usize]
            }
            _ => &[],
        }
    }

    /// Whether a piece of `len` bytes fits in `room` with the rest.
    pub(super) fn has_room(&self, len: usize, room: usize) -> bool {
        self.memory_bytes + len + OVERHEAD <= room && self.pieces.len() < MAX_PIECES
    }

    /// Drops the least recently used pieces, until a new one fits. Says how many pieces it looked at.
    pub(super) fn make_room(&mut self, len: usize, room: usize) -> u64 {
        let mut looked_at = 0;
        while !self.has_room(len, room) {
            let places = 0..self.pieces.len();
            let Some(oldest) = places.min_by_key(|&place| self.pieces[place].used_at) else {
                break;
            };
            looked_at += self.pieces.len() as u64;
            self.memory_bytes -= self.pieces.remove(oldest).memory_bytes();
        }
        looked_at
    }

    /// Adds a piece, of which some byte is in no other.
    pub(super) fn add(&mut self, start: u64, bytes: Vec<u8>) {
        self.clock += 1;
        let new = Piece { start, bytes, used_at: self.clock };
        let from = self.pieces.partition_point(|piece| piece.start < start);
        let inside =
            self.pieces[from..].partition_point(|piece| piece.range().end <= new.range().end);
        self.memory_bytes += new.memory_bytes();
        for replaced in self.pieces.splice(from..from + inside, [new]) {
            self.memory_bytes -= replaced.memory_bytes();
        }
    }
}

impl fmt::Debug for Pieces {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.pieces.iter().map(Piece::range)).finish()
    }
}
