//! One run through a container: decodes it, scans its header, and applies the rules of both.

use crate::scanner::{Entry, Scanner, Visit};
use crate::{Container, ENTRY_WORK, Summary};
use core::ops::Range;
use pdfbound_core::{Budget, CHUNK_BYTES, Cause, Decoder, Error, Memory, Mode, Status};

/// The result of taking some input: true once all the work is done.
pub(crate) type Progress = Result<bool, Error>;

/// The arguments of a `feed`. Its input is advanced past what is consumed.
pub(crate) struct Feed<'a> {
    pub(crate) budget: &'a Budget<'a>,
    pub(crate) input: &'a [u8],
}

impl<'a> Feed<'a> {
    /// Consumes `count` bytes.
    pub(crate) fn take(&mut self, count: usize) -> &'a [u8] {
        self.input.split_off(..count).unwrap_or_default()
    }
}

/// Decoded bytes, after their position in the stream.
pub(crate) type Chunk<'a> = (u64, &'a [u8]);

pub(crate) enum Event<'a> {
    NeedsInput,
    /// It is all header or all body.
    Data(Chunk<'a>),
    HeaderEnd,
    /// The stream has passed its integrity policy.
    End,
}

/// The header as far as it has been read.
#[derive(Clone, Copy, Default)]
pub(crate) struct Header {
    pub(crate) scanner: Scanner,
    /// The greatest start of an object.
    pub(crate) greatest: Option<u64>,
    pub(crate) unsorted: bool,
    /// Set by a bad token in lenient mode: the rest of the header is not scanned.
    pub(crate) broken: bool,
    pub(crate) ended: bool,
}

impl Header {
    /// Scans the bytes at `at`, or ends the header if there are none. Returns the fault, if any.
    fn read(&mut self, of: &Container, (at, bytes): Chunk, mut visit: impl Visit) -> Option<Error> {
        let visit = |entry: Entry| {
            self.unsorted |= Some(entry.start) < self.greatest;
            self.greatest = self.greatest.max(Some(entry.start));
            visit(entry);
        };
        self.ended = bytes.is_empty();
        let fault = match bytes {
            _ if self.broken => return None,
            [] => self.scanner.finish(of.first, visit).err().map(|cause| (cause, 0)),
            _ => self.scanner.scan(bytes, of.first, visit).err(),
        };
        self.broken = fault.is_some();
        let miscounted = self.ended && self.scanner.tokens / 2 != of.count;
        let (cause, scanned) = fault.or(miscounted.then_some((Cause::WrongCount, 0)))?;
        Some(Error::at(cause, at + scanned as u64, cause != Cause::StructureLimit))
    }
}

pub(crate) struct Pass<M> {
    pub(crate) container: Container,
    pub(crate) decoder: Decoder<M>,
    pub(crate) input_at: u64,
    /// Where the input that is wanted now ends.
    pub(crate) input_stop: u64,
    pub(crate) output_at: u64,
    pub(crate) header: Header,
    pub(crate) summary: Summary,
    /// How much of the decoder's report is in the summary.
    counted: u64,
    /// How the whole piece of work ended, which may take several passes.
    pub(crate) end: Option<Result<(), Error>>,
}

impl<M: Memory> Pass<M> {
    pub(crate) fn new(container: &Container, memory: M) -> Result<Self, Error> {
        Ok(Self {
            container: container.clone(),
            decoder: Decoder::new(&container.plan, memory)?,
            input_at: container.input.start,
            input_stop: container.input.end,
            output_at: 0,
            header: Header::default(),
            summary: Summary::default(),
            counted: 0,
            end: None,
        })
    }

    pub(crate) fn rewind(&mut self) -> Result<(), Error> {
        self.tally(0, 0);
        (self.input_at, self.output_at, self.counted) = (self.container.input.start, 0, 0);
        self.header = Header::default();
        self.decoder.restart(&self.container.plan)
    }

    pub(crate) fn wants(&self) -> Option<Range<u64>> {
        self.end.is_none().then_some(self.input_at..self.input_stop)
    }

