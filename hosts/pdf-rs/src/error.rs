//! A failure of either side, under one stable outcome.

use pdf::PdfError;
use pdfbound::{Cause, Guard, Outcome};
use std::fmt;

/// A failure to read a document. Its message escapes any text that came from the file.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// A limit, or a fault in the file's structure or stream data.
    Reader(pdfbound_reader::Error),
    /// `pdf` could not decrypt the document, or make sense of it.
    Host(PdfError),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// The stable outcome of the failure.
    pub fn outcome(&self) -> Outcome {
        match self {
            Self::Reader(error) => error.outcome(),
            Self::Host(_) => Outcome::Damaged,
        }
    }

    pub(crate) fn broken(why: impl Into<String>) -> Self {
        pdfbound_reader::Error::Broken(why.into()).into()
    }

    /// Trips the budget if this is a limit, so that the gate reports it whatever the caller does.
    pub(crate) fn latch(self, guard: Guard<'_>) -> Self {
        if let Self::Reader(error) = &self
            && let Some(limit) = error.limit()
        {
            guard.latch(limit);
        }
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reader(error) => error.fmt(f),
            Self::Host(error) => write!(f, "pdf: {}", error.to_string().escape_debug()),
        }
    }
}

impl std::error::Error for Error {}

impl From<pdfbound_reader::Error> for Error {
    fn from(error: pdfbound_reader::Error) -> Self {
        Self::Reader(error)
    }
}

impl From<pdfbound::Error> for Error {
    fn from(error: pdfbound::Error) -> Self {
        Self::Reader(error.into())
    }
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self::Reader(cause.into())
    }
}

impl From<PdfError> for Error {
    fn from(error: PdfError) -> Self {
        Self::Host(error)
    }
}
