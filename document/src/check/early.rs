//! The file as the walk over its pages sees it.
//!
//! The walk comes before the pass over the listed streams, and decodes many of them. The first time
//! that it does so is that stream's check, and the pass leaves the stream out. Each time after that is
//! work. Damage is reported where it lies, so an object that cannot be read is null here.

use super::drawing::Ledger;
use super::progress::Reading;
use super::stream::Line;
use super::{Checker, Progress};
use crate::error::{Error, Result};
use crate::measure::{Measurer, Sink, Usage};
use crate::read::pages::Objects;
use crate::read::reader::TRAILER;
use crate::read::references::Reach;
use crate::read::stream::{Other, Stream};
use crate::read::structure::Placed;
use crate::read::syntax::{Doubt, Keep, Until};
use crate::read::text::OBJ;
use crate::{Location, Reference, Value};
use pdfbound::outcomes::Setting;
use pdfbound::{Budget, Outcome, Settings};
use std::collections::BTreeMap;

/// What a value may take beyond its usual limit for each object of the file: a place in `/Kids`.
const BYTES_PER_OBJECT: u64 = 64;
/// The bytes in which a producer writes a value, and what an object may have besides. Any more are
/// blanks: a parser reads them, and they add nothing to the value.
const VALUE_BYTES: u64 = 24;
const MIN_BLANKS: u64 = 64;
/// What the first reading of a member of an object stream adds to the allowance. The file's size has
/// not paid for text that is compressed.
const MEMBER_WORK: u64 = 4096;
/// The dictionary of a linearized file, which names its first page, lies within this many bytes.
const LINEARIZED_BYTES: u64 = 1024;

/// Why a check ends before its time.
pub(super) enum Halt {
    /// The report on the last stream says why.
    AtStream,
    Failed(Error),
}

impl<E: Into<Error>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

pub(super) type Step<T> = std::result::Result<T, Halt>;

/// A stream that was checked before the pass.
#[derive(Clone, Copy)]
pub(super) struct Checked {
    /// Where its object is.
    pub(super) offset: u64,
    /// The decoded bytes that have been charged for it.
    paid: u64,
    usage: Usage,
    seen: Seen,
}

/// What decoding a stream has shown.
#[derive(Clone, Copy)]
pub(super) struct Seen {
    /// The size of its data. If that is no image and a codec ends the chain, it is what that makes.
    pub(super) bytes: u64,
    pub(super) codec: Option<&'static str>,
    /// What decoding its pixels costs.
    pub(super) price: u64,
    /// The units of work, and the bytes of inner stages, that decoding it took.
    pub(super) work: u64,
    /// Whether some parser reads on where we stop, and may find more.
    pub(super) is_read_on: bool,
}

pub(super) struct Early<'w, 'a> {
    pub(super) checker: &'w mut Checker<'a>,
    pub(super) progress: &'w mut Progress,
    /// The blanks in each object that has been read and has any.
    blanks: BTreeMap<u32, u64>,
}

impl<'w, 'a> Early<'w, 'a> {
    pub(super) fn new(checker: &'w mut Checker<'a>, progress: &'w mut Progress) -> Self {
        Self { checker, progress, blanks: BTreeMap::new() }
    }

    pub(super) fn blanks(&self, number: Option<u32>) -> u64 {
        number.and_then(|number| self.blanks.get(&number)).copied().unwrap_or(0)
    }

    pub(super) fn budget(&self) -> &'a Budget<'a> {
        self.checker.measurer.reader.budget
    }

    pub(super) fn settings(&self) -> &Settings {
        &self.checker.measurer.reader.file.settings
    }

    /// The limit on an image.
    pub(super) fn max_image(&self) -> u64 {
        self.checker.options.wanted(self.settings(), Usage::Image).max_image
    }

    pub(super) fn ledger(&mut self) -> &mut Ledger {
        &mut self.progress.ledger
    }

    pub(super) async fn trailer(&mut self) -> Result<Value> {
        let reader = &mut self.checker.measurer.reader;
        let Some(at) = reader.file.trailer else { return Ok(Value::Null) };
        let parsed = reader.text().parse(at, Until::Value, TRAILER).await?;
        let displaced = parsed.doubt.filter(|doubt| matches!(doubt, Doubt::Displaced(_)));
        let mut trailer = parsed.value;
        // Of the rest, nothing decides what is drawn, or the table is in doubt and has been noted.
        if let Value::Dictionary(entries) = &mut trailer {
            entries.retain(|(key, _)| matches!(&key[..], b"Root" | b"Encrypt"));
        }
        if let (Some(notes), Some(doubt)) = (&mut reader.notes, displaced.or(Doubt::of(&trailer))) {
            notes.doubt.get_or_insert_with(|| format!("the trailer at byte {at}: {doubt}"));
        }
        Ok(trailer)
    }

