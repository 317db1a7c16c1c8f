//! Runs a stream's data through its filters: into a sink, into memory, or a chunk at a time.

use super::{Plain, Stream};
use crate::error::{Error, Result};
use crate::read::io::Input;
use crate::read::reader::Reader;
use crate::{Repair, prices};
use pdfbound::outcomes::Checksum;
use pdfbound::outcomes::{Report, Setting};
use pdfbound::storage::{Buffer, Memory};
use pdfbound::streams::CHUNK_BYTES;
use pdfbound::streams::Status;
use pdfbound::{Budget, Decoder, Growing};
use pdfbound::{Plan, Workspace};
use std::fmt;
use std::ops::Range;

/// How decoding a stream went.
#[derive(Debug)]
#[non_exhaustive]
#[must_use]
pub struct Decoding {
    /// The account of the decoder, however it ended. There is none if it could not start.
    pub report: Option<Report>,
    /// Whether the output stands.
    pub result: Result<()>,
}

impl Decoding {
    /// How a decode of the caller's own went, for a [`StreamReport`](crate::StreamReport).
    pub fn new(report: Report, result: Result<()>) -> Self {
        Self { report: Some(report), result }
    }

    pub(crate) fn refused(error: Error) -> Self {
        Self { report: None, result: Err(error) }
    }
}

/// A [`Decoding`] that is small enough to keep.
#[derive(Clone)]
pub(crate) struct Account {
    pub(crate) input_bytes: u64,
    pub(crate) dropped_bytes: u64,
    pub(crate) decoded_bytes: u64,
    pub(crate) output_bytes: u64,
    pub(crate) checksum: Checksum,
    pub(crate) repairs: Vec<Repair>,
    pub(crate) error: Option<Error>,
}

impl Account {
    pub(crate) fn of(Decoding { report, result }: &Decoding) -> Self {
        Self::new(report.as_ref(), result.clone())
    }

    pub(crate) fn new(report: Option<&Report>, result: Result<()>) -> Self {
        Self {
            input_bytes: report.map_or(0, |report| report.input_bytes),
            dropped_bytes: report.map_or(0, |report| report.dropped_bytes),
            decoded_bytes: report.map_or(0, |report| report.decoded_bytes),
            output_bytes: report.map_or(0, |report| report.output_bytes),
            checksum: report.map_or(Checksum::NotComputed, |report| report.checksum),
            repairs: report
                .map_or(Vec::new(), |report| report.repairs().map(Repair::Data).collect()),
            error: result.err(),
        }
    }

    /// Whether the output stands.
    pub(crate) fn result(self) -> Result<()> {
        self.error.map_or(Ok(()), Err)
    }
}

/// A stream's decoded data.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Data {
    /// The output.
    pub bytes: Vec<u8>,
    /// The full name of the image codec that `bytes` are still encoded with.
    pub stops_at: Option<&'static str>,
    /// The verdict of the chain's checksums.
    pub checksum: Checksum,
    /// The repairs of the stream's dictionary, its extent and its data.
    pub repairs: Vec<Repair>,
}

/// The input of a decode that is under way.
struct Feed {
    plain: Plain,
    rest: Range<u64>,
    /// The decoded bytes that were charged before, and are not charged again.
    paid: u64,
}

impl Feed {
    fn new(stream: &Stream, paid: u64) -> Result<Self> {
        let plain = stream.plain()?;
        Ok(Self { rest: plain.range(), plain, paid })
    }

    /// One step of `decoder`. It says whether the stream has ended.
    async fn step(
        &mut self,
        decoder: &mut Decoder<impl Memory>,
        input: &mut Input,
        budget: &Budget<'_>,
        sink: &mut impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<bool> {
        let piece = self.plain.piece(input, budget, self.rest.clone()).await?;
        let last = self.rest.start + piece.len() as u64 >= self.rest.end;
        let paid = budget.already_paid(self.paid.saturating_sub(decoder.report().decoded_bytes));
        let step = decoder.step(&paid.turn(prices::TURN), piece, last, CHUNK_BYTES)?;
        self.rest.start += step.consumed as u64;
        if !step.output.is_empty() {
            sink(step.output)?;
        }
        Ok(step.status == Status::Done)
    }
}

/// A stream that is being decoded a chunk at a time, in a workspace of its own. The document that
/// made it reads it, and may be used for other calls in between.
pub struct StreamReader {
    number: u32,
    feed: Feed,
    decoder: Box<Decoder<Workspace>>,
    chunk: Vec<u8>,
    repairs: Vec<Repair>,
    stops_at: Option<&'static str>,
}

impl StreamReader {
    /// The chunk that was read last, of at most 64 KiB. It is empty once the stream has ended well,
    /// and until then the chunks are provisional.
    pub fn chunk(&self) -> &[u8] {
        &self.chunk
    }

    /// The decoder's account so far.
    pub fn report(&self) -> &Report {
        self.decoder.report()
    }

