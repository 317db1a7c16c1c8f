//! A filter chain, read from text, checked and priced.

use crate::boundary::{array, check_flags, create, get, required, string};
use crate::error::{Failure, pdfbound_error};
use crate::outcome::pdfbound_outcome;
use pdfbound::storage::Stage;
use pdfbound::{Filter, Mode, Plan};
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

/// One more than a plan takes. Reading stops there, so a chain of any length costs no more.
const TOO_MANY_FILTERS: usize = 17;

/// # Safety
/// `filters` points to `count` pointers, each null or to a string that a NUL ends.
pub(crate) unsafe fn parse_filters(
    filters: *const *const c_char,
    count: usize,
) -> Result<Vec<Filter>, Failure> {
    // SAFETY: the caller vouches for `count` pointers.
    let texts = unsafe { array(filters, count, "filters") }?;
    let parse = |&pointer| {
        // SAFETY: the caller vouches for each string.
        let text = required(unsafe { string(pointer) }, "filters[i]")?;
        // A name from a file can hold any bytes. Those that are not UTF-8 make an unknown filter.
        pdfbound::parse_filter(&text.to_string_lossy()).map_err(Failure::FilterText)
    };
    texts.iter().take(TOO_MANY_FILTERS).map(parse).collect()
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
        check_flags(flags, PDFBOUND_LENIENT | PDFBOUND_COUNT_ONLY)?;
        let mode = if flags & PDFBOUND_LENIENT == 0 { Mode::Strict } else { Mode::Lenient };
        // SAFETY: the caller vouches for `count` strings.
        let plan = Plan::new(unsafe { parse_filters(filters, count) }?, mode)?;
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
