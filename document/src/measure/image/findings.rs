//! What is known of an image so far. Every codec's reader writes here.

use super::Image;

/// With no limit no work is charged, so a meter stops by itself after this much.
pub(crate) const UNCHARGED_WORK: u64 = 128 << 20;

/// The four factors of an image's size. Zero stands for one that is not known.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Shape {
    pub(crate) width: u64,
    pub(crate) height: u64,
    pub(crate) components: u64,
    pub(crate) bits: u64,
}

impl Shape {
    /// An image of one bit a pixel.
    pub(super) fn bitmap(width: u64, height: u64) -> Self {
        Self { width, height, components: 1, bits: 1 }
    }

    pub(crate) fn bytes(self) -> u64 {
        let row = u128::from(self.width) * u128::from(self.components);
        let row = row.saturating_mul(self.bits.into()).div_ceil(8);
        row.saturating_mul(self.height.into()).try_into().unwrap_or(u64::MAX)
    }
}

#[derive(Clone)]
pub(super) struct Findings {
    /// What the dictionary says.
    pub(super) declared: Shape,
    shape: Shape,
    /// The bytes of the largest bitmap that a decoder builds on the way and that has no place on
    /// the page. The size is at least this.
    pub(super) side_bytes: u64,
    /// What else a decoder spends on the image, as the bytes of pixels that cost as much.
    pub(super) effort: u64,
    pub(super) has_header: bool,
    /// What in the data decoders read in different ways.
    pub(super) doubt: Option<&'static str>,
    /// Whether other content follows the data.
    pub(super) is_embedded: bool,
    /// The length of the data, once it is known that nothing more will be read.
    pub(super) end: Option<u64>,
    pub(super) excess: Option<&'static str>,
    /// The work done and not yet charged.
    pub(super) work: u64,
    /// Where it stops if nothing is charged.
    pub(super) max_uncharged: u64,
    /// The most bytes that the image may have. `u64::MAX` is no limit.
    pub(super) max_bytes: u64,
}

impl Findings {
    pub(super) fn new(shape: Shape, max_bytes: u64) -> Self {
        Self {
            declared: shape,
            shape,
            side_bytes: 0,
            effort: 0,
            has_header: false,
            doubt: None,
            is_embedded: false,
            end: None,
            excess: None,
            work: 0,
            max_uncharged: UNCHARGED_WORK,
            max_bytes,
        }
    }

    fn is_limited(&self) -> bool {
        self.max_bytes != u64::MAX
    }

    /// Raises each factor to that of `other`.
    pub(super) fn grow(&mut self, other: Shape) {
        self.shape.width = self.shape.width.max(other.width);
        self.shape.height = self.shape.height.max(other.height);
        self.shape.components = self.shape.components.max(other.components);
        self.shape.bits = self.shape.bits.max(other.bits);
    }

    /// Adds what the JBIG2 globals have shown.
    pub(super) fn adopt(&mut self, globals: &Self) {
        self.grow(globals.shape);
        self.side_bytes = globals.side_bytes;
        self.effort = globals.effort;
        self.has_header = globals.has_header;
        self.excess = globals.excess;
    }

    pub(super) fn shape(&self) -> Shape {
        self.shape
    }

    pub(super) fn image(&self) -> Image {
        let bytes = self.shape.bytes().max(self.side_bytes);
        let Shape { width, height, .. } = self.shape;
        Image { width, height, bytes }
    }

    /// Notes `excess` if `count` is over `most`, and the meter has a limit.
    pub(super) fn limit(&mut self, count: u64, most: u64, excess: &'static str) {
        if count > most && self.is_limited() {
            self.excess.get_or_insert(excess);
        }
    }

    /// The work to charge now.
    pub(super) fn take_work(&mut self) -> u64 {
        if self.is_limited() { std::mem::take(&mut self.work) } else { 0 }
    }

    pub(super) fn is_exhausted(&self) -> bool {
        !self.is_limited() && self.work > self.max_uncharged
    }

    /// Whether reading is over.
    pub(super) fn is_settled(&self) -> bool {
        self.end.is_some() || self.excess.is_some() || self.is_exhausted()
    }
}
