//! The checkpoint index, and the one verifying pass that builds it.
//!
//! Its memory holds, in order: header entries, decoded data growing up, resume points growing
//! down, and a mark for each point. If the data meets the points, the data is given up.

use crate::pass::{Event, Header, Pass, clip, not_dry};
use crate::scanner::{Entry, Scanner};
use crate::{Container, Pull, Summary};
use core::ops::Range;
use pdfbound_core::{Budget, CHECKPOINT_BYTES, Error, Memory};

/// A number and an offset, 32 bits each. The table stops at the first entry that needs more.
const ENTRY_BYTES: usize = 8;
const MARK_BYTES: usize = 64;
/// Bounds the time that choosing a point to drop takes.
const MAX_POINTS: usize = 4096;
/// The least decoded distance between points.
const MIN_STRIDE: u64 = 128 * 1024;
/// How much of the end of the input, where its checksum is, ties held data to its container.
const TAIL_BYTES: u64 = 4096;

/// A place in the stream, with the CRC-32 of all the input before it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mark {
    pub(crate) output: u64,
    pub(crate) input: u64,
    pub(crate) crc: u32,
    /// Which resume point, counted from the marks downwards.
    point: usize,
    pub(crate) scanner: Scanner,
}

impl Mark {
    fn to_bytes(self) -> [u8; MARK_BYTES] {
        let Scanner { tokens, state, value, number } = self.scanner;
        let words = [
            self.output,
            self.input,
            self.crc.into(),
            self.point as u64,
            tokens,
            state,
            value,
            number,
        ];
        core::array::from_fn(|byte| words[byte / 8].to_ne_bytes()[byte % 8])
    }

    fn read(from: &[u8; MARK_BYTES]) -> Self {
        let word = |place: usize| {
            from.as_chunks().0.get(place).map_or(0, |&word| u64::from_ne_bytes(word))
        };
        let scanner = Scanner { tokens: word(4), state: word(5), value: word(6), number: word(7) };
        Self {
            output: word(0),
            input: word(1),
            crc: word(2) as u32,
            point: word(3) as usize,
            scanner,
        }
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
    /// The chain cannot resume, or no point fits, so each lookup makes a full pass.
    FullPass,
}

/// What one pass learnt about a container that passed its integrity policy. It lives in memory
/// only, and serves any number of [`IndexedLookup`](crate::IndexedLookup)s.
#[derive(Clone)]
pub struct Index<I> {
    pub(crate) memory: I,
    pub(crate) facts: Facts,
}

#[derive(Clone)]
pub(crate) struct Facts {
    pub(crate) container: Container,
    pub(crate) summary: Summary,
    pub(crate) header: Header,
    pub(crate) entries: usize,
    /// Where the decoded data and the marks begin in the memory.
    data: usize,
    marks: usize,
    capacity: usize,
    pub(crate) points: usize,
    held: bool,
    /// The marks before and after all points. Held data has no points, and starts at its tail.
    start: Mark,
    pub(crate) end: Mark,
}

impl Facts {
    fn point(&self, point: usize) -> usize {
        self.marks.wrapping_sub((point + 1) * CHECKPOINT_BYTES)
    }
}

impl<I: AsRef<[u8]>> Index<I> {
    /// How lookups are served.
    pub fn access(&self) -> Access {
        match self.facts {
            Facts { held: true, .. } => Access::Held,
            Facts { points: 0, .. } => Access::FullPass,
            _ => Access::Resumed,
        }
    }

    /// How much of the start of its memory the index needs. The host may free the rest.
    pub fn used_bytes(&self) -> usize {
        match self.access() {
            Access::Held => self.facts.data + self.facts.end.output as usize,
            Access::Resumed => self.facts.marks + self.facts.points * MARK_BYTES,
            Access::FullPass => 0,
        }
    }

    /// The same index in other storage, which must begin with the same [used](Self::used_bytes) bytes.
    pub fn map<J>(self, convert: impl FnOnce(I) -> J) -> Index<J> {
        Index { memory: convert(self.memory), facts: self.facts }
    }

