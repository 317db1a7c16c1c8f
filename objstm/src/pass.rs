//! One run through a container: decodes it, scans its header, and applies the rules of both.

use crate::scanner::{Entry, Scanner};
use crate::{Container, ENTRY_WORK, Summary};
use core::ops::Range;
use pdfbound_core::{Budget, CHUNK_BYTES, Cause, Decoder, Error, Memory, Mode, Status};

pub(crate) enum Event<'a> {
    NeedsInput,
    /// Decoded bytes and their position. They are all header or all body.
    Data(u64, &'a [u8]),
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
    /// Scans the bytes at `at`, or ends the header if there are none.
    pub(crate) fn read(
        &mut self,
        container: &Container,
        (at, bytes): (u64, &[u8]),
        budget: &Budget<'_>,
        mut visit: impl FnMut(Entry),
    ) -> Result<Option<Error>, Error> {
        let (tokens, first) = (self.scanner.tokens, container.first);
        let visit = |entry: Entry| {
            self.unsorted |= Some(entry.start) < self.greatest;
            self.greatest = self.greatest.max(Some(entry.start));
            visit(entry);
        };
        self.ended = bytes.is_empty();
        let result = match bytes {
            _ if self.broken => return Ok(None),
            [] => self.scanner.finish(first, visit).map_err(|cause| (cause, 0)),
            _ => self.scanner.scan(bytes, first, visit),
        };
        budget.charge_work((self.scanner.tokens - tokens) * ENTRY_WORK / 2 + bytes.len() as u64)?;
        self.broken = result.is_err();
        match result {
            Err((Cause::StructureLimit, _)) => Err(Cause::StructureLimit.into()),
            Err((cause, scanned)) => Ok(Some(Error::at(cause, at + scanned as u64, true))),
            Ok(()) if self.ended && self.scanner.tokens / 2 != container.count => {
                Ok(Some(Error::at(Cause::WrongCount, at, true)))
            }
            Ok(()) => Ok(None),
        }
    }
}

pub(crate) struct Pass<M> {
    pub(crate) container: Container,
    pub(crate) decoder: Decoder<M>,
    pub(crate) input_at: u64,
    pub(crate) output_at: u64,
    pub(crate) header: Header,
    pub(crate) summary: Summary,
    /// How much of the decoder's report is in the summary.
    counted: u64,
    /// How the whole piece of work ended, which may take several passes.
    end: Option<Result<(), Error>>,
}

impl<M: Memory> Pass<M> {
    pub(crate) fn new(container: &Container, memory: M) -> Result<Self, Error> {
        Ok(Self {
            container: container.clone(),
            decoder: Decoder::new(&container.plan, memory)?,
            input_at: container.input.start,
            output_at: 0,
            header: Header::default(),
            summary: Summary::default(),
            counted: 0,
            end: None,
        })
    }

    pub(crate) fn rewind(&mut self) -> Result<(), Error> {
        self.tally(0);
        (self.input_at, self.output_at, self.counted) = (self.container.input.start, 0, 0);
        self.header = Header::default();
        self.decoder.restart(&self.container.plan)
    }

    pub(crate) fn wants(&self) -> Option<Range<u64>> {
        self.end.is_none().then_some(self.input_at..self.container.input.end)
    }

    /// Decodes at most `room` bytes, and advances `input` past what that consumed.
    pub(crate) fn next<'a, 'input: 'a>(
        &'a mut self,
        budget: &Budget<'_>,
        input: &mut &'input [u8],
        room: u64,
        visit: impl FnMut(Entry),
    ) -> Result<(Event<'a>, &'a mut Summary), Error> {
        let (container, summary, at) = (&self.container, &mut self.summary, self.output_at);
        let mut tolerate = |place: usize, fault: Option<Error>| {
            let Some(fault) = fault else { return Ok(()) };
            (container.plan.mode() == Mode::Lenient).then_some(()).ok_or(fault)?;
            summary.header[place] = Some(fault.into());
            Ok::<(), Error>(())
        };
        if at == container.first && !self.header.ended {
            tolerate(0, self.header.read(container, (at, &[]), budget, visit)?)?;
            return Ok((Event::HeaderEnd, summary));
        }
        let left = container.input.end - self.input_at;
        let room = if at < container.first { room.min(container.first - at) } else { room };
        let (offered, room) = (clip(input, left), room.min(CHUNK_BYTES as u64) as usize);
        let step = self.decoder.step(budget, offered, offered.len() as u64 == left, room)?;
        *input = input.get(step.consumed..).unwrap_or_default();
        self.input_at += step.consumed as u64;
        self.output_at += step.output.len() as u64;
        let event = match step.status {
            Status::NeedsInput => Event::NeedsInput,
            Status::Output if at < container.first => {
                tolerate(0, self.header.read(container, (at, step.output), budget, visit)?)?;
                Event::Data(at, step.output)
            }
            Status::Output => Event::Data(at, step.output),
            Status::Done if at < container.first => {
                return Err(Error::at(Cause::WrongCount, at, false));
            }
            Status::Done => {
                let outside = self.header.greatest.filter(|&start| start >= at);
                tolerate(1, outside.map(|start| Error::at(Cause::OffsetOutsideData, start, true)))?;
                summary.passes += 1;
                Event::End
            }
        };
        Ok((event, summary))
    }

    /// Brings the summary up to date. `buffers` is the memory in use besides the decoder's.
    pub(crate) fn tally(&mut self, buffers: usize) {
        let (report, summary) = (self.decoder.report(), &mut self.summary);
        summary.decoded_bytes += report.decoded_bytes - self.counted;
        self.counted = report.decoded_bytes;
        let bytes = self.decoder.memory_bytes() as u64 + buffers as u64;
        summary.peak_buffer_bytes = summary.peak_buffer_bytes.max(bytes);
    }

    /// Keeps the decoder's report, once a pass from the start has ended.
    pub(crate) fn keep_report(&mut self) {
        self.summary.stream = Some(self.decoder.report().clone());
    }

    /// Closes a `feed`, whose `result` is true when all the work is done.
    pub(crate) fn settle(
        &mut self,
        result: Result<bool, Error>,
        buffers: usize,
    ) -> Result<(), Error> {
        self.tally(buffers);
        self.end = result.map(|done| done.then_some(())).transpose();
        result.map(drop)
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

/// Opens a `feed`. A host that feeds nothing when bytes are wanted would otherwise loop for ever.
pub(crate) fn not_dry(wanted: Range<u64>, input: &[u8]) -> Result<(), Error> {
    (wanted.is_empty() || !input.is_empty()).then_some(()).ok_or(Cause::InputEnded.into())
}
