//! Real files give the text that the unguarded host gives.

#[path = "../../../tests/parsers/corpus.rs"]
mod corpus;

use pdfbound::Outcome;
use pdfbound_fixtures::shared;
use pdfbound_lopdf as host;

/// Plain lopdf gives no text for any file where the two differ, and no error. In these the reader
/// repairs the offsets or the `/Length`, and so finds the text that lopdf loses.
const FOUND: [(&str, Outcome); 3] = [
    ("pdfpig-Single_Page_Broken_Offsets_-_from_google_drive.pdf", Outcome::Repaired),
    ("qpdf-bad22.pdf", Outcome::Repaired),
    ("qpdf-bad23.pdf", Outcome::Repaired),
];

fn all_text(document: &lopdf::Document) -> Option<String> {
    document.extract_text(&document.get_pages().into_keys().collect::<Vec<_>>()).ok()
}

fn plain(file: &[u8]) -> Option<String> {
    let document = lopdf::Document::load_mem(file).ok()?;
    // A file that lopdf cannot decrypt loads with no error, and no pages.
    if document.is_encrypted() { None } else { all_text(&document) }
}

#[shared::test]
fn extracted_text_is_the_same() {
    // lopdf stops at an operator inside an array, and the embedding goes on after it.
    let stopped = [("pdfjs-operator-in-TJ-array.pdf", Outcome::Repaired)];
    // A page's content is not Flate data at all, or has an unknown filter.
    let refused = [
        ("qpdf-shared-images-errors-2-out.pdf", Outcome::Damaged),
        ("qpdf-unfilterable.pdf", Outcome::Unsupported),
    ];
    let text = |file: &[u8]| pdfbound_lopdf::text(file).map(|read| (read.outcome(), read.value));
    let texts = corpus::compare(plain, text, &[&stopped[..], &FOUND, &refused].concat());
    assert_eq!(texts.concat(), "");
}

#[shared::test]
fn a_loaded_document_has_the_same_text() {
    let loaded = |file: &[u8]| {
        let read = pdfbound_lopdf::open(file)?;
        Ok((read.outcome(), all_text(&read.value).expect("the text")))
    };
    assert_eq!(corpus::compare(plain, loaded, &FOUND).concat(), "");
}
