//! A stream object: where its data lies, which filters it names, and decoding it.

use crate::Document;
use crate::error::{Error, Repair, Result};
use crate::input::Input;
use crate::lexer::{Lexer, is_space};
use crate::parser::Value;
use crate::table::Location;
use memchr::memmem::Finder;
use pdfbound::{Budget, Cause, Decoder, Filter, Mode, Plan, Report, Status};
use std::ops::Range;
use std::sync::LazyLock;

/// A chain of references this long is taken for a loop.
const MAX_HOPS: usize = 16;
const STREAM_WORK: u64 = 256;

/// A stream that has been found, and not yet decoded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stream {
    /// Its object number.
    pub number: u32,
    /// Where its raw data lies in the file.
    pub data: Range<u64>,
    /// Its filters with their parameters, or why they cannot be used.
    pub filters: Result<Vec<Filter>>,
    /// The repair of its `/Length`, if that was wrong.
    pub repair: Option<Repair>,
    is_cross_reference: bool,
}

impl Stream {
    /// Checks the filters.
    pub fn plan(&self, mode: Mode) -> Result<Plan> {
        Ok(Plan::new(self.filters.as_ref().map_err(Error::clone)?.iter().copied(), mode)?)
    }
}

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
    fn refused(error: Error) -> Self {
        Self { report: None, result: Err(error) }
    }

    pub(crate) fn into_result(self) -> Result<Report> {
        self.result.and_then(|()| self.report.ok_or(Cause::OutOfOrder.into()))
    }
}

/// Which objects a reference may lead to. Each kind of stream may use only what can be read
/// without it, so resolving never recurses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    /// For a cross-reference stream.
    Nothing,
    /// For an object stream.
    FileBody,
    Anything,
}

type Sink<'s> = &'s mut dyn FnMut(&[u8]) -> Result<()>;

