//! `pdfbound stream` and `pdfbound decode`, which write decoded data as they go.

use crate::args::{Decode, Stream};
use crate::failure::{Failure, Status};
use crate::summary::StreamLine;
use crate::{file, text};
use pdfbound::{CHUNK_BYTES, Decoder, Guard, Outcome, Plan, Workspace, parse_filter};
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

pub fn stream(guard: Guard<'_>, args: &Stream, json: bool) -> Result<Status, Failure> {
    let place = format!("object {}", args.number);
    file::with_document(&args.file, guard, |document| {
        let stream =
            document.stream(args.number).map_err(|error| Failure::from(error).within(&place))?;
        let mut out = io::stdout().lock();
        let decoding = document.decode(&stream, |chunk| Ok(out.write_all(chunk)?));
        let failure = decoding.result.err().map(Failure::from);
        let repairs = stream.repair.iter().map(ToString::to_string).collect();
        let mut line =
            StreamLine::new(Some(args.number), repairs, decoding.report.as_ref(), failure.as_ref());
        line.stops_at = stream.plan(guard.settings().mode()).ok().and_then(|plan| plan.stops_at());
        conclude(&line, &format!("{}: {place}", text::path(&args.file)), json)?;
        failure.map_or(Ok(Status::default()), |failure| Err(failure.within(&place)))
    })
}

pub fn decode(guard: Guard<'_>, args: &Decode, json: bool) -> Result<Status, Failure> {
    let filters: Result<Vec<_>, _> = args.filter.iter().map(|text| parse_filter(text)).collect();
    let filters =
        filters.map_err(|error| Failure::new(error.outcome(), format!("--filter: {error}")))?;
    let plan = Plan::new(filters, guard.settings().mode()).map_err(|error| {
        // What would be damage in a file is a typing mistake here.
        let mistyped = error.outcome() == Outcome::Damaged;
        let outcome = if mistyped { Outcome::InvalidUse } else { error.outcome() };
        Failure::new(outcome, format!("--filter: {error}"))
    })?;
    let path = args.file.as_deref().unwrap_or(Path::new("-"));
    let place = if path == Path::new("-") { "stdin".to_owned() } else { text::path(path) };

    let (mut decoder, mut out) = (Decoder::new(&plan, Workspace::new())?, io::stdout().lock());
    let result = file::sequential(path).map_err(Failure::from).and_then(|source| {
        let mut source = BufReader::with_capacity(CHUNK_BYTES, source);
        loop {
            let input = source.fill_buf()?;
            let (count, write) =
                (input.len(), |chunk: &[u8]| out.write_all(chunk).map_err(Failure::from));
            if decoder.for_each(guard.budget(), input, count == 0, write)? == pdfbound::Status::Done
            {
                return Ok(Status::default());
            }
            source.consume(count);
        }
    });
    let mut line = StreamLine::new(None, Vec::new(), Some(decoder.report()), result.as_ref().err());
    line.stops_at = plan.stops_at();
    conclude(&line, &place, json)?;
    result.map_err(|failure| failure.within(&place))
}

/// Stdout has the data, so the account goes to stderr, in JSON too.
fn conclude(line: &StreamLine, place: &str, json: bool) -> io::Result<()> {
    io::stdout().flush()?;
    line.repairs.iter().for_each(|repair| text::say(format_args!("{place}: repaired: {repair}")));
    if let Some(codec) = line.stops_at {
        text::say(format_args!("{place}: the output is still encoded for {codec}"));
    }
    if json { text::json_line(&mut io::stderr().lock(), line) } else { Ok(()) }
}
