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

use super::Index;
use super::marks::{Place, Point};
use crate::pass::Chunk;
use crate::pull::{Feed, Flow, Progress};
use crate::{Container, work};
use core::fmt;
use core::ops::Range;
use pdfbound_core::{CHUNK_BYTES, Cause, Decoder, Error, Memory, Outcome, Status};

#[derive(Clone, Copy, Debug)]
enum State {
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

/// A decoder at some place in an indexed container. Every call takes the same index.
pub struct Cursor<M> {
    decoder: Decoder<M>,
    state: State,
    place: Place,
    output: u64,
    /// The part of the decoded stream that is being read.
    range: Range<u64>,
    /// Decoded bytes that [`take_decoded`](Self::take_decoded) has yet to tell of.
    decoded: u64,
}

impl<M: Memory> Cursor<M> {
    /// A cursor that rests at the start.
    pub fn new(container: &Container, memory: M) -> Result<Self, Error> {
        Ok(Self {
            decoder: Decoder::new(&container.plan, memory)?,
            state: State::Resting,
            place: Place::start(container.input.start),
            output: 0,
            range: 0..0,
            decoded: 0,
        })
    }

    /// Where it can go on from. `None` if its last read failed, or has not finished.
    pub fn rests_at(&self) -> Option<u64> {
        matches!(self.state, State::Resting).then_some(self.output)
    }

    /// Begins a read of `range`, from where it rests or from a point, whichever is nearer.
    pub fn seek(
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
    pub(super) fn seek_from(
        &mut self,
        index: &Index<impl AsRef<[u8]>>,
        point: Option<Point>,
        range: Range<u64>,
    ) -> Result<(), Error> {
        let container = index.container();
        self.place =
            point.as_ref().map_or(Place::start(container.input.start), |point| point.place);
        self.output = point.as_ref().map_or(0, |point| point.output);
        self.begin(index, range);
        match point {
            Some(point) => self.decoder.resume(&container.plan, point.decoder),
            None => self.decoder.restart(&container.plan),
        }
    }

    fn begin(&mut self, index: &Index<impl AsRef<[u8]>>, range: Range<u64>) {
        self.state = State::Decoding { check: index.next_check(self.place.input, range.end) };
        self.range = range;
    }

    /// Begins a read that decodes nothing, and only checks the last of the input.
    pub(super) fn check_tail(&mut self, index: &Index<impl AsRef<[u8]>>) {
        self.state = State::Checking { copy: index.facts.tail, check: index.facts.end.place };
    }

    /// The input that the read needs next. That is all it needs, unless the input has changed.
    pub fn wants(&self) -> Range<u64> {
        match self.state {
            State::Decoding { check } => self.place.input..check.input,
            State::Checking { copy, check } => copy.input..check.input,
            State::Resting => self.place.input..self.place.input,
        }
    }

    /// Goes on with the read. `sink` gets the bytes of the range, in order, and says whether it
    /// wants more. They are provisional until the read has finished.
    pub fn read(
        &mut self,
        index: &Index<impl AsRef<[u8]>>,
        feed: &mut Feed,
        mut sink: impl FnMut(&[u8]) -> bool,
    ) -> Progress {
        loop {
            match self.state {
                State::Decoding { .. } if self.output >= self.range.end => {
                    let check = index.next_check(self.place.input, 0);
                    self.state = State::Checking { copy: self.place, check };
                }
                State::Decoding { check } => self.decode(index, check, feed, &mut sink)?,
                State::Checking { copy, check } if copy.input >= check.input => {
                    if copy != check {
                        return Err(Cause::InputChanged.into());
                    }
                    self.state = State::Resting;
                    return Ok(Flow::Finished);
                }
                State::Checking { mut copy, check } => {
                    let input = feed.peek((check.input - copy.input).min(CHUNK_BYTES as u64));
                    feed.budget.charge_work(input.len() as u64 / work::CRC_BYTES_PER_UNIT)?;
                    copy.pass(feed.take(input.len()));
                    self.state = State::Checking { copy, check };
                }
                State::Resting => return Ok(Flow::Finished),
            }
            let starved = feed.input.is_empty() && !self.wants().is_empty();
            if starved || feed.budget.turn_is_over() {
                return Ok(Flow::Unfinished);
            }
        }
    }

    /// One step of the decoder, with the input before `check`.
    fn decode(
        &mut self,
        index: &Index<impl AsRef<[u8]>>,
        check: Place,
        feed: &mut Feed,
        mut sink: impl FnMut(&[u8]) -> bool,
    ) -> Result<(), Error> {
        let input = feed.peek(check.input.saturating_sub(self.place.input));
        let last = self.place.input + input.len() as u64 == index.container().input.end;
        let room = (self.range.end - self.output).min(CHUNK_BYTES as u64) as usize;
        let decoded_before = self.decoder.report().decoded_bytes;
        let stepped = self.decoder.step(feed.budget, input, last, room).map(|step| {
            self.place.pass(feed.take(step.consumed));
            let chunk = Chunk { at: self.output, bytes: step.output };
            self.output = chunk.end();
            let wanted = chunk.within(self.range.clone());
            if !wanted.is_empty() && !sink(wanted) {
                self.range.end = self.output;
            }
            step.status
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
        self.state = State::Decoding { check: index.next_check(check.input + 1, 0) };
        Ok(())
    }

    /// The bytes that it has decoded since the last call.
    pub fn take_decoded(&mut self) -> u64 {
        core::mem::take(&mut self.decoded)
    }

    /// The bytes of memory in use.
    pub fn memory_bytes(&self) -> usize {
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
