//! One call for a whole stream, or a whole object, from data that is in memory.

use crate::objects::Summary;
use crate::outcomes::{Report, Setting};
use crate::spare::Spare;
use crate::streams::{CHUNK_BYTES, Status};
use crate::{
    Budget, Cause, Container, Decoder, Error, Growing, Lookup, Plan, Pull, Settings, Slot,
};
use alloc::vec::Vec;

/// The most by which the room for output grows at once.
const MAX_GROWTH: u64 = 16;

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
/// Memory is that of the output and the plan's workspace. Room for the output is reserved ahead, within
/// the limit.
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
    let mut decoder = Decoder::new(plan, Spare::take())?;
    let mut bytes = Vec::new();
    let mut consumed = 0;
    loop {
        let step = decoder.step(budget, &raw[consumed..], true, CHUNK_BYTES)?;
        if step.status != Status::Output {
            break;
        }
        consumed += step.consumed;
        let needed = bytes.len() + step.output.len();
        if needed as u64 > max_stream {
            return Err(Error::over(Cause::TooLargeToHold, Setting::MaxStream, max_stream));
        } else if needed > bytes.capacity() {
            let least = (needed as u64).max(bytes.len() as u64 * 3 / 2);
            let likely = likely_length(needed, consumed, raw.len() - consumed).max(least);
            // A guess that the allocator refuses is no reason to fail.
            if ![likely, least].into_iter().any(|room| grow(&mut bytes, room.min(max_stream))) {
                return Err(Cause::TooLargeToHold.into());
            }
        }
        bytes.extend_from_slice(step.output);
    }
    // Only a guess that was far off is worth giving back.
    bytes.shrink_to(bytes.len().saturating_mul(4));
    Ok(Decoded { bytes, stops_at: plan.stops_at(), report: decoder.report().clone() })
}

/// Makes `room` for so many bytes in all, unless the allocator refuses.
fn grow(bytes: &mut Vec<u8>, room: u64) -> bool {
    usize::try_from(room).is_ok_and(|room| bytes.try_reserve_exact(room - bytes.len()).is_ok())
}

/// The length of all the output, if the input that is `left` expands a quarter more than what was
/// `consumed`. Growing to that at once saves copying the output each time that it grows.
fn likely_length(output: usize, consumed: usize, left: usize) -> u64 {
    let output = output as u64;
    let rest = output.saturating_mul(left as u64) / consumed.max(1) as u64;
    output + rest.saturating_add(rest / 4).min(output * (MAX_GROWTH - 1))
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
