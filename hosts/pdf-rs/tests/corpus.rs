//! Real files give the text that the unguarded host gives.

mod common;
#[path = "../../../tests/parsers/corpus.rs"]
mod corpus;

use common::*;
use pdfbound::{Outcome, Settings};
use pdfbound_fixtures::shared;

/// Files where the two differ, with the embedding's outcome.
const EXCEPTIONS: &[(&str, Outcome)] = &[
    // It has been updated in place, and `pdf`'s own `File` shows the text of an earlier revision.
    (UPDATED, Outcome::Ok),
];
const UPDATED: &str = "pdfpig-Why.does.this.not.work.pdf";

fn plain(file: &[u8]) -> Option<String> {
    let file = pdf::file::FileOptions::cached().load(file).ok()?;
    plain::text(file.get_root(), &file.resolver()).ok()
}

#[shared::test]
fn extracted_text_is_the_same() {
    let text = |file: &[u8]| pdfbound_pdf_rs::text(file).map(|read| (read.outcome(), read.value));
    corpus::compare(plain, text, EXCEPTIONS);
}

#[shared::test]
fn the_updated_file_has_the_text_that_mupdf_shows() {
    let corpus = shared::corpus();
    for (path, _) in corpus.iter().filter(|(path, _)| path.ends_with(UPDATED)) {
        let (_, text) = text(&std::fs::read(path).unwrap(), Settings::default());
        assert!(text.starts_with("THIS TEST SEEMS TO BREAK THE PARSER...."), "{text:?}");
    }
}
