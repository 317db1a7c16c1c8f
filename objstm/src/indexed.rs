//! One object by way of an index.
//!
//! The lookup reaches a few goals in turn, each from the index's memory or by a resumed read. A
//! read always goes on to the next mark, and compares the CRC-32 of its input with the mark's.

use crate::collect::Collector;
use crate::index::Mark;
use crate::lookup::Wanted;
use crate::pass::{Event, Feed, Pass, Progress, clip, pull};
use crate::slot::{NO_HINT, OPEN, OpenEnds, Slot};
use crate::{Access, Container, ENTRY_WORK, Index, scanner::Entry};
use pdfbound_core::{Budget, Buffer, CHUNK_BYTES, Cause, Error, Memory};

/// A read of the header decodes this much between two looks at whether it has its entry.
const HEADER_STEP: u64 = 16 * 1024;
/// The bytes of CRC-32 that a unit of work buys.
const CRC_BYTES: u64 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    Start,
    /// Check the tail of the input against held data.
    Identify,
    /// Offsets ascend: read the entry at the hint, and on to the next greater offset.
    Hinted,
    /// Read the header from its start.
    Choose,
    /// Offsets do not ascend: read the whole header again, for the object's end.
    Bound,
    Copy,
}

struct Search<B> {
    collector: Collector<Wanted<[Slot; 1]>, B>,
    sorted: bool,
    goal: Goal,
    /// The index of the next entry that the goal needs.
    from: u32,
    reached: bool,
}

impl<B: Buffer<u8>> Search<B> {
    fn slot(&self) -> Slot {
        self.collector.selection.0[0]
    }

    fn visit(&mut self, entry: Entry) {
        if !self.reached && entry.index >= self.from {
            self.collector.visit(entry);
            let missed = self.goal == Goal::Hinted && self.slot().start == OPEN;
            self.reached = missed || (self.sorted && self.slot().end != OPEN);
            self.from = entry.index + 1;
        }
    }
}

/// Takes one object out of a container that has an [`Index`], by the rules of a
/// [`Lookup`](crate::Lookup).
///
/// It cannot see the stream's own checksum, so it checks the CRC-32 of the input that it used, and
/// fails with [`Cause::InputChanged`] on a mismatch. That guards against accidents, not against
/// someone who can rewrite the file between calls. Its summary has the repairs of the whole stream.
pub struct IndexedLookup<I, M, B> {
    index: Index<I>,
    pass: Pass<M>,
    search: Search<B>,
    /// During a read: the place of the mark that it is heading for, and how far it has come.
    reading: Option<(usize, Mark)>,
}

impl<I: AsRef<[u8]>, M: Memory, B: Buffer<u8>> IndexedLookup<I, M, B> {
    /// Sets the lookup up, and empties `store`. Fails if `index` was built for another container.
    pub fn new(
        container: &Container,
        index: Index<I>,
        slot: Slot,
        memory: M,
        store: B,
    ) -> Result<Self, Error> {
        if *container != index.container.clone().with_max_object(container.max_object) {
            return Err(Cause::InputChanged.into());
        }
        let mut pass = Pass::new(container, memory)?;
        (pass.summary, pass.input_stop) = (index.facts.summary.clone(), pass.input_at);
        pass.summary.passes = (index.access() == Access::FullPass).into();
        let slots = [Slot::new(slot.number, Some(slot.hint.into()))];
        let collector = Collector::new(container, Wanted(slots, OpenEnds::NONE), store);
        let sorted = !index.facts.header.unsorted;
        let search = Search { collector, sorted, goal: Goal::Start, from: 0, reached: true };
        Ok(Self { index, pass, search, reading: None })
    }

    /// The object, or why there is none. Call it when the lookup wants no more input.
    pub fn object(&self) -> Result<&[u8], Error> {
        self.pass.ended().and_then(|()| self.search.collector.object(&self.search.slot()))
    }

    /// The object's interval: as much as lies inside the data, and shows if it is too large.
    fn interval(&self) -> (u64, u64) {
        let (slot, len) = (self.search.slot(), self.index.facts.end.output);
        let most = slot.start.saturating_add(self.pass.container.max_object).saturating_add(1);
        (slot.start.min(len), slot.end.min(len).min(most))
    }

