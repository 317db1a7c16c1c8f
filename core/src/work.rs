//! The price of work that yields no bytes. A unit is about the time to read one byte of input.

/// The allowance of a budget is `BASE + PER_BYTE * limit`. `PER_BYTE` lets hexadecimal data, two
/// characters a byte, reach the byte limit first.
pub(crate) const BASE: u64 = 48 << 20;
pub(crate) const PER_BYTE: u64 = 2;

/// Setting up a chain, and again for each of its stages.
pub(crate) const SET_UP: u64 = 128;
/// Any DEFLATE block header.
pub(crate) const BLOCK: u64 = 24;
/// Building the tables of a block, before what depends on their size.
pub(crate) const TABLES: u64 = 512;
/// One code length: reading it, sorting it and filling in its entries.
pub(crate) const CODE_LENGTH: u64 = 20;
/// An LZW clear code.
pub(crate) const LZW_CLEAR: u64 = 16;
/// Starting a predictor row.
pub(crate) const ROW: u64 = 24;
/// A byte of a TIFF predictor row that holds several samples.
pub(crate) const PACKED: u64 = 4;
/// Stepping over a byte of a gzip header, or a code length of zero.
pub(crate) const SKIP: u64 = 4;
/// Bytes of workspace that one unit clears.
pub(crate) const CLEARED_PER_UNIT: u64 = 8;
