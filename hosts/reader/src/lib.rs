//! Enough of a PDF file's structure to find its streams and compressed objects.
//!
//! It works over positional reads, and never holds the file or a whole container. Its own reading
//! and scanning are charged to the document's budget as work.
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
//!
//! | Limit | Value |
//! |---|---|
//! | nesting of arrays and dictionaries | 500 |
//! | a name, number or keyword | 64 KiB; strings are stepped over and never held |
//! | cross-reference entries | 8,388,607, and two per byte of the file beyond the first 262,144 |
#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod document;
mod error;
mod indexes;
mod input;
mod lexer;
mod objects;
mod parser;
mod recovery;
mod stream;
mod table;
mod xref;

pub use document::Document;
pub use error::{Error, Repair};
pub use input::Source;
pub use objects::Object;
pub use stream::{Decoding, Stream};
pub use table::Location;
