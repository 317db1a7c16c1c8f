//! The size of a decoded image.

/// The size of an image once it is decoded. Each number saturates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Image {
    /// Pixels in a row.
    pub width: u64,
    /// Rows.
    pub height: u64,
    /// Width × components × bits, rounded up to whole bytes, times the height.
    pub bytes: u64,
}
