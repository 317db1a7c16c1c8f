//! The second floor: prices what a stream holds. It judges nothing.
//!
//! `image`, `content` and `font` take data that is pushed or lent, and never read the file. A
//! [`Measurer`] feeds them from the floor below: `image_meter` gives an image's meter what it needs from
//! the rest of the file, `stream` decodes a stream into all the sinks at once, and `members` counts the
//! values in an object stream. `pixels` says which decoded bytes are not charged, and `layers` which
//! are work besides.

pub mod content;
pub mod font;
pub mod image;
mod image_meter;
mod layers;
mod members;
mod pixels;
mod stream;

pub(crate) use stream::{Measured, Sink, Usage, Wanted};

use crate::prices;
use crate::read::{File, Reader};
use pdfbound::Budget;
use pixels::Pixels;
use std::collections::BTreeMap;

/// By default, 262,144 members are read at no cost to the rest of a check. A file can list far more than its
/// size pays for, so this does not grow with it.
const LIMIT_BYTES_PER_MEMBER: u64 = 512;
/// A budget's allowance for seeking is meant for the largest object streams. A small file gets under half.
const SEEKING_PER_LIMIT_BYTE: u64 = 7;
const SEEKING_PER_FILE_BYTE: u64 = 16;

/// What is left of all that measuring a file may do without a charge to the budget.
pub(crate) struct Allowance {
    /// The work for images that have no limit, since that must not refuse a file.
    work: u64,
    pixels: Pixels,
    /// The members of object streams whose first reading adds to the budget's allowance.
    pub(crate) members: u64,
    /// The units that lookups may spend on seeking, before those are work as well.
    pub(crate) seeking: u64,
    /// The JBIG2 globals that have been read, by where they are.
    globals: BTreeMap<u64, image::Globals>,
}

impl Allowance {
    pub(crate) fn for_file(file: &File) -> Self {
        let (size, limit) = (file.input.len, file.settings.max_decoded());
        Self {
            work: size
                .saturating_mul(prices::ALLOWED_PER_BYTE)
                .saturating_add(image::UNCHARGED_WORK),
            pixels: Pixels::new(size, limit),
            members: limit / LIMIT_BYTES_PER_MEMBER,
            seeking: limit
                .saturating_mul(SEEKING_PER_LIMIT_BYTE)
                .saturating_add(size.saturating_mul(SEEKING_PER_FILE_BYTE)),
            globals: BTreeMap::new(),
        }
    }
}

/// One call that measures streams.
pub(crate) struct Measurer<'a> {
    pub(crate) reader: Reader<'a>,
    pub(crate) allowance: &'a mut Allowance,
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
