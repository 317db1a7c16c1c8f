//! `pdfbound._native`, the private half of the Python package. `python/pdfbound/_native.pyi` has its
//! signatures.
//!
//! Every call that can take long lets go of the GIL, and keeps a `budget::Pace`.
#![forbid(unsafe_code)]

mod budget;
mod decode;
mod document;
mod failure;
mod gate;
mod guard;
mod image;
mod values;

#[pyo3::pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use crate::budget::Budget;
    #[pymodule_export]
    use crate::decode::decode;
    #[pymodule_export]
    use crate::document::{Chunks, Document, check, unreadable};
    #[pymodule_export]
    use crate::gate::{Gate, Permit};
    #[pymodule_export]
    use crate::guard::{Guard, interrupt};
    #[pymodule_export]
    use crate::image::measure_image;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
