//! The price of each kind of work that reading a file takes, in the budget's units. A unit is about
//! half a nanosecond. Decryption has its prices in `read/crypt/price.rs`. Those of images, content and
//! the drawing are the `_WORK` constants in `measure/` and `check/`.

/// What a document adds to its allowance for each byte of the file, and of an object stream's member
/// when a caller first asks for its value. It is more than reading the densest sound structure once
/// costs, the set-up of its streams' decoders included.
pub(crate) const ALLOWED_PER_BYTE: u64 = 48;

/// One read of the source, and the bytes of it that one more unit buys.
pub(crate) const READ: u64 = 768;
pub(crate) const COPIED_PER_UNIT: u64 = 4;
/// Starting a search, and each byte that it passes. Near misses make a search slower than a copy.
pub(crate) const SEARCH: u64 = 96;
pub(crate) const SEARCHED_BYTE: u64 = 1;

/// A token, and each byte of it or before it.
pub(crate) const TOKEN: u64 = 20;
pub(crate) const LEXED_BYTE: u64 = 2;
/// A value that is kept, and so allocated and freed.
pub(crate) const KEPT_VALUE: u64 = 48;
/// Setting up to parse one object.
pub(crate) const OBJECT: u64 = 192;

/// A cross-reference row that a newer one supersedes, and what storing a row adds.
pub(crate) const ROW: u64 = 4;
pub(crate) const STORED_ROW: u64 = 16;
/// Finding a row that is not beside the last one.
pub(crate) const FAR_ROW: u64 = 128;
/// One comparison in sorting the objects by offset.
pub(crate) const COMPARISON: u64 = 4;

/// Describing a stream and reporting on it, and each filter that it names.
pub(crate) const STREAM: u64 = 768;
pub(crate) const FILTER: u64 = 192;
/// Setting up a lookup in an object stream.
pub(crate) const LOOKUP: u64 = 1024;

/// Visiting a kid of the page tree, and putting a resource in its table.
pub(crate) const KID: u64 = 256;
pub(crate) const LISTED_NAME: u64 = 64;

/// The decoded bytes and work between two pauses of a task: a few milliseconds' worth.
pub(crate) const TURN: u64 = 4 << 20;
