//! What a host hears back about an object stream.

use crate::slot::Extent;
use pdfbound_core::{Cause, Checksum, Outcome, Repair, Report};

/// What reading an object stream cost, and what state the stream was in.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// Bytes charged to the budget: all passes, and bytes handed out again.
    pub decoded_bytes: u64,
    /// Bytes that an index decoded again, to reach an object and to read it. They are charged as
    /// [work](pdfbound_core::Budget::seeking).
    pub redecoded_bytes: u64,
    /// The most memory in use at once: decoder, slots, objects and index.
    pub peak_buffer_bytes: u64,
    /// How often the stream was decoded from end to end. A lookup through an index has 0, unless the
    /// index cannot resume and it had to decode from the start.
    pub passes: u32,
    pub(crate) failure: Option<Cause>,
    pub(crate) stream: Option<Report>,
    /// A fault in the header's tokens, or in their count.
    pub(crate) header_repair: Option<Repair>,
    /// An offset outside the data.
    pub(crate) offset_repair: Option<Repair>,
}

impl Summary {
    /// The verdict of the stream's checksum, from the pass that read it whole.
    pub fn checksum(&self) -> Checksum {
        self.stream.as_ref().map_or(Checksum::NotComputed, |stream| stream.checksum)
    }

    /// The repairs of the stream, and then of its header.
    pub fn repairs(&self) -> impl Iterator<Item = Repair> {
        let of_stream = self.stream.iter().flat_map(Report::repairs);
        of_stream.chain(self.header_repair).chain(self.offset_repair)
    }

    /// The outcome of the error that ended the work, if any. Otherwise `Ok` or `Repaired`, so far.
    pub fn outcome(&self) -> Outcome {
        match self.failure {
            Some(cause) => cause.outcome(),
            None if self.repairs().next().is_some() => Outcome::Repaired,
            None => Outcome::Ok,
        }
    }
}

/// Why there is no object when no entry has its number.
pub fn fault_of_missing(summary: &Summary) -> Cause {
    match summary.header_repair {
        // The entry may have been in the part of the header that could not be read.
        Some(repair) if repair.cuts_short() => Cause::BadHeaderToken,
        _ => Cause::NoSuchObject,
    }
}

/// Why the object at `extent` is not whole, if it is not, in data of `len` bytes.
pub fn fault_of(summary: &Summary, extent: Extent, len: u64) -> Option<Cause> {
    if extent.start >= len {
        return Some(Cause::OffsetOutsideData);
    }
    if extent.end.is_some_and(|end| end <= len) {
        return None;
    }
    // A flush loses nothing, unless the header says that more should follow.
    let loses_end = |repair: Repair| {
        repair.cuts_short()
            || (repair.fault().cause() == Cause::NoFinalBlock && extent.end.is_some())
    };
    summary.repairs().any(loses_end).then_some(Cause::ObjectCutShort)
}