    /// Decodes at most `room` bytes, and shows `visit` the header entries in them.
    pub(crate) fn next<'a, 'feed: 'a>(
        &'a mut self,
        feed: &mut Feed<'feed>,
        room: u64,
        visit: impl Visit,
    ) -> Result<Event<'a>, Error> {
        let (container, at, tokens) = (&self.container, self.output_at, self.header.scanner.tokens);
        let (mut place, mut fault) = (0, None);
        let event = if at == container.first && !self.header.ended {
            fault = self.header.read(container, (at, &[]), visit);
            Event::HeaderEnd
        } else {
            let (left, in_header) = (container.input.end - self.input_at, at < container.first);
            let room = if in_header { room.min(container.first - at) } else { room };
            let (input, room) = (clip(feed.input, left), room.min(CHUNK_BYTES as u64) as usize);
            let step = self.decoder.step(feed.budget, input, input.len() as u64 == left, room)?;
            self.input_at += feed.take(step.consumed).len() as u64;
            self.output_at += step.output.len() as u64;
            match step.status {
                Status::NeedsInput => Event::NeedsInput,
                Status::Output if in_header => {
                    fault = self.header.read(container, (at, step.output), visit);
                    let entries = self.header.scanner.tokens / 2 - tokens / 2;
                    feed.budget.charge_work(entries * ENTRY_WORK + step.output.len() as u64)?;
                    Event::Data((at, step.output))
                }
                Status::Output => Event::Data((at, step.output)),
                Status::Done if in_header => return Err(Error::at(Cause::WrongCount, at, false)),
                Status::Done => {
                    let outside = self.header.greatest.filter(|&start| start >= at);
                    fault = outside.map(|start| Error::at(Cause::OffsetOutsideData, start, true));
                    (place, self.summary.passes) = (1, self.summary.passes + 1);
                    Event::End
                }
            }
        };
        if let Some(fault) = fault {
            let tolerated = fault.is_repairable() && container.plan.mode() == Mode::Lenient;
            self.summary.header[place] = Some(tolerated.then_some(fault.into()).ok_or(fault)?);
        }
        Ok(event)
    }

    /// Brings the summary up to date. `buffers` is the memory in use besides the decoder's.
    pub(crate) fn tally(&mut self, buffers: usize, handed_again: u64) {
        let (report, summary) = (self.decoder.report(), &mut self.summary);
        summary.decoded_bytes += report.decoded_bytes - self.counted + handed_again;
        self.counted = report.decoded_bytes;
        let bytes = self.decoder.memory_bytes() as u64 + buffers as u64;
        summary.peak_buffer_bytes = summary.peak_buffer_bytes.max(bytes);
    }

    /// Keeps the decoder's report, once a pass from the start has ended.
    pub(crate) fn keep_report(&mut self) {
        self.summary.stream = Some(self.decoder.report().clone());
    }

    /// Succeeds once the work has ended well.
    pub(crate) fn ended(&self) -> Result<(), Error> {
        self.end.unwrap_or(Err(Cause::OutOfOrder.into()))
    }
}

/// At most the first `limit` bytes.
pub(crate) fn clip(bytes: &[u8], limit: u64) -> &[u8] {
    usize::try_from(limit).ok().and_then(|limit| bytes.get(..limit)).unwrap_or(bytes)
}

/// Implements `Pull` for a type with a `pass` field, an `advance` method that takes input, and a
/// `settle` method that tidies up after it.
macro_rules! pull {
    ($name:ident<$($parameter:ident),*> where $($bounds:tt)*) => {
        impl<$($parameter),*> crate::Pull for $name<$($parameter),*> where $($bounds)* {
            fn wants(&self) -> Option<core::ops::Range<u64>> {
                self.pass.wants()
            }

            fn feed(&mut self, budget: &pdfbound_core::Budget, input: &[u8]) -> Result<(), Error> {
                let Some(wanted) = self.wants() else { return self.pass.ended() };
                // A host that feeds nothing when bytes are wanted would otherwise loop for ever.
                let result = match input {
                    [] if !wanted.is_empty() => Err(pdfbound_core::Cause::InputEnded.into()),
                    _ => self.advance(&mut Feed { budget, input }),
                };
                self.pass.end = result.map(|done| done.then_some(())).transpose();
                self.pass.summary.failure = result.err().map(|error| error.cause());
                self.settle();
                result.map(drop)
            }

            fn summary(&self) -> &crate::Summary {
                &self.pass.summary
            }
        }
    };
}
pub(crate) use pull;
