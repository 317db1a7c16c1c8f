//! The price of decryption, in units of work. A unit is about half a nanosecond on a processor
//! with AES instructions.

/// Keeping one entry of `/CF`, before the bytes of its name.
pub(super) const CRYPT_FILTER: u64 = 256;
/// One MD5 block of 64 bytes.
pub(super) const MD5_BLOCK: u64 = 200;
/// A byte that a round of revision 6 encrypts and then hashes.
pub(super) const HARDENED_BYTE: u64 = 4;
/// One SHA-256 of a password and its salt.
pub(super) const SALTED_HASH: u64 = 400;
/// An object's key, and finding the length of its plain text.
pub(super) const OBJECT_KEY: u64 = 512;
/// The RC4 key schedule.
pub(super) const RC4_SET_UP: u64 = 1200;
/// Making one byte of RC4's key stream, whether it is used or stepped over.
pub(super) const RC4_BYTE: u64 = 3;
/// Finding a page of the key stream, before its bytes are applied.
pub(super) const RC4_PAGE: u64 = 128;
/// Bytes of kept key stream that one unit applies.
pub(super) const APPLIED_PER_UNIT: u64 = 8;
/// The AES key schedule.
pub(super) const AES_SET_UP: u64 = 256;
/// One AES block of 16 bytes.
pub(super) const AES_BLOCK: u64 = 5;
