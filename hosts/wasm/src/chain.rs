//! Reads a filter chain from the exchange.

use crate::Exchange;
use crate::entries;
use pdfbound::{Cause, Error, Filter, Mode, Outcome, Plan, parse_filter};

/// Ends each filter. UTF-8 never has this byte, so no name can pass for two filters.
const END: u8 = 0xff;

/// Why a filter cannot be used.
pub(crate) struct Refusal {
    pub(crate) outcome: Outcome,
    pub(crate) message: String,
}

/// A filter that the caller has written as text.
fn from_text(text: &[u8]) -> Result<Filter, Refusal> {
    parse_filter(str::from_utf8(text).unwrap_or_default())
        .map_err(|error| Refusal { outcome: error.outcome(), message: error.to_string() })
}

#[derive(Clone, Copy)]
pub(crate) struct Chain {
    pub(crate) plan: Plan,
    /// Whether a stage allocates as it goes, beyond what the plan prices.
    pub(crate) allocates: bool,
}

impl Chain {
    pub(crate) fn read(exchange: &mut Exchange, len: usize, lenient: bool) -> Option<Self> {
        let spelt = exchange.bytes[..len].split_inclusive(|&byte| byte == END);
        if spelt.clone().count() > Plan::MAX_FILTERS {
            exchange.fail(Error::from(Cause::ChainTooLong));
            return None;
        }
        let parse = |filter: &[u8]| match &filter[..filter.len() - 1] {
            [entries::FIELD, fields @ ..] => entries::filter(fields).transpose(),
            text => Some(from_text(text)),
        };
        let filters: Result<Vec<Filter>, Refusal> = spelt.filter_map(parse).collect();
        let filters = filters.map_err(|why| exchange.refuse(why.outcome, &why.message)).ok()?;

        let mode = if lenient { Mode::Lenient } else { Mode::Strict };
        let plan = exchange.attempt(Plan::new(filters.iter().copied(), mode))?;
        let allocates = filters.iter().any(|filter| filter.name() == "BrotliDecode");
        Some(Self { plan, allocates })
    }
}
