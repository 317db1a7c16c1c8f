//! The price of work that yields no bytes. A unit is about the time to read one byte of input.

/// The allowance of a budget is `BASE + PER_BYTE * limit`. `PER_BYTE` lets hexadecimal data, two
/// characters a byte, reach the byte limit first.
pub(crate) const BASE: u64 = 48 << 20;
pub(crate) const PER_BYTE: u64 = 2;
/// Seeking has `SEEKING_PER_BYTE * limit` more. By default that is about 20,000 scattered lookups in
/// a container of 45 MB.
pub(crate) const SEEKING_PER_BYTE: u64 = 16;

/// Setting up a chain, and again for each of its stages.
pub(crate) const SET_UP: u64 = 128;
/// Any DEFLATE block header.
pub(crate) const BLOCK: u64 = 24;
/// Building the tables of a block, before what depends on their size. Also starting LZW's table.
pub(crate) const TABLES: u64 = 512;
/// Reading one code length, even a zero.
#[cfg(not(feature = "miniz"))]
pub(crate) const CODE_LENGTH: u64 = 4;
/// A symbol that has a code: sorting it, and filling in its entries.
pub(crate) const CODE: u64 = 20;
/// Joining lengths and distances in the table of a block with many matches. Builds that do not join
/// charge it too, so that a stream has one price.
#[cfg(not(feature = "miniz"))]
pub(crate) const JOINING: u64 = 4096;
/// miniz_oxide does not say what kind a block was, and builds tables for fixed ones too. So each of
/// its blocks is priced as one with every code.
#[cfg(feature = "miniz")]
pub(crate) const MINIZ_BLOCK: u64 = BLOCK + TABLES + 320 * CODE;
/// An LZW clear code.
pub(crate) const LZW_CLEAR: u64 = 16;
/// Starting a predictor row.
pub(crate) const ROW: u64 = 24;
/// In its place, for an `Up` row that fits in a word, as those of cross-reference streams do.
pub(crate) const NARROW_ROW: u64 = 6;
/// Stepping over a byte of a gzip header.
pub(crate) const GZIP_BYTE: u64 = 8;
/// Bytes of workspace that one unit clears.
pub(crate) const CLEARED_PER_UNIT: u64 = 8;

/// More for a row that is predicted from its left, and so is undone a pixel at a time.
///
/// The row and its first bytes pay for starting the loops. The rest cost one unit each: any more
/// would leave no allowance for the input of an honest image that is as large as the limit.
pub(crate) fn serial_row(bytes: usize) -> u64 {
    const FIRST_BYTES: usize = 24;
    const MORE_FOR_EACH: usize = 5;
    ROW + (bytes + MORE_FOR_EACH * bytes.min(FIRST_BYTES)) as u64
}
