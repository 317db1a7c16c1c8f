//! Each way in which the host would reach a decoder: with honest, expanding and damaged data.

mod common;

use common::*;
use pdfbound::{Outcome, Settings};
use pdfbound_fixtures::encode::{self, zlib};
use pdfbound_fixtures::pdf::{self as writer, Pdf, showing};

type Maker = fn(fn(&[u8]) -> Vec<u8>) -> Vec<u8>;

/// One file, with one stream encoded in three ways.
fn check_path(make: Maker, expected: &str) {
    assert_eq!(text(&make(zlib), tight()), ok(expected));
    assert_eq!(text(&make(expanding), tight()), no_text(Outcome::DecodedSizeLimit));
    let damaged = make(with_wrong_checksum);
    assert_eq!(text(&damaged, tight()), no_text(Outcome::Damaged));
    assert_eq!(text(&damaged, lenient()), (Outcome::Repaired, expected.to_owned()));
}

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
    let small_pages = Settings::builder().max_stream(512 << 10).build().unwrap();
    assert_eq!(text(&file(2), small_pages), no_text(Outcome::ObjectSizeLimit));
}

#[test]
fn a_filter_that_cannot_be_measured_is_refused() {
    for filter in ["/BrotliDecode", "[/ASCIIHexDecode /PaperDecode]"] {
        let file = writer::with_content(filter, &encode::hex(&showing("Page")));
        assert_eq!(text(&file, lenient()), no_text(Outcome::Unsupported), "{filter}");
    }
}

#[test]
fn encrypted_streams_are_decrypted_and_then_bounded() {
    for name in ["good-rc4", "good-aes-128"] {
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
fn aes_256_fails_as_it_does_in_the_plain_host() {
    let file = encrypted("good-aes-256");
    assert!(pdf::file::FileOptions::cached().load(&file[..]).is_err());
    assert_eq!(text(&file, tight()), no_text(Outcome::Damaged));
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

/// A page with these resources beside its font, and this content.
fn page(resources: &str, content: &[u8]) -> Pdf {
    let mut pdf = Pdf::with_page("5 0 R");
    let text = writer::page(2, 4, "5 0 R").replace("/Font <<", &format!("{resources} /Font <<"));
    pdf.object(3, text).stream(5, "", content);
    pdf
}

const FORM: &str = "/Type /XObject /Subtype /Form /BBox [0 0 1 1] /Filter /FlateDecode";

#[test]
fn form() {
    let make: Maker = |flate| {
        page("/XObject << /X 6 0 R >>", b"/X Do /X Do\n")
            .stream(6, FORM, &flate(&[showing("Form"), b"/X Do\n".to_vec()].concat()))
            .with_table("/Root 1 0 R")
    };
    check_path(make, "Form\nForm\n");
}

#[test]
fn forms_that_multiply_their_text_reach_a_limit() {
    let names: String = (6..16).map(|number| format!("/X{number} {number} 0 R ")).collect();
    let mut pdf = page(&format!("/XObject << {names}>>"), b"/X6 Do\n");
    for number in 6..15 {
        pdf.stream(number, FORM, &zlib(format!("/X{} Do\n", number + 1).repeat(16).as_bytes()));
    }
    let file = pdf.stream(15, FORM, &zlib(&showing("Form"))).with_table("/Root 1 0 R");
    assert_eq!(text(&file, tight()), no_text(Outcome::ObjectSizeLimit));
}

#[test]
fn glyph_map() {
    let make: Maker = |flate| {
        let descriptor = "<< /FontName /F /Flags 4 /FontBBox [0 0 1 1] /ItalicAngle 0 >>";
        let font = format!(
            "<< /Type /Font /Subtype /CIDFontType2 /BaseFont /F /CIDSystemInfo << >> \
             /FontDescriptor {descriptor} /CIDToGIDMap 6 0 R >>"
        );
        page("", &showing("AB"))
            .object(4, font)
            .stream(6, "/Filter /FlateDecode", &flate(&[0, 1]))
            .with_table("/Root 1 0 R")
    };
    check_path(make, "\u{fffd}\n");
}

#[test]
fn colour_table() {
    let make: Maker = |flate| {
        page("/ColorSpace << /C [/Indexed /DeviceGray 0 6 0 R] >>", &showing("Page"))
            .stream(6, "/Filter /FlateDecode", &flate(&[7]))
            .with_table("/Root 1 0 R")
    };
    check_path(make, "Page\n");
}

#[test]
fn function() {
    let make: Maker = |flate| {
        page("/ColorSpace << /C [/Separation /Ink /DeviceGray 6 0 R] >>", &showing("Page"))
            .stream(6, "/FunctionType 4 /Domain [0 1] /Range [0 1] /Filter /Fl", &flate(b"{ dup }"))
            .with_table("/Root 1 0 R")
    };
    check_path(make, "Page\n");
}
