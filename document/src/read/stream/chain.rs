//! The filters that a stream's dictionary names (ISO 32000-1, 7.3.8.2).
//!
//! `/F` and `/DP` are the short keys of inline images, and pdf.js, MuPDF and Poppler honour them in
//! any stream. Where a dictionary has both forms they disagree on which counts.

use super::is_own_fault;
use crate::error::{Error, Result};
use crate::read::reader::Reader;
use crate::read::references::{Reach, resolve};
use crate::{Value, prices};
use pdfbound::{Cause, Filter, Mode, Plan};
use std::borrow::Cow;

/// How much of an unknown filter's name a message shows.
const SHOWN_BYTES: usize = 64;

/// The keys for the filters and for their parameters, in the order that they are tried.
#[derive(Clone, Copy)]
pub(super) struct Keys {
    filters: [&'static str; 2],
    parameters: [&'static str; 2],
}

pub(super) const FULL_KEYS_FIRST: Keys =
    Keys { filters: ["Filter", "F"], parameters: ["DecodeParms", "DP"] };
const SHORT_KEYS_FIRST: Keys = Keys { filters: ["F", "Filter"], parameters: ["DP", "DecodeParms"] };

#[derive(Clone, Debug, Default)]
pub(crate) struct Chain {
    /// The filters before the fault, if there is one.
    pub(crate) filters: Vec<Filter>,
    pub(crate) fault: Option<Error>,
    /// The name of the crypt filter, if the chain has `/Crypt`.
    pub(super) crypt_filter: Option<Vec<u8>>,
    /// The parameters of the image codec that the chain stops at.
    pub(crate) codec_parameters: Value,
    /// Whether any of it came by reference.
    pub(crate) is_indirect: bool,
    /// Whether some parsers miss a part of it: one under a short key, Brotli, or parameters that are not
    /// one for each filter.
    pub(super) is_unusual: bool,
}

impl Chain {
    /// Whether the data reaches the caller as it is stored.
    pub(crate) fn passes_data_on(&self) -> bool {
        let plan = Plan::new(self.filters.iter().copied(), Mode::Lenient);
        self.limit().is_none() && plan.is_ok_and(|plan| plan.stages() == 0)
    }

    /// The fault, if it is a limit. No reading of the chain gets past one.
    fn limit(&self) -> Option<pdfbound::Error> {
        self.fault.as_ref()?.limit()
    }

    /// Whether a forgiving reader would decode the data in the same way under `other`.
    pub(crate) fn decodes_like(&self, other: &Self) -> bool {
        self.filters == other.filters && self.limit() == other.limit()
    }

    pub(crate) fn has_codec(&self) -> bool {
        self.filters.iter().any(|&filter| is_codec(filter))
    }

    /// Whether a filter follows an image codec. Only that codec could make its input.
    pub(crate) fn goes_past_codec(&self) -> bool {
        self.filters.iter().rev().skip(1).any(|&filter| is_codec(filter))
    }

    /// A plan for as much as a forgiving reader could decode: the filters before any fault, without
    /// parameters if those are invalid.
    pub(crate) fn forgiving_plan(&self) -> Result<Plan> {
        if let Some(limit) = self.limit() {
            return Err(limit.into());
        }
        let filters = self.filters.iter().copied();
        let bare = |filter: Filter| filter.with(b"Predictor", 1).with(b"EarlyChange", 1);
        match Plan::new(filters.clone(), Mode::Lenient) {
            Err(error) if !error.outcome().is_limit() => {
                Plan::new(filters.map(bare), Mode::Lenient)
            }
            plan => plan,
        }
        .map_err(Error::from)
    }
}

fn is_codec(filter: Filter) -> bool {
    matches!(filter.name(), "DCTDecode" | "JPXDecode" | "JBIG2Decode" | "CCITTFaxDecode")
}

/// Resolves a value that `$chain` is made from.
macro_rules! part {
    ($reader:expr, $chain:expr, $value:expr, $reach:expr) => {{
        let value: &Value = $value;
        $chain.is_indirect |= value.as_reference().is_some();
        resolve!($reader, value, $reach)
    }};
}

impl Reader<'_> {
    /// The chain of a dictionary. A fault of its own is part of the result.
    pub(super) async fn chain(
        &mut self,
        dictionary: &Value,
        keys: Keys,
        reach: Reach,
    ) -> Result<Chain> {
        let mut chain = Chain::default();
        match self.fill_chain(&mut chain, dictionary, keys, reach).await {
            Err(error) if is_own_fault(&error) => chain.fault = Some(error),
            result => result?,
        }
        Ok(chain)
    }

    /// The chain of the readers that prefer the short keys, if the dictionary has both forms.
    pub(crate) async fn rival_chain(&mut self, dictionary: &Value) -> Result<Option<Chain>> {
        let has_both = |keys: [&str; 2]| keys.iter().all(|key| !dictionary.get(key).is_null());
        if !has_both(SHORT_KEYS_FIRST.filters) && !has_both(SHORT_KEYS_FIRST.parameters) {
            return Ok(None);
        }
        self.chain(dictionary, SHORT_KEYS_FIRST, Reach::Anything).await.map(Some)
    }

    async fn fill_chain(
        &mut self,
        chain: &mut Chain,
        dictionary: &Value,
        keys: Keys,
        reach: Reach,
    ) -> Result<()> {
        let mut names: Cow<'_, Value> = Cow::Owned(Value::Null);
        for key in keys.filters {
            if names.as_list().is_empty() {
                let value = part!(self, chain, dictionary.get(key), reach);
                names = if key == "F" { filters_only(value)? } else { value? };
            }
        }
        let names = names.as_list();
        if names.is_empty() {
            return Ok(());
        } else if names.len() > Plan::MAX_FILTERS {
            // It is a limit, but only for whoever decodes the stream.
            chain.fault = Some(Cause::ChainTooLong.into());
            return Ok(());
        }
        let mut all: Cow<'_, Value> = Cow::Owned(Value::Null);
        for key in keys.parameters {
            if all.is_null() {
                all = part!(self, chain, dictionary.get(key), reach)?;
            }
        }
        let is_short = |keys: [&str; 2]| dictionary.get(keys[0]).is_null();
        chain.is_unusual = is_short(FULL_KEYS_FIRST.filters)
            || (!all.is_null()
                && (is_short(FULL_KEYS_FIRST.parameters) || all.as_list().len() != names.len()));
        for (position, name) in names.iter().enumerate() {
            self.work(prices::FILTER)?;
            let filter = match &*part!(self, chain, name, reach)? {
                Value::Name(name) => Filter::named(name).map_err(|_| unknown(name))?,
                Value::Null => continue,
                _ => return Err(Error::Malformed("/Filter is not a name or an array of names")),
            };
            let parameters = match &*all {
                Value::Array(each) => each.get(position).unwrap_or(&Value::Null),
                one => one,
            };
            let parameters = part!(self, chain, parameters, reach)?;
            self.add_filter(chain, filter, &parameters, reach).await?;
        }
        Ok(())
    }

    async fn add_filter(
        &mut self,
        chain: &mut Chain,
        mut filter: Filter,
        parameters: &Value,
        reach: Reach,
    ) -> Result<()> {
        for key in Filter::PARAMETERS.iter().filter(|key| !parameters.get(key).is_null()) {
            // No parameter may be negative, so the plan refuses what is not an integer.
            match &*part!(self, chain, parameters.get(key), reach)? {
                Value::Null => {}
                value => filter = filter.with(key.as_bytes(), value.as_integer().unwrap_or(-1)),
            }
        }
        if filter.name() == "Crypt" {
            chain.crypt_filter = match &*part!(self, chain, parameters.get("Name"), reach)? {
                Value::Null => Some(b"Identity".to_vec()),
                Value::Name(name) => Some(name.clone()),
                _ => return Err(unknown_crypt_filter()),
            };
        } else if is_codec(filter) && !chain.filters.iter().any(|&earlier| is_codec(earlier)) {
            chain.codec_parameters = parameters.clone();
        }
        chain.is_unusual |= filter.name() == "BrotliDecode";
        chain.filters.push(filter);
        Ok(())
    }
}

/// The value of `/F`, if it names filters. That is also the key of a file specification.
fn filters_only(value: Result<Cow<'_, Value>>) -> Result<Cow<'_, Value>> {
    let may_be_filter = |item: &Value| match item {
        Value::Name(name) => Filter::named(name).is_ok(),
        item => item.as_reference().is_some(),
    };
    match value {
        Ok(value) if value.as_list().iter().any(may_be_filter) => Ok(value),
        Err(error) if !is_own_fault(&error) => Err(error),
        _ => Ok(Cow::Owned(Value::Null)),
    }
}

pub(super) fn unknown_crypt_filter() -> Error {
    Error::Unsupported("the stream names a crypt filter that the file does not have".to_owned())
}

fn unknown(name: &[u8]) -> Error {
    Error::UnknownFilter(name[..name.len().min(SHOWN_BYTES)].escape_ascii().to_string())
}