    /// The repairs so far, of the stream's dictionary, its extent and its data.
    pub fn repairs(&self) -> impl Iterator<Item = Repair> {
        self.repairs.iter().cloned().chain(self.report().repairs().map(Repair::Data))
    }

    /// The full name of the image codec that the chunks are still encoded with.
    pub fn stops_at(&self) -> Option<&'static str> {
        self.stops_at
    }
}

impl fmt::Debug for StreamReader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StreamReader").field("report", self.report()).finish_non_exhaustive()
    }
}

impl Reader<'_> {
    /// The bytes of `stream` that opening the file has paid for. Only one decode gets them.
    fn take_paid(&mut self, stream: &Stream) -> u64 {
        self.file.take_cross_reference(stream).map_or(0, |account| account.decoded_bytes)
    }

    /// The plan of `stream` in this call's mode.
    pub(crate) fn plan(&self, stream: &Stream) -> Result<Plan> {
        stream.readable_plan(self.mode)
    }

    /// Decodes `stream` into `sink`. The first `paid` bytes are not charged.
    pub(crate) fn run(
        &mut self,
        stream: &Stream,
        plan: &Plan,
        paid: u64,
        sink: impl FnMut(&[u8]) -> Result<()>,
    ) -> impl Future<Output = Account> {
        self.run_and(stream, plan, paid, sink, Account::new)
    }

    /// The same, with what `conclude` makes of how it went. A report is too large to pass around.
    async fn run_and<T>(
        &mut self,
        stream: &Stream,
        plan: &Plan,
        paid: u64,
        mut sink: impl FnMut(&[u8]) -> Result<()>,
        conclude: impl FnOnce(Option<&Report>, Result<()>) -> T,
    ) -> T {
        let mut feed = match Feed::new(stream, paid) {
            Ok(feed) => feed,
            Err(error) => return conclude(None, Err(error)),
        };
        let mut decoder = Decoder::new(plan, &mut self.file.workspace);
        let decoder = match &mut decoder {
            Ok(decoder) => decoder,
            Err(error) => return conclude(None, Err((*error).into())),
        };
        let result = loop {
            match feed.step(decoder, &mut self.file.input, self.lookups, &mut sink).await {
                Ok(false) => {}
                ended => break ended.map(drop),
            }
        };
        conclude(Some(decoder.report()), result)
    }

    /// Decodes `stream` into `sink` for a caller, under the plan that `adapt` makes of its own.
    pub(crate) async fn call_decode(
        &mut self,
        stream: &Stream,
        adapt: fn(Plan) -> Plan,
        sink: impl FnMut(&[u8]) -> Result<()>,
    ) -> Decoding {
        let plan = match self.plan(stream) {
            Ok(plan) => adapt(plan),
            Err(error) => return Decoding::refused(error),
        };
        let paid = self.take_paid(stream);
        let conclude = |report: Option<&Report>, result: Result<()>| Decoding {
            report: report.cloned(),
            result: result.map_err(|error| error.in_object(stream.number)),
        };
        self.run_and(stream, &plan, paid, sink, conclude).await
    }

    /// Decodes `stream` into memory, up to the settings' `max_stream`.
    pub(crate) async fn data(&mut self, stream: &Stream) -> Result<Data> {
        let plan = self.plan(stream)?;
        let max_stream = self.file.settings.max_stream();
        let mut bytes = Growing::new(max_stream);
        let hold = |chunk: &[u8]| match bytes.append(chunk) {
            true => Ok(()),
            false => Err(Error::too_large(Setting::MaxStream, max_stream)),
        };
        let paid = self.take_paid(stream);
        let account = self.run(stream, &plan, paid, hold).await;
        account.error.map_or(Ok(()), |error| Err(error.in_object(stream.number)))?;
        Ok(Data {
            bytes: bytes.into_vec(),
            stops_at: plan.stops_at(),
            checksum: account.checksum,
            repairs: stream.repairs().chain(account.repairs).collect(),
        })
    }

    pub(crate) fn stream_reader(&mut self, stream: &Stream) -> Result<StreamReader> {
        let plan = self.plan(stream)?;
        self.work(plan.workspace_bytes() as u64 / prices::COPIED_PER_UNIT)?;
        let feed = Feed::new(stream, self.take_paid(stream))?;
        let decoder = Box::new(Decoder::new(&plan, Workspace::new())?);
        let repairs = stream.repairs().collect();
        let (number, stops_at) = (stream.number, plan.stops_at());
        Ok(StreamReader { number, feed, decoder, chunk: Vec::new(), repairs, stops_at })
    }

    pub(crate) async fn next_chunk(&mut self, reader: &mut StreamReader) -> Result<()> {
        let StreamReader { number, feed, decoder, chunk, .. } = reader;
        chunk.clear();
        loop {
            let mut keep = |output: &[u8]| {
                chunk.extend_from_slice(output);
                Ok(())
            };
            let ended = feed.step(decoder, &mut self.file.input, self.budget, &mut keep).await;
            if ended.map_err(|error| error.in_object(*number))? || !chunk.is_empty() {
                return Ok(());
            }
        }
    }
}
