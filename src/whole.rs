//! One call for a whole stream, or a whole object, from data that is in memory.

use crate::objects::Summary;
use crate::outcomes::{Report, Setting};
use crate::spare::Spare;
use crate::storage::Buffer;
use crate::{
    Budget, Cause, Container, Decoder, Error, Growing, Lookup, Plan, Pull, Settings, Slot,
};
use alloc::vec::Vec;

/// Output up to this size arrives in one chunk, whatever the last filter.
const SMALL_STREAM: usize = 16 * 1024;

/// A decoded stream.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Decoded {
    /// The output.
    pub bytes: Vec<u8>,
    /// The full name of the image codec that `bytes` are still encoded with.
    pub stops_at: Option<&'static str>,
    /// The sizes, the checksum's verdict and the repairs.
    pub report: Report,
}

/// An object from an object stream.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Object {
    /// The object's text.
    pub bytes: Vec<u8>,
    /// The cost, and the repairs.
    pub summary: Summary,
}

/// Decodes a stream of up to 32 MiB under a bare budget; [`decode_up_to`] takes another limit. A
/// parser should use [`Handle::decode`](crate::Handle::decode), which also applies the settings.
/// Memory is that of the output and the plan's workspace.
pub fn decode(plan: &Plan, raw: &[u8], budget: &Budget<'_>) -> Result<Decoded, Error> {
    decode_up_to(plan, raw, budget, Settings::DEFAULT_MAX_STREAM)
}

/// As [`decode`], but fails with `object-size-limit` past `max_stream` bytes of output.
pub fn decode_up_to(
    plan: &Plan,
    raw: &[u8],
    budget: &Budget<'_>,
    max_stream: u64,
) -> Result<Decoded, Error> {
    if plan.is_count_only() {
        return Err(Cause::InvalidArgument.into());
    }
    let (mut decoder, mut output) = (Decoder::new(plan, Spare::take())?, Growing::new(max_stream));
    // A long stream seldom shrinks, so starting at its length saves growing step by step.
    output.reserve(if raw.len() > SMALL_STREAM { raw.len() } else { 0 });
    if let Err(error) = decoder.copy(budget, raw, true, &mut output) {
        // Otherwise it was the allocator that refused, or the budget.
        let is_over = decoder.report().output_bytes > max_stream;
        let too_large = Error::over(Cause::TooLargeToHold, Setting::MaxStream, max_stream);
        return Err(if is_over { too_large } else { error });
    }
    Ok(Decoded {
        bytes: output.into_vec(),
        stops_at: plan.stops_at(),
        report: decoder.report().clone(),
    })
}

/// Takes object `number` out of a container in `source`, in one pass. `index` is the one that the
/// cross-reference stream gives. Memory is that of the object and the plan's workspace.
///
/// ```
/// use pdfbound::{Budget, Container, Mode, Plan};
///
/// let raw = b"7 0 8 5 (one)(two)";
/// let container = Container::new(Plan::new([], Mode::Strict)?, 0..18, 2, 8)?;
/// let object = pdfbound::lookup(&container, raw, 7, Some(0), &Budget::default())?;
/// assert_eq!(object.bytes, b"(one)");
/// # Ok::<(), pdfbound::Error>(())
/// ```
pub fn lookup(
    container: &Container,
    source: &[u8],
    number: u64,
    index: Option<u64>,
    budget: &Budget<'_>,
) -> Result<Object, Error> {
    let mut store = Growing::new(u64::MAX);
    let mut lookup = Lookup::new(container, [Slot::new(number, index)], Spare::take(), &mut store)?;
    lookup.run(budget, source).map_err(|error| error.in_object(number))?;
    lookup.object(0)?;
    let summary = lookup.summary().clone();
    drop(lookup);
    Ok(Object { bytes: store.into_vec(), summary })
}
