//! The decoded size of an image, found without decoding its pixels.
//!
//! A [`Meter`] starts from the image's dictionary, and is then a sink for the data that the image's
//! codec would get. Width, height, components and bits are each the larger of what the two say.
//!
//! ```
//! use pdfbound::{Budget, Outcome};
//! use pdfbound_document::{Value, image::Meter};
//!
//! // The frame header of a grey JPEG of 30,000 by 30,000 pixels.
//! let data = b"\xff\xd8\xff\xc0\x00\x0b\x08\x75\x30\x75\x30\x01\x01\x11\x00";
//! let mut meter = Meter::new(&Value::Null, Some("DCTDecode"), &Value::Null, 256 << 20).unwrap();
//! let refusal = meter.feed(data, &Budget::default()).unwrap_err();
//! assert_eq!(refusal.outcome(), Outcome::ImageSizeLimit);
//! assert_eq!(meter.image().bytes, 900_000_000);
//! ```

pub(crate) mod dictionary;
mod fax;
mod fax_codes;
mod findings;
mod jbig2;
mod jpeg;
mod jpx;
mod jpx_style;
mod records;
pub(crate) mod signature;
pub(crate) mod window;

pub use crate::image_size::Image;
pub(crate) use findings::UNCHARGED_WORK;

use crate::Value;
use fax::Fax;
use findings::Findings;
use jbig2::Jbig2;
use jpeg::Jpeg;
use jpx::Jpx;
use pdfbound::outcomes::Setting;
use pdfbound::streams::CHUNK_BYTES;
use pdfbound::{Budget, Cause, Error};
use records::Records;
use signature::Signature;
use std::fmt;

enum Codec {
    None,
    Jpeg(Records<Jpeg>),
    Jpx(Records<Jpx>),
    Jbig2(Records<Jbig2>),
    Fax(Fax),
}

/// What a `JBIG2Globals` stream adds to each image that names it.
#[derive(Clone)]
pub(crate) struct Globals {
    format: Jbig2,
    findings: Findings,
}

/// Measures one image, from data pushed in pieces of any size. It holds at most 1 MiB, and takes
/// time in proportion to the data. Damage is never an error, and an error is final.
pub struct Meter {
    codec: Codec,
    findings: Findings,
    /// The first bytes of the data.
    front: Vec<u8>,
    /// Whether the last bytes were `JBIG2Globals`.
    in_globals: bool,
    wants_globals: bool,
    failure: Option<Error>,
}

impl Meter {
    /// A meter for a stream, or `None` if it is no image: it has no codec, no `/Subtype /Image`,
    /// and not both a width and a height.
    ///
    /// References in `dictionary` must be resolved, down to the items of a colour space. The short
    /// keys of inline images count too. `codec` is [`Plan::stops_at`](pdfbound::Plan::stops_at),
    /// and `parameters` that codec's `/DecodeParms`.
    ///
    /// `limit` is the most bytes that the image may have. With `u64::MAX` the meter only reports:
    /// it charges no work, limits no count, and fails only if the budget has tripped already.
    pub fn new(
        dictionary: &Value,
        codec: Option<&str>,
        parameters: &Value,
        limit: u64,
    ) -> Option<Self> {
        if codec.is_none() && !dictionary::is_image(dictionary) {
            return None;
        }
        let mut findings = Findings::new(dictionary::shape(dictionary, codec), limit);
        let codec = match codec {
            Some("DCTDecode") => Codec::Jpeg(Records::default()),
            Some("JPXDecode") => Codec::Jpx(Records::default()),
            Some("JBIG2Decode") => Codec::Jbig2(Records::new(Jbig2::new(limit))),
            Some("CCITTFaxDecode") => Codec::Fax(Fax::new(parameters, limit, &mut findings)),
            _ => Codec::None,
        };
        let wants_globals =
            matches!(codec, Codec::Jbig2(_)) && !parameters.get("JBIG2Globals").is_null();
        Some(Self {
            codec,
            findings,
            front: Vec::new(),
            in_globals: false,
            wants_globals,
            failure: None,
        })
    }

    /// Whether the image names a `JBIG2Globals` stream, to be given to [`globals`](Self::globals).
    pub fn wants_globals(&self) -> bool {
        self.wants_globals
    }

    /// Takes the next piece of the decoded `JBIG2Globals`. They come before the image's own data.
    pub fn globals(&mut self, chunk: &[u8], budget: &Budget<'_>) -> Result<(), Error> {
        self.in_globals = true;
        let is_jbig2 = matches!(self.codec, Codec::Jbig2(_));
        self.read(if is_jbig2 { chunk } else { &[] }, budget)
    }

    /// Whether more data could change the size. If not, the caller may skip [`feed`](Self::feed).
    pub fn wants_data(&self) -> bool {
        !matches!(self.codec, Codec::None) && !self.findings.is_settled()
    }

    /// Takes the next piece of the filter chain's output. Fails as soon as a limit is passed.
    pub fn feed(&mut self, chunk: &[u8], budget: &Budget<'_>) -> Result<(), Error> {
        if std::mem::take(&mut self.in_globals)
            && let Codec::Jbig2(records) = &mut self.codec
        {
            *records = Records::new(records.format.after_globals());
        }
        self.front.extend(chunk.iter().take(signature::BYTES - self.front.len()));
        self.read(chunk, budget)
    }

    /// The size so far. It stays readable after an error.
    pub fn image(&self) -> Image {
        self.findings.image()
    }

