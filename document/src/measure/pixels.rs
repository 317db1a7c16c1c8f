//! Which of an image's decoded bytes are pixels, and so are not charged to the budget.
//!
//! They are those up to its declared size. But decoding them takes time too, so a file has only so
//! many: what its size can hold in one Flate layer, and a store for chains that expand more than that.

use super::image::Image;
use pdfbound::Filter;

/// The most bytes that DEFLATE makes of one.
const FLATE_RATIO: u64 = 1032;
/// What each byte of the file adds to the store.
const STORED_PER_BYTE: u64 = 64;

/// The pixels that are left to a file.
pub(super) struct Pixels {
    /// For a chain in which one filter expands the data. Its codes lie in the file, so they are few.
    of_one_layer: u64,
    /// For any chain.
    store: u64,
}

impl Pixels {
    pub(super) fn new(file_size: u64, max_decoded: u64) -> Self {
        Self {
            of_one_layer: file_size.saturating_mul(FLATE_RATIO),
            store: file_size.saturating_mul(STORED_PER_BYTE).saturating_add(max_decoded),
        }
    }

    /// How many of the bytes that `filters` make of `image` may go uncharged.
    pub(super) fn offer(&self, image: Image, filters: &[Filter]) -> Offer {
        let expands = |filter: &&Filter| {
            matches!(
                filter.name(),
                "FlateDecode" | "LZWDecode" | "RunLengthDecode" | "BrotliDecode"
            )
        };
        let has_one_layer = filters.iter().filter(expands).count() <= 1;
        let left = self.store.saturating_add(if has_one_layer { self.of_one_layer } else { 0 });
        // A predictor's row has a tag in front.
        let size = image.bytes.saturating_add(image.height.min(image.bytes));
        Offer { bytes: size.min(left), has_one_layer }
    }

    /// Takes up to `bytes` of `offer`, and says how many that is.
    pub(super) fn take(&mut self, offer: Offer, bytes: u64) -> u64 {
        let taken = bytes.min(offer.bytes);
        let of_one_layer = if offer.has_one_layer { taken.min(self.of_one_layer) } else { 0 };
        self.of_one_layer -= of_one_layer;
        self.store = self.store.saturating_sub(taken - of_one_layer);
        taken
    }
}

/// The pixels that one image may have.
#[derive(Clone, Copy, Default)]
pub(super) struct Offer {
    pub(super) bytes: u64,
    has_one_layer: bool,
}
