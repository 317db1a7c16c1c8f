//! The price of an image that a parser is about to decode.

use crate::budget::{Budget, Pace};
use crate::failure::Result;
use crate::values::from_python;
use pdfbound::streams::CHUNK_BYTES;
use pdfbound_document::image::Meter;
use pyo3::prelude::*;

/// The decoded size of an image, or 0 if it is none. It fails past `max_image`.
#[pyfunction]
pub fn measure_image(
    budget: &Budget,
    dictionary: &Bound<'_, PyAny>,
    codec: Option<&str>,
    parameters: &Bound<'_, PyAny>,
    data: &[u8],
    jbig2_globals: &[u8],
) -> Result<u64> {
    let (shape, parameters) = (from_python(dictionary)?, from_python(parameters)?);
    let Some(mut meter) = Meter::new(&shape, codec, &parameters, budget.0.settings().max_image())
    else {
        return Ok(0);
    };
    dictionary.py().detach(|| {
        let (account, mut pace) = (budget.0.budget(), Pace::new());
        for chunk in jbig2_globals.chunks(CHUNK_BYTES) {
            meter.globals(chunk, &account).map_err(|error| meter.explain(error))?;
            pace.keep()?;
        }
        for chunk in data.chunks(CHUNK_BYTES) {
            meter.feed(chunk, &account).map_err(|error| meter.explain(error))?;
            pace.keep()?;
        }
        meter.finish(&account).map_err(|error| meter.explain(error))?;
        Ok(meter.image().bytes)
    })
}