    fn advance(&mut self, feed: &mut Feed) -> Progress {
        let limit = |error: Error| Some(error).filter(|error| error.outcome().is_limit());
        self.read(feed).map_err(|error| limit(error).unwrap_or(Cause::InputChanged.into()))?;
        while self.reading.is_none() {
            let (slot, search) = (self.search.slot(), &mut self.search);
            let (len, hinted) =
                (self.index.facts.end.output, search.sorted && slot.hint != NO_HINT);
            (search.goal, search.from) = match search.goal {
                Goal::Start if self.index.access() == Access::Held => (Goal::Identify, 0),
                Goal::Start | Goal::Identify if hinted => (Goal::Hinted, slot.hint),
                Goal::Start | Goal::Identify => (Goal::Choose, 0),
                Goal::Hinted if slot.start == OPEN => (Goal::Choose, 0),
                Goal::Choose if !search.sorted && search.collector.reopen() => (Goal::Bound, 0),
                Goal::Hinted | Goal::Choose | Goal::Bound => (Goal::Copy, 0),
                Goal::Copy => return search.collector.finish(len, &self.pass.summary, feed.budget),
            };
            search.reached = search.goal == Goal::Identify;
            if !self.reach_in_memory(feed.budget)? {
                self.start_read()?;
            }
        }
        Ok(false)
    }

    fn reach_in_memory(&mut self, budget: &Budget) -> Progress {
        let ((start, end), index, search) = (self.interval(), &self.index, &mut self.search);
        match search.goal {
            Goal::Copy if index.access() == Access::Held || start == end => {
                let bytes = index.from(index.facts.data).get(start as usize..end as usize);
                search.collector.state.handed_again += end - start;
                budget.charge(end - start)?;
                search.collector.take((start, bytes.unwrap_or_default()), budget).map(|()| true)
            }
            Goal::Copy | Goal::Identify => Ok(false),
            _ => {
                while let Some(entry) = index.entry(search.from).filter(|_| !search.reached) {
                    search.visit(entry);
                    if entry.index % 256 == 255 {
                        budget.charge_work(256 * ENTRY_WORK / 2)?;
                    }
                }
                Ok(search.reached || index.facts.header.scanner.tokens / 2 <= search.from.into())
            }
        }
    }

    /// Resumes at the last point before what the goal needs.
    fn start_read(&mut self) -> Result<(), Error> {
        let ((start, _), index, pass) = (self.interval(), &self.index, &mut self.pass);
        let (goal, from, first) = (self.search.goal, self.search.from, pass.container.first);
        let usable = |mark: &Mark| match goal {
            Goal::Copy => mark.output <= start,
            _ => mark.output <= first && mark.scanner.tokens / 2 <= from.into(),
        };
        let place = (1..=index.facts.points).map(|n| index.mark(n)).take_while(usable).count();
        let mark = if goal == Goal::Identify { index.facts.tail } else { index.mark(place) };
        pass.rewind()?;
        if place > 0 {
            let point = index.point(mark).ok_or(Cause::MemoryTooSmall)?;
            pass.decoder.resume(&pass.container.plan, point)?;
        }
        (pass.input_at, pass.input_stop) = (mark.input, index.mark(place + 1).input);
        (pass.output_at, pass.header.scanner) = (mark.output, mark.scanner);
        pass.header.broken = goal == Goal::Copy;
        self.reading = Some((place + 1, mark));
        Ok(())
    }

    /// Goes on with the read, until it ends or needs input.
    fn read(&mut self, feed: &mut Feed) -> Result<(), Error> {
        let ((_, end), pass, search) = (self.interval(), &mut self.pass, &mut self.search);
        while let Some((place, here)) = &mut self.reading {
            let mark = self.index.mark(*place);
            let offered = clip(feed.input, (mark.input - here.input).min(CHUNK_BYTES as u64));
            let (mut part, copying) = (Feed { input: offered, ..*feed }, search.goal == Goal::Copy);
            let room = if copying { end.saturating_sub(pass.output_at) } else { HEADER_STEP };
            let event = if search.reached {
                feed.budget.charge_work(part.take(offered.len()).len() as u64 / CRC_BYTES)?;
                Event::NeedsInput
            } else {
                pass.next(&mut part, room, |entry| search.visit(entry))?
            };
            here.pass(feed.take(offered.len() - part.input.len()));
            match event {
                Event::Data((at, bytes)) if copying => {
                    search.reached = at + bytes.len() as u64 >= end;
                    search.collector.take((at, bytes), feed.budget)?;
                }
                Event::HeaderEnd => search.reached |= !copying,
                Event::End => return Err(Cause::InputChanged.into()),
                Event::NeedsInput if here.input == mark.input => {
                    let ran_out = !search.reached && *place > self.index.facts.points;
                    if ran_out || here.crc != mark.crc {
                        return Err(Cause::InputChanged.into());
                    }
                    pass.input_stop = self.index.mark(*place + 1).input;
                    self.reading = (!search.reached).then_some((*place + 1, *here));
                }
                Event::NeedsInput if feed.input.is_empty() => break,
                _ => {}
            }
        }
        pass.input_at = self.reading.map_or(pass.input_at, |(_, here)| here.input);
        Ok(())
    }

    fn settle(&mut self) {
        self.search.collector.settle(&mut self.pass, self.index.used_bytes());
    }
}

pull!(IndexedLookup<I, M, B> where I: AsRef<[u8]>, M: Memory, B: Buffer<u8>);
