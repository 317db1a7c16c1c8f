//! What a task comes to, and the view that C gets of it.

use crate::error::c_text;
use crate::image::pdfbound_image;
use crate::outcome::{checksum_number, outcome_number, pdfbound_checksum, pdfbound_outcome};
use pdfbound::Outcome;
use pdfbound::outcomes::Checksum;
use pdfbound::streams::Decoded;
use pdfbound_document::image::Image;
use pdfbound_document::{CheckReport, Data, Error, RangeDocument, Repair, StreamReader};
use serde::Serialize;
use std::ffi::c_char;
use std::ptr;

/// The size of a codec's name, with its NUL.
pub const PDFBOUND_CODEC_BYTES: usize = 32;

/// What a task came to. The fields that its kind has no use for are 0.
#[repr(C)]
pub struct pdfbound_answer {
    /// PDFBOUND_OK, PDFBOUND_REPAIRED or the failure. For a check it is the verdict on the file.
    /// PDFBOUND_INVALID_USE until the task ends.
    pub outcome: pdfbound_outcome,
    /// The verdict of a stream's checksums.
    pub checksum: pdfbound_checksum,
    /// Data, text or JSON, with no NUL after it. It lasts until the task is freed or goes on.
    pub bytes: *const u8,
    /// How many bytes there are.
    pub len: usize,
    /// How many repairs a stream has, or a file that a guard has admitted.
    pub repairs: u64,
    /// The size of an image. After PDFBOUND_IMAGE_SIZE_LIMIT it is the size so far.
    pub image: pdfbound_image,
    /// The full name of the image codec that the data is still encoded with, or an empty string.
    pub stops_at: [c_char; PDFBOUND_CODEC_BYTES],
    /// 1 if a password is missing or wrong.
    pub needs_password: u32,
    /// Zeros, kept for later fields.
    pub reserved: [u32; 15],
}

impl pdfbound_answer {
    pub(crate) fn empty(outcome: Outcome) -> Self {
        Self {
            outcome: outcome_number(outcome),
            checksum: checksum_number(Checksum::NotComputed),
            bytes: ptr::null(),
            len: 0,
            repairs: 0,
            image: pdfbound_image::default(),
            stops_at: [0; PDFBOUND_CODEC_BYTES],
            needs_password: 0,
            reserved: [0; 15],
        }
    }

    pub(crate) fn of_failure(error: &Error) -> Self {
        let mut answer = Self::empty(error.outcome());
        answer.needs_password = matches!(error, Error::NeedsPassword).into();
        if let Error::ImageTooLarge(image, _) = *error {
            answer.image = image.into();
        }
        answer
    }

    fn of_bytes(outcome: Outcome, bytes: &[u8]) -> Self {
        Self { bytes: bytes.as_ptr(), len: bytes.len(), ..Self::empty(outcome) }
    }

    fn of_stream(bytes: &[u8], codec: Option<&str>, checksum: Checksum, repairs: usize) -> Self {
        let outcome = if repairs == 0 { Outcome::Ok } else { Outcome::Repaired };
        let mut answer = Self::of_bytes(outcome, bytes);
        answer.checksum = checksum_number(checksum);
        answer.repairs = repairs as u64;
        answer.stops_at = c_text(codec.unwrap_or_default());
        answer
    }
}

pub(crate) enum Answer {
    Document(RangeDocument),
    /// An object's text, or JSON.
    Text(Vec<u8>),
    Report {
        json: Vec<u8>,
        verdict: Outcome,
        needs_password: bool,
    },
    /// A guard has admitted the file, whose structure needed these repairs.
    Admitted(Vec<Repair>),
    Image(Option<Image>),
    Data(Data),
    Decoded(Box<Decoded>),
    /// A stream that is read a chunk at a time, and the document that reads it.
    Chunk(RangeDocument, StreamReader),
}

/// Only a kind of value that this crate does not know can fail to serialise.
fn json(value: &impl Serialize) -> Result<Vec<u8>, Error> {
    let failed = pdfbound::Error::other(Outcome::WorkerFailed, "a value has no spelling in JSON");
    serde_json::to_vec(value).map_err(|_| failed.into())
}

impl Answer {
    pub(crate) fn of_json(value: &impl Serialize) -> Result<Self, Error> {
        json(value).map(Self::Text)
    }

    pub(crate) fn of_report(report: CheckReport) -> Result<Self, Error> {
        let (verdict, needs_password) = (report.outcome(), report.needs_password());
        Ok(Self::Report { json: json(&report)?, verdict, needs_password })
    }

    pub(crate) fn repairs(&self) -> Vec<Repair> {
        match self {
            Self::Admitted(repairs) => repairs.clone(),
            Self::Data(data) => data.repairs.clone(),
            Self::Decoded(decoded) => decoded.report.repairs().map(Repair::Data).collect(),
            Self::Chunk(_, reader) => reader.repairs().collect(),
            Self::Document(_) | Self::Text(_) | Self::Report { .. } | Self::Image(_) => Vec::new(),
        }
    }

    pub(crate) fn view(&self) -> pdfbound_answer {
        let stream = |bytes, codec, checksum| {
            pdfbound_answer::of_stream(bytes, codec, checksum, self.repairs().len())
        };
        match self {
            Self::Document(_) | Self::Image(None) => pdfbound_answer::empty(Outcome::Ok),
            Self::Text(text) => pdfbound_answer::of_bytes(Outcome::Ok, text),
            Self::Report { json, verdict, needs_password } => pdfbound_answer {
                needs_password: (*needs_password).into(),
                ..pdfbound_answer::of_bytes(*verdict, json)
            },
            Self::Image(Some(image)) => {
                pdfbound_answer { image: (*image).into(), ..pdfbound_answer::empty(Outcome::Ok) }
            }
            Self::Admitted(_) => stream(&[], None, Checksum::NotComputed),
            Self::Data(data) => stream(&data.bytes, data.stops_at, data.checksum),
            Self::Decoded(data) => stream(&data.bytes, data.stops_at, data.report.checksum),
            Self::Chunk(_, reader) => {
                stream(reader.chunk(), reader.stops_at(), reader.report().checksum)
            }
        }
    }
}
