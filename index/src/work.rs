//! The price of an index's work. A unit is about the time to read one byte of input.

/// Finding a block in the table of entries.
pub(crate) const TABLE_BLOCK: u64 = 16;
/// Unpacking one entry of that block, and offering it to a search.
pub(crate) const TABLE_ENTRY: u64 = 10;
/// Bytes of input whose CRC-32 one unit buys, where they are not decoded too.
pub(crate) const CRC_BYTES_PER_UNIT: u64 = 8;
/// One comparison in the sort of the starts.
pub(crate) const START: u64 = 8;
