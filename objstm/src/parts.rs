//! The parts that a lookup and a walk are made of, for other work that must follow the same rules.
//! `pdfbound-index` is built from them, and is released together with this crate.

pub use crate::pass::{Chunk, Event, Header, Order, Pass};
pub use crate::pull::{Feed, Ledger, Progress, Standing};
pub use crate::scanner::{Entry, Fault, Scanner};
pub use crate::slot::Extent;
pub use crate::sort::sort;
pub use crate::summary::{fault_of, fault_of_missing};
pub use crate::work::of_header;

use crate::{Container, Slot, Summary};
use pdfbound_core::Plan;

impl Ledger {
    /// The ledger of work that has ended well, with this summary.
    pub fn ended(summary: &Summary) -> Self {
        Self { summary: summary.clone(), end: Some(Ok(())) }
    }

    /// Starts on other work in the same stream.
    pub fn reopen(&mut self) {
        self.summary.decoded_bytes = 0;
        self.summary.redecoded_bytes = 0;
        self.summary.peak_buffer_bytes = 0;
        self.summary.passes = 0;
        self.summary.failure = None;
        self.end = None;
    }
}

impl Container {
    /// Its filters.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The length of its header.
    pub fn first(&self) -> u64 {
        self.first
    }
}

impl Slot {
    /// The number of the object that it asks for.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The index of the entry to try first.
    pub fn hint(&self) -> Option<u32> {
        self.hint
    }
}
