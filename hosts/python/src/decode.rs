//! Raw filter data to `bytes`.
//!
//! A short output is collected, and copied. A long one is first only measured, and then decoded
//! again into a `bytes` of its size. So it is never held twice, and not at all if it is refused.

use crate::budget::{Budget, Pace};
use crate::failure::{Failure, Result};
use pdfbound::outcomes::{Report, Setting};
use pdfbound::streams::{CHUNK_BYTES, Status};
use pdfbound::{Cause, Decoder, Error, Plan};
use pdfbound::{Workspace, parse_filter};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

const MAX_COLLECTED: usize = 2 << 20;
/// About a millisecond's bytes and work.
const TURN: u64 = 1 << 20;

/// The output, the checksum's verdict, the image codec that is left, and the repairs.
pub type Decoded<'py> = (Bound<'py, PyBytes>, &'static str, Option<&'static str>, Vec<String>);

/// The first `paid` bytes have been charged already. `most` lowers the settings' `max_stream`.
#[pyfunction]
#[pyo3(signature = (budget, data, filters, paid = 0, most = None))]
pub fn decode<'py>(
    py: Python<'py>,
    budget: &Budget,
    data: &[u8],
    filters: Vec<String>,
    paid: u64,
    most: Option<u64>,
) -> Result<Decoded<'py>> {
    let filters = filters.iter().map(|text| {
        parse_filter(text).map_err(|error| Failure::new(error.outcome(), error.to_string()))
    });
    let plan = Plan::new(filters.collect::<Result<Vec<_>>>()?, budget.0.settings().mode())?;

    let (mut collected, mut size) = (Vec::new(), 0_usize);
    let report = py.detach(|| {
        let account = budget.0.budget();
        let max_stream = budget.0.settings().max_stream().min(most.unwrap_or(u64::MAX));
        run(&plan, data, &account.already_paid(paid), |chunk| {
            size = size.saturating_add(chunk.len());
            if size as u64 > max_stream {
                return Err(
                    Error::over(Cause::TooLargeToHold, Setting::MaxStream, max_stream).into()
                );
            }
            if size <= MAX_COLLECTED {
                collected.extend_from_slice(chunk);
            }
            Ok(())
        })
    })?;

    let bytes = if size <= MAX_COLLECTED {
        PyBytes::new(py, &collected)
    } else {
        drop(collected);
        PyBytes::new_with(py, size, |room| Ok(py.detach(|| again(&plan, data, budget, room))?))?
    };
    let repairs = report.repairs().map(|repair| repair.to_string()).collect();
    Ok((bytes, report.checksum.code(), plan.stops_at(), repairs))
}

/// Fills `room` with a stream of that size. Its first pass has paid for the bytes, so this one is work.
fn again(plan: &Plan, data: &[u8], budget: &Budget, mut room: &mut [u8]) -> Result<()> {
    let filled = run(plan, data, &budget.0.budget().seeking(), |chunk| {
        room.split_off_mut(..chunk.len()).ok_or(Cause::InputChanged)?.copy_from_slice(chunk);
        Ok(())
    });
    filled.map(drop)
}

fn run(
    plan: &Plan,
    mut data: &[u8],
    account: &pdfbound::Budget<'_>,
    mut sink: impl FnMut(&[u8]) -> Result<()>,
) -> Result<Report> {
    let (mut workspace, mut pace) = (Workspace::new(), Pace::new());
    let mut decoder = Decoder::new(plan, &mut workspace)?;
    loop {
        let step = decoder.step(&account.turn(TURN), data, true, CHUNK_BYTES)?;
        if step.status != Status::Output {
            return Ok(decoder.report().clone());
        }
        data = &data[step.consumed..];
        sink(step.output)?;
        pace.keep()?;
    }
}
