//! A stream object: where its data lies, which filters it names, and decoding it.

mod chain;
mod decode;
mod others;
mod plain;
mod reading;
mod sample;

pub(crate) use chain::Chain;
pub(crate) use decode::Account;
pub use decode::{Data, Decoding, StreamReader};
pub(crate) use others::Other;
pub(crate) use plain::Plain;

use crate::error::{Error, Result};
use crate::read::reader::Reader;
use crate::read::references::{Reach, resolve};
use crate::read::structure::Placed;
use crate::read::syntax::{Damage, Doubt, Keep, Parsed};
use crate::read::text::{Ending, Header, declared_end};
use crate::{Location, Reference, Repair, Value, prices};
use pdfbound::{Filter, Mode, Plan};
use reading::Reading;
use std::borrow::Cow;
use std::ops::Range;

/// A stream that has been found, and not yet decoded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stream {
    /// Its object number.
    pub number: u32,
    /// Where its raw data lies in the file.
    pub data: Range<u64>,
    repairs: Vec<Repair>,
    /// As far as [`Keep::StreamKeys`] keeps it.
    pub(crate) dictionary: Value,
    pub(crate) chain: Chain,
    /// Where `/Length` says that the data ends, rightly or not. Of two, it is the larger.
    pub(crate) declared_end: Option<u64>,
    /// Whether the file ends before any keyword does.
    pub(crate) is_cut_short: bool,
    /// How its data is encrypted, if it is, or why it cannot be decrypted.
    reading: Result<Reading>,
    /// What another parser may take in its place.
    other_readings: Vec<Reading>,
    pub(crate) header: Header,
    /// Whether its dictionary is damaged, and what the damage leaves in doubt.
    is_damaged: bool,
    doubt: Option<Doubt>,
    /// Whether its data follows `stream` on the same line.
    lacks_line_end: bool,
    /// Whether its first two bytes are taken for a zlib header, whatever they are.
    assumes_header: bool,
}

impl Stream {
    /// Its filters with their parameters, or why they cannot be used.
    pub fn filters(&self) -> Result<&[Filter]> {
        self.chain.fault.clone().map_or(Ok(&self.chain.filters), Err)
    }

    /// Checks the filters.
    pub fn plan(&self, mode: Mode) -> Result<Plan> {
        Ok(Plan::new(self.filters()?.iter().copied(), mode)?)
    }

    /// The same, but a missing password comes before any other fault.
    pub(crate) fn readable_plan(&self, mode: Mode) -> Result<Plan> {
        self.reading.as_ref().map_err(Error::clone)?;
        self.plan(mode)
    }

    /// The repairs that finding its data took. Those of the data itself come with decoding it.
    pub fn repairs(&self) -> impl Iterator<Item = Repair> {
        self.repairs.iter().cloned()
    }

    pub(crate) fn is_cross_reference(&self) -> bool {
        self.dictionary.get("Type").as_name() == Some(b"XRef")
    }

    /// Whether a parser may take it for an object stream.
    pub(crate) fn may_be_container(&self) -> bool {
        let dictionary = &self.dictionary;
        !dictionary.get("First").is_null() || dictionary.get("Type").as_name() == Some(b"ObjStm")
    }

    /// Whether a parser may take it for an object stream or for cross-reference data.
    pub(crate) fn may_be_structure(&self) -> bool {
        let has_rows = self.dictionary.get("W").as_array().is_some();
        self.may_be_container() || self.is_cross_reference() || has_rows || self.is_damaged
    }

    /// The input of its first filter.
    pub(crate) fn plain(&self) -> Result<Plain> {
        let mut plain = Plain::new(self.data.clone(), self.reading.clone()?);
        plain.assumes_header = self.assumes_header;
        Ok(plain)
    }

    /// Whether its filters and its size are the same whatever the other objects are.
    pub(crate) fn stands_alone(&self) -> bool {
        let sides = ["Width", "Height", "W", "H"].map(|key| self.dictionary.get(key));
        !self.chain.is_indirect && !sides.into_iter().any(Value::has_reference)
    }

    /// What parsers read in different ways in its dictionary.
    pub(crate) fn doubt(&self) -> Option<Doubt> {
        self.doubt.clone().or_else(|| Doubt::of(&self.dictionary))
    }
}

/// What is wrong with one stream stays with it. A broken table or a limit is everyone's matter.
pub(crate) fn is_own_fault(error: &Error) -> bool {
    error.is_local() && !matches!(error, Error::Broken(_))
}

impl Reader<'_> {
    /// Finds stream `number`.
    pub(crate) async fn stream(&mut self, number: u32) -> Result<Stream> {
        let other = || Error::NotFound(format!("object {number} is not a stream"));
        let offset = match self.location(number) {
            Some(Location::File { offset, .. }) => offset,
            Some(Location::Packed { .. }) => return Err(other()),
            None => return Err(Error::NotFound(format!("the file has no stream {number}"))),
        };
        let (header, parsed) = self.read(Placed { offset, number }, Keep::StreamKeys).await?;
        self.describe(header, parsed, Reach::Anything).await?.ok_or_else(other)
    }

    /// The stream that an object is, if it is one.
    pub(crate) async fn describe(
        &mut self,
        header: Header,
        parsed: Parsed,
        reach: Reach,
    ) -> Result<Option<Stream>> {
        let Some(keyword) = parsed.stream else { return Ok(None) };
        self.work(prices::STREAM)?;
        let dictionary = parsed.value;
        let start = self.text().data_start(keyword).await?;
        let chain = self.chain(&dictionary, chain::FULL_KEYS_FIRST, reach).await?;
        let length = match resolve!(self, dictionary.get("Length"), reach) {
            Err(error) if is_own_fault(&error) => Cow::Owned(Value::Null),
            length => length?,
        };
        let extent = self.text().extent(start, &length).await?;
        let lengths = dictionary.entries().iter().filter(|(key, _)| key == b"Length");
        let lengths = lengths.map(|(_, other)| other).chain([&*length]);
        let declared_end = lengths.filter_map(|length| declared_end(start, length)).max();

        // A filter ignores a line end after its data, and that may be the last byte of a checksum.
        // In a file that needs rebuilding, qpdf and MuPDF agree in keeping it.
        let end = match extent.ending {
            Ending::Found | Ending::Overrun | Ending::Guessed
                if chain.passes_data_on() && self.file.rebuilt.is_none() =>
            {
                self.text().without_line_end(start..extent.end).await?
            }
            _ => extent.end,
        };
        let of_length = (extent.ending != Ending::Declared).then_some(Repair::Length);
        let mut stream = Stream {
            number: header.number,
            data: start..end,
            repairs: of_length.into_iter().chain(parsed.damage.repair("the dictionary")).collect(),
            dictionary,
            chain,
            declared_end,
            is_cut_short: extent.ending == Ending::CutShort,
            reading: Ok(None),
            other_readings: Vec::new(),
            header,
            is_damaged: parsed.damage > Damage::None,
            doubt: parsed.doubt,
            lacks_line_end: start == keyword,
            assumes_header: false,
        };
        if reach == Reach::Anything && !stream.is_cross_reference() {
            let object = Reference { number: header.number, generation: header.generation };
            stream.reading = match self.choose_reading(object, &mut stream).await {
                Err(error) if !is_own_fault(&error) => return Err(error),
                reading => reading,
            };
            if let Ok(Some(sealed)) = &stream.reading {
                stream.repairs.extend(sealed.repair.clone());
            }
        }
        Ok(Some(stream))
    }
}
