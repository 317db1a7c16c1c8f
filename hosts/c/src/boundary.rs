//! What every call does at the boundary: check pointers, catch panics, hand results over.

use crate::error::{Failure, PANICKED, pdfbound_error};
use crate::outcome::{PDFBOUND_OK, pdfbound_outcome};
use pdfbound::Cause;
use pdfbound::outcomes::Repair;
use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Runs the body of an exported function. A handle that a panic interrupts stays failed: see
/// [`Progress`](crate::progress::Progress).
pub(crate) fn call(
    error: Option<&mut MaybeUninit<pdfbound_error>>,
    body: impl FnOnce() -> Result<(), Failure>,
) -> pdfbound_outcome {
    let result = catch_unwind(AssertUnwindSafe(body));
    let Err(failure) = result.unwrap_or_else(|_| Err(PANICKED.into())) else {
        return PDFBOUND_OK;
    };
    let described = failure.describe();
    let outcome = described.outcome;
    if let Some(error) = error {
        error.write(described);
    }
    outcome
}

/// Runs a constructor. The handle is null unless it succeeds, so freeing it is always right.
pub(crate) fn create<T>(
    handle: Option<&mut MaybeUninit<Option<Box<T>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
    make: impl FnOnce() -> Result<T, Failure>,
) -> pdfbound_outcome {
    call(error, || {
        let handle = required(handle, "result")?.write(None);
        *handle = Some(Box::new(make()?));
        Ok(())
    })
}

/// Runs a getter, which can fail only by misuse.
pub(crate) fn get<H, T>(
    handle: Option<&H>,
    result: Option<&mut MaybeUninit<T>>,
    read: impl FnOnce(&H) -> Option<T>,
) -> pdfbound_outcome {
    call(None, || {
        let value = read(required(handle, "handle")?).ok_or(Cause::InvalidArgument)?;
        required(result, "result")?.write(value);
        Ok(())
    })
}

/// Refuses a bit that is not among `known`, since ignoring it would ignore what it asks for.
pub(crate) fn check_flags(flags: u32, known: u32) -> Result<(), Failure> {
    if flags & !known == 0 {
        Ok(())
    } else {
        Err(Failure::Misuse("`flags` has a bit that this version does not know"))
    }
}

pub(crate) fn nth_repair(
    mut repairs: impl Iterator<Item = Repair>,
    place: usize,
) -> Option<pdfbound_error> {
    repairs.nth(place).map(pdfbound_error::of_repair)
}

pub(crate) fn required<T>(pointer: Option<T>, name: &'static str) -> Result<T, Failure> {
    pointer.ok_or(Failure::Null(name))
}

/// Borrows a C array. An empty one may be null.
///
/// # Safety
/// Unless it is null, `items` points to `len` values that stay unchanged for `'a`.
pub(crate) unsafe fn array<'a, T>(
    items: *const T,
    len: usize,
    name: &'static str,
) -> Result<&'a [T], Failure> {
    if len == 0 {
        return Ok(&[]);
    }
    check_array(items, len, name)?;
    // SAFETY: the pointer is aligned and not null, the size fits an `isize`, and the caller vouches
    // for the contents.
    Ok(unsafe { std::slice::from_raw_parts(items, len) })
}

/// Borrows a C string, unless it is null.
///
/// # Safety
/// Unless it is null, `text` points to a string that a NUL ends, and that stays unchanged for `'a`.
pub(crate) unsafe fn string<'a>(text: *const c_char) -> Option<&'a CStr> {
    // SAFETY: the pointer is not null, and the caller vouches for the NUL.
    if text.is_null() { None } else { Some(unsafe { CStr::from_ptr(text) }) }
}

/// Borrows a C buffer, which may be uninitialised. An empty one may be null.
///
/// # Safety
/// Unless it is null, `bytes` points to `len` writable bytes that nothing else uses for `'a`.
pub(crate) unsafe fn buffer<'a>(
    bytes: *mut u8,
    len: usize,
    name: &'static str,
) -> Result<&'a mut [MaybeUninit<u8>], Failure> {
    if len == 0 {
        return Ok(&mut []);
    }
    check_array(bytes, len, name)?;
    // SAFETY: the pointer is not null, the size fits an `isize`, `MaybeUninit` allows any contents,
    // and the caller vouches for sole use.
    Ok(unsafe { std::slice::from_raw_parts_mut(bytes.cast(), len) })
}

fn check_array<T>(items: *const T, len: usize, name: &'static str) -> Result<(), Failure> {
    if items.is_null() {
        Err(Failure::Null(name))
    } else if !items.is_aligned() || std::alloc::Layout::array::<T>(len).is_err() {
        Err(Failure::Misuse("an array is misaligned, or its length is negative or too large"))
    } else {
        Ok(())
    }
}

/// Copies all of `bytes` to the start of `output`, or nothing.
pub(crate) fn fill(output: &mut [MaybeUninit<u8>], bytes: &[u8]) -> Result<(), Failure> {
    let short = Failure::Misuse("`output` is too short; `len` has the size that it needs");
    for (place, &byte) in output.get_mut(..bytes.len()).ok_or(short)?.iter_mut().zip(bytes) {
        place.write(byte);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outcome::PDFBOUND_WORKER_FAILED;
    use crate::progress::Progress;

    #[test]
    fn a_panic_becomes_an_outcome_and_stays_one() {
        let mut progress = Progress::default();
        let first = call(None, || Ok(progress.advance(|| panic!("on purpose"))?));
        let second = call(None, || Ok(progress.advance(|| Ok(true))?));
        assert_eq!([first, second], [PDFBOUND_WORKER_FAILED; 2]);
    }
}
