//! What the check itself may cost: its report, and the work that it charges.

use crate::common::*;
use pdfbound::{Outcome, Settings};
use pdfbound_fixtures::pdf::{self, Pdf};
use pdfbound_fixtures::{Random, encode, honest, padded, sketch};

/// The decoded bytes and the work of checking an upload that passes.
fn units(file: &[u8]) -> u64 {
    let handle = handle(Settings::default());
    assert_eq!(pdfbound_document::check(&file, &handle, b"", upload()).error(), None);
    handle.budget().spent().units()
}

fn with_stream(entries: &str, raw: &[u8]) -> Vec<u8> {
    page().stream(6, entries, raw).with_table(ROOT)
}

#[test]
fn the_report_counts_the_streams_that_it_leaves_out() {
    let unlisted = b"7 0 obj<</Filter/Fl/Length 4>>stream\nxxxx\nendstream endobj\n".repeat(10_500);
    let report = check_with(&with_stream("", &unlisted), Settings::default(), upload());
    assert_eq!(
        (report.streams.len(), report.streams_left_out, report.error()),
        (10_002, 500, None)
    );
}

#[test]
fn the_worst_refusal_is_never_left_out() {
    let mut pdf = page();
    (6..10_106).for_each(|number| _ = pdf.stream(number, FLATE, b"xxxx"));
    let over_the_limit = encode::zlib(&vec![0; 8 * LIMIT as usize]);
    let report = check(&pdf.stream(20_000, FLATE, &over_the_limit).with_table(ROOT));
    assert_eq!((report.outcome(), report.streams_left_out), (Outcome::DecodedSizeLimit, 100));
    assert!(report.error().unwrap().starts_with("object 20000: filter 1"));
}

#[test]
fn shared_jbig2_globals_are_decoded_once() {
    const GLOBALS: usize = 4 << 20;
    let file = |images: u32| {
        let mut pdf = Pdf::with_page("[]");
        // One extension segment.
        let header = [&[0, 0, 0, 0, 62, 0, 0][..], &(GLOBALS as u32).to_be_bytes()].concat();
        pdf.stream(5, FLATE, &encode::zlib(&[header, vec![0; GLOBALS]].concat()));
        let entries = sketch::grey(8, 8) + "/Filter/JBIG2Decode/DecodeParms<</JBIG2Globals 5 0 R>>";
        (6..6 + images).for_each(|number| _ = pdf.stream(number, &entries, b""));
        pdf.with_table(ROOT)
    };
    assert!(units(&file(100)) - units(&file(1)) < GLOBALS as u64);
}

#[test]
fn literals_that_the_files_size_has_not_paid_for_are_work() {
    const COUNT: u64 = 1 << 20;
    let inner = padded::one_bit_literals(b"", COUNT as usize);
    assert!(units(&with_stream("/Filter[/Fl/Fl]", &encode::zlib(&inner))) > 4 * COUNT);
    assert!(units(&with_stream(FLATE, &inner)) < 2 * COUNT);
}

#[test]
fn pixels_and_inline_images_are_work() {
    let blank =
        with_stream(&(sketch::grey(4000, 3000) + FLATE), &encode::zlib(&vec![0; 12_000_000]));
    assert!((1_000_000..1_500_000).contains(&units(&blank)));
    let images =
        sketch::Sketch::default().drawing("", "BI/W 1/H 1/BPC 8/CS/G ID a EI ".repeat(1000));
    assert!(units(&images) > 500 * 1000);
}

/// A book that has been saved `saves` times, each time with new content on its first page, and whose table is odd.
fn saved_book(saves: u32, older_content: &[u8]) -> Vec<u8> {
    let content = encode::zlib(&honest::content(40_000, &mut Random(4)));
    let mut pdf = Pdf::with_page("5 0 R");
    let kids = String::from_iter((10..50).map(|number| format!("{number} 0 R ")));
    pdf.object(2, format!("<</Type/Pages/Count 41/Kids[3 0 R {kids}]>>"));
    for number in 10..50 {
        pdf.object(number, pdf::page(2, 4, &format!("{} 0 R", number + 40)));
        pdf.stream(number + 40, FLATE, &content);
    }
    for save in 0..=saves {
        pdf.stream(5, "", if save + 1 == saves { older_content } else { b"q Q" });
        pdf.with_table(ROOT);
    }
    replaced(&pdf.bytes, "startxref", "startxxxx")
}

#[test]
fn the_readings_of_many_saves_share_the_counts_of_their_content() {
    assert!(units(&saved_book(30, b"")) < 4 * units(&saved_book(1, b"")));
    let too_many_saves = b"q ".repeat(70_000);
    let report = check_with(&saved_book(30, &too_many_saves), Settings::default(), upload());
    assert_eq!(report.outcome(), Outcome::Ambiguous);
}