    pub(super) fn doubt(&mut self, object: u32, what: &str) {
        self.checker.measurer.reader.doubt(object, what);
    }

    /// Notes that a parser may look through all objects for the pages.
    pub(super) fn note_search(&mut self) {
        if let Some(notes) = &mut self.checker.measurer.reader.notes {
            notes.is_odd = true;
            notes.ask_for_all();
        }
    }

    /// Whether this is the check of a guard.
    pub(super) fn is_guarded(&self) -> bool {
        self.checker.options.is_guarded
    }

    pub(super) fn refuses_default_tints(&self) -> bool {
        self.checker.options.refuses_default_tints
    }

    /// Whether this is our own reading of the file.
    pub(super) fn is_ours(&self) -> bool {
        self.progress.reading == Reading::Ours
    }

    /// Whether `error` is the fault of one object, and not of a table that is still to get its retry.
    fn is_of_one_object(&self, error: &Error) -> bool {
        error.is_local() && !self.checker.measurer.reader.file.is_to_retry(error)
    }

    /// `result`, or the default if the fault is that of one object.
    fn quietly<T: Default>(&self, result: Result<T>) -> Result<T> {
        match result {
            Err(error) if self.is_of_one_object(&error) => Ok(T::default()),
            result => result,
        }
    }

    /// What a reference to `number` ends at, and whether that is a stream.
    pub(super) async fn object(&mut self, mut number: u32) -> Result<(Value, bool)> {
        for _ in 0..Reference::MAX_HOPS {
            match self.read(number, self.whole()).await? {
                (Value::Reference(next), _) => number = next.number,
                object => return Ok(object),
            }
        }
        Ok((Value::Null, false))
    }

    fn whole(&self) -> Keep {
        let file = &self.checker.measurer.reader.file;
        Keep::All(file.value_room().saturating_add(file.table.len() * BYTES_PER_OBJECT))
    }

    async fn read(&mut self, number: u32, keep: Keep) -> Result<(Value, bool)> {
        let Measurer { reader, allowance } = &mut self.checker.measurer;
        let read = match reader.location(number) {
            None => return Ok((Value::Null, false)),
            Some(Location::File { offset, .. }) => {
                let read = reader.read(Placed { offset, number }, keep).await;
                if let (Ok((_, parsed)), Keep::All(_)) = (&read, keep) {
                    let len = parsed.stream.unwrap_or(parsed.end).saturating_sub(offset);
                    let blanks = len.saturating_sub(MIN_BLANKS + parsed.value.size() * VALUE_BYTES);
                    self.blanks.extend((blanks > 0).then_some((number, blanks)));
                }
                if let (Ok((_, parsed)), Some(notes)) = (&read, &mut reader.notes) {
                    notes.look_at(number, parsed);
                    if !notes.is_odd
                        && parsed.stream.is_none()
                        && !reader.text().has_plain_end(parsed.end).await?
                    {
                        reader.note_oddity();
                    }
                }
                read.map(|(_, parsed)| (parsed.value, parsed.stream.is_some()))
            }
            Some(Location::Packed { .. }) => {
                if allowance.members > 0 && reader.file.table.is_first_reading(number) {
                    allowance.members -= 1;
                    reader.budget.allow_work(MEMBER_WORK);
                }
                // Its container's bytes are charged where that is checked.
                let free = reader.budget.already_paid(u64::MAX);
                let lookup =
                    free.child(reader.file.settings.max_lookup()).named(Setting::MaxLookup);
                let mut seeker = reader.charging(&lookup);
                seeker.may_seek = true;
                let value = Box::pin(seeker.referent(number, Reach::Anything, keep)).await;
                let seeking = lookup.spent().seeking;
                reader.work(lookup.decoded_bytes() + seeking.saturating_sub(allowance.seeking))?;
                allowance.seeking = allowance.seeking.saturating_sub(seeking);
                if value.as_ref().is_err_and(|error| matches!(error.outcome(), Outcome::NotFound)) {
                    reader.note_oddity();
                }
                value.map(|value| (value, false))
            }
        };
        let file = &self.checker.measurer.reader.file;
        self.quietly(read.map_err(|error| file.explain_room(error).in_object(number)))
    }

