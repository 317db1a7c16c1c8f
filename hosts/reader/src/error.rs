//! The reader's failures and repairs.

use pdfbound::{Cause, Outcome};
use std::sync::Arc;
use std::{fmt, io};

/// A failure to read a document. Any text in it that came from the file is escaped.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Error {
    /// Decoding failed, or the budget tripped.
    Data(pdfbound::Error),
    /// The source could not be read, or a sink could not be written.
    Io(Arc<io::Error>),
    /// The file's structure is broken in this way.
    Broken(String),
    /// This part of the file's structure passes the reader's limit.
    Limit(&'static str),
    /// As [`Limit`](Self::Limit), in an object that the caller did not name.
    LimitIn(u32, &'static str),
    /// A stream's dictionary is wrong in this way. The rest of the file may be sound.
    Malformed(&'static str),
    /// The object that was asked for is missing, or is of another kind.
    NotFound(String),
    /// A stream has a filter with this name.
    UnknownFilter(String),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// The stable outcome of the failure.
    pub fn outcome(&self) -> Outcome {
        match self {
            Self::Data(error) => error.outcome(),
            Self::Io(_) => Outcome::IoError,
            Self::Broken(_) | Self::Malformed(_) => Outcome::Damaged,
            Self::Limit(_) | Self::LimitIn(..) => Outcome::StructureLimit,
            Self::NotFound(_) => Outcome::NotFound,
            Self::UnknownFilter(_) => Outcome::Unsupported,
        }
    }

    /// The limit that this failure is, in the form that [`pdfbound::Guard::latch`] takes.
    pub fn limit(&self) -> Option<pdfbound::Error> {
        match self {
            Self::Data(error) if error.outcome().is_limit() => Some(*error),
            Self::Limit(_) | Self::LimitIn(..) => Some(Cause::StructureLimit.into()),
            _ => None,
        }
    }

    pub(crate) fn in_object(self, number: u32) -> Self {
        if let Self::Limit(text) = self { Self::LimitIn(number, text) } else { self }
    }

    /// Whether the failure is a fault of the document, which other work can go past.
    pub fn is_local(&self) -> bool {
        matches!(self.outcome(), Outcome::Damaged | Outcome::NotFound | Outcome::Unsupported)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Data(error) => error.fmt(f),
            Self::Io(error) => error.fmt(f),
            Self::Broken(text) | Self::NotFound(text) => f.write_str(text),
            Self::Limit(text) | Self::Malformed(text) => f.write_str(text),
            Self::LimitIn(number, text) => write!(f, "object {number}: {text}"),
            Self::UnknownFilter(name) => write!(f, "the filter /{name} is unknown"),
        }
    }
}

impl std::error::Error for Error {}

impl From<pdfbound::Error> for Error {
    fn from(error: pdfbound::Error) -> Self {
        Self::Data(error)
    }
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self::Data(cause.into())
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(Arc::new(error))
    }
}

/// A fault that the reader got past.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Repair {
    /// Lenient mode recovered stream data.
    Data(pdfbound::Repair),
    /// The cross-reference data was broken in this way, so the file was scanned for objects.
    CrossReference(String),
    /// A stream's `/Length` was wrong or missing, so its end was searched for.
    Length,
}

impl fmt::Display for Repair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Data(repair) => repair.fmt(f),
            Self::CrossReference(why) => write!(f, "{why}; the cross-reference table was rebuilt"),
            Self::Length => f.write_str("/Length is wrong, or the file is cut short; the end of the stream was searched for"),
        }
    }
}
