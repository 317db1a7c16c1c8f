//! Builds, opens and checks test files.

use pdfbound::{Handle, Outcome, Settings};
use pdfbound_document::{CheckOptions, CheckReport, Document, Error, Step, Task};
use pdfbound_fixtures::deflate::zlib_run;
use pdfbound_fixtures::encode;
use pdfbound_fixtures::pdf::Pdf;
use std::ops::Range;

pub const ROOT: &str = "/Root 1 0 R";
pub const FLATE: &str = "/Filter /FlateDecode";
/// The byte limit of [`small`], which [`bomb`] passes.
pub const LIMIT: u64 = 1 << 20;

/// On a busy machine a deadline would make a test depend on time.
pub fn handle(settings: Settings) -> Handle {
    Handle::without_deadline(settings.max_decoded(), settings)
}

pub fn small() -> Settings {
    Settings::builder().max_decoded(LIMIT).build().unwrap()
}

pub fn bomb() -> Vec<u8> {
    zlib_run(b"", b' ', 2 * LIMIT)
}

pub fn upload() -> CheckOptions {
    CheckOptions::default().upload(true)
}

pub fn check_with(file: &[u8], settings: Settings, options: CheckOptions) -> CheckReport {
    pdfbound_document::check(&file, &handle(settings), b"", options)
}

pub fn check(file: &[u8]) -> CheckReport {
    check_with(file, small(), CheckOptions::default())
}

pub fn uploaded(file: &[u8]) -> CheckReport {
    check_with(file, small(), upload())
}

pub fn forgiven(file: &[u8]) -> CheckReport {
    check_with(file, small().to_builder().lenient(true).build().unwrap(), upload())
}

/// Asserts that an upload is refused as ambiguous in both modes, in a message that has `words`.
#[track_caller]
pub fn assert_ambiguous(file: &[u8], words: &str) {
    for report in [uploaded(file), forgiven(file)] {
        let error = report.error().unwrap_or_default();
        assert!(
            report.outcome() == Outcome::Ambiguous && error.contains(words),
            "{words}: {error}"
        );
    }
}

pub fn open(file: &[u8]) -> Document<&[u8]> {
    Document::open(file, handle(Settings::default())).unwrap()
}

pub fn data(document: &mut Document<&[u8]>, number: u32) -> Result<Vec<u8>, Error> {
    let stream = document.stream(number)?;
    Ok(document.data(&stream)?.bytes)
}

/// A page whose content, stream 5, is `payload`.
pub fn page() -> Pdf {
    let mut pdf = Pdf::with_page("5 0 R");
    pdf.stream(5, FLATE, &encode::zlib(b"payload"));
    pdf
}

#[track_caller]
pub fn replaced(file: &[u8], old: &str, new: &str) -> Vec<u8> {
    let at = memchr::memmem::rfind(file, old.as_bytes()).expect("the text to replace");
    [&file[..at], new.as_bytes(), &file[at + old.len()..]].concat()
}

/// Serves tasks from a file, and keeps count.
pub struct Server<'a> {
    pub file: &'a [u8],
    /// The most bytes in one answer.
    pub most: usize,
    pub reads: Vec<Range<u64>>,
    pub pauses: u64,
}

impl<'a> Server<'a> {
    pub fn new(file: &'a [u8]) -> Self {
        Self { file, most: usize::MAX, reads: Vec::new(), pauses: 0 }
    }

    pub fn run<T: 'static>(&mut self, mut task: Task<T>) -> Result<T, Error> {
        loop {
            match task.step()? {
                Step::Read(range) => {
                    let bytes = &self.file[range.start as usize..range.end as usize];
                    task.feed(&bytes[..bytes.len().min(self.most)]);
                    self.reads.push(range);
                }
                Step::Paused => self.pauses += 1,
                Step::Done(result) => return Ok(result),
            }
        }
    }

    pub fn fetched(&self) -> u64 {
        self.reads.iter().map(|range| range.end - range.start).sum()
    }
}
