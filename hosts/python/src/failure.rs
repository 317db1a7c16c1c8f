//! Failures on their way to Python. They can be made without the GIL.

use pdfbound::{Cause, Outcome};
use pdfbound_document::Advice;
use pyo3::prelude::*;

pub enum Failure {
    /// The library's own, which becomes a `pdfbound.Error`.
    Library { outcome: Outcome, message: String, needs_password: bool },
    /// What a signal handler or a file object raised.
    Python(PyErr),
}

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    pub fn new(outcome: Outcome, message: String) -> Self {
        Self::Library { outcome, message, needs_password: false }
    }
}

/// Python's spelling of an option. The limits have the names that they have in Rust.
pub fn keyword(advice: Advice) -> &'static str {
    match advice {
        Advice::Lenient => "lenient=True",
        Advice::Password => "password=...",
        Advice::Upload => "upload=True",
        other => other.name(),
    }
}

impl From<pdfbound_document::Error> for Failure {
    fn from(error: pdfbound_document::Error) -> Self {
        Self::Library {
            outcome: error.outcome(),
            message: error.spelt(keyword),
            needs_password: matches!(error, pdfbound_document::Error::NeedsPassword),
        }
    }
}

impl From<pdfbound::Error> for Failure {
    fn from(error: pdfbound::Error) -> Self {
        pdfbound_document::Error::from(error).into()
    }
}

impl From<Cause> for Failure {
    fn from(cause: Cause) -> Self {
        pdfbound::Error::from(cause).into()
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self::Python(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Python(error) => error,
            Failure::Library { outcome, message, needs_password } => Python::attach(|py| {
                let facts = (outcome.code(), message, outcome.is_limit(), needs_password);
                py.import("pdfbound._errors")
                    .and_then(|errors| errors.call_method1("error_for", facts))
                    .map_or_else(|failure| failure, Self::from_value)
            }),
        }
    }
}
