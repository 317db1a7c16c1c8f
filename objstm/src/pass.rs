//! One run through a container: decodes it, scans its header, and applies the rules of both.
//!
//! A pass is in the header until `First` bytes have come out, and in the body from then on. No
//! chunk straddles the two, so a caller never has to split one.

use crate::pull::{Feed, Ledger};
use crate::scanner::{Entry, Scanner};
use crate::{Container, work};
use core::ops::Range;
use pdfbound_core::{CHUNK_BYTES, Cause, Decoder, Error, Memory, Mode, Repair, Status};

/// Decoded bytes, and their position in the stream.
#[derive(Clone, Copy)]
pub struct Chunk<'a> {
    /// The position of the first byte.
    pub at: u64,
    /// The bytes.
    pub bytes: &'a [u8],
}

impl<'a> Chunk<'a> {
    /// The position after the last byte.
    pub fn end(self) -> u64 {
        self.at + self.bytes.len() as u64
    }

    /// The bytes that lie in `range`, which may be none.
    pub fn within(self, range: Range<u64>) -> &'a [u8] {
        let place = |position: u64| position.min(self.end()).saturating_sub(self.at) as usize;
        self.bytes.get(place(range.start)..place(range.end)).unwrap_or(&[])
    }
}

/// What one step of a pass came to.
pub enum Event<'a> {
    /// The feed is used up.
    NeedsInput,
    /// The decoder worked, and has no output yet.
    Paused,
    /// Some of the header was scanned.
    Header,
    /// The header is whole, and has passed its rules.
    HeaderEnd,
    /// The next bytes after the header.
    Body(Chunk<'a>),
    /// The stream has passed its integrity policy.
    End,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Scanning,
    /// Lenient mode met a bad token. What follows cannot be paired up, so it is passed over.
    Skipping,
    Ended,
}

/// How the entries so far are ordered.
#[derive(Clone, Copy, Default)]
pub struct Order {
    /// The greatest start of an object.
    pub greatest: Option<u64>,
    /// Whether a start was less than one before it.
    pub unsorted: bool,
}

impl Order {
    fn note(&mut self, entry: Entry) {
        match self.greatest {
            Some(greatest) if entry.start < greatest => self.unsorted = true,
            _ => self.greatest = Some(entry.start),
        }
    }
}

/// The header as far as it has been read.
#[derive(Clone, Copy, Default)]
pub struct Header {
    phase: Phase,
    /// Its place in the text.
    pub scanner: Scanner,
    /// The order of its entries.
    pub order: Order,
}

impl Header {
    fn scan(&mut self, chunk: Chunk, first: u64, mut visit: impl FnMut(Entry)) -> Option<Error> {
        if self.phase == Phase::Skipping {
            return None;
        }
        let scanned = self.scanner.scan(chunk.bytes, first, |entry| {
            self.order.note(entry);
            visit(entry);
        });
        let fault = scanned.err()?;
        self.phase = Phase::Skipping;
        Some(header_fault(fault.cause, chunk.at + fault.scanned as u64))
    }

    fn end(&mut self, container: &Container, mut visit: impl FnMut(Entry)) -> Option<Error> {
        if core::mem::replace(&mut self.phase, Phase::Ended) == Phase::Skipping {
            return None;
        }
        let finished = self.scanner.finish(container.first, |entry| {
            self.order.note(entry);
            visit(entry);
        });
        match finished {
            Err(cause) => Some(header_fault(cause, container.first)),
            Ok(()) if u64::from(self.scanner.entries()) == container.count => None,
            Ok(()) => Some(header_fault(Cause::WrongCount, container.first)),
        }
    }
}

fn header_fault(cause: Cause, offset: u64) -> Error {
    Error::at(cause, offset, cause != Cause::StructureLimit)
}

/// Keeps a fault as a repair if lenient mode gets past it, and fails with it otherwise.
fn judge(fault: Option<Error>, mode: Mode, repair: &mut Option<Repair>) -> Result<(), Error> {
    match fault {
        Some(fault) if fault.is_repairable() && mode == Mode::Lenient => {
            *repair = Some(fault.into());
        }
        Some(fault) => return Err(fault),
        None => {}
    }
    Ok(())
}

