//! The second floor: prices what a stream holds. It judges nothing.
//!
//! `image` and `content` are sinks, which take pushed data and never read the file. A [`Measurer`]
//! feeds them from the floor below: `image_meter` gives an image's meter what it needs from the rest
//! of the file, and `stream` decodes a stream into all the sinks at once.

pub mod content;
pub mod image;
mod image_meter;
mod stream;

pub(crate) use stream::{Measured, Wanted};

use crate::prices;
use crate::read::Reader;
use pdfbound::Budget;

/// What is left of the work that may go into measuring images that have no limit. That must not
/// refuse a file, and so is not charged to the budget.
pub(crate) struct Allowance(u64);

impl Allowance {
    pub(crate) fn for_file(size: u64) -> Self {
        Self(size.saturating_mul(prices::ALLOWED_PER_BYTE).saturating_add(image::UNCHARGED_WORK))
    }
}

/// One call that measures streams.
pub(crate) struct Measurer<'a> {
    pub(crate) reader: Reader<'a>,
    allowance: &'a mut Allowance,
}

impl<'a> Measurer<'a> {
    pub(crate) fn new(reader: Reader<'a>, allowance: &'a mut Allowance) -> Self {
        Self { reader, allowance }
    }

    /// As [`Reader::charging`].
    pub(crate) fn charging<'b>(&'b mut self, lookups: &'b Budget<'b>) -> Measurer<'b> {
        Measurer { reader: self.reader.charging(lookups), allowance: self.allowance }
    }
}
