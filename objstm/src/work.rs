//! The price of this layer's work. A unit is about the time to read one byte of input.

/// Scanning one byte of a header.
const HEADER_BYTE: u64 = 1;
/// Handling one header entry.
const ENTRY: u64 = 16;
/// Looking at one slot, or moving it, in a sort.
pub(crate) const SLOT: u64 = 16;

/// The price of scanning `bytes` of a header that hold this many `entries`.
pub fn of_header(bytes: usize, entries: u32) -> u64 {
    bytes as u64 * HEADER_BYTE + u64::from(entries) * ENTRY
}
