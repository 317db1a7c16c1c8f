//! The price of this layer's work. A unit is about the time to read one byte of input.

/// Scanning one byte of a header.
pub(crate) const HEADER_BYTE: u64 = 1;
/// Handling one header entry.
pub(crate) const ENTRY: u64 = 16;
/// Looking at one slot, or moving it, in a sort.
pub(crate) const SLOT: u64 = 16;
/// Finding a block in an index's table of entries.
pub(crate) const TABLE_BLOCK: u64 = 16;
/// Unpacking one entry of that block, and offering it to a search.
pub(crate) const TABLE_ENTRY: u64 = 10;
/// Bytes of input whose CRC-32 one unit buys, where they are not decoded too.
pub(crate) const CRC_BYTES_PER_UNIT: u64 = 8;
/// Moving one start in the sort of an index's starts.
pub(crate) const START: u64 = 8;
