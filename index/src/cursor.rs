//! A decoder that reads parts of an indexed container, and can go on from where it stopped.
//!
//! It decodes only a part, so the stream's own checksum cannot vouch for it. In its place it keeps
//! the CRC-32 of the input so far, and compares that with the index's before a read counts. A point
//! supplies the CRC-32 of the input before it, which is not read again.
//!
//! | State | What it does | Then |
//! |---|---|---|
//! | `Decoding` | decodes up to the end of the range | `Checking` |
//! | `Checking` | runs a copy of the CRC-32 on to the next check, without decoding | `Resting` |
//! | `Resting` | nothing; all its output so far is vouched for | `Decoding`, from here or a point |
//!
//! It is a copy that runs on, since the next read decodes those bytes and must check them afresh.

use crate::Index;
use crate::marks::{Place, Point};
use crate::work;
use core::fmt;
use core::ops::Range;
use pdfbound_core::{CHUNK_BYTES, Cause, Decoder, Error, Memory, Outcome, Status};
use pdfbound_objstm::Container;
use pdfbound_objstm::parts::{Chunk, Feed, Progress, Standing};

#[derive(Clone, Copy, Debug)]
enum Reading {
    /// `check` is where the input that it wants ends.
    Decoding {
        check: Place,
    },
    Checking {
        copy: Place,
        check: Place,
    },
    Resting,
}

/// The decoder of an [`IndexedLookup`](crate::IndexedLookup), which rests where the last lookup left it.
pub struct Cursor<M> {
    decoder: Decoder<M>,
    state: Reading,
    place: Place,
    output: u64,
    /// The part of the decoded stream that is being read.
    range: Range<u64>,
    /// Decoded bytes that [`take_decoded`](Self::take_decoded) has yet to tell of.
    decoded: u64,
}

impl<M: Memory> Cursor<M> {
    /// A cursor that rests at the start.
    pub(crate) fn new(container: &Container, memory: M) -> Result<Self, Error> {
        Ok(Self {
            decoder: Decoder::new(container.plan(), memory)?,
            state: Reading::Resting,
            place: Place::start(container.input().start),
            output: 0,
            range: 0..0,
            decoded: 0,
        })
    }

    /// Where it can go on from. `None` if its last read failed, or has not finished.
    pub(crate) fn rests_at(&self) -> Option<u64> {
        matches!(self.state, Reading::Resting).then_some(self.output)
    }

    /// How many bytes of the stream lie before it.
    pub(crate) fn position(&self) -> u64 {
        self.output
    }

    /// Begins a read of `range`, from where it rests or from a point, whichever is nearer.
    pub(crate) fn seek(
        &mut self,
        index: &Index<impl AsRef<[u8]>>,
        range: Range<u64>,
    ) -> Result<(), Error> {
        let point = index.last_point(|point| point.output <= range.start);
        let nearer = point.as_ref().map_or(0, |point| point.output)..=range.start;
        if self.rests_at().is_some_and(|position| nearer.contains(&position)) {
            self.begin(index, range);
            return Ok(());
        }
        self.seek_from(index, point, range)
    }

    /// Begins a read of `range` from `point`, or else from the start.
    pub(crate) fn seek_from(
        &mut self,
        index: &Index<impl AsRef<[u8]>>,
        point: Option<Point>,
        range: Range<u64>,
    ) -> Result<(), Error> {
        let container = index.container();
        self.place =
            point.as_ref().map_or(Place::start(container.input().start), |point| point.place);
        self.output = point.as_ref().map_or(0, |point| point.output);
        self.begin(index, range);
        match point {
            Some(point) => self.decoder.resume(container.plan(), point.decoder),
            None => self.decoder.restart(container.plan()),
        }
    }

    fn begin(&mut self, index: &Index<impl AsRef<[u8]>>, range: Range<u64>) {
        self.state = Reading::Decoding { check: index.next_check(self.place.input, range.end) };
        self.range = range;
    }

    /// The input that the read needs next. That is all it needs, unless the input has changed.
    pub(crate) fn wants(&self) -> Range<u64> {
        match self.state {
            Reading::Decoding { check } => self.place.input..check.input,
            Reading::Checking { copy, check } => copy.input..check.input,
            Reading::Resting => self.place.input..self.place.input,
        }
    }

