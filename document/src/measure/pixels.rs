//! Which of an image's decoded bytes are pixels, and so are not charged to the budget.
//!
//! They are those up to its declared size. But decoding them takes time too, for each byte and for each
//! code. So a file has only so many bytes of them, and their codes must lie in the file or be paid for.

use super::image::Image;
use crate::read::stream::{Chain, Stream};
use pdfbound::Filter;

/// A file has this many pixels for each of its bytes, which is the most that DEFLATE makes of one, and
/// this many for each byte of the limit on decoded bytes.
const PER_FILE_BYTE: u64 = 1032;
const PER_LIMIT_BYTE: u64 = 4;
/// A Brotli code may take no bits, so a byte of its data makes only this many pixels.
const PER_BROTLI_BYTE: u64 = 128;

/// The pixels that are left to a file.
pub(super) struct Pixels(u64);

/// The pixels that one image may have.
#[derive(Clone, Copy, Default)]
pub(super) struct Offer {
    pub(super) bytes: u64,
    /// What each byte between its filters costs meanwhile.
    pub(super) inner_byte_work: u64,
}

impl Pixels {
    pub(super) fn new(file_size: u64, max_decoded: u64) -> Self {
        let of_limit = max_decoded.saturating_mul(PER_LIMIT_BYTE);
        Self(file_size.saturating_mul(PER_FILE_BYTE).saturating_add(of_limit))
    }

    /// How many of the bytes that `chain` makes of `stream`, which is `image`, may go uncharged.
    pub(super) fn offer(&self, image: Image, stream: &Stream, chain: &Chain) -> Offer {
        // A predictor's row has a tag in front.
        let mut bytes = image.bytes.saturating_add(image.height.min(image.bytes)).min(self.0);
        if chain.filters.iter().any(|filter| filter.name() == "BrotliDecode") {
            bytes =
                bytes.min((stream.data.end - stream.data.start).saturating_mul(PER_BROTLI_BYTE));
        }
        let later_layers = chain.filters.iter().filter_map(|&filter| input_work(filter)).skip(1);
        Offer { bytes, inner_byte_work: later_layers.max().unwrap_or(0) }
    }

    /// Takes up to `bytes` of `offer`, and says how many that is.
    pub(super) fn take(&mut self, offer: Offer, bytes: u64) -> u64 {
        let taken = bytes.min(offer.bytes);
        self.0 -= taken;
        taken
    }
}

/// The work of the codes in a byte that `filter` reads, if it is one that expands data.
fn input_work(filter: Filter) -> Option<u64> {
    match filter.name() {
        "FlateDecode" | "BrotliDecode" => Some(32),
        "LZWDecode" => Some(4),
        "RunLengthDecode" => Some(1),
        _ => None,
    }
}
