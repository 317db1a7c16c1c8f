//! Which of an image's decoded bytes are pixels, and so are not charged as decoded bytes.
//!
//! They are those up to its declared size. But decoding them takes time too. So a file has only so many
//! of them, and they are a little work.

use super::image::Image;
use crate::read::stream::Chain;

/// A file has this many pixels for each of its bytes, which is the most that DEFLATE makes of one, and
/// this many for each byte of the limit on decoded bytes.
const PER_FILE_BYTE: u64 = 1032;
const PER_LIMIT_BYTE: u64 = 4;
/// The pixels that a unit of work buys. Brotli may make each of them from a code of its own that takes no bits.
const PER_UNIT: u64 = 12;
const PER_UNIT_OF_BROTLI: u64 = 1;

/// The pixels that are left to a file.
pub(super) struct Pixels(u64);

impl Pixels {
    pub(super) fn new(file_size: u64, max_decoded: u64) -> Self {
        let of_limit = max_decoded.saturating_mul(PER_LIMIT_BYTE);
        Self(file_size.saturating_mul(PER_FILE_BYTE).saturating_add(of_limit))
    }

    /// How many of the decoded bytes of `image` may go uncharged.
    pub(super) fn offer(&self, image: Image) -> u64 {
        // A predictor's row has a tag in front.
        image.bytes.saturating_add(image.height.min(image.bytes)).min(self.0)
    }

    /// Takes up to `bytes` of `offer`, and says how many that is.
    pub(super) fn take(&mut self, offer: u64, bytes: u64) -> u64 {
        let taken = bytes.min(offer);
        self.0 -= taken;
        taken
    }
}

/// The work of making `pixels` with `chain`.
pub(super) fn work(pixels: u64, chain: &Chain) -> u64 {
    let has_brotli = chain.filters.iter().any(|filter| filter.name() == "BrotliDecode");
    pixels / if has_brotli { PER_UNIT_OF_BROTLI } else { PER_UNIT }
}
