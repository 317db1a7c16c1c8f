//! Real files give the text that the unguarded host gives.

mod common;
#[path = "../../../tests/parsers/corpus.rs"]
mod corpus;

use common::*;
use pdfbound::{Outcome, Settings};

/// Files where the two differ, with the embedding's outcome. Plain lopdf gives no text for any of
/// them, and no error.
const EXCEPTIONS: [(&str, Outcome); 5] = [
    // The reader repairs the offsets or the `/Length`, and so finds the text that lopdf loses.
    ("pdfpig-Single_Page_Broken_Offsets_-_from_google_drive.pdf", Outcome::Repaired),
    ("qpdf-bad22.pdf", Outcome::Repaired),
    ("qpdf-bad23.pdf", Outcome::Repaired),
    // A page's content is not Flate data at all, so lenient mode has nothing to recover.
    ("qpdf-shared-images-errors-2-out.pdf", Outcome::Damaged),
    // A page's content has an unknown filter.
    ("qpdf-unfilterable.pdf", Outcome::Unsupported),
];

fn all_text(document: &lopdf::Document) -> Option<String> {
    document.extract_text(&document.get_pages().into_keys().collect::<Vec<_>>()).ok()
}

fn plain(file: &[u8]) -> Option<String> {
    let document = lopdf::Document::load_mem(file).ok()?;
    // A file that needs a password loads with no error, and no pages.
    if document.is_encrypted() { None } else { all_text(&document) }
}

fn compare(guarded: fn(&[u8], Settings) -> (Outcome, String), exceptions: &[(&str, Outcome)]) {
    for (path, text) in corpus::compare(plain, guarded, exceptions) {
        assert_eq!(text, "", "{path:?}");
    }
}

#[test]
fn extracted_text_is_the_same() {
    compare(text, &EXCEPTIONS);
}

#[test]
fn a_loaded_document_has_the_same_text() {
    let loaded =
        |file: &[u8], settings| match gated(settings, |guard| pdfbound_lopdf::load(&file, guard)) {
            Ok(read) => (read.outcome(), all_text(&read.value).expect("the text")),
            Err(outcome) => no_text(outcome),
        };
    // A load leaves out the stream with the unknown filter, and says so.
    compare(loaded, &EXCEPTIONS[..4]);
}
