//! The faults that reading a document gets past.

use std::fmt;

/// A fault that the reader got past.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Repair {
    /// Lenient mode recovered stream data.
    Data(pdfbound::outcomes::Repair),
    /// The cross-reference data was broken in this way, so the file was scanned for objects.
    CrossReference(String),
    /// A stream's `/Length` or its end keyword was wrong or missing, so its end was searched for.
    Length,
    /// Some other fault.
    #[non_exhaustive]
    Other {
        /// What was wrong, and what was done about it.
        text: String,
        /// Whether part of the file could not be read.
        loses_data: bool,
    },
}

impl Repair {
    /// Whether part of the data is missing from the result, or the result fails its checksum.
    pub fn loses_data(&self) -> bool {
        match self {
            Self::Data(repair) => repair.loses_data(),
            Self::CrossReference(_) | Self::Length => false,
            Self::Other { loses_data, .. } => *loses_data,
        }
    }

    pub(crate) fn harmless(text: impl ToString) -> Self {
        Self::Other { text: text.to_string(), loses_data: false }
    }

    pub(crate) fn lossy(text: impl ToString) -> Self {
        Self::Other { text: text.to_string(), loses_data: true }
    }
}

impl fmt::Display for Repair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Data(repair) => repair.fmt(f),
            Self::CrossReference(why) => write!(f, "{why}; the cross-reference table was rebuilt"),
            Self::Length => f.write_str(
                "/Length is wrong, or the file is cut short; the end of the stream was searched for",
            ),
            Self::Other { text, .. } => f.write_str(text),
        }
    }
}
