//! [`lopdf`]'s text and documents, at a cost that is fixed in advance.
//!
//! ```
//! # let bytes = pdfbound_fixtures::read("good-small.pdf");
//! // A path or an open file would do too.
//! let read = pdfbound_lopdf::text(&bytes)?;
//! assert_eq!(read.value, "Hello from pdfbound\n");
//! assert!(read.is_complete());
//!
//! let document: lopdf::Document = pdfbound_lopdf::open(&bytes)?.value;
//! assert_eq!(document.get_pages().len(), 1);
//! # Ok::<(), pdfbound_lopdf::Error>(())
//! ```
//!
//! [`text_with`] and [`open_with`] take [`Options`]: limits, a password, or the handle of a job that
//! runs under a [`pdfbound::Gate`].
//!
//! `pdfbound-document` parses, decrypts and decodes the file. What lopdf builds from that is priced
//! first, against the settings' `max_memory`. Calls that you make on a loaded document are lopdf's
//! own. They are not metered, but a file whose drawing is over the limits is not loaded.
#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod font;
mod inline_images;
mod load;
mod object;
mod page_counts;
mod text;

pub use inline_images::without_inline_images;
pub use pdfbound::Settings;
pub use pdfbound_parser_kit::{Input, Omission, Options, Read};

use lopdf::Document;
use pdfbound_parser_kit::{Job, extract};

pdfbound_parser_kit::error_type!("lopdf", lopdf::Error);

/// The text of every page of a path, bytes or a file, as [`Document::extract_text`] gives it.
///
/// It reads only the pages, their content and the fonts that they use, and holds one page's text
/// operations at a time. Text that lopdf cannot give is named in [`Read::omissions`].
pub fn text<'a>(input: impl Into<Input<'a>>) -> Result<Read<String>, Error> {
    text_with(input, &Options::new())
}

/// As [`text()`], with limits or a password.
pub fn text_with<'a>(
    input: impl Into<Input<'a>>,
    options: &Options,
) -> Result<Read<String>, Error> {
    Ok(Job::with_options(input.into(), options, |job| extract(job, text::Lopdf::default()))?)
}

/// Loads a path, bytes or a file, in place of [`Document::load`].
///
/// Every stream is decrypted, and decoded as far as its image codec, so that lopdf has no filter
/// left to run. As lopdf's loader does, it goes on past a damaged stream, which is repaired or left
/// out. Object streams and cross-reference streams are not kept. It refuses a file whose drawing is
/// over the limits, or that has two readings.
///
/// lopdf builds hundreds of bytes for an operation when it parses content, and inflates inline
/// images. For text, use [`text()`].
pub fn open<'a>(input: impl Into<Input<'a>>) -> Result<Read<Document>, Error> {
    open_with(input, &Options::new())
}

/// As [`open`], with limits or a password.
pub fn open_with<'a>(
    input: impl Into<Input<'a>>,
    options: &Options,
) -> Result<Read<Document>, Error> {
    Ok(Job::with_options(input.into(), options, load::load)?)
}