    /// After a `structure-limit`, what the image has too many of, in words.
    pub fn excess(&self) -> Option<&'static str> {
        self.findings.excess
    }

    /// One of this meter's failures, with the size or the excess that it found.
    pub fn explain(&self, error: Error) -> crate::Error {
        match (error.cause(), self.excess()) {
            (Cause::ImageSizeLimit, _) => crate::Error::ImageTooLarge(self.image(), error),
            (Cause::StructureLimit, Some(excess)) => crate::Error::structure_limit(excess),
            _ => error.into(),
        }
    }

    /// Ends the data, and checks the limit once more. If the data could not be measured, so that
    /// the dictionary's size stands, it says why.
    pub fn finish(&mut self, budget: &Budget<'_>) -> Result<Option<&'static str>, Error> {
        match (&mut self.codec, self.failure) {
            (Codec::Fax(fax), None) => fax.finish(&mut self.findings),
            (Codec::Jpeg(records), None) => records.format.finish(&mut self.findings),
            _ => {}
        }
        self.settle(budget)?;
        Ok(self.note())
    }

    fn note(&self) -> Option<&'static str> {
        match self.codec {
            _ if self.findings.is_exhausted() => Some("the image is too long to measure whole"),
            _ if self.findings.has_header => None,
            Codec::None | Codec::Fax(_) => None,
            Codec::Jpeg(_) => Some("the JPEG data has no frame header"),
            Codec::Jpx(_) => Some("the JPEG 2000 data has no size marker"),
            Codec::Jbig2(_) => Some("the JBIG2 data has no page segment"),
        }
    }

    /// Why a decoder may find another size than this meter has, once it is finished.
    pub(crate) fn doubt(&self) -> Option<&'static str> {
        match (&self.codec, Signature::of(&self.front)) {
            (Codec::None | Codec::Fax(_), _) => None,
            (Codec::Jbig2(_), _) => self.note().filter(|_| self.front.len() == signature::BYTES),
            (Codec::Jpeg(_), Signature::Jpeg) | (Codec::Jpx(_), Signature::Jpx) => {
                self.findings.doubt.or(self.note())
            }
            (_, Signature::None) => None,
            _ => Some("its data is of another format than its filter says"),
        }
    }

    /// What it has read, if that was only JBIG2 globals.
    pub(crate) fn into_globals(self) -> Option<Globals> {
        let Codec::Jbig2(records) = self.codec else { return None };
        Some(Globals { format: records.format.after_globals(), findings: self.findings })
    }

    /// Takes globals that another meter has read.
    pub(crate) fn adopt(&mut self, globals: &Globals) {
        self.codec = Codec::Jbig2(Records::new(globals.format.clone()));
        self.findings.adopt(&globals.findings);
    }

    /// For data that other content follows: measuring stops where the data ends or breaks.
    pub(crate) fn embedded(mut self) -> Self {
        self.findings.is_embedded = true;
        self
    }

    /// For an image that a page draws. Whatever draws it stops at the dictionary's height, so the rows
    /// of a fax need no counting, and damage adds none.
    pub(crate) fn stop_at_height(&mut self) {
        if matches!(self.codec, Codec::Fax(_)) && self.findings.declared.height > 0 {
            self.codec = Codec::None;
        }
    }

    /// What decoding it costs, in bytes of pixels: its size, or more if it is coded in a dear way.
    pub(crate) fn price(&self) -> u64 {
        self.image().bytes.max(self.findings.effort)
    }

    /// Sets the work after which a meter with no limit stops.
    pub(crate) fn stop_after(&mut self, work: u64) {
        self.findings.max_uncharged = work;
    }

    /// The work that a meter with no limit has done.
    pub(crate) fn uncharged_work(&self) -> u64 {
        self.findings.work
    }

    /// How many bytes the data has, once it has ended or, if embedded, broken.
    pub(crate) fn end(&self) -> Option<u64> {
        self.findings.end
    }

    fn read(&mut self, chunk: &[u8], budget: &Budget<'_>) -> Result<(), Error> {
        self.settle(budget)?;
        for piece in chunk.chunks(CHUNK_BYTES) {
            match &mut self.codec {
                Codec::None => break,
                _ if self.findings.is_settled() => break,
                Codec::Jpeg(records) => records.feed(piece, &mut self.findings),
                Codec::Jpx(records) => records.feed(piece, &mut self.findings),
                Codec::Jbig2(records) => records.feed(piece, &mut self.findings),
                Codec::Fax(fax) => fax.feed(piece, &mut self.findings),
            }
            self.settle(budget)?;
        }
        Ok(())
    }

    /// Charges the work done, and applies the limits. Reading stops at an excess, so testing the
    /// size first gives the same cause however the data was cut.
    fn settle(&mut self, budget: &Budget<'_>) -> Result<(), Error> {
        if self.failure.is_none() {
            let charged = budget.charge_work(self.findings.take_work());
            self.failure = if self.image().bytes > self.findings.max_bytes {
                Some(Error::over(Cause::ImageSizeLimit, Setting::MaxImage, self.findings.max_bytes))
            } else if self.findings.excess.is_some() {
                Some(Cause::StructureLimit.into())
            } else {
                charged.err()
            };
        }
        self.failure.map_or(Ok(()), Err)
    }
}

impl fmt::Debug for Meter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Meter").field("image", &self.image()).finish_non_exhaustive()
    }
}
