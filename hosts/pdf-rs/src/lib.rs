//! A resolver for the [`pdf`] crate that decodes under a [`pdfbound::Guard`].
//!
//! It takes the place of `pdf::file::File`. `pdfbound-reader` reads the file's structure and
//! pdfbound decodes its streams. `pdf` parses the objects, decrypts them and gives them their types.
//!
//! ```
//! use pdf::object::ParseOptions;
//! use pdfbound::{Gate, Settings};
//! # let file = pdfbound_fixtures::read("good-small.pdf");
//!
//! let read = Gate::new(Settings::default()).run(move |guard| {
//!     pdfbound_pdf_rs::read(&file, guard, ParseOptions::strict(), |resolver| {
//!         Ok(resolver.catalog()?.pages.count)
//!     })
//! })??;
//! assert_eq!(read.value, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Two calls of `pdf` decode without asking a resolver, and are not bounded: `image_data` runs image
//! codecs, and any call for an inline image's data runs its filters. Use `raw_image_data` and
//! [`Resolver::inline_image_data`] in their place.
#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod crypt;
mod error;
mod file;
mod resolver;
mod streams;
mod text;

pub use error::Error;
pub use resolver::{Read, Resolver, read};
pub use text::{extract_text, unguarded_text};
