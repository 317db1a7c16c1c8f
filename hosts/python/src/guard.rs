//! What a guard needs of the library, and of the interpreter.

use crate::budget::Budget;
use crate::document::run;
use crate::failure::Result;
use pdfbound_document::ParserGuard;
use pyo3::prelude::*;

#[pyclass(frozen, module = "pdfbound._native")]
pub struct Guard(ParserGuard);

#[pymethods]
impl Guard {
    #[new]
    fn new(budget: &Budget) -> Self {
        Self(ParserGuard::new(budget.0.clone()))
    }

    /// Fails unless a parser may open the file.
    fn admit(&self, py: Python<'_>, size: u64, read: Py<PyAny>, password: &[u8]) -> Result<()> {
        run(py, self.0.admit_ranges(size, password), &read, || {}).map(drop)
    }

    /// The budget to decode `data` under, in the way that `filter` names.
    fn budget_for(&self, filter: &str, data: &[u8]) -> Budget {
        Budget(self.0.handle_for((filter, data)))
    }
}

/// Calls `action` if `thread` still stands in `frame`. No Python code runs between the look and the
/// call, so the interpreter cannot switch to that thread. `action` must not be Python code either.
#[pyfunction]
pub fn interrupt(thread: u64, frame: &Bound<'_, PyAny>, action: &Bound<'_, PyAny>) -> PyResult<()> {
    let frames = frame.py().import("sys")?.call_method0("_current_frames")?;
    if frames.call_method1("get", (thread,))?.is(frame) {
        action.call0()?;
    }
    Ok(())
}
