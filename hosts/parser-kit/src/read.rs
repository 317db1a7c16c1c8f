//! A result, with all that was repaired or left out on the way to it.

use pdfbound::Outcome;
use pdfbound_document::Repair;
use std::fmt;

/// What was read from a file, and the faults that were got past on the way.
#[derive(Debug)]
#[non_exhaustive]
pub struct Read<T> {
    /// The text, the document, or the result of the work.
    pub value: T,
    /// Repairs of the file's structure and of its stream data. Each says whether it lost data.
    pub repairs: Vec<Repair>,
    /// What else is missing from the value, and why.
    pub omissions: Vec<Omission>,
}

impl<T> Read<T> {
    /// [`Outcome::Ok`], or [`Outcome::Repaired`] if there is any repair or omission.
    pub fn outcome(&self) -> Outcome {
        let is_clean = self.repairs.is_empty() && self.omissions.is_empty();
        if is_clean { Outcome::Ok } else { Outcome::Repaired }
    }

    /// Whether nothing was lost. Repairs that lose no data do not count.
    pub fn is_complete(&self) -> bool {
        self.omissions.is_empty() && !self.repairs.iter().any(Repair::loses_data)
    }
}

/// Something that is missing from a result.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Omission {
    /// The page that it is on, counted from 1.
    pub page: Option<u64>,
    /// The object that is at fault, where it is one.
    pub object: Option<u32>,
    /// What is missing, and why. Text from the file is escaped.
    pub reason: String,
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(page) = self.page {
            write!(f, "page {page}: ")?;
        }
        if let Some(object) = self.object {
            write!(f, "object {object}: ")?;
        }
        f.write_str(&self.reason)
    }
}