    /// As `resolve`, but a reference to a stream stays a reference.
    pub(super) async fn up_to_stream(&mut self, value: Value) -> Result<Value> {
        let Some(number) = value.number() else { return Ok(value) };
        let (object, is_stream) = self.object(number).await?;
        Ok(if is_stream { value } else { object })
    }

    /// The stream that a reference to `number` ends at.
    pub(super) async fn stream(&mut self, mut number: u32) -> Result<Option<Stream>> {
        for _ in 0..Reference::MAX_HOPS {
            let found = Box::pin(self.checker.measurer.reader.stream(number)).await;
            if let Some(stream) = self.quietly(found.map(Some))? {
                return Ok(Some(stream));
            }
            let Some(next) = self.read(number, Keep::StreamKeys).await?.0.number() else { break };
            number = next;
        }
        Ok(None)
    }

    /// As [`stream`](Self::stream), for one that is used as anything but an image.
    pub(super) async fn data(&mut self, number: u32) -> Result<Option<Stream>> {
        let is_image = |it: &Stream| it.chain.has_codec() || !it.dictionary.get("Width").is_null();
        let stream = self.stream(number).await?;
        Ok(stream.filter(|stream| self.progress.reading != Reading::Remote || !is_image(stream)))
    }

    /// The other ways in which parsers take `stream`, if this is the check of an upload.
    pub(super) async fn others(&mut self, stream: &Stream) -> Result<Vec<Other>> {
        let is_ours = self.is_ours();
        let reader = &mut self.checker.measurer.reader;
        let is_refused =
            is_ours && reader.notes.as_ref().is_some_and(|notes| notes.doubt.is_some());
        if !self.checker.options.upload || is_refused || stream.chain.has_codec() {
            return Ok(Vec::new());
        }
        let mut others = reader.other_inputs(stream).await?;
        others.extend(reader.other_outputs(stream).await?);
        Ok(others)
    }

    /// Decodes `other` into `sink`, as far as it goes. That is work.
    pub(super) async fn decode_other(
        &mut self,
        Other { stream, .. }: &Other,
        sink: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let reader = &mut self.checker.measurer.reader;
        let free = reader.budget.already_paid(u64::MAX);
        let own = free.child(reader.file.settings.max_decoded()).named(Setting::MaxDecoded);
        let plan = stream.chain.forgiving_plan();
        let result = match plan {
            Ok(plan) => reader.charging(&own).run(stream, &plan, 0, sink).await.result(),
            Err(error) => Err(error),
        };
        reader.work(own.decoded_bytes())?;
        self.quietly(result.map_err(|error| error.in_object(stream.number)))
    }

    /// The numbers of all objects.
    pub(super) fn numbers(&mut self) -> Result<Vec<u32>> {
        let table = &self.checker.measurer.reader.file.table;
        let mut numbers = Vec::new();
        numbers.try_reserve_exact(table.len() as usize)?;
        numbers.extend(table.iter().map(|(number, _)| number));
        Ok(numbers)
    }

    /// A reference to each object with this `/Type`.
    pub(super) async fn all_of_type(&mut self, name: &[u8]) -> Result<Vec<Value>> {
        // To look at an object's type is no use of it.
        let notes = self.checker.measurer.reader.notes.take();
        let found = self.search_for_type(name).await;
        self.checker.measurer.reader.notes = notes;
        found
    }

    async fn search_for_type(&mut self, name: &[u8]) -> Result<Vec<Value>> {
        let mut found = Vec::new();
        for number in self.numbers()? {
            if self.read(number, Keep::StreamKeys).await?.0.get("Type").as_name() == Some(name) {
                found.try_reserve(1)?;
                found.push(Value::Reference(Reference { number, generation: 0 }));
            }
        }
        Ok(found)
    }

