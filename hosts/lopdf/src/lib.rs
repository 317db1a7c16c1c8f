//! [`lopdf`] documents, loaded under a [`pdfbound::Guard`].
//!
//! `pdfbound-reader` reads the file's structure and pdfbound decodes its streams. lopdf parses the
//! objects, decrypts them and finds the text. It never sees data that one of its filters would decode.
//!
//! ```
//! use pdfbound::{Gate, Settings};
//! # let file = pdfbound_fixtures::read("good-small.pdf");
//!
//! let gate = Gate::new(Settings::default());
//! let read = gate.run(move |guard| pdfbound_lopdf::extract_text(&file, guard))??;
//! assert_eq!(read.value, "Hello from pdfbound\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! lopdf's own work is not bounded while it runs: its object tree, content operations and character
//! maps take many times the bytes that they are parsed from.
#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod error;
mod file;
mod inline_images;
mod load;
mod streams;
mod text;

pub use error::Error;
pub use file::Read;
pub use inline_images::without_inline_images;
pub use load::load;
pub use text::extract_text;
