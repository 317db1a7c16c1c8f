//! Text, and a resolver for the [`pdf`] crate, at a cost that is fixed in advance.
//!
//! ```
//! # let bytes = pdfbound_fixtures::read("good-small.pdf");
//! // A path or an open file would do too.
//! let read = pdfbound_pdf_rs::text(&bytes)?;
//! assert_eq!(read.value, "Hello from pdfbound\n");
//! assert!(read.is_complete());
//!
//! let pages = pdfbound_pdf_rs::open(&bytes, |resolver| Ok(resolver.catalog()?.pages.count))?;
//! assert_eq!(pages.value, 1);
//! # Ok::<(), pdfbound_pdf_rs::Error>(())
//! ```
//!
//! [`text_with`] and [`open_with`] take [`Options`]: limits, a password, or the handle of a job that
//! runs under a [`pdfbound::Gate`].
//!
//! `pdfbound-document` parses, decrypts and decodes the file. What `pdf` builds from that is priced
//! first, against the settings' `max_memory`.
//!
//! `pdf` decodes an inline image without asking a resolver, and that is not bounded. Ask
//! [`Resolver::inline_image_data`] for its data.
#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod codes;
mod primitive;
mod resolver;
mod streams;
mod text;
mod uses;

pub use pdfbound::Settings;
pub use pdfbound_parser_kit::{Input, Omission, Options, Read};
pub use resolver::Resolver;

use pdf::error::Result as PdfResult;
use pdf::object::ParseOptions;
use pdfbound_parser_kit::{Job, extract};

pdfbound_parser_kit::error_type!("pdf", pdf::PdfError);

/// The text of a path, bytes or a file: the strings that the pages and their forms show, in the
/// order drawn, with a line end after each line and text object. Codes go through a font's
/// `/ToUnicode`, or else are read as Latin-1.
///
/// It reads only the pages, their content and the fonts that they use, and holds one page's text
/// operations at a time. Text that it cannot give is named in [`Read::omissions`].
pub fn text<'a>(input: impl Into<Input<'a>>) -> Result<Read<String>, Error> {
    text_with(input, &Options::new())
}

/// As [`text()`], with limits or a password.
pub fn text_with<'a>(
    input: impl Into<Input<'a>>,
    options: &Options,
) -> Result<Read<String>, Error> {
    Ok(Job::with_options(input.into(), options, |job| extract(job, text::PdfRs))?)
}

/// Opens a path, bytes or a file for the length of `work`, with `pdf`'s default parse options. It
/// refuses a file whose drawing is over the limits, or that has two readings.
///
/// The first limit, damaged stream or unknown filter that the resolver meets is the result, even if
/// `pdf` or `work` goes on past it. A panic in either is `worker-failed`.
pub fn open<'a, T>(
    input: impl Into<Input<'a>>,
    work: impl FnOnce(&Resolver<'_>) -> PdfResult<T>,
) -> Result<Read<T>, Error> {
    open_with(input, &Options::new(), ParseOptions::strict(), work)
}

/// As [`open`], with limits, a password or other parse options.
pub fn open_with<'a, T>(
    input: impl Into<Input<'a>>,
    options: &Options,
    parsing: ParseOptions,
    work: impl FnOnce(&Resolver<'_>) -> PdfResult<T>,
) -> Result<Read<T>, Error> {
    Ok(Job::with_options(input.into(), options, |job| resolver::lend(job, parsing, work))??)
}
