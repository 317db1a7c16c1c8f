//! The decoded size of an image that the host holds, found without decoding its pixels.

use crate::boundary::{array, call, required, string};
use crate::budget::pdfbound_budget;
use crate::error::{Failure, pdfbound_error};
use crate::json;
use crate::outcome::pdfbound_outcome;
use pdfbound::{Budget, Error, Filter, Mode, Plan};
use pdfbound_document::Value;
use pdfbound_document::image::{Image, Meter};
use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

/// The size of an image once it is decoded. Each number saturates.
#[repr(C)]
#[derive(Default)]
pub struct pdfbound_image {
    /// Pixels in a row.
    pub width: u64,
    /// Rows.
    pub height: u64,
    /// Width times components times bits, rounded up to whole bytes, times the height.
    pub bytes: u64,
    /// 1 if the stream is an image. Otherwise every field is 0.
    pub is_image: u32,
    /// Zeros, kept for later fields.
    pub reserved: [u32; 3],
}

impl From<Image> for pdfbound_image {
    fn from(Image { width, height, bytes, .. }: Image) -> Self {
        Self { width, height, bytes, is_image: 1, reserved: [0; 3] }
    }
}

fn value(text: Option<&CStr>, name: &'static str) -> Result<Value, Failure> {
    let Some(text) = text else { return Ok(Value::Null) };
    json::parse(text.to_bytes()).map_err(|error| Failure::Json(name, error))
}

/// The full name of an image codec, from either of its spellings.
fn full_name(codec: &CStr) -> Result<&'static str, Failure> {
    let plan = Plan::new([Filter::named(codec.to_bytes())?], Mode::Strict)?;
    plan.stops_at().ok_or(Failure::Misuse("`codec` is a filter, but no image codec"))
}

fn measure(meter: &mut Meter, globals: &[u8], data: &[u8], budget: &Budget) -> Result<(), Error> {
    if !globals.is_empty() {
        meter.globals(globals, budget)?;
    }
    meter.feed(data, budget)?;
    meter.finish(budget).map(drop)
}

/// Measures a stream that the host is about to give to an image codec. Width, height, components and
/// bits are each the larger of what the dictionary and the data say. It takes time in proportion to
/// the data, and at most 1 MiB. Damage is never an error.
///
/// `dictionary` is the stream's, and `parameters` the codec's /DecodeParms, as JSON with references
/// resolved. `codec` is a plan's `stops_at`. Any of the three may be NULL. `data` is the output of
/// the filters before the codec, and `globals` the decoded /JBIG2Globals, if there are any.
///
/// Past the settings' `max_image` it fails with PDFBOUND_IMAGE_SIZE_LIMIT, and `result` has the
/// size so far. Any limit trips the budget. The image's bytes are not charged.
///
/// # Safety
/// The strings are ended by a NUL, `data` points to `len` bytes, and `globals` to `globals_len`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdfbound_image_measure(
    budget: Option<&pdfbound_budget>,
    dictionary: *const c_char,
    codec: *const c_char,
    parameters: *const c_char,
    data: *const u8,
    len: usize,
    globals: *const u8,
    globals_len: usize,
    result: Option<&mut MaybeUninit<pdfbound_image>>,
    error: Option<&mut MaybeUninit<pdfbound_error>>,
) -> pdfbound_outcome {
    call(error, || {
        let result = required(result, "result")?.write(pdfbound_image::default());
        let handle = required(budget, "budget")?.handle();
        // SAFETY: the caller vouches for the three strings during this call.
        let (dictionary, codec, parameters) =
            unsafe { (string(dictionary), string(codec), string(parameters)) };
        // SAFETY: the caller vouches for both arrays during this call.
        let (data, globals) =
            unsafe { (array(data, len, "data")?, array(globals, globals_len, "globals")?) };
        let dictionary = value(dictionary, "dictionary")?;
        let parameters = value(parameters, "parameters")?;
        let codec = codec.map(full_name).transpose()?;
        let limit = handle.settings().max_image();
        let Some(mut meter) = Meter::new(&dictionary, codec, &parameters, limit) else {
            return Ok(());
        };
        let measured = measure(&mut meter, globals, data, &handle.budget());
        *result = meter.image().into();
        let Err(limit) = measured else { return Ok(()) };
        handle.latch(limit);
        Err(meter.explain(limit).into())
    })
}
