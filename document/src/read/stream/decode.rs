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
        let report = report.as_ref();
        Self {
            input_bytes: report.map_or(0, |report| report.input_bytes),
            dropped_bytes: report.map_or(0, |report| report.dropped_bytes),
            decoded_bytes: report.map_or(0, |report| report.decoded_bytes),
            output_bytes: report.map_or(0, |report| report.output_bytes),
            checksum: report.map_or(Checksum::NotComputed, |report| report.checksum),
            repairs: report.into_iter().flat_map(Report::repairs).map(Repair::Data).collect(),
            error: result.clone().err(),
        }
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

/// A decode that is under way.
struct Run<M> {
    decoder: Decoder<M>,
    plain: Plain,
    rest: Range<u64>,
    /// The decoded bytes that were charged before, and are not charged again.
    paid: u64,
}

impl<M: Memory> Run<M> {
    fn new(stream: &Stream, plan: &Plan, paid: u64, memory: M) -> Result<Self> {
        let plain = stream.plain()?;
        Ok(Self { decoder: Decoder::new(plan, memory)?, rest: plain.range(), plain, paid })
    }

    /// One step of the decoder. It says whether the stream has ended.
    async fn step(
        &mut self,
        input: &mut Input,
        budget: &Budget<'_>,
        sink: &mut impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<bool> {
        let piece = self.plain.piece(input, budget, self.rest.clone()).await?;
        let last = self.rest.start + piece.len() as u64 >= self.rest.end;
        let paid =
            budget.already_paid(self.paid.saturating_sub(self.decoder.report().decoded_bytes));
        let step = self.decoder.step(&paid.turn(prices::TURN), piece, last, CHUNK_BYTES)?;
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
    run: Box<Run<Workspace>>,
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
        self.run.decoder.report()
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

    /// The plan of `stream` in this call's mode. A missing password comes before any other fault.
    pub(crate) fn plan(&self, stream: &Stream) -> Result<Plan> {
        stream.reading.as_ref().map_err(Error::clone)?;
        stream.plan(self.mode)
    }

    /// Decodes `stream` into `sink`. The first `paid` bytes are not charged.
    pub(crate) async fn run(
        &mut self,
        stream: &Stream,
        plan: &Plan,
        paid: u64,
        mut sink: impl FnMut(&[u8]) -> Result<()>,
    ) -> Decoding {
        let mut run = match Run::new(stream, plan, paid, &mut self.file.workspace) {
            Ok(run) => run,
            Err(error) => return Decoding::refused(error),
        };
        let result = loop {
            match run.step(&mut self.file.input, self.lookups, &mut sink).await {
                Ok(false) => {}
                ended => break ended.map(drop),
            }
        };
        Decoding { report: Some(run.decoder.report().clone()), result }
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
        let decoding = self.run(stream, &plan, paid, sink).await;
        let result = decoding.result.map_err(|error| error.in_object(stream.number));
        Decoding { result, ..decoding }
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
        let account = Account::of(&self.run(stream, &plan, paid, hold).await);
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
        let run = Box::new(Run::new(stream, &plan, self.take_paid(stream), Workspace::new())?);
        let repairs = stream.repairs().collect();
        let (number, stops_at) = (stream.number, plan.stops_at());
        Ok(StreamReader { number, run, chunk: Vec::new(), repairs, stops_at })
    }

    pub(crate) async fn next_chunk(&mut self, reader: &mut StreamReader) -> Result<()> {
        let StreamReader { number, run, chunk, .. } = reader;
        chunk.clear();
        loop {
            let mut keep = |output: &[u8]| {
                chunk.extend_from_slice(output);
                Ok(())
            };
            let ended = run.step(&mut self.file.input, self.budget, &mut keep).await;
            if ended.map_err(|error| error.in_object(*number))? || !chunk.is_empty() {
                return Ok(());
            }
        }
    }
}
