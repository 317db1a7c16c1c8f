//! Reads a filter chain from the exchange.

use crate::Exchange;
use pdfbound::{Filter, Mode, Plan, parse_filter};

/// Ends each filter's text. UTF-8 never has this byte, so no name can pass for two filters.
const END: u8 = 0xff;

#[derive(Clone, Copy)]
pub(crate) struct Chain {
    pub(crate) plan: Plan,
    /// Whether a stage allocates as it goes, beyond what the plan prices.
    pub(crate) allocates: bool,
}

impl Chain {
    pub(crate) fn read(exchange: &mut Exchange, len: usize, lenient: bool) -> Option<Self> {
        let texts = exchange.bytes[..len].split_inclusive(|&byte| byte == END);
        let parse =
            |text: &[u8]| parse_filter(str::from_utf8(&text[..text.len() - 1]).unwrap_or_default());
        let filters: Result<Vec<Filter>, _> = texts.map(parse).collect();
        let filters = filters.map_err(|error| exchange.refuse(error.outcome(), &error)).ok()?;

        let mode = if lenient { Mode::Lenient } else { Mode::Strict };
        let plan = exchange.attempt(Plan::new(filters.iter().copied(), mode))?;
        let allocates = filters.iter().any(|filter| filter.name() == "BrotliDecode");
        Some(Self { plan, allocates })
    }
}
