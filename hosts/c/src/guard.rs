//! The rules for a parser that reads the file itself.

use crate::answer::Answer;
use crate::boundary::{array, check_flags, create, required, string};
use crate::budget::pdfbound_budget;
use crate::error::{Failure, pdfbound_error};
use crate::outcome::pdfbound_outcome;
use crate::task::pdfbound_task;
use pdfbound_document::ParserGuard;
use std::ffi::c_char;
use std::mem::MaybeUninit;

/// A guard's flag: refuse a file whose default colour space is a separation or a DeviceN space. That
/// overflows the stack of a parser which applies the default to its own alternate.
pub const PDFBOUND_GUARD_REFUSE_DEFAULT_TINTS: u32 = 1;

/// Stands in front of a parser that reads the file itself, and remembers which streams it has asked
/// for.
pub struct pdfbound_guard {
    guard: ParserGuard,
    budget: pdfbound_budget,
}

/// Makes a guard that charges `budget`. `max_stream` takes the place of the settings' own. With 0,
/// one stream may have the whole budget, since a parser holds all that it decodes.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_guard_new(
    budget: Option<&pdfbound_budget>,
    max_stream: u64,
    flags: u32,
    result: Option<&mut MaybeUninit<Option<Box<pdfbound_guard>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    create(result, error, || {
        let budget = required(budget, "budget")?.clone();
        check_flags(flags, PDFBOUND_GUARD_REFUSE_DEFAULT_TINTS)?;
        let max_stream = if max_stream == 0 { u64::MAX } else { max_stream };
        let settings = budget.handle().settings().to_builder().max_stream(max_stream);
        let handle = budget.handle().with_settings(settings.build().map_err(Failure::Settings)?);
        let mut guard = ParserGuard::new(handle);
        if flags & PDFBOUND_GUARD_REFUSE_DEFAULT_TINTS != 0 {
            guard = guard.refusing_default_tints();
        }
        Ok(pdfbound_guard { guard, budget })
    })
}

/// Starts to price the drawing of a file of `size` bytes, and to see that it has one reading. Start
/// the parser only if the task succeeds. Its answer has the repairs of the file's structure, or after
/// a failure `needs_password`. A limit trips the budget. The password may be empty.
///
/// # Safety
/// `password` points to `password_len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdfbound_guard_admit(
    guard: Option<&pdfbound_guard>,
    size: u64,
    password: *const u8,
    password_len: usize,
    result: Option<&mut MaybeUninit<Option<Box<pdfbound_task>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    create(result, error, || {
        // SAFETY: the caller vouches for `password_len` bytes during this call.
        let password = unsafe { array(password, password_len, "password") }?;
        let admission = required(guard, "guard")?.guard.admit_ranges(size, password);
        Ok(pdfbound_task::new(admission, |repairs| Ok(Answer::Admitted(repairs))))
    })
}

/// The budget to decode `input` under. `filters` is any one text that tells apart the ways of decoding
/// it, such as their names and parameters. If both have been asked for since the last file was
/// admitted, the bytes are charged as work, and not as decoded bytes.
///
/// # Safety
/// `filters` is a string that a NUL ends, and `input` points to `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdfbound_guard_budget(
    guard: Option<&pdfbound_guard>,
    filters: *const c_char,
    input: *const u8,
    len: usize,
    result: Option<&mut MaybeUninit<Option<Box<pdfbound_budget>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    create(result, error, || {
        let pdfbound_guard { guard, budget } = required(guard, "guard")?;
        // SAFETY: the caller vouches for the string and for `len` bytes during this call.
        let (filters, input) = unsafe { (string(filters), array(input, len, "input")?) };
        budget.around(guard.handle_for((required(filters, "filters")?, input)))
    })
}

/// Frees the guard. Its tasks and budgets go on.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_guard_free(guard: Option<Box<pdfbound_guard>>) {
    drop(guard);
}
