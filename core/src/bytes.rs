//! Small operations on bytes that cannot panic. The base uses these in place of `items[a..b]` and
//! `copy_from_slice`, whose panic paths the optimiser does not remove at `opt-level = "z"`.

/// The first `count` items, or all if there are fewer.
#[inline(always)]
pub(crate) fn front<T>(items: &[T], count: usize) -> &[T] {
    items.get(..count).unwrap_or(items)
}

/// As [`front`], to be changed.
#[inline(always)]
pub(crate) fn front_mut<T>(items: &mut [T], count: usize) -> &mut [T] {
    let count = count.min(items.len());
    items.get_mut(..count).unwrap_or_default()
}

/// The items after the first `count`, or none if there are fewer.
#[inline(always)]
pub(crate) fn after<T>(items: &[T], count: usize) -> &[T] {
    items.get(count..).unwrap_or_default()
}

/// Copies as much as fits, and says how much. Out of line, the compiler knows that the two do not
/// overlap, and so makes the loop a `memcpy`.
#[inline(never)]
pub(crate) fn copy<T: Copy>(to: &mut [T], from: &[T]) -> usize {
    for (place, &item) in to.iter_mut().zip(from) {
        *place = item;
    }
    to.len().min(from.len())
}

/// The `N` bytes at `at`. The caller keeps them inside `bytes`.
#[inline(always)]
pub(crate) fn load<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    let chunk = bytes.get(at..).and_then(<[u8]>::first_chunk);
    debug_assert!(chunk.is_some(), "a load is out of bounds");
    chunk.copied().unwrap_or([0; N])
}

/// Writes `N` bytes at `at`. The caller keeps them inside `bytes`.
#[inline(always)]
pub(crate) fn store<const N: usize>(bytes: &mut [u8], at: usize, value: [u8; N]) {
    let chunk = bytes.get_mut(at..).and_then(<[u8]>::first_chunk_mut);
    debug_assert!(chunk.is_some(), "a store is out of bounds");
    if let Some(chunk) = chunk {
        *chunk = value;
    }
}

/// The low `count` bits of `value`. Only the low six bits of `count` are read.
#[inline(always)]
pub(crate) const fn low_bits(value: u64, count: u32) -> u64 {
    value & !u64::MAX.wrapping_shl(count)
}

/// Adds two words as rows of `BITS`-bit numbers. No carry passes from one number to the next.
#[inline(always)]
pub(crate) const fn add_lanes<const BITS: u32>(a: u64, b: u64) -> u64 {
    let top_bits = (u64::MAX / ((1 << BITS) - 1)) << (BITS - 1);
    ((a & !top_bits) + (b & !top_bits)) ^ ((a ^ b) & top_bits)
}

/// Whether `byte` is one of the six white-space characters of ISO 32000-1, table 1.
#[inline]
pub const fn is_white_space(byte: u8) -> bool {
    matches!(byte, 0 | b'\t' | b'\n' | 0x0c | b'\r' | b' ')
}

pub(crate) fn skip_white_space(mut bytes: &[u8]) -> &[u8] {
    while let [first, rest @ ..] = bytes
        && is_white_space(*first)
    {
        bytes = rest;
    }
    bytes
}
