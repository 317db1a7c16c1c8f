//! The checkpoint index.
//!
//! Its memory holds, in order: header entries, decoded data growing up, resume points growing
//! down, and a mark for each point. If the data meets the points, the data is given up.

use crate::pass::Header;
use crate::scanner::{Entry, Scanner};
use crate::{Container, Summary};
use pdfbound_core::CHECKPOINT_BYTES;

pub(crate) const MARK_BYTES: usize = 64;

/// A place in the stream, with the CRC-32 of all the input before it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mark {
    pub(crate) output: u64,
    pub(crate) input: u64,
    pub(crate) crc: u64,
    /// Where its resume point is in the memory.
    pub(crate) point: u64,
    pub(crate) scanner: Scanner,
}

impl Mark {
    pub(crate) fn to_bytes(self) -> [u8; MARK_BYTES] {
        let Self { output, input, crc, point, scanner: s } = self;
        let words = [output, input, crc, point, s.tokens, s.state, s.value, s.number];
        core::array::from_fn(|byte| words[byte / 8].to_ne_bytes()[byte % 8])
    }

    fn from_bytes(bytes: &[u8; MARK_BYTES]) -> Self {
        let word = |at: usize| u64::from_ne_bytes(core::array::from_fn(|i| bytes[at % 8 * 8 + i]));
        let [output, input, crc, point, tokens, state, value, number] = core::array::from_fn(word);
        Self { output, input, crc, point, scanner: Scanner { tokens, state, value, number } }
    }

    /// Moves the mark past `input`.
    pub(crate) fn pass(&mut self, input: &[u8]) {
        let mut crc = crc32fast::Hasher::new_with_initial(self.crc as u32);
        crc.update(input);
        (self.crc, self.input) = (crc.finalize().into(), self.input + input.len() as u64);
    }
}

/// How an [`Index`] serves lookups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Access {
    /// The decoded data fits in the index, and is copied from there.
    Held,
    /// Decoding resumes at the nearest point.
    Resumed,
    /// The chain cannot resume, or no point fits, so each lookup decodes from the start.
    FullPass,
}

/// What one pass learnt about a container that passed its integrity policy. It lives in memory
/// only, and serves any number of [`IndexedLookup`](crate::IndexedLookup)s.
#[derive(Clone)]
pub struct Index<I> {
    pub(crate) memory: I,
    pub(crate) container: Container,
    pub(crate) facts: Facts,
}

#[derive(Clone, Default)]
pub(crate) struct Facts {
    pub(crate) summary: Summary,
    pub(crate) header: Header,
    /// How many header entries are kept: a number and an offset, 32 bits each.
    pub(crate) entries: usize,
    /// Where the decoded data and the marks begin in the memory.
    pub(crate) data: usize,
    pub(crate) marks: usize,
    pub(crate) points: usize,
    pub(crate) data_lost: bool,
    /// The last of the input, where its checksum is, begins here. It ties held data to the input.
    pub(crate) tail: Mark,
    pub(crate) end: Mark,
}

impl<I: AsRef<[u8]>> Index<I> {
    /// How lookups are served.
    pub fn access(&self) -> Access {
        match self.facts {
            Facts { data_lost: false, .. } => Access::Held,
            Facts { points: 0, .. } => Access::FullPass,
            _ => Access::Resumed,
        }
    }

    /// How much of the start of its memory the index needs. The host may free the rest.
    pub fn used_bytes(&self) -> usize {
        match self.access() {
            Access::Held => self.facts.data + self.facts.end.output as usize,
            Access::Resumed => self.facts.marks + self.facts.points * MARK_BYTES,
            Access::FullPass => self.facts.data,
        }
    }

    /// The same index in other storage, which must begin with the same [used](Self::used_bytes)
    /// bytes.
    pub fn map<J>(self, convert: impl FnOnce(I) -> J) -> Index<J> {
        Index { memory: convert(self.memory), container: self.container, facts: self.facts }
    }

    /// The same index, borrowed for a lookup.
    pub fn borrowed(&self) -> Index<&[u8]> {
        Index { memory: self.from(0), container: self.container.clone(), facts: self.facts.clone() }
    }

    pub(crate) fn from(&self, start: usize) -> &[u8] {
        self.memory.as_ref().get(start..).unwrap_or_default()
    }

    /// The start for 0, then the points in order, then the end.
    pub(crate) fn mark(&self, place: usize) -> Mark {
        match self.from(self.facts.marks).as_chunks().0.get(place.wrapping_sub(1)) {
            _ if place == 0 => Mark { input: self.container.input.start, ..Mark::default() },
            Some(mark) if place <= self.facts.points => Mark::from_bytes(mark),
            _ => self.facts.end,
        }
    }

    pub(crate) fn point(&self, mark: Mark) -> Option<&[u8; CHECKPOINT_BYTES]> {
        self.from(mark.point as usize).first_chunk()
    }

    pub(crate) fn entry(&self, index: u32) -> Option<Entry> {
        let pair = self.from(0).as_chunks().0.get(..self.facts.entries)?.get(index as usize)?;
        let (pair, first) = (u64::from_ne_bytes(*pair), self.container.first);
        Some(Entry { index, number: pair >> 32, start: first + (pair & 0xffff_ffff) })
    }
}
