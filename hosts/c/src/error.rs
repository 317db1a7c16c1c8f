//! Failures and repairs, and how they are described to C.

use crate::outcome::{PDFBOUND_REPAIRED, outcome_number, pdfbound_outcome};
use pdfbound::limits::SettingsError;
use pdfbound::outcomes::Repair;
use pdfbound::streams::FilterTextError;
use pdfbound::{Cause, Error, Outcome};
use pdfbound_document::Advice;
use std::ffi::c_char;

/// Stands for an offset or an index that is not known.
pub const PDFBOUND_NONE: u64 = 0xffff_ffff_ffff_ffff;
/// The size of an error's message, with its NUL.
pub const PDFBOUND_MESSAGE_BYTES: usize = 256;

/// The size of an option's name, with its NUL.
pub const PDFBOUND_ADVICE_BYTES: usize = 24;

pub(crate) const PANICKED: Error = Error::other(Outcome::WorkerFailed, "the library panicked");

/// As much of `text` as fits before a NUL.
pub(crate) fn c_text<const N: usize>(text: &str) -> [c_char; N] {
    let len = (0..N).rfind(|&len| text.is_char_boundary(len)).unwrap_or(0);
    let mut characters = [0; N];
    for (place, byte) in characters.iter_mut().zip(text.bytes().take(len)) {
        *place = byte as c_char;
    }
    characters
}

/// A failure, or a fault that lenient mode got past. It holds no pointers and needs no freeing.
#[repr(C)]
pub struct pdfbound_error {
    /// What the call returned, or PDFBOUND_REPAIRED for a repair.
    pub outcome: pdfbound_outcome,
    /// The position in the chain of the filter at fault, from 0, or -1.
    pub stage: i32,
    /// How many bytes of its own input the stage had consumed, or PDFBOUND_NONE. With no stage, it
    /// is a place in an object stream's decoded data.
    pub offset: u64,
    /// 1 if lenient mode gets past this fault.
    pub is_repairable: u32,
    /// 1 for a repair after which the output is only a prefix, or fails its checksum.
    pub loses_data: u32,
    /// The option that would get past the failure, such as "max_decoded", "lenient" or "password", or
    /// an empty string. The message ends with advice that names it.
    pub advice: [c_char; PDFBOUND_ADVICE_BYTES],
    /// If that option is a limit, its present value: bytes or a count, or for "timeout" nanoseconds.
    pub advice_value: u64,
    /// The stage, offset and cause in words: UTF-8, ended by a NUL.
    pub message: [c_char; PDFBOUND_MESSAGE_BYTES],
}

impl pdfbound_error {
    fn new(outcome: pdfbound_outcome, text: &str, fault: Option<Error>) -> Self {
        Self {
            outcome,
            stage: fault.and_then(|fault| fault.stage()).map_or(-1, |(stage, _)| stage as i32),
            offset: fault.and_then(|fault| fault.offset()).unwrap_or(PDFBOUND_NONE),
            is_repairable: fault.is_some_and(|fault| fault.is_repairable()).into(),
            loses_data: 0,
            advice: c_text(""),
            advice_value: 0,
            message: c_text(text),
        }
    }

    fn of_failure(error: &pdfbound_document::Error) -> Self {
        let fault =
            if let pdfbound_document::Error::Data(fault) = error { Some(*fault) } else { None };
        let mut described =
            Self::new(outcome_number(error.outcome()), &error.spelt(Advice::name), fault);
        described.advice = c_text(error.advice().map_or("", Advice::name));
        if let Some(Advice::Raise(_, value)) = error.advice() {
            described.advice_value = value;
        }
        described
    }

    pub(crate) fn of_repair(repair: Repair) -> Self {
        let error = Self::new(PDFBOUND_REPAIRED, &repair.to_string(), Some(repair.fault()));
        Self { loses_data: repair.loses_data().into(), ..error }
    }

    pub(crate) fn of_document_repair(repair: &pdfbound_document::Repair) -> Self {
        if let pdfbound_document::Repair::Data(repair) = repair {
            return Self::of_repair(*repair);
        }
        let error = Self::new(PDFBOUND_REPAIRED, &repair.to_string(), None);
        Self { loses_data: repair.loses_data().into(), ..error }
    }
}

/// Why a call failed.
pub(crate) enum Failure {
    Library(pdfbound_document::Error),
    FilterText(FilterTextError),
    Settings(SettingsError),
    Json(&'static str, serde_json::Error),
    Null(&'static str),
    Misuse(&'static str),
}

impl Failure {
    pub(crate) fn describe(&self) -> pdfbound_error {
        let (outcome, text) = match self {
            Self::Library(error) => return pdfbound_error::of_failure(error),
            Self::Settings(error) => (Outcome::InvalidUse, error.to_string()),
            Self::Json(name, error) => (Outcome::InvalidUse, format!("`{name}`: {error}")),
            Self::FilterText(error) => (error.outcome(), error.to_string()),
            Self::Null(name) => (Outcome::InvalidUse, format!("`{name}` must not be NULL")),
            Self::Misuse(rule) => (Outcome::InvalidUse, (*rule).to_owned()),
        };
        pdfbound_error::new(outcome_number(outcome), &text, None)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Library(error.into())
    }
}

impl From<pdfbound_document::Error> for Failure {
    fn from(error: pdfbound_document::Error) -> Self {
        Self::Library(error)
    }
}

impl From<Cause> for Failure {
    fn from(cause: Cause) -> Self {
        Self::Library(cause.into())
    }
}