    /// A reference to each object that a parser may take for a page without the tree's word, if this is
    /// the check of an upload. In a rival's reading, only an odd tree leads to more than the first.
    pub(super) async fn other_pages(&mut self, has_odd_tree: bool) -> Result<Vec<Value>> {
        let is_ours = self.is_ours();
        let reader = &mut self.checker.measurer.reader;
        if !self.checker.options.upload {
            return Ok(Vec::new());
        }
        let header = reader.file.header.unwrap_or(0);
        let mut first_page = None;
        if let Some(keyword) = reader.text().find(header..header + LINEARIZED_BYTES, &OBJ).await? {
            let body = keyword + OBJ.needle().len() as u64;
            let first = reader.text().parse(body, Until::Value, Keep::StreamKeys).await?.value;
            first_page = first.get("O").as_integer().and_then(|number| number.try_into().ok());
        }
        let mut pages = Vec::new();
        if has_odd_tree || (is_ours && reader.is_odd()) {
            pages = self.all_of_type(b"Page").await?;
        }
        pages
            .extend(first_page.map(|number| Value::Reference(Reference { number, generation: 0 })));
        Ok(pages)
    }

    pub(super) fn has_checked(&self, number: u32) -> bool {
        self.progress.early.contains_key(&number)
    }

    /// Sees to it that `stream` has been checked as data, with all its bytes charged.
    pub(super) async fn check_data(&mut self, stream: &Stream) -> Step<Seen> {
        match self.progress.early.get(&stream.number) {
            Some(checked) if checked.paid >= checked.seen.bytes => Ok(checked.seen),
            _ => self.check(stream, Usage::Data, None).await,
        }
    }

    /// Decodes `stream` into `sink`, and reports on it if this is the first time.
    pub(super) async fn check(
        &mut self,
        stream: &Stream,
        usage: Usage,
        sink: Sink<'_>,
    ) -> Step<Seen> {
        let offset = stream.header.offset;
        if let Some(&known) = self.progress.settled.get(&stream.number)
            && (known.offset, known.usage) == (offset, usage)
            && sink.is_none()
            && stream.stands_alone()
        {
            self.progress.early.insert(stream.number, known);
            return Ok(known.seen);
        }
        // The pass may have come to it before the table turned out to be broken.
        let is_done =
            self.progress.done.binary_search(&Placed { offset, number: stream.number }).is_ok();
        let earlier = self.progress.early.get(&stream.number);
        let is_new_use = earlier.is_none_or(|checked| checked.usage != usage);
        let earlier = earlier.map(|checked| checked.paid).or(is_done.then_some(u64::MAX));
        let lookups = self.checker.measurer.reader.lookups.already_paid(earlier.unwrap_or(0));
        let mut checker = self.checker.charging(&lookups);
        let checked = match earlier {
            None => Box::pin(checker.check_stream(stream, usage, sink, self.progress)).await,
            Some(_) => Box::pin(checker.measure_again(stream, usage, sink)).await,
        };
        let mut line = match checked {
            Err(error) if self.is_of_one_object(&error) => Line::refused(stream.number, error),
            checked => checked?,
        };
        if earlier.is_some() && is_new_use && !line.report.stops_the_check() {
            let is_used = self.progress.makes_use(usage);
            Box::pin(self.checker.check_readings(stream, &line, is_used, false)).await?;
        }
        let mut bytes = line.report.bytes;
        if let (Some(_), Some(image), Usage::Content | Usage::Data) =
            (line.report.stops_at, line.report.image, usage)
            && !line.report.stops_the_check()
        {
            bytes = image.bytes;
            if let Err(limit) = lookups.charge(bytes) {
                line = Line::refused(stream.number, limit.into());
            }
        }
        let seen = Seen {
            bytes,
            codec: line.report.stops_at,
            price: line.price,
            work: lookups.spent().units().saturating_sub(bytes),
            is_read_on: line.unread.is_read_by_some && line.unread.worst > 0,
        };
        let paid = lookups.decoded_bytes().max(earlier.unwrap_or(0));
        self.progress.early.insert(stream.number, Checked { offset, paid, usage, seen });
        if earlier.is_some() && line.report.stops_the_check() {
            self.progress.report.streams.retain(|first| first.object != stream.number);
        }
        if earlier.is_none() || line.report.stops_the_check() {
            self.progress.add(line)?;
        }
        self.work(lookups.decoded_bytes().min(earlier.unwrap_or(0)))?;
        Ok(seen)
    }
}

impl Objects for Early<'_, '_> {
    type Hold = ();

    async fn value(&mut self, number: u32) -> Result<Value> {
        Ok(self.read(number, self.whole()).await?.0)
    }

    fn hold(&mut self, _: &Value) -> Result<()> {
        Ok(())
    }

    fn work(&mut self, units: u64) -> Result<()> {
        self.checker.measurer.reader.work(units)
    }
}
