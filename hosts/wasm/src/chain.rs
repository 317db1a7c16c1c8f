//! Reads a filter chain from the exchange, and works out how far it can expand.

use crate::Exchange;
use crate::budget::TURN;
use pdfbound::{CHUNK_BYTES, Filter, Mode, Plan, parse_filter};

/// Ends each filter's text. UTF-8 never has this byte, so no name can pass for two filters.
const END: u8 = 0xff;

#[derive(Clone, Copy)]
pub(crate) struct Chain {
    pub(crate) plan: Plan,
    /// The most that one byte of input can become: before the last filter, and after it.
    pub(crate) inner_expansion: u64,
    pub(crate) expansion: u64,
}

impl Chain {
    pub(crate) fn read(exchange: &mut Exchange, len: usize, lenient: bool) -> Option<Self> {
        let texts = exchange.bytes[..len].split_inclusive(|&byte| byte == END);
        let parse =
            |text: &[u8]| parse_filter(str::from_utf8(&text[..text.len() - 1]).unwrap_or_default());
        let filters: Result<Vec<_>, _> = texts.map(parse).collect();
        let filters = filters.map_err(|error| exchange.refuse(error.outcome(), &error)).ok()?;

        let mode = if lenient { Mode::Lenient } else { Mode::Strict };
        let plan = exchange.attempt(Plan::new(filters.iter().copied(), mode))?;
        let (mut inner_expansion, mut expansion) = (1, 1_u64);
        for ratio in filters.iter().filter_map(greatest_ratio) {
            (inner_expansion, expansion) = (expansion, expansion.saturating_mul(ratio));
        }
        Some(Self { plan, inner_expansion, expansion })
    }
}

fn greatest_ratio(filter: &Filter) -> Option<u64> {
    match filter.name() {
        // 258 bytes from 2 bits; 4,096 from 12 bits; 128 from 2 bytes; 4 from a `z`.
        "FlateDecode" => Some(1032),
        "LZWDecode" => Some(2731),
        "RunLengthDecode" => Some(64),
        "ASCII85Decode" => Some(4),
        "ASCIIHexDecode" => Some(1),
        _ => None,
    }
}

/// How much input to offer at once. The library returns only when it has output for its caller or
/// has used up its input, so a small helping is the one way to keep a call within a turn.
pub(crate) fn helping(expansion: u64) -> usize {
    (TURN / expansion).clamp(1, CHUNK_BYTES as u64) as usize
}