    /// The same index, borrowed for a lookup.
    pub fn borrowed(&self) -> Index<&[u8]> {
        Index { memory: self.memory.as_ref(), facts: self.facts.clone() }
    }

    fn from(&self, start: usize) -> &[u8] {
        self.memory.as_ref().get(start..).unwrap_or_default()
    }

    /// The start for 0, then the points in order, then the end.
    pub(crate) fn mark(&self, place: usize) -> Mark {
        match self.from(self.facts.marks).as_chunks().0.get(place.wrapping_sub(1)) {
            _ if place == 0 => self.facts.start,
            Some(mark) if place <= self.facts.points => Mark::read(mark),
            _ => self.facts.end,
        }
    }

    pub(crate) fn point(&self, mark: Mark) -> Option<&[u8; CHECKPOINT_BYTES]> {
        self.from(self.facts.point(mark.point)).first_chunk()
    }

    pub(crate) fn entry(&self, index: u32) -> Option<Entry> {
        let pair = self.from(0).as_chunks().0.get(..self.facts.entries)?.get(index as usize)?;
        let pair = u64::from_ne_bytes(*pair);
        Some(Entry {
            index,
            number: pair >> 32,
            start: self.facts.container.first + (pair & 0xffff_ffff),
        })
    }

    pub(crate) fn held(&self, range: Range<u64>) -> Option<&[u8]> {
        self.from(self.facts.data).get(range.start as usize..range.end as usize)
    }
}

/// Builds an [`Index`] in one pass, inside exactly the memory that it is lent. Up to a third of
/// that is for header entries, at 8 bytes each, and each resume point takes about 33 KiB.
pub struct IndexBuilder<I, M> {
    pass: Pass<M>,
    index: Index<I>,
    stride: u64,
}

impl<I: AsRef<[u8]> + AsMut<[u8]>, M: Memory> IndexBuilder<I, M> {
    /// Sets the pass up. `space` may have any length, and any contents.
    pub fn new(container: &Container, space: I, memory: M) -> Result<Self, Error> {
        let len = space.as_ref().len();
        let data = container.count.min((len / 3 / ENTRY_BYTES) as u64) as usize * ENTRY_BYTES;
        let capacity = MAX_POINTS.min((len - data) / (CHECKPOINT_BYTES + MARK_BYTES));
        let start = Mark { input: container.input.start, ..Mark::default() };
        let facts = Facts {
            container: container.clone(),
            summary: Summary::default(),
            header: Header::default(),
            entries: 0,
            data,
            marks: len - capacity * MARK_BYTES,
            capacity,
            points: 0,
            held: true,
            start,
            end: start,
        };
        Ok(Self {
            pass: Pass::new(container, memory)?,
            index: Index { memory: space, facts },
            stride: MIN_STRIDE,
        })
    }

    /// The index, once no more input is wanted and the stream has passed.
    pub fn finish(mut self) -> Result<Index<I>, Error> {
        self.pass.ended()?;
        let (facts, summary) = (&mut self.index.facts, self.pass.summary);
        facts.summary = Summary { decoded_bytes: 0, peak_buffer_bytes: 0, passes: 0, ..summary };
        facts.header = self.pass.header;
        match facts.held {
            true => facts.points = 0,
            false => facts.start = Mark { input: facts.container.input.start, ..Mark::default() },
        }
        Ok(self.index)
    }

