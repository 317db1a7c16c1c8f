//! The file as the walk over its pages sees it.
//!
//! The walk comes before the pass over the listed streams, and decodes many of them. The first time
//! that it does so is that stream's check, and the pass leaves the stream out. Each time after that is
//! work. Damage is reported where it lies, so an object that cannot be read is null here.

use super::drawing::Ledger;
use super::{Checker, Progress, StreamReport};
use crate::error::{Error, Result};
use crate::measure::{Sink, Usage};
use crate::read::pages::Objects;
use crate::read::references::Reach;
use crate::read::stream::Stream;
use crate::read::structure::Placed;
use crate::read::syntax::Keep;
use crate::{Location, Reference, Value};
use pdfbound::outcomes::Setting;
use pdfbound::{Budget, Settings};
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

    pub(super) fn ledger(&mut self) -> &mut Ledger {
        &mut self.progress.ledger
    }

    pub(super) async fn trailer(&mut self) -> Result<Value> {
        self.checker.measurer.reader.call_trailer().await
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
        let reader = &mut self.checker.measurer.reader;
        let read = match reader.file.table.get(number) {
            None => return Ok((Value::Null, false)),
            Some(Location::File { offset, .. }) => {
                let read = reader.read(Placed { offset, number }, keep).await;
                if let (Ok((_, parsed)), Keep::All(_)) = (&read, keep) {
                    let len = parsed.stream.unwrap_or(parsed.end).saturating_sub(offset);
                    let blanks = len.saturating_sub(MIN_BLANKS + parsed.value.size() * VALUE_BYTES);
                    self.blanks.extend((blanks > 0).then_some((number, blanks)));
                }
                read.map(|(_, parsed)| (parsed.value, parsed.stream.is_some()))
            }
            Some(Location::Packed { .. }) => {
                if reader.file.table.is_first_reading(number) {
                    reader.budget.allow_work(MEMBER_WORK);
                }
                // Its container's bytes are charged where that is checked.
                let free = reader.budget.already_paid(u64::MAX);
                let lookup =
                    free.child(reader.file.settings.max_lookup()).named(Setting::MaxLookup);
                let mut seeker = reader.charging(&lookup);
                seeker.may_seek = true;
                let value = Box::pin(seeker.referent(number, Reach::Anything, keep)).await;
                reader.work(lookup.decoded_bytes())?;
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
        let mut found = Vec::new();
        for number in self.numbers()? {
            if self.read(number, Keep::StreamKeys).await?.0.get("Type").as_name() == Some(name) {
                found.try_reserve(1)?;
                found.push(Value::Reference(Reference { number, generation: 0 }));
            }
        }
        Ok(found)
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
        let offset = self.checker.measurer.reader.file.table.offset(stream.number).unwrap_or(0);
        // The pass may have come to it before the table turned out to be broken.
        let is_done =
            self.progress.done.binary_search(&Placed { offset, number: stream.number }).is_ok();
        let earlier = self.progress.early.get(&stream.number).map(|checked| checked.paid);
        let earlier = earlier.or(is_done.then_some(u64::MAX));
        let lookups = self.checker.measurer.reader.lookups.already_paid(earlier.unwrap_or(0));
        let mut checker = self.checker.charging(&lookups);
        let checked = match earlier {
            None => {
                Box::pin(checker.check_stream(stream, usage, sink, &mut self.progress.ledger)).await
            }
            Some(_) => Box::pin(checker.measure_again(stream, usage, sink)).await,
        };
        let mut line = match checked {
            Err(error) if self.is_of_one_object(&error) => {
                StreamReport::refused(stream.number, error)
            }
            checked => checked?,
        };
        let mut bytes = line.bytes;
        if let (Some(_), Some(image), Usage::Content | Usage::Data) =
            (line.stops_at, line.image, usage)
            && !line.stops_the_check()
        {
            bytes = image.bytes;
            if let Err(limit) = lookups.charge(bytes) {
                line = StreamReport::refused(stream.number, limit.into());
            }
        }
        let work = lookups.spent().units().saturating_sub(bytes);
        let seen = Seen { bytes, codec: line.stops_at, price: line.price, work };
        let reader = &mut self.checker.measurer.reader;
        let paid = lookups.decoded_bytes().max(earlier.unwrap_or(0));
        self.progress.early.insert(stream.number, Checked { offset, paid, seen });
        if earlier.is_some() && line.stops_the_check() {
            self.progress.report.streams.retain(|first| first.object != stream.number);
        }
        if earlier.is_none() || line.stops_the_check() {
            self.progress.add(line)?;
        }
        reader.work(lookups.decoded_bytes().min(earlier.unwrap_or(0)))?;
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
