//! The ways to a decoder that both parsers have: with honest, expanding and damaged data.

use crate::common::*;
use pdfbound::{Outcome, Settings};
use pdfbound_fixtures::encode::{self, zlib};
use pdfbound_fixtures::pdf::{self as writer, Pdf, showing};

#[test]
fn page_content() {
    check_path(|flate| writer::with_content("/FlateDecode", &flate(&showing("Page"))), "Page\n");
}

#[test]
fn character_map() {
    check_path(|flate| with_character_map(&flate(A_TO_Z)), "Z\n");
}

#[test]
fn object_stream() {
    check_path(with_packed_font, "Packed\n");
}

#[test]
fn cross_reference_stream() {
    assert_eq!(text(&with_xref_stream(zlib), tight()), ok("Listed\n"));
    assert_eq!(text(&with_xref_stream(expanding), tight()), no_text(Outcome::DecodedSizeLimit));
    // The table is rebuilt by a scan, in either mode.
    let damaged = with_xref_stream(with_wrong_checksum);
    assert_eq!(text(&damaged, tight()), (Outcome::Repaired, "Listed\n".to_owned()));
}

#[test]
fn lenient_mode_has_the_same_limit() {
    let mut raw = expanding(&showing("Page"));
    *raw.last_mut().unwrap() ^= 1;
    let settings = Settings::builder().max_decoded(1 << 20).lenient(true).build().unwrap();
    let file = writer::with_content("/FlateDecode", &raw);
    assert_eq!(text(&file, settings), no_text(Outcome::DecodedSizeLimit));
}

#[test]
fn a_stream_is_charged_each_time_a_page_names_it() {
    let content = zlib(&[showing("Again"), vec![b' '; 300 << 10]].concat());
    let file = |times: usize| {
        Pdf::with_page(&format!("[{}]", "5 0 R ".repeat(times)))
            .stream(5, "/Filter /FlateDecode", &content)
            .with_table("/Root 1 0 R")
    };
    assert_eq!(text(&file(3), tight()), ok("Again\nAgain\nAgain\n"));
    assert_eq!(text(&file(4), tight()), no_text(Outcome::DecodedSizeLimit));
    // Content is never held, so it may be longer than a stream in memory.
    let small_streams = Settings::builder().max_stream(1 << 10).build().unwrap();
    assert_eq!(text(&file(2), small_streams), ok("Again\nAgain\n"));
}

#[test]
fn a_filter_that_cannot_be_measured_is_refused() {
    for filter in ["/PaperDecode", "[/ASCIIHexDecode /PaperDecode]"] {
        let file = writer::with_content(filter, &encode::hex(&showing("Page")));
        assert_eq!(text(&file, tight()), no_text(Outcome::Unsupported), "{filter}");
        let skipped = gated(lenient(), |options| host::text_with(&file, options)).unwrap();
        assert_eq!((skipped.value.as_str(), left_out(&skipped)), ("", vec![5]), "{filter}");
    }
}

#[test]
fn encrypted_streams_are_decrypted_and_then_bounded() {
    for name in ["good-rc4", "good-aes-128", "good-aes-256"] {
        assert_eq!(text(&encrypted(name), tight()), ok("Sealed\n"), "{name}");
    }
    for name in ["bad-expand-content", "bad-expand-object-stream"] {
        assert_eq!(text(&encrypted(name), tight()), no_text(Outcome::DecodedSizeLimit), "{name}");
        assert_eq!(text(&encrypted(name), Settings::default()), ok("Sealed\n"), "{name}");
    }
    let locked = pdfbound_fixtures::read("unsupported-encrypted.pdf");
    assert_eq!(text(&locked, tight()), no_text(Outcome::Unsupported));
}

#[test]
fn an_encrypted_file_with_a_broken_table_is_recovered() {
    let mut file = encrypted("good-aes-128");
    file.extend(b"startxref\n1\n%%EOF\n");
    assert_eq!(text(&file, tight()), (Outcome::Repaired, "Sealed\n".to_owned()));
}

#[test]
fn a_limit_of_the_reader_reaches_the_gate() {
    let deep = format!("<< /A {}{} >>", "[".repeat(600), "]".repeat(600));
    let file = Pdf::with_page("5 0 R").object(5, deep).with_table("/Root 1 0 R");
    assert_eq!(text(&file, tight()), no_text(Outcome::StructureLimit));
}
