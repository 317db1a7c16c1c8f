//! A borrowed view of `pdfbound-document`, for programs that hold a [`Guard`] and a [`Source`]. New
//! code can use that crate itself, which adds passwords, parsed values and the check.
//!
//! ```
//! use pdfbound::{Budget, Guard, Settings};
//! use pdfbound_reader::Document;
//!
//! let file = b"%PDF-1.7\n1 0 obj <</Length 5 /Filter /AHx>> stream\n6869>\nendstream endobj".to_vec();
//! let (budget, settings) = (Budget::default(), Settings::default());
//! let mut document = Document::open(&file, Guard::new(&budget, &settings))?;
//!
//! let (stream, mut text) = (document.stream(1)?, Vec::new());
//! document.decode(&stream, |chunk| Ok(text.extend_from_slice(chunk))).result?;
//! assert_eq!(text, b"hi");
//! # Ok::<(), pdfbound_reader::Error>(())
//! ```
#![forbid(unsafe_code)]
#![deny(missing_docs)]

pub use pdfbound_document::{Decoding, Error, Location, Object, Repair, Source, Stream};

use pdfbound::{Guard, Member};
use std::ops::Range;

/// A PDF file, read under a guard. Each call is that of [`pdfbound_document::Document`].
#[derive(Debug)]
pub struct Document<'a>(pdfbound_document::Document<&'a dyn Source, Guard<'a>>);

impl<'a> Document<'a> {
    /// Reads the cross-reference data, or scans the file for objects if that is broken.
    pub fn open(source: &'a dyn Source, guard: Guard<'a>) -> Result<Self, Error> {
        pdfbound_document::Document::open_even_if_locked(source, guard).map(Self)
    }

    /// Whether the file is encrypted. If it needs a password nothing in it can be decoded, but a host
    /// that decrypts can still use [`raw`](Self::raw) and [`object_text`](Self::object_text).
    pub fn is_encrypted(&self) -> bool {
        self.0.is_encrypted()
    }

    /// The repair of the cross-reference table, if any call so far has needed one.
    pub fn repair(&self) -> Option<&Repair> {
        self.0.repair()
    }

    /// The most memory that lookups and walks have used at once.
    pub fn peak_buffer_bytes(&self) -> u64 {
        self.0.peak_buffer_bytes()
    }

    /// The bytes that lookups and walks have decoded so far.
    pub fn lookup_bytes(&self) -> u64 {
        self.0.lookup_bytes()
    }

    /// The numbers of all streams, in the order of the file.
    pub fn stream_numbers(&mut self) -> Result<Vec<u32>, Error> {
        self.0.stream_numbers()
    }

    /// Every object and where it is, by number. It first checks the table against the file.
    pub fn locations(&mut self) -> Result<impl Iterator<Item = (u32, Location)>, Error> {
        self.0.locations()
    }

    /// The text of the trailer dictionary, if there is one with a `/Root`.
    pub fn trailer_text(&mut self) -> Result<Option<Vec<u8>>, Error> {
        self.0.trailer_text()
    }

    /// The text of an object, wherever it is. For a stream it is that of the dictionary.
    pub fn object_text(&mut self, number: u32) -> Result<Vec<u8>, Error> {
        self.0.text(number)
    }

    /// A copy of part of the file, such as a stream's raw data, up to the settings' `max_stream`.
    pub fn raw(&mut self, range: Range<u64>) -> Result<Vec<u8>, Error> {
        self.0.raw(range)
    }

    /// Finds stream `number`.
    pub fn stream(&mut self, number: u32) -> Result<Stream, Error> {
        self.0.stream(number)
    }

    /// Decodes `stream`, and hands `sink` its chunks. They are provisional until the result is known.
    pub fn decode(
        &mut self,
        stream: &Stream,
        sink: impl FnMut(&[u8]) -> Result<(), Error>,
    ) -> Decoding {
        self.0.decode(stream, sink)
    }

    /// As [`decode`](Self::decode), but counts only.
    pub fn count(&mut self, stream: &Stream) -> Decoding {
        self.0.count(stream)
    }

    /// Looks up one member of an object stream, through that stream's index.
    pub fn object(&mut self, number: u32) -> Result<Object, Error> {
        self.0.object(number)
    }

    /// As [`object`](Self::object), but in `container`, whatever the table says.
    pub fn object_in(
        &mut self,
        container: u32,
        index: Option<u64>,
        number: u32,
    ) -> Result<Object, Error> {
        self.0.object_in(container, index, number)
    }

    /// Looks up any set of members, with one pass over each container, in the order asked.
    pub fn objects(&mut self, numbers: &[u32]) -> Vec<Result<Object, Error>> {
        self.0.objects(numbers)
    }

    /// As [`objects`](Self::objects), but in `container`, whatever the table says.
    pub fn objects_in(
        &mut self,
        container: u32,
        index: Option<u64>,
        numbers: &[u32],
    ) -> Vec<Result<Object, Error>> {
        self.0.objects_in(container, index, numbers)
    }

    /// Calls `visit` with every entry of `container`, and returns the repairs.
    pub fn members(
        &mut self,
        container: u32,
        visit: impl FnMut(Member<'_>),
    ) -> Result<Vec<Repair>, Error> {
        self.0.members(container, visit)
    }
}
