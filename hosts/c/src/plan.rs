//! A filter chain, read from text, checked and priced.

use crate::boundary::{array, create, get};
use crate::error::{Failure, pdfbound_error};
use crate::outcome::pdfbound_outcome;
use pdfbound::{Filter, Mode, Plan, Stage};
use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;

/// A plan's flag: recover what can be recovered from damaged data, and report each repair.
pub const PDFBOUND_LENIENT: u32 = 1;
/// A plan's flag: count the output and produce none. A last Flate filter's checksum may then be
/// not computed.
pub const PDFBOUND_COUNT_ONLY: u32 = 2;

/// A filter chain that is known to be valid. Any number of decoders and containers may use one.
pub struct pdfbound_plan {
    pub(crate) plan: Plan,
    stops_at: Option<CString>,
}

/// # Safety
/// `text` is null or points to a string that a NUL ends.
unsafe fn filter(text: *const c_char) -> Result<Filter, Failure> {
    if text.is_null() {
        return Err(Failure::Null("filters[i]"));
    }
    // SAFETY: the pointer is not null, and the caller vouches for the NUL.
    let text = unsafe { CStr::from_ptr(text) };
    // A name from a file can hold any bytes. Those that are not UTF-8 make an unknown filter.
    pdfbound::parse_filter(&text.to_string_lossy()).map_err(Failure::FilterText)
}

/// Checks a chain of up to 16 filters, each written `NAME[,Key=Value...]`, such as
/// "FlateDecode,Predictor=12,Columns=4". No filters at all is a valid chain. `flags` is 0 for
/// strict decoding, or any of PDFBOUND_LENIENT and PDFBOUND_COUNT_ONLY.
///
/// # Safety
/// `filters` points to `count` strings, each ended by a NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdfbound_plan_new(
    filters: *const *const c_char,
    count: usize,
    flags: u32,
    result: Option<&mut MaybeUninit<Option<Box<pdfbound_plan>>>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    create(result, error, || {
        if flags & !(PDFBOUND_LENIENT | PDFBOUND_COUNT_ONLY) != 0 {
            return Err(Failure::Misuse("`flags` has a bit that this version does not know"));
        }
        let mode = if flags & PDFBOUND_LENIENT == 0 { Mode::Strict } else { Mode::Lenient };
        // SAFETY: the caller vouches for `count` pointers.
        let texts = unsafe { array(filters, count, "filters") }?;
        // SAFETY: the caller vouches for each string.
        let parsed = texts.iter().map(|&text| unsafe { filter(text) });
        // Parsing is lazy, so a chain of any length costs no more than the longest valid one.
        let mut refused = None;
        let plan = Plan::new(parsed.map_while(|f| f.map_err(|e| refused = Some(e)).ok()), mode);
        let plan = refused.map_or(Ok(plan?), Err)?;
        let plan = if flags & PDFBOUND_COUNT_ONLY == 0 { plan } else { plan.count_only() };
        let stops_at = plan.stops_at().and_then(|name| CString::new(name).ok());
        Ok(pdfbound_plan { plan, stops_at })
    })
}

/// The workspace that a decoder, lookup or index allocates to run this plan, whatever the data. The
/// handle itself takes a few KiB more.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_plan_workspace_bytes(
    plan: Option<&pdfbound_plan>,
    result: Option<&mut MaybeUninit<usize>>,
) -> pdfbound_outcome {
    get(plan, result, |p| Some(p.plan.workspace_bytes() + p.plan.stages() * size_of::<Stage>()))
}

/// The full name of the image codec that the output is still encoded with, or NULL. The string
/// lasts as long as the plan.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_plan_stops_at(
    plan: Option<&pdfbound_plan>,
    result: Option<&mut MaybeUninit<*const c_char>>,
) -> pdfbound_outcome {
    get(plan, result, |plan| Some(plan.stops_at.as_deref().map_or(std::ptr::null(), CStr::as_ptr)))
}

/// Frees the handle. What was made from the plan has its own copy.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_plan_free(plan: Option<Box<pdfbound_plan>>) {
    drop(plan);
}
