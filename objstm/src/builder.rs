//! The one verifying pass that builds an index.

use crate::index::{Facts, MARK_BYTES, Mark};
use crate::pass::{Event, Feed, Pass, Progress, clip, pull};
use crate::{Container, Index, Summary, scanner::Entry};
use pdfbound_core::{CHECKPOINT_BYTES, Error, Memory};

const ENTRY_BYTES: usize = 8;
/// Bounds the time that choosing a point to drop takes.
const MAX_POINTS: usize = 4096;
/// The least decoded distance between points.
const MIN_STRIDE: u64 = 128 * 1024;
const TAIL_BYTES: u64 = 4096;

/// Builds an [`Index`] in one pass, inside exactly the memory that it is lent. Up to a third of
/// that is for header entries, at 8 bytes each, and each resume point takes about 33 KiB.
pub struct IndexBuilder<I, M> {
    pass: Pass<M>,
    index: Index<I>,
    capacity: usize,
    stride: u64,
}

impl<I: AsRef<[u8]> + AsMut<[u8]>, M: Memory> IndexBuilder<I, M> {
    /// Sets the pass up. `space` may have any length, and any contents.
    pub fn new(container: &Container, space: I, memory: M) -> Result<Self, Error> {
        let len = space.as_ref().len();
        let data = container.count.min((len / 3 / ENTRY_BYTES) as u64) as usize * ENTRY_BYTES;
        let capacity = MAX_POINTS.min((len - data) / (CHECKPOINT_BYTES + MARK_BYTES));
        let start = Mark { input: container.input.start, ..Mark::default() };
        let marks = len - capacity * MARK_BYTES;
        let facts = Facts { data, marks, tail: start, end: start, ..Facts::default() };
        let index = Index { memory: space, container: container.clone(), facts };
        Ok(Self { pass: Pass::new(container, memory)?, index, capacity, stride: MIN_STRIDE })
    }

    /// The index, once no more input is wanted and the stream has passed.
    pub fn finish(mut self) -> Result<Index<I>, Error> {
        self.pass.ended()?;
        let (facts, summary) = (&mut self.index.facts, self.pass.summary);
        facts.summary = Summary { decoded_bytes: 0, peak_buffer_bytes: 0, passes: 0, ..summary };
        facts.header = self.pass.header;
        facts.points = if facts.data_lost { facts.points } else { 0 };
        Ok(self.index)
    }

    fn advance(&mut self, feed: &mut Feed) -> Progress {
        loop {
            let Index { memory, container, facts } = &mut self.index;
            let free = facts.marks - facts.points * CHECKPOINT_BYTES;
            let memory = memory.as_mut().get_mut(..free).unwrap_or_default();
            let (table, data) = memory.split_at_mut_checked(facts.data).unwrap_or_default();
            // The table stops at the first entry that does not fit.
            let visit = |entry: Entry| {
                let (offset, kept) = (entry.start - container.first, &mut facts.entries);
                let fits = entry.index as usize == *kept && (entry.number | offset) >> 32 == 0;
                if let Some(pair) = table.as_chunks_mut().0.get_mut(*kept).filter(|_| fits) {
                    (*pair, *kept) = ((entry.number << 32 | offset).to_ne_bytes(), *kept + 1);
                }
            };
            // The input pauses where its tail begins, so that a mark can be made there.
            let (input, tail) = (feed.input, container.input.end.saturating_sub(TAIL_BYTES));
            let reach = if facts.end.input < tail { tail - facts.end.input } else { u64::MAX };
            let mut part = Feed { input: clip(input, reach), ..*feed };
            let event = self.pass.next(&mut part, u64::MAX, visit)?;
            facts.end.pass(feed.take(clip(input, reach).len() - part.input.len()));
            facts.tail = if facts.end.input == tail { facts.end } else { facts.tail };
            match event {
                Event::NeedsInput if feed.input.is_empty() => return Ok(false),
                Event::End => return Ok(true),
                Event::Data((at, bytes)) => {
                    facts.end.output = at + bytes.len() as u64;
                    // While the data is held, `at` is inside it, and so fits.
                    let rest = data.get_mut(at as usize..).filter(|_| !facts.data_lost);
                    let place = rest.and_then(|rest| rest.get_mut(..bytes.len()));
                    facts.data_lost = place.map(|place| place.copy_from_slice(bytes)).is_none();
                    self.add_point();
                }
                _ => {}
            }
        }
    }

    /// Adds a point if one is due. When there is no room, it replaces the point whose loss leaves
    /// the smallest gap, and that gap becomes the stride. So points stay evenly spread.
    fn add_point(&mut self) -> Option<()> {
        let Facts { points, marks, data, data_lost, end, .. } = self.index.facts;
        let (output, full) =
            (|place: usize| self.index.mark(place).output, points == self.capacity);
        (end.output - output(points) >= self.stride).then_some(())?;
        let gaps = (1..=points).map(|place| (output(place + 1) - output(place - 1), place));
        let (stride, place) = if full { gaps.min()? } else { (self.stride, points + 1) };
        let fresh = marks.wrapping_sub((points + 1) * CHECKPOINT_BYTES) as u64;
        let point = if full { self.index.mark(place).point } else { fresh };

        // Data that still fits is worth more than a point in its place.
        (data_lost || point - data as u64 >= end.output).then_some(())?;
        let memory = self.index.memory.as_mut();
        self.pass
            .decoder
            .save(memory.get_mut(point as usize..)?.first_chunk_mut()?)
            .then_some(())?;
        (self.stride, self.index.facts.points) = (stride, points + usize::from(!full));
        let all = memory.get_mut(marks..)?.as_chunks_mut().0.get_mut(..self.index.facts.points)?;
        // The marks after the dropped one move down, and the new one goes last.
        let new = Mark { point, scanner: self.pass.header.scanner, ..end }.to_bytes();
        all.iter_mut().skip(place - 1).rfold(new, |mark, place| core::mem::replace(place, mark));
        Some(())
    }

    fn settle(&mut self) {
        self.pass.keep_report();
        self.pass.tally(self.index.memory.as_ref().len(), 0);
    }
}

pull!(IndexBuilder<I, M> where I: AsRef<[u8]> + AsMut<[u8]>, M: Memory);
