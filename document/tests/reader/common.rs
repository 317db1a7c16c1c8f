//! Opens test files, and watches how they are read.

use pdfbound::{Budget, Handle, Outcome, Settings};
use pdfbound_document::{Document, Error, Repair, Source};
use pdfbound_fixtures::pdf::Pdf;
use std::io;
use std::ops::Range;

pub const ROOT: &str = "/Root 1 0 R";
pub const FLATE: &str = "/Filter /FlateDecode";

pub type Result<T> = std::result::Result<T, Error>;

pub type Opened<'a> = Document<&'a dyn Source>;

/// A handle with the default budget and no deadline.
pub fn under(settings: Settings) -> Handle {
    Handle::without_deadline(Budget::DEFAULT_LIMIT, settings)
}

pub fn open_with<T>(
    file: &dyn Source,
    handle: &Handle,
    work: impl FnOnce(&mut Opened<'_>) -> Result<T>,
) -> Result<T> {
    work(&mut Document::open(file, handle.clone())?)
}

pub fn open<T>(file: &[u8], work: impl FnOnce(&mut Opened<'_>) -> Result<T>) -> Result<T> {
    open_with(&file, &under(Settings::default()), work)
}

/// Why the table was rebuilt, if it was.
pub fn rebuilt(document: &Opened<'_>) -> Option<Repair> {
    document.repairs().into_iter().find(|repair| matches!(repair, Repair::CrossReference(_)))
}

pub fn outcome<T>(result: &Result<T>) -> Outcome {
    result.as_ref().map_or_else(Error::outcome, |_| Outcome::Ok)
}

pub fn decoded(document: &mut Opened<'_>, number: u32) -> Result<Vec<u8>> {
    let (stream, mut bytes) = (document.stream(number)?, Vec::new());
    let decoding = document.decode(&stream, |chunk| {
        bytes.extend(chunk);
        Ok(())
    });
    decoding.result.map(|()| bytes)
}

/// Counts every stream, and stops at the first failure.
pub fn count_all(document: &mut Opened<'_>) -> Result<()> {
    document.stream_numbers()?.into_iter().try_for_each(|number| {
        let stream = document.stream(number)?;
        document.count(&stream).result
    })
}

/// The data of stream 5, and whether the table was rebuilt to find it.
#[track_caller]
pub fn content(file: &[u8]) -> (String, bool) {
    let found = open(file, |document| Ok((decoded(document, 5)?, rebuilt(document).is_some())));
    let (bytes, rebuilt) = found.unwrap();
    (String::from_utf8(bytes).unwrap(), rebuilt)
}

pub fn text(document: &mut Opened<'_>, number: u32) -> Result<String> {
    Ok(String::from_utf8(document.text(number)?).unwrap().trim().to_owned())
}

/// A page whose content, stream 5, is `payload`.
pub fn page() -> Pdf {
    let mut pdf = Pdf::with_page("5 0 R");
    pdf.stream(5, "", b"payload");
    pdf
}

#[track_caller]
pub fn replaced(file: &[u8], old: &str, new: &str) -> Vec<u8> {
    let at = memchr::memmem::rfind(file, old.as_bytes()).expect("the text to replace");
    [&file[..at], new.as_bytes(), &file[at + old.len()..]].concat()
}

/// A source that tells `on_read` of each range that it serves.
pub struct Watched<'a, F>(pub &'a [u8], pub F);

impl<F: Fn(Range<u64>) -> io::Result<()>> Source for Watched<'_, F> {
    fn size(&self) -> io::Result<u64> {
        self.0.size()
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let count = self.0.read_at(buffer, offset)?;
        self.1(offset..offset + count as u64).map(|()| count)
    }
}
