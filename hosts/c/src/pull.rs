//! What lookups and indexes share: they name the bytes that they want, and keep a summary.

use crate::outcome::{checksum_number, pdfbound_checksum, pdfbound_outcome};
use crate::progress::Progress;
use pdfbound::objects::Summary;
use std::ops::Range;

/// The bytes of the host's source that are wanted next. The range can be empty: feed 0 bytes then.
#[repr(C)]
pub struct pdfbound_range {
    /// The offset of the first byte.
    pub start: u64,
    /// The offset after the last byte.
    pub end: u64,
    /// 1 once the work has ended, well or not, and wants nothing more.
    pub done: u32,
    /// Zeros, kept for later fields.
    pub reserved: [u32; 3],
}

impl pdfbound_range {
    pub(crate) fn new(wanted: Option<Range<u64>>, progress: &Progress) -> Self {
        wanted.filter(|_| !progress.has_ended()).into()
    }
}

impl From<Option<Range<u64>>> for pdfbound_range {
    fn from(wanted: Option<Range<u64>>) -> Self {
        let (done, Range { start, end }) = (wanted.is_none().into(), wanted.unwrap_or_default());
        Self { start, end, done, reserved: [0; 3] }
    }
}

/// What reading an object stream cost, and what state the stream was in.
#[repr(C)]
pub struct pdfbound_summary {
    /// PDFBOUND_OK, PDFBOUND_REPAIRED or the failure. PDFBOUND_INVALID_USE until the work ends.
    pub outcome: pdfbound_outcome,
    /// The verdict of the stream's checksum, from the pass that read it whole.
    pub checksum: pdfbound_checksum,
    /// How many repairs there are, of the stream and of its header.
    pub repairs: u64,
    /// How often the stream was decoded from end to end. It is 0 if an index served the lookup.
    pub passes: u64,
    /// Bytes charged to the budget: all passes, and bytes handed out again.
    pub decoded_bytes: u64,
    /// The most memory in use at once: decoder, slots, objects and index.
    pub peak_buffer_bytes: u64,
    /// Bytes that an index decoded again, to reach the object and to read it. They count as work.
    pub redecoded_bytes: u64,
    /// Zeros, kept for later fields.
    pub reserved: [u64; 6],
}

impl pdfbound_summary {
    pub(crate) fn new(summary: &Summary, progress: &Progress) -> Self {
        Self {
            outcome: progress.outcome(summary.outcome()),
            checksum: checksum_number(summary.checksum()),
            repairs: summary.repairs().count() as u64,
            passes: summary.passes.into(),
            decoded_bytes: summary.decoded_bytes,
            peak_buffer_bytes: summary.peak_buffer_bytes,
            redecoded_bytes: summary.redecoded_bytes,
            reserved: [0; 6],
        }
    }
}
