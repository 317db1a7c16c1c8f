//! The work of the codes between two filters that both expand data.
//!
//! A byte of DEFLATE can hold eight literals, and each takes longer than the unit that its output is
//! charged. Where those bytes lie in the file, its size has paid for that. Where a filter has made them,
//! they are charged here.

use crate::read::stream::Chain;
use pdfbound::{Budget, Error, Filter};

/// The work of a code. Each yields at least a byte, so the output bounds their count too.
const CODE_WORK: u64 = 4;

/// What one decoding has been charged for its codes.
pub(super) struct Layers {
    /// The work of the codes in each byte between the filters.
    byte_work: u64,
    charged: u64,
}

impl Layers {
    pub(super) fn of(chain: &Chain) -> Self {
        let later = chain.filters.iter().filter_map(|&filter| byte_work(filter)).skip(1);
        Self { byte_work: later.max().unwrap_or(0), charged: 0 }
    }

    pub(super) fn has_price(&self) -> bool {
        self.byte_work > 0
    }

    /// Charges what is due once all filters have made `decoded` bytes, and the last has made `output`.
    pub(super) fn charge(
        &mut self,
        decoded: u64,
        output: u64,
        budget: &Budget<'_>,
    ) -> Result<(), Error> {
        let by_input = decoded.saturating_sub(output).saturating_mul(self.byte_work);
        let more = by_input.min(output.saturating_mul(CODE_WORK)).saturating_sub(self.charged);
        self.charged += more;
        if more > 0 { budget.charge_work(more) } else { Ok(()) }
    }
}

/// The work of the codes in a byte that `filter` reads, if it is one that expands data.
fn byte_work(filter: Filter) -> Option<u64> {
    match filter.name() {
        "FlateDecode" | "BrotliDecode" => Some(8 * CODE_WORK),
        "LZWDecode" => Some(CODE_WORK),
        "RunLengthDecode" => Some(1),
        _ => None,
    }
}