    /// Goes on with the read. `sink` gets the bytes of the range, in order, and says whether it
    /// wants more. They are provisional until the read has finished.
    pub(crate) fn read(
        &mut self,
        index: &Index<impl AsRef<[u8]>>,
        feed: &mut Feed,
        mut sink: impl FnMut(Chunk<'_>) -> bool,
    ) -> Progress {
        loop {
            match self.state {
                Reading::Decoding { .. } if self.output >= self.range.end => {
                    let check = index.next_check(self.place.input, 0);
                    self.state = Reading::Checking { copy: self.place, check };
                }
                Reading::Decoding { check } => self.decode(index, check, feed, &mut sink)?,
                Reading::Checking { copy, check } if copy.input >= check.input => {
                    if copy != check {
                        return Err(Cause::InputChanged.into());
                    }
                    self.state = Reading::Resting;
                    return Ok(Standing::Finished);
                }
                Reading::Checking { mut copy, check } => {
                    let input = feed.peek((check.input - copy.input).min(CHUNK_BYTES as u64));
                    feed.budget.charge_work(input.len() as u64 / work::CRC_BYTES_PER_UNIT)?;
                    copy.pass(feed.take(input.len())?);
                    self.state = Reading::Checking { copy, check };
                }
                Reading::Resting => return Ok(Standing::Finished),
            }
            let starved = feed.input.is_empty() && !self.wants().is_empty();
            if starved || feed.budget.turn_is_over() {
                return Ok(Standing::Unfinished);
            }
        }
    }

    /// One step of the decoder, with the input before `check`.
    fn decode(
        &mut self,
        index: &Index<impl AsRef<[u8]>>,
        check: Place,
        feed: &mut Feed,
        mut sink: impl FnMut(Chunk<'_>) -> bool,
    ) -> Result<(), Error> {
        let input = feed.peek(check.input.saturating_sub(self.place.input));
        let last = self.place.input + input.len() as u64 == index.container().input().end;
        let room = (self.range.end - self.output).min(CHUNK_BYTES as u64) as usize;
        let decoded_before = self.decoder.report().decoded_bytes;
        let stepped = self.decoder.step(feed.budget, input, last, room).and_then(|step| {
            self.place.pass(feed.take(step.consumed)?);
            let chunk = Chunk { at: self.output, bytes: step.output };
            self.output = chunk.end();
            let wanted = chunk.within(self.range.clone());
            let at = chunk.at.max(self.range.start);
            if !wanted.is_empty() && !sink(Chunk { at, bytes: wanted }) {
                self.range.end = self.output;
            }
            Ok(step.status)
        });
        self.decoded += self.decoder.report().decoded_bytes - decoded_before;

        // The same input once gave the whole range by this check, and had no fault. So an end or
        // damage before the range is whole means that the input has changed.
        match stepped {
            Ok(Status::Output) => Ok(()),
            Ok(Status::NeedsInput) if self.place.input < check.input => Ok(()),
            Ok(Status::NeedsInput) => self.go_past(index, check),
            Ok(Status::Done) => Err(Cause::InputChanged.into()),
            Err(error) if error.outcome() == Outcome::Damaged => Err(Cause::InputChanged.into()),
            Err(error) => Err(error),
        }
    }

    /// The input has reached `check`, and the range is not whole. An outside stage may hold output
    /// back for longer than it did while the index was built, so go on if the input is unchanged.
    fn go_past(&mut self, index: &Index<impl AsRef<[u8]>>, check: Place) -> Result<(), Error> {
        if self.place != check || check == index.facts.end.place {
            return Err(Cause::InputChanged.into());
        }
        self.state = Reading::Decoding { check: index.next_check(check.input + 1, 0) };
        Ok(())
    }

    /// The bytes that it has decoded since the last call.
    pub(crate) fn take_decoded(&mut self) -> u64 {
        core::mem::take(&mut self.decoded)
    }

    /// The bytes of memory in use.
    pub(crate) fn memory_bytes(&self) -> usize {
        self.decoder.memory_bytes()
    }
}

impl<M> fmt::Debug for Cursor<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cursor")
            .field("state", &self.state)
            .field("output", &self.output)
            .finish_non_exhaustive()
    }
}