    fn advance(&mut self, budget: &Budget<'_>, mut input: &[u8]) -> Result<bool, Error> {
        loop {
            let (memory, facts) = (self.index.memory.as_mut(), &mut self.index.facts);
            let (table, rest) = memory.split_at_mut_checked(facts.data).unwrap_or_default();
            let (first, entries) = (facts.container.first, &mut facts.entries);
            let visit = |entry: Entry| {
                let offset = entry.start - first;
                let fits = entry.index as usize == *entries && (entry.number | offset) >> 32 == 0;
                if let Some(pair) = table.as_chunks_mut().0.get_mut(*entries).filter(|_| fits) {
                    (*pair, *entries) = ((entry.number << 32 | offset).to_ne_bytes(), *entries + 1);
                }
            };
            // The input pauses where its tail begins, so that a mark can be made there.
            let tail = facts.container.input.end.saturating_sub(TAIL_BYTES);
            let offered = clip(input, tail.wrapping_sub(facts.end.input + 1).saturating_add(1));
            let mut left = offered;
            let (event, _) = self.pass.next(budget, &mut left, u64::MAX, visit)?;
            let (consumed, unread) =
                input.split_at_checked(offered.len() - left.len()).unwrap_or_default();
            (input, facts.end.crc) = (unread, crc32(facts.end.crc, consumed));
            facts.end.input += consumed.len() as u64;
            facts.start = if facts.end.input == tail { facts.end } else { facts.start };
            match event {
                Event::NeedsInput if input.is_empty() => return Ok(false),
                Event::End => return Ok(true),
                Event::Data(at, bytes) => {
                    facts.end.output = at + bytes.len() as u64;
                    let free =
                        facts.marks.saturating_sub(facts.points * CHECKPOINT_BYTES + facts.data);
                    facts.held &= facts.end.output <= free as u64;
                    let place =
                        rest.get_mut(at as usize..).and_then(|rest| rest.get_mut(..bytes.len()));
                    if let Some(place) = place.filter(|_| facts.held) {
                        place.copy_from_slice(bytes);
                    }
                    self.add_point();
                }
                _ => {}
            }
        }
    }

    /// Adds a point if one is due. When there is no room, it replaces the point whose loss leaves
    /// the smallest gap, and that gap becomes the stride. So points stay evenly spread.
    fn add_point(&mut self) -> Option<()> {
        let (index, Facts { points, capacity, marks, end, .. }) = (&self.index, &self.index.facts);
        let (points, full, marks, end) = (*points, points == capacity, *marks, *end);
        let output = |place: usize| if place == 0 { 0 } else { index.mark(place).output };
        (end.output - output(points) >= self.stride).then_some(())?;
        let gaps = (1..=points).map(|place| (output(place + 1) - output(place - 1), place));
        let (stride, place) = if full { gaps.min()? } else { (self.stride, points + 1) };
        let point = if full { index.mark(place).point } else { points };

        let (memory, facts) = (self.index.memory.as_mut(), &mut self.index.facts);
        let at = facts.point(point);
        // Data that still fits is worth more than a point in its place.
        (!facts.held || (at - facts.data) as u64 >= end.output).then_some(())?;
        self.pass.decoder.save(memory.get_mut(at..)?.first_chunk_mut()?).then_some(())?;
        (self.stride, facts.points) = (stride, points + usize::from(!full));
        let later = memory.get_mut(marks..)?.as_chunks_mut().0.get_mut(place - 1..facts.points)?;
        let new = Mark { point, scanner: self.pass.header.scanner, ..end }.to_bytes();
        later.iter_mut().rfold(new, |mark, place| core::mem::replace(place, mark));
        Some(())
    }
}

impl<I: AsRef<[u8]> + AsMut<[u8]>, M: Memory> Pull for IndexBuilder<I, M> {
    fn wants(&self) -> Option<Range<u64>> {
        self.pass.wants()
    }

    fn feed(&mut self, budget: &Budget<'_>, input: &[u8]) -> Result<(), Error> {
        let Some(wanted) = self.wants() else { return self.pass.ended() };
        let result = not_dry(wanted, input).and_then(|()| self.advance(budget, input));
        self.pass.keep_report();
        self.pass.settle(result, self.index.memory.as_ref().len())
    }

    fn summary(&self) -> &Summary {
        &self.pass.summary
    }
}

pub(crate) fn crc32(sum: u32, bytes: &[u8]) -> u32 {
    let mut crc = crc32fast::Hasher::new_with_initial(sum);
    crc.update(bytes);
    crc.finalize()
}
