//! `pdfbound stream` and `pdfbound decode`, which write decoded data as they go.

use crate::args::{Decode, Stream};
use crate::failure::{Failure, Status, flag};
use crate::file::{self, Job};
use crate::text;
use pdfbound::streams::CHUNK_BYTES;
use pdfbound::{Decoder, Outcome, Plan, Workspace, parse_filter};
use pdfbound_document::{Decoding, Error, StreamReport};
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

pub fn stream(job: &Job, args: &Stream) -> Result<Status, Failure> {
    let place = format!("object {}", args.number);
    file::with_document(&args.file, job, |document| {
        let stream =
            document.stream(args.number).map_err(|error| Failure::from(error).within(&place))?;
        let mut out = io::stdout().lock();
        let decoding = document.decode(&stream, |chunk| Ok(out.write_all(chunk)?));
        let mut line = StreamReport::new(args.number, stream.repairs(), &decoding);
        line.respell(flag);
        line.stops_at =
            stream.plan(job.handle.settings().mode()).ok().and_then(|plan| plan.stops_at());
        conclude(&line, &format!("{}: {place}", text::path(&args.file)))?;
        if job.json {
            text::json_line(&mut io::stderr().lock(), &line)?;
        }
        decoding.result.map_err(|error| Failure::from(error).within(&place))?;
        Ok(Status::default())
    })
}

pub fn decode(job: &Job, args: &Decode) -> Result<Status, Failure> {
    let filters: Result<Vec<_>, _> = args.filter.iter().map(|text| parse_filter(text)).collect();
    let filters =
        filters.map_err(|error| Failure::new(error.outcome(), format!("--filter: {error}")))?;
    let plan = Plan::new(filters, job.handle.settings().mode()).map_err(|error| {
        // What would be damage in a file is a typing mistake here.
        let mistyped = error.outcome() == Outcome::Damaged;
        let outcome = if mistyped { Outcome::InvalidUse } else { error.outcome() };
        Failure::new(outcome, format!("--filter: {error}"))
    })?;
    let path = args.file.as_deref().unwrap_or(Path::new("-"));
    let place = if path == Path::new("-") { "stdin".to_owned() } else { text::path(path) };

    let mut decoder = Decoder::new(&plan, Workspace::new())?;
    let result = copy(path, &mut decoder, job);
    let decoding = Decoding::new(decoder.report().clone(), result);
    let mut line = StreamReport::new(0, [], &decoding);
    line.respell(flag);
    line.stops_at = plan.stops_at();
    conclude(&line, &place)?;
    if job.json {
        let mut line = serde_json::to_value(&line).map_err(io::Error::from)?;
        if let Some(keys) = line.as_object_mut() {
            keys.remove("object");
        }
        text::json_line(&mut io::stderr().lock(), &line)?;
    }
    decoding.result.map_err(|error| Failure::from(error).within(&place))?;
    Ok(Status::default())
}

fn copy(path: &Path, decoder: &mut Decoder<Workspace>, job: &Job) -> Result<(), Error> {
    let mut source = BufReader::with_capacity(CHUNK_BYTES, file::sequential(path)?);
    let mut out = io::stdout().lock();
    let budget = job.handle.budget();
    loop {
        let input = source.fill_buf()?;
        let count = input.len();
        let write = |chunk: &[u8]| out.write_all(chunk).map_err(Error::from);
        if decoder.for_each(&budget, input, count == 0, write)? == pdfbound::streams::Status::Done {
            return Ok(());
        }
        source.consume(count);
    }
}

/// Stdout has the data, so the account goes to stderr.
fn conclude(line: &StreamReport, place: &str) -> io::Result<()> {
    io::stdout().flush()?;
    line.repairs.iter().for_each(|repair| text::say(format_args!("{place}: repaired: {repair}")));
    if let Some(codec) = line.stops_at {
        text::say(format_args!("{place}: the output is still encoded for {codec}"));
    }
    Ok(())
}