impl Document<'_> {
    /// Finds stream `number`.
    pub fn stream(&mut self, number: u32) -> Result<Stream> {
        if !matches!(self.table.get(number), Some(Location::File { .. })) {
            self.verify()?;
        }
        self.with_retry(|document| Ok(document.find_stream(number, Reach::Anything)?.0))
    }

    /// Decodes `stream` in the settings' mode, and hands `sink` its chunks as they come. They are
    /// provisional until the result is known.
    pub fn decode(
        &mut self,
        stream: &Stream,
        mut sink: impl FnMut(&[u8]) -> Result<()>,
    ) -> Decoding {
        self.decode_with(stream, |plan| plan, &mut sink)
    }

    /// As [`decode`](Self::decode), but [counts only](Plan::count_only).
    pub fn count(&mut self, stream: &Stream) -> Decoding {
        self.decode_with(stream, Plan::count_only, &mut |_| Ok(()))
    }

    fn decode_with(
        &mut self,
        stream: &Stream,
        adapt: fn(Plan) -> Plan,
        sink: Sink<'_>,
    ) -> Decoding {
        let readable = if stream.is_cross_reference { Ok(()) } else { self.refuse_encrypted() };
        match readable.and_then(|()| stream.plan(self.guard.settings().mode())).map(adapt) {
            Ok(plan) => match self.prepaid.remove(&stream.data.start) {
                Some(size) => self.run_prepaid(stream, &plan, size, sink),
                None => self.run(stream, &plan, self.guard.budget(), sink),
            },
            Err(error) => Decoding::refused(error),
        }
    }

    pub(crate) fn run(
        &mut self,
        stream: &Stream,
        plan: &Plan,
        budget: &Budget<'_>,
        sink: Sink<'_>,
    ) -> Decoding {
        let mut decoder = match Decoder::new(plan, &mut self.workspace) {
            Ok(decoder) => decoder,
            Err(error) => return Decoding::refused(error.into()),
        };
        let mut rest = stream.data.clone();
        let mut feed = || loop {
            let piece = self.input.piece(&rest)?;
            rest.start += piece.len() as u64;
            if decoder.for_each(budget, piece, rest.is_empty(), &mut *sink)? == Status::Done {
                return Ok(());
            }
        };
        Decoding { result: feed(), report: Some(decoder.report().clone()) }
    }

    /// Decodes again a stream whose `size` bytes have been charged. Only the work is charged anew.
    pub(crate) fn run_prepaid(
        &mut self,
        stream: &Stream,
        plan: &Plan,
        size: u64,
        sink: Sink<'_>,
    ) -> Decoding {
        let document = self.guard.budget();
        let stopped = || document.check().err().map(|error| error.cause());
        let paid = Budget::new(size).with_work_limit(u64::MAX).with_hook(&stopped);
        let mut decoding = self.run(stream, plan, &paid, sink);
        decoding.result =
            document.charge_work(paid.work()).map_err(Error::from).and(decoding.result);
        decoding
    }

    pub(crate) fn find_stream(&mut self, number: u32, reach: Reach) -> Result<(Stream, Value)> {
        let other = || Error::NotFound(format!("object {number} is not a stream"));
        let offset = match self.table.get(number) {
            Some(Location::File { offset, .. }) => offset,
            Some(Location::Packed { .. }) => return Err(other()),
            None => return Err(Error::NotFound(format!("the file has no stream {number}"))),
        };
        let mut lexer = self.enter(number, offset)?;
        let dictionary =
            Some(lexer.dictionary()?).filter(|value| *value != Value::Null).ok_or_else(other)?;
        let start = lexer.stream_start()?.ok_or_else(other)?;
        Ok((self.describe(number, &dictionary, start, reach)?, dictionary))
    }

    pub(crate) fn describe(
        &mut self,
        number: u32,
        dictionary: &Value,
        start: u64,
        reach: Reach,
    ) -> Result<Stream> {
        self.input.work(STREAM_WORK)?;
        // What is wrong with this one stream stays with it. A broken table is everyone's matter.
        let own = |error: &Error| error.is_local() && !matches!(error, Error::Broken(_));
        let filters = match self.filters(dictionary, reach) {
            Err(error) if !own(&error) => return Err(error),
            filters => filters,
        };
        let length = match self.resolve(dictionary.get("Length"), reach) {
            Err(error) if own(&error) => Value::Null,
            length => length?,
        };
        let (end, repair) = match self.declared_end(start, &length)? {
            Some(end) => (end, None),
            None => (self.search_end(start)?, Some(Repair::Length)),
        };
        let is_cross_reference = dictionary.get("Type").is_name("XRef");
        Ok(Stream { number, data: start..end, filters, repair, is_cross_reference })
    }

    /// Where `length` says that the data ends, if `endstream` is there.
    pub(crate) fn declared_end(&mut self, start: u64, length: &Value) -> Result<Option<u64>> {
        let Some(end) = length.offset().and_then(|length| start.checked_add(length)) else {
            return Ok(None);
        };
        let mut lexer = self.lexer(end);
        lexer.skip(is_space)?;
        Ok((lexer.eat(b"endstream")? || lexer.eat(b"endobj")?).then_some(end))
    }

    /// The data runs to the next `endstream`, or to an `endobj` before it, or to the end of the file.
    /// A line end before the keyword stays in the data, since it may be the last byte of a checksum.
    fn search_end(&mut self, start: u64) -> Result<u64> {
        static END: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("end"));
        let (mut from, len) = (start, self.input.len);
        while let Some(at) = self.input.find(from..len, &END)? {
            let mut lexer = self.lexer(at);
            if lexer.eat(b"endstream")? || lexer.eat(b"endobj")? {
                return Ok(at);
            }
            from = at + 3;
        }
        Ok(len.max(start))
    }

    fn filters(&mut self, dictionary: &Value, reach: Reach) -> Result<Vec<Filter>> {
        let names = match self.resolve(dictionary.get("Filter"), reach)? {
            Value::Null => return Ok(Vec::new()),
            Value::Array(names) => names,
            name => vec![name],
        };
        let all = self.resolve(dictionary.get("DecodeParms"), reach)?;
        let mut filters = Vec::new();
        for (position, name) in names.iter().enumerate() {
            let mut filter = match self.resolve(name, reach)? {
                Value::Name(name) => Filter::named(name.get())
                    .map_err(|_| Error::UnknownFilter(name.get().escape_ascii().to_string()))?,
                Value::Null => continue,
                _ => return Err(Error::Malformed("/Filter is not a name or an array of names")),
            };
            let parameters = match &all {
                Value::Array(each) => {
                    &self.resolve(each.get(position).unwrap_or(&Value::Null), reach)?
                }
                one => one,
            };
            for key in Filter::PARAMETERS {
                // No parameter may be negative, so the plan refuses what is not an integer.
                match self.resolve(parameters.get(key), reach)? {
                    Value::Null => {}
                    value => filter = filter.with(key.as_bytes(), value.integer().unwrap_or(-1)),
                }
            }
            if filter.name() == "Crypt" {
                let name = self.resolve(parameters.get("Name"), reach)?;
                if name != Value::Null && !name.is_name("Identity") {
                    return Err(Cause::Encrypted.into());
                }
            }
            filters.push(filter);
        }
        Ok(filters)
    }

    /// Follows references. One to a missing object is null (ISO 32000-1, 7.3.10).
    pub(crate) fn resolve(&mut self, value: &Value, reach: Reach) -> Result<Value> {
        let mut value = value.clone();
        for _ in 0..MAX_HOPS {
            let Value::Reference(number) = value else { return Ok(value) };
            if reach == Reach::Anything && self.table.get(number).is_none() {
                self.list_members(self.guard.budget())?;
            }
            value = match (self.table.get(number), reach) {
                (_, Reach::Nothing) | (Some(Location::Packed { .. }), Reach::FileBody) => {
                    let why =
                        "the stream's dictionary refers to an object that cannot be read first";
                    return Err(Error::Malformed(why));
                }
                (Some(Location::File { offset, .. }), _) => self.enter(number, offset)?.value()?,
                (Some(Location::Packed { .. }), _) => {
                    let text = self.look_up(number, None, self.guard.budget())?.bytes;
                    let mut input = Input::new(&text, self.guard.budget())?;
                    let value = Lexer { input: &mut input, at: 0 }.value()?;
                    self.input.work(text.len() as u64 * 8)?;
                    value
                }
                (None, _) => Value::Null,
            };
        }
        Err(Error::Malformed("references in the stream's dictionary form a loop"))
    }
}
