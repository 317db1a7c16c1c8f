//! Real files give the text that the unguarded host gives.

mod common;

use common::*;
use pdfbound::{Outcome, Settings};

/// Files where the two differ, with the embedding's outcome.
const EXCEPTIONS: &[(&str, Outcome)] = &[
    // It has been updated in place, and `pdf`'s own `File` shows the text of an earlier revision.
    (UPDATED, Outcome::Ok),
];
const UPDATED: &str = "pdfpig-Why.does.this.not.work.pdf";

fn plain(file: &[u8]) -> Option<String> {
    let file = pdf::file::FileOptions::cached().load(file).ok()?;
    pdfbound_pdf_rs::unguarded_text(file.get_root(), &file.resolver()).ok()
}

fn compare(guarded: fn(&[u8], Settings) -> (Outcome, String), exceptions: &[(&str, Outcome)]) {
    let corpus = pdfbound_fixtures::shared::corpus();
    let (mut same, mut cleared, mut different) = (0, 0, Vec::new());
    for (path, answers) in &corpus {
        let file = std::fs::read(path).unwrap();
        let Ok(Some(expected)) = std::panic::catch_unwind(|| plain(&file)) else { continue };
        let (mut result, mut tally) = (guarded(&file, Settings::default()), &mut same);
        if result.0 == Outcome::Damaged {
            (result, tally) = (guarded(&file, lenient()), &mut cleared);
            assert_ne!(result.0, Outcome::Ok, "{path:?} was repaired in silence");
        }
        if matches!(result.0, Outcome::Ok | Outcome::Repaired) && result.1 == expected {
            *tally += 1;
        } else {
            different.push((pdfbound_fixtures::shared::text(&answers["file"]), result.0));
        }
    }
    println!("{same} the same, {cleared} the same in lenient mode, of {}", corpus.len());
    if !corpus.is_empty() {
        assert_eq!(different, exceptions);
        assert!(same > corpus.len() / 2);
    }
}

#[test]
fn extracted_text_is_the_same() {
    compare(text, EXCEPTIONS);
}

#[test]
fn the_updated_file_has_the_text_that_mupdf_shows() {
    let corpus = pdfbound_fixtures::shared::corpus();
    for (path, _) in corpus.iter().filter(|(path, _)| path.ends_with(UPDATED)) {
        let (_, text) = text(&std::fs::read(path).unwrap(), Settings::default());
        assert!(text.starts_with("THIS TEST SEEMS TO BREAK THE PARSER...."), "{text:?}");
    }
}