/// A container that is being decoded from its start.
pub struct Pass<M> {
    /// What is being decoded.
    pub container: Container,
    /// What decodes it.
    pub decoder: Decoder<M>,
    /// The offset in the source of the next byte of input.
    pub input_at: u64,
    /// How many bytes have come out.
    pub output_at: u64,
    /// The header so far.
    pub header: Header,
    /// Of the whole piece of work, which may take several passes.
    pub ledger: Ledger,
    /// How many of the decoder's decoded bytes are in the summary.
    counted: u64,
}

impl<M: Memory> Pass<M> {
    /// A pass that is at the start.
    pub fn new(container: &Container, memory: M) -> Result<Self, Error> {
        Ok(Self {
            container: container.clone(),
            decoder: Decoder::new(&container.plan, memory)?,
            input_at: container.input.start,
            output_at: 0,
            header: Header::default(),
            ledger: Ledger::default(),
            counted: 0,
        })
    }

    /// Goes back to the start, for another pass.
    pub(crate) fn rewind(&mut self) -> Result<(), Error> {
        self.tally(0);
        self.input_at = self.container.input.start;
        self.output_at = 0;
        self.counted = 0;
        self.header = Header::default();
        self.decoder.restart(&self.container.plan)
    }

    /// As [`Pull::wants`](crate::Pull::wants).
    pub fn wants(&self) -> Option<Range<u64>> {
        if self.ledger.has_ended() { None } else { Some(self.input_at..self.container.input.end) }
    }

    /// Decodes at most `room` bytes, and shows `visit` the header entries in them. The ledger
    /// comes back with the event, since a chunk keeps the whole pass borrowed.
    pub fn next<'a, 'feed: 'a>(
        &'a mut self,
        feed: &mut Feed<'feed>,
        room: u64,
        visit: impl FnMut(Entry),
    ) -> Result<(Event<'a>, &'a mut Ledger), Error> {
        let Self { container, decoder, header, ledger, .. } = self;
        let (at, mode) = (self.output_at, container.plan.mode());
        let summary = &mut ledger.summary;
        if at == container.first && header.phase != Phase::Ended {
            judge(header.end(container, visit), mode, &mut summary.header_repair)?;
            return Ok((Event::HeaderEnd, ledger));
        }

        let in_header = at < container.first;
        let room = if in_header { room.min(container.first - at) } else { room };
        let input_left = container.input.end - self.input_at;
        let input = feed.peek(input_left);
        let last = input.len() as u64 == input_left;
        let step = decoder.step(feed.budget, input, last, room.min(CHUNK_BYTES as u64) as usize)?;
        self.input_at += feed.take(step.consumed)?.len() as u64;
        let chunk = Chunk { at, bytes: step.output };
        self.output_at = chunk.end();

        let event = match step.status {
            Status::NeedsInput => Event::NeedsInput,
            Status::Output if chunk.bytes.is_empty() => Event::Paused,
            Status::Output if in_header => {
                let before = header.scanner.entries();
                let fault = header.scan(chunk, container.first, visit);
                let entries = header.scanner.entries() - before;
                feed.budget.charge_work(work::of_header(chunk.bytes.len(), entries))?;
                judge(fault, mode, &mut summary.header_repair)?;
                Event::Header
            }
            Status::Output => Event::Body(chunk),
            Status::Done if in_header => return Err(Error::at(Cause::WrongCount, at, false)),
            Status::Done => {
                summary.passes += 1;
                let outside = header.order.greatest.filter(|&start| start >= at);
                let fault = outside.map(|start| header_fault(Cause::OffsetOutsideData, start));
                judge(fault, mode, &mut summary.offset_repair)?;
                Event::End
            }
        };
        Ok((event, ledger))
    }

    /// Brings the summary up to date. `buffers` is the memory in use besides the decoder's.
    pub fn tally(&mut self, buffers: usize) {
        let decoded = self.decoder.report().decoded_bytes;
        self.ledger.summary.decoded_bytes += decoded - self.counted;
        self.counted = decoded;
        self.ledger.note_memory(self.decoder.memory_bytes().saturating_add(buffers));
    }

    /// Puts the decoder's report in the summary.
    pub fn keep_report(&mut self) {
        self.ledger.summary.stream = Some(self.decoder.report().clone());
    }
}
