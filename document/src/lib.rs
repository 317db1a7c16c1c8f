//! One PDF file at a cost fixed in advance: its objects and streams, decryption, the sizes of its
//! images, the price of its drawing, and the check. It never holds the file, and makes no text or pixels.
//!
//! ```
//! use pdfbound::{Handle, Settings};
//! use pdfbound_document::Document;
//!
//! let file = &b"%PDF-1.7\n1 0 obj <</Length 5 /Filter /AHx>> stream\n6869>\nendstream endobj"[..];
//! let mut document = Document::open(file, Handle::new(Settings::default()))?;
//!
//! assert_eq!(document.value(1)?.get("Length").as_integer(), Some(5));
//! let stream = document.stream(1)?;
//! assert_eq!(document.data(&stream)?.bytes, b"hi");
//! # Ok::<(), pdfbound_document::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | accept or refuse a file | [`check()`], or [`check_ranges`] |
//! | stand in front of a parser that reads the file itself | [`ParserGuard`] |
//! | read a file, bytes in memory, or any other [`Source`] | [`Document`] |
//! | read by range requests, or from a language without callbacks | [`RangeDocument`] |
//! | price an image, a page's content or a character map, in a parser of your own | [`image`], [`content`], [`font`] |
//! | go through the pages and their resources | [`pages`] |
//!
//! The `serde` feature serialises a [`CheckReport`] as the command line's JSON. The features `brotli`
//! and `simd` are on by default, and are those of `pdfbound`.
#![forbid(unsafe_code)]
#![deny(missing_docs)]

// The crate has three floors, and each knows only what lies below it: `read` finds and decodes a
// file's objects, `measure` prices what a stream holds, and `check` judges a whole file. `faces` makes
// the calls of all three public. The modules in the first group are the words that they all share.
mod advice;
mod error;
mod image_size;
mod prices;
mod refusal;
mod repair;
mod value;

mod read;

mod measure;

mod check;

mod faces;

pub use advice::{Advice, Spelling};
pub use check::{CheckOptions, CheckReport, Drawing, PageSize, StreamReport};
pub use error::{Error, exit_status};
pub use faces::{Document, ParserGuard, RangeDocument, StreamOrNumber, check, check_ranges};
pub use measure::{content, font, image};
pub use read::io::{Source, Step, Task};
pub use read::objects::Object;
pub use read::pages;
pub use read::stream::{Data, Decoding, Stream, StreamReader};
pub use read::structure::Location;
pub use refusal::Refusal;
pub use repair::Repair;
pub use value::{Reference, Value};
