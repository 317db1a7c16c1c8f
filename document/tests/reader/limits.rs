//! Each limit that the reader states, at its bound and one past it.

use crate::common::{FLATE, ROOT, Result, decoded, open, open_with, outcome, page, under};
use pdfbound::{Outcome, Settings};
use pdfbound_fixtures::deflate::zlib_run;
use pdfbound_fixtures::pdf::Pdf;

#[track_caller]
fn holds_at(bound: usize, what: &str, read: impl Fn(usize) -> Result<()>) {
    let outcomes = [bound, bound + 1].map(|size| outcome(&read(size)));
    assert_eq!(outcomes, [Outcome::Ok, Outcome::StructureLimit], "{what}");
}

/// Reads a stream with these entries, through a table and through the scan.
#[track_caller]
fn holds_in_a_dictionary(bound: usize, what: &str, entries: impl Fn(usize) -> String) {
    for scanned in [false, true] {
        holds_at(bound, what, |size| {
            let mut pdf = page();
            pdf.stream(6, &entries(size), b"");
            let file = if scanned { pdf.bytes } else { pdf.with_table(ROOT) };
            open(&file, |document| document.stream(6).map(drop))
        });
    }
}

/// The reader keeps some keys and steps over others, and counts the depth of both.
#[test]
fn nesting() {
    for key in ["Other", "Type", "Filter", "DecodeParms", "W"] {
        for (opening, closing) in [("[", "]"), ("<</Columns ", ">>")] {
            // The stream's dictionary is the first level.
            holds_in_a_dictionary(500, key, |depth| {
                format!("/{key} {}1{}", opening.repeat(depth - 1), closing.repeat(depth - 1))
            });
        }
    }
    holds_at(500, "an array by itself", |depth| {
        let file = page().object(6, "[".repeat(depth) + &"]".repeat(depth)).with_table(ROOT);
        open(&file, |document| document.text(6).map(drop))
    });
}

#[test]
fn strings_and_comments_have_no_limit() {
    let long = "a".repeat(1 << 20);
    let file =
        page().stream(5, &format!("/A ({long}) /B <{long}> %{long}\n"), b"x").with_table(ROOT);
    assert_eq!(open(&file, |document| decoded(document, 5)).unwrap(), b"x");
}

#[test]
fn chain_length() {
    holds_at(16, "filters", |count| {
        let entries = format!("/Filter [{}]", "/AHx".repeat(count));
        let file = page().stream(5, &entries, b"").with_table(ROOT);
        open(&file, |document| decoded(document, 5).map(drop))
    });
}

/// A file of `len` bytes that lists `entries` objects: its cross-reference stream, and members.
fn listing(entries: usize, len: usize) -> Vec<u8> {
    let mut pdf = Pdf::default();
    let start = pdf.bytes.len();
    let rows = zlib_run(&[1, start as u8], 2, 2 * (entries as u64 - 1));
    pdf.stream(1, &format!("/Type /XRef /W [1 1 0] /Index [1 {entries}] {FLATE} {ROOT}"), &rows);
    let tail = format!("startxref\n{start}\n%%EOF\n").len();
    assert!(pdf.bytes.len() + tail <= len);
    pdf.bytes.resize(len - tail, b' ');
    pdf.end(start)
}

#[test]
fn entries() {
    for (bound, len) in [(262_144 + 2 * 4096, 4096), (8_388_607, 5 << 20)] {
        holds_at(bound, "entries", |entries| {
            let count = open(&listing(entries, len), |document| Ok(document.locations()?.count()))?;
            assert_eq!(count, entries);
            Ok(())
        });
    }
}

#[test]
fn a_high_object_number_is_one_entry() {
    let file = Pdf::default().stream(u32::MAX, "", b"x").bytes.clone();
    assert_eq!(open(&file, |document| decoded(document, u32::MAX)).unwrap(), b"x");
}

#[test]
fn copies_stop_at_the_settings_limits() {
    let file = page().with_table(ROOT);
    for (limit, expected) in [(7, Outcome::Ok), (6, Outcome::ObjectSizeLimit)] {
        let settings = Settings::builder().max_stream(limit).max_object(limit).build().unwrap();
        open_with(&file, &under(settings), |document| {
            let data = document.stream(5)?.data;
            assert_eq!(outcome(&document.raw(data)), expected);
            assert_eq!(outcome(&document.text(1)), Outcome::ObjectSizeLimit);
            Ok(())
        })
        .unwrap();
    }
}
